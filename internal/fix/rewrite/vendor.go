package rewrite

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
)

const (
	// vendorDir is where the copies go, below the root.
	vendorDir = "modules"
	// maxVendoredFiles is far above the size of any one module of Google's.
	maxVendoredFiles = 1000
)

// vendoring copies downloaded modules into the root.
type vendoring struct {
	*draft
	// homes are the copies by what they are made from, so that calls of one release share one.
	homes map[string]string
	// originals maps each new file to the one in the cache.
	originals map[string]string
}

// packing is the folder of a package, and that of its copy.
type packing struct{ from, to string }

func (p packing) moved(original string) string { return p.to + strings.TrimPrefix(original, p.from) }

// Vendor copies the module of each call, and the modules that it calls, into
// the root, and points the call there. An error is the refusal of the call at
// the same index.
func Vendor(cfg *config.Config, others *repo.Others, calls []*config.Node) ([]File, []error) {
	v := &vendoring{newDraft(newRootFiles(cfg, others)), map[string]string{}, map[string]string{}}
	refusals := make([]error, len(calls))
	for i, node := range calls {
		file := node.Call.Expr("source").Range().Filename
		if node.Parent.Parent != nil || cfg.Unit != nil || v.policy.IsShared(file) || v.policy.generator(file) != "" {
			refusals[i] = fmt.Errorf("its call is in %s, which is generated or which other roots may read", cfg.Rel(file))
		} else {
			refusals[i] = v.copyCall(node, cfg.Dir)
		}
	}
	edited, err := v.finish()
	contents := map[string][]byte{}
	for copied, original := range v.originals {
		if contents[copied] = edited[original]; edited[original] == nil {
			contents[copied], _ = cfg.Read(original) // copyFile has read it.
		}
	}
	for file, content := range edited {
		if filepath.Dir(file) == cfg.Dir {
			contents[file] = content
		}
	}
	for i := range refusals {
		refusals[i] = errors.Join(refusals[i], err)
	}
	return filesOf(cfg, contents), refusals
}

// copyCall copies a package. from is the folder that its call will be in.
func (v *vendoring) copyCall(node *config.Node, from string) error {
	if node.Module == nil {
		return fmt.Errorf("module.%s is not installed", node.Call.Labels[0])
	}
	if _, isConstant := node.Call.Text("source"); !isConstant || node.Call.Syntax == nil || len(node.Parent.Module.Parts(node.Call)) > 1 {
		return fmt.Errorf("the call of module.%s is written in JSON, has an override, or computes its source", node.Call.Labels[0])
	}
	// A source may name a folder inside its package, whose neighbours it then calls.
	p := packing{from: filepath.Join(v.config.DataDir, "modules", node.Key), to: v.homeOf(node)}
	if !config.IsWithin(node.Module.Dir, p.from) {
		p.from = node.Module.Dir
	}
	source, err := filepath.Rel(from, p.moved(node.Module.Dir))
	if source = filepath.ToSlash(source); !strings.HasPrefix(source, "../") {
		source = "./" + source
	}
	v.editorAt(node.Call.Expr("source")).Replace(node.Call.Expr("source"), hclgen.Quote(source))
	if version := node.Call.Attribute("version"); version != nil {
		v.editorAt(version).RemoveAttribute(version)
	}
	entries, _ := os.ReadDir(p.from) // The module was loaded from there.
	for _, entry := range entries {
		if isNotice.MatchString(entry.Name()) {
			_ = v.copyFile(filepath.Join(p.from, entry.Name()), p) // No plan needs one that cannot be copied.
		}
	}
	return cmp.Or(err, v.copyModule(node, p))
}

func (v *vendoring) copyModule(node *config.Node, p packing) error {
	dir := node.Module.Dir
	needed, err := v.filesRead(node.Module)
	for _, file := range node.Module.Files {
		if len(file.Bytes) > 0 {
			needed = append(needed, file.Path)
		}
	}
	for _, file := range needed {
		err = cmp.Or(err, v.copyFile(file, p))
	}
	for _, name := range slices.Sorted(maps.Keys(node.Children)) {
		if child := node.Children[name]; err == nil && config.IsLocal(child.Call) {
			err = v.copyModule(child, p)
		} else if err == nil {
			err = v.copyCall(child, p.moved(dir))
		}
	}
	return err
}

var (
	beforeReadPath = regexp.MustCompile(`\b(file|filebase64|templatefile)\(\s*"\$\{\s*$`)
	afterReadPath  = regexp.MustCompile(`^\s*\}/([^"$%\\]*)(.)`)
)

// filesRead lists what a module may read of its own files, in any environment.
// The check sees only this one, so any other use of path.module is refused.
func (v *vendoring) filesRead(module *config.Module) (files []string, err error) {
	for _, mention := range module.Mentions()["path.module"] {
		text := v.config.File(mention.Name.Filename).Bytes
		start, end := min(mention.Name.Start.Byte, len(text)), min(mention.Name.End.Byte, len(text))
		rest := afterReadPath.FindSubmatch(text[end:])
		if rest == nil || !beforeReadPath.Match(text[max(0, start-80):start]) {
			where := v.files.line(mention.Name)
			return nil, fmt.Errorf("%s uses path.module for more than reading a file, and a copy has another path", where)
		}
		if string(rest[2]) == `"` {
			files = append(files, filepath.Join(module.Dir, string(rest[1])))
			continue
		}
		// The rest of the name is computed, so any file of that folder may be meant.
		folder := filepath.Join(module.Dir, path.Dir(string(rest[1])))
		err = cmp.Or(err, filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" {
				return fs.SkipDir
			}
			if err == nil && !entry.IsDir() && !isStateOrValues.MatchString(file) {
				files = append(files, file)
			}
			return err
		}))
	}
	return files, err
}

var isNotice = regexp.MustCompile(`^(LICEN[CS]E|COPYING|NOTICE)`)

var isStateOrValues = regexp.MustCompile(`\.(tfstate|tfvars)[^/\\]*$`)

func (v *vendoring) copyFile(original string, p packing) error {
	name, _ := filepath.Rel(p.from, original) // Both are absolute.
	if len(v.originals) >= maxVendoredFiles {
		return fmt.Errorf("it has more than the limit of %d files", maxVendoredFiles)
	}
	if !config.IsWithin(original, p.from) || !config.IsWithin(config.RealPath(original), config.RealPath(p.from)) {
		return fmt.Errorf("it needs %s, which leads out of its package", name)
	}
	content, err := v.config.Read(original)
	if err == nil && (len(content) == 0 || !utf8.Valid(content) || bytes.Contains(content, []byte{0})) {
		return fmt.Errorf("it needs %s, which is empty or binary, so that no diff could show it", name)
	}
	if copied := p.moved(original); err == nil && v.originals[copied] == "" {
		v.originals[copied] = original
	}
	return err
}

func (v *vendoring) homeOf(node *config.Node) string {
	source, _ := node.Call.Text("source")
	release := sha256.New()
	release.Write([]byte(source))
	for _, file := range node.Module.Files {
		release.Write(file.Bytes)
	}
	key, base := string(release.Sum(nil)), filepath.Join(v.config.Dir, vendorDir, packageName(source))
	for n, home := 2, base; v.homes[key] == ""; n, home = n+1, fmt.Sprint(base, "-", n) {
		if _, err := os.Lstat(home); err != nil && !slices.Contains(slices.Collect(maps.Values(v.homes)), home) {
			v.homes[key] = home
		}
	}
	return v.homes[key]
}

var (
	registrySource = regexp.MustCompile(`^(?:[^/:]+\.[^/]+/)?[\w-]+/([\w-]+)/[a-z0-9]+$`)
	sourceSuffix   = regexp.MustCompile(`([^:/])//.*|\?.*`)
	notInFolder    = regexp.MustCompile(`\..*|[^\w-]`)
)

// packageName is the module's name in a registry, or that of its repository or archive.
func packageName(source string) string {
	source = sourceSuffix.ReplaceAllString(source, "$1")
	name := path.Base(source)
	if parts := registrySource.FindStringSubmatch(source); parts != nil {
		name = parts[1]
	}
	return cmp.Or(notInFolder.ReplaceAllString(name, ""), "module")
}
