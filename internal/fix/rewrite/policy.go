package rewrite

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// policy knows who else reads a file. The check sees only this root, in this
// workspace, with these variable files; for all other readers an edit must be
// neutral by construction.
type policy struct {
	config *config.Config
	// environment is the named variable file that sets this run apart, if
	// others like it exist.
	environment string
	// workspaces is true if other workspaces may use this root.
	workspaces bool
	linked     map[string]bool
	generated  map[string]string
	// unique says of a value in the environment's file that no other has it.
	unique            map[hclsyntax.Expression]bool
	otherEnvironments func() []*config.Config
	unread            func() string
}

func newPolicy(cfg *config.Config, workspaces bool) *policy {
	p := &policy{config: cfg, linked: map[string]bool{}, generated: map[string]string{}, unique: map[hclsyntax.Expression]bool{}}
	p.otherEnvironments, p.unread = sync.OnceValue(p.loadOtherEnvironments), sync.OnceValue(p.unreadEnvironment)
	for _, file := range slices.Backward(cfg.NamedVarFiles) {
		if p.environment == "" && p.hasAlternative(file.Path) {
			p.environment = file.Path
		}
	}
	others, _ := os.ReadDir(filepath.Join(cfg.Dir, "terraform.tfstate.d")) // absent without local workspaces
	p.workspaces = workspaces || len(others) > 0 || cfg.Workspace != "default" && cfg.Backend.Settings["workspaces.name"] == ""
	for _, file := range cfg.Tree.Module.Files {
		p.workspaces = p.workspaces || readsWorkspace.Match(file.Bytes)
	}
	if count := len(cfg.NamedVarFiles); p.workspaces && p.environment == "" && count > 0 {
		p.environment = cfg.NamedVarFiles[count-1].Path
	}
	return p
}

var readsWorkspace = regexp.MustCompile(`(?m)^[^#\n]*\b(terraform|tofu)\.workspace\b`)

func (p *policy) hasAlternative(path string) bool { return len(p.alternatives(path)) > 0 }

// unreadEnvironment names a variable file that suggests another use of the root,
// where nothing in this run's inputs sets it apart from that one.
func (p *policy) unreadEnvironment() string {
	if p.workspaces || p.environment != "" {
		return ""
	}
	for _, pattern := range []string{"*.tfvars", "*.tfvars.json", "*/*.tfvars", "*/*/*.tfvars"} {
		for _, path := range glob(p.config.Dir, pattern) {
			dir := filepath.Dir(path)
			if !p.isKnown(path) && !isWithin(path, p.config.DataDir) && (dir == p.config.Dir || len(glob(dir, "*.tf")) == 0) {
				return p.config.Rel(path)
			}
		}
	}
	return ""
}

// isKnown holds for a variable file that this run reads, or that is only a sample.
func (p *policy) isKnown(path string) bool {
	name := filepath.Base(path)
	return p.config.File(path) != nil || strings.Contains(name, "example") || strings.Contains(name, "sample")
}

// alternatives are the variable files that this run does not read, beside this
// one or under its name in a neighbouring directory.
func (p *policy) alternatives(path string) []string {
	dir := filepath.Dir(path)
	others := slices.Concat(glob(dir, "*.tfvars"), glob(dir, "*.tfvars.json"))
	if dir != p.config.Dir {
		others = append(others, glob(filepath.Dir(dir), "*/"+filepath.Base(path))...)
	}
	return slices.DeleteFunc(others, p.isKnown)
}

func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern matches nothing
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// sharedNearby reports whether a nearby root reaches the same file.
func (p *policy) sharedNearby(path string) bool {
	shared, known := p.linked[path]
	if known {
		return shared
	}
	real, own, parent := config.RealPath(path), config.RealPath(filepath.Dir(path)), filepath.Dir(p.config.Dir)
	others := glob(parent, "*/"+filepath.Base(path))
	if isLink(path) {
		others = slices.Concat(others, glob(filepath.Dir(parent), "*/*/"+filepath.Base(path)), glob(parent, "*/*"+filepath.Ext(path)), []string{real})
	}
	shared = slices.ContainsFunc(others, func(other string) bool {
		dir := filepath.Dir(other)
		return config.RealPath(dir) != own && config.RealPath(other) == real && (isLink(other) || isRoot(dir))
	})
	p.linked[path] = shared || p.namedNearby(path)
	return p.linked[path]
}

// namedNearby reports whether a data file outside the root is mentioned in the
// configuration of a neighbouring directory, other than a module of this root.
func (p *policy) namedNearby(path string) bool {
	if isWithin(path, p.config.Dir) || p.config.File(path) != nil {
		return false
	}
	return slices.ContainsFunc(glob(filepath.Dir(p.config.Dir), "*/*.tf"), func(other string) bool {
		content, _ := p.config.Read(other) // what cannot be read mentions nothing
		return p.config.File(other) == nil && bytes.Contains(content, []byte("/"+filepath.Base(path)+`"`))
	})
}

func isRoot(dir string) bool {
	return len(glob(dir, ".terraform*")) > 0 || len(glob(dir, "*.tfstate")) > 0
}

var (
	headerComments = regexp.MustCompile(`\A\x{feff}?(?:\s*(?:(?:#|//)[^\n]*|/\*(?s:.*?)\*/))+`)
	generatorNote  = regexp.MustCompile(`(?i)[^\n#/*]*(do not (edit|modify)|(auto-?|automatically |machine[- ])generated|generated by (terragrunt|terramate|cdktf)|(code|file (is|was)) generated)[^\r\n]*`)
	cdktfNote      = regexp.MustCompile(`\A\s*\{\s*"//":\s*\{\s*"metadata"`)
)

// generator returns the note that marks a file as generated, if it has one.
func (p *policy) generator(path string) string {
	note, known := p.generated[path]
	if !known {
		content, _ := p.config.Read(path) // a new file has no header
		note = strings.TrimSpace(string(generatorNote.Find(headerComments.Find(content))))
		if cdktfNote.Match(content) {
			note = "made by CDK for Terraform"
		}
		p.generated[path] = note
	}
	return note
}

// forbids says why a file of a module may not be edited at all.
func (p *policy) forbids(t *task, node *config.Node, path string) *Refusal {
	switch {
	case strings.Contains(filepath.ToSlash(path), "/.terragrunt-cache/"):
		return &Refusal{
			Reason:    "this root is a copy in Terragrunt's cache, which the next run overwrites",
			ManualFix: fmt.Sprintf("%s through inputs in the terragrunt.hcl of this unit, not in a file that it includes", t.instruction()),
		}
	case node.Downloaded:
		return downloaded(t, node)
	case p.generator(path) != "":
		return &Refusal{
			Reason:    fmt.Sprintf("%s is generated (%q)", p.config.Rel(path), p.generator(path)),
			ManualFix: fmt.Sprintf("%s for %s in the generator's input, and run the generator", t.instruction(), t.goal.Addr),
		}
	}
	return nil
}

// private reports whether only this run reads a file of a module.
func (p *policy) private(node *config.Node, path string) bool {
	if node.Parent != nil || p.sharedNearby(path) {
		return false
	}
	return !p.workspaces && p.environment == "" || path == p.environment || p.isNamed(path) && p.hasAlternative(path)
}

func (p *policy) isNamed(path string) bool {
	return slices.ContainsFunc(p.config.NamedVarFiles, func(file *config.File) bool { return file.Path == path })
}

// owns reports whether only this run reads a place: it is in a private file,
// or in a row or branch that the workspace or the environment selects.
func (p *policy) owns(place eval.Place, node *config.Node, path string) bool {
	if p.private(node, path) {
		return true
	}
	// The pattern of a for expression makes every row.
	return node.Parent == nil && !p.sharedNearby(path) && !place.Scope.InFor() && slices.ContainsFunc(place.Guards, p.selectsThisRun)
}

// varFile is where a new value for a root variable goes.
func (p *policy) varFile() (path string, ok bool) {
	if p.environment != "" || p.workspaces {
		return p.environment, p.environment != ""
	}
	for _, file := range slices.Backward(p.config.VarFiles) {
		if !p.sharedNearby(file.Path) && p.generator(file.Path) == "" {
			return file.Path, true
		}
	}
	if len(p.config.VarFiles) == 0 {
		return filepath.Join(p.config.Dir, "terraform.tfvars"), true
	}
	return filepath.Join(p.config.Dir, "this.auto.tfvars"), true
}

var moduleFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)

// warnings tell of an edited file that roots unseen may read.
func (p *policy) warnings(path string) []string {
	const planThem = "; plan every root that reads that file"
	switch name := p.config.Rel(path); {
	case isLink(path):
		return []string{name + " is a symbolic link, so the edit goes to " + p.config.Rel(config.RealPath(path)) + planThem}
	case !isWithin(path, p.config.Dir) && !moduleFile.MatchString(path) && path != p.environment:
		return []string{name + " lies outside this root" + planThem}
	}
	return nil
}
