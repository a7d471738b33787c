package rewrite

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gcedrift/internal/terraform/config"
)

// surroundings is what the folders in and around a root show of other readers
// of its files. It is read once, before the search, which only consults it.
type surroundings struct {
	// environment is the named variable file that sets this run apart, if
	// others like it exist. otherEnvironments is the root as each of those gives it.
	environment       string
	otherEnvironments []*config.Config
	// alternatives holds, for each named variable file, those that another run may use in its place.
	alternatives map[string][]string
	// unread is a variable file that suggests another use of the root, where
	// nothing in this run's inputs sets it apart from that one.
	unread string
	// workspaces is true if other workspaces may use this root.
	workspaces bool
	terragrunt bool
	// paths holds each file that the configuration has read, and those that a new value may go in.
	paths map[string]pathFacts
}

type pathFacts struct {
	// target is set for a symbolic link.
	target string
	// shared is true if a nearby root reaches the same file.
	shared bool
}

// sharedNearby takes a file that was not looked at to be shared, which is the safe side.
// A name that is not absolute is no file's: it stands for a value from outside.
func (s *surroundings) sharedNearby(path string) bool {
	facts, known := s.paths[path]
	return facts.shared || !known && filepath.IsAbs(path)
}

func (s *surroundings) isLink(path string) bool { return s.paths[path].target != "" }

// A root without a variable file of its own to edit gets one of these.
const (
	firstVarFile = "terraform.tfvars"
	ownVarFile   = "this.auto.tfvars"
)

func readSurroundings(cfg *config.Config, workspaces bool) *surroundings {
	s := &surroundings{
		workspaces:   workspaces || suggestsWorkspaces(cfg),
		alternatives: map[string][]string{},
		paths:        map[string]pathFacts{},
	}
	_, err := os.Stat(filepath.Join(cfg.Dir, "terragrunt.hcl"))
	s.terragrunt = err == nil

	near := newNeighbours(cfg)
	for _, path := range slices.Concat(cfg.Files(), cfg.Reads(), []string{cfg.Abs(firstVarFile), cfg.Abs(ownVarFile)}) {
		if _, known := s.paths[path]; !known {
			s.paths[path] = near.factsOf(path)
		}
	}
	s.readEnvironments(cfg)
	return s
}

var readsWorkspace = regexp.MustCompile(`(?m)^[^#\n]*\b(terraform|tofu)\.workspace\b`)

func suggestsWorkspaces(cfg *config.Config) bool {
	local, _ := os.ReadDir(filepath.Join(cfg.Dir, "terraform.tfstate.d")) // absent without local workspaces
	return len(local) > 0 || cfg.Workspace != "default" && cfg.Backend.Settings["workspaces.name"] == "" ||
		slices.ContainsFunc(cfg.Tree.Module.Files, func(file *config.File) bool { return readsWorkspace.Match(file.Bytes) })
}

func (s *surroundings) readEnvironments(cfg *config.Config) {
	for _, file := range cfg.NamedVarFiles {
		if s.alternatives[file.Path] = alternativesTo(cfg, file.Path); len(s.alternatives[file.Path]) > 0 {
			s.environment = file.Path
		}
	}
	if count := len(cfg.NamedVarFiles); s.workspaces && s.environment == "" && count > 0 {
		s.environment = cfg.NamedVarFiles[count-1].Path
	}
	for _, path := range s.alternatives[s.environment] {
		// A file that does not load is one that Terraform could not read either.
		if other, err := cfg.WithOnly(path); err == nil {
			s.otherEnvironments = append(s.otherEnvironments, other)
		}
	}
	if !s.workspaces && s.environment == "" {
		s.unread = unreadVarFile(cfg)
	}
}

// alternativesTo lists the variable files that this run does not read, beside this
// one or under its name in a neighbouring directory.
func alternativesTo(cfg *config.Config, path string) []string {
	dir := filepath.Dir(path)
	others := slices.Concat(glob(dir, "*.tfvars"), glob(dir, "*.tfvars.json"))
	if dir != cfg.Dir {
		others = append(others, glob(filepath.Dir(dir), "*/"+filepath.Base(path))...)
	}
	return slices.DeleteFunc(others, func(other string) bool { return isReadOrSample(cfg, other) })
}

func unreadVarFile(cfg *config.Config) string {
	for _, pattern := range []string{"*.tfvars", "*.tfvars.json", "*/*.tfvars", "*/*/*.tfvars"} {
		for _, path := range glob(cfg.Dir, pattern) {
			dir := filepath.Dir(path)
			if !isReadOrSample(cfg, path) && !isWithin(path, cfg.DataDir) && (dir == cfg.Dir || len(glob(dir, "*.tf")) == 0) {
				return cfg.Rel(path)
			}
		}
	}
	return ""
}

func isReadOrSample(cfg *config.Config, path string) bool {
	name := filepath.Base(path)
	return cfg.File(path) != nil || strings.Contains(name, "example") || strings.Contains(name, "sample")
}

// neighbours is the files in the folders beside a root, listed once for all the root's files.
type neighbours struct {
	config *config.Config
	// beside holds them by name, and byExt by extension. further holds, by name, those in the folders beside the root's parent.
	beside, byExt map[string][]string
	further       func() map[string][]string
	realPaths     map[string]string
}

func newNeighbours(cfg *config.Config) *neighbours {
	parent := filepath.Dir(cfg.Dir)
	files := glob(parent, "*/*")
	return &neighbours{
		config:    cfg,
		beside:    groupBy(files, filepath.Base),
		byExt:     groupBy(files, filepath.Ext),
		further:   sync.OnceValue(func() map[string][]string { return groupBy(glob(filepath.Dir(parent), "*/*/*"), filepath.Base) }),
		realPaths: map[string]string{},
	}
}

func groupBy(paths []string, key func(string) string) map[string][]string {
	groups := map[string][]string{}
	for _, path := range paths {
		groups[key(path)] = append(groups[key(path)], path)
	}
	return groups
}

func (n *neighbours) realPath(path string) string {
	if n.realPaths[path] == "" {
		n.realPaths[path] = config.RealPath(path)
	}
	return n.realPaths[path]
}

func (n *neighbours) factsOf(path string) pathFacts {
	var facts pathFacts
	name := filepath.Base(path)
	others := n.beside[name]
	if isLink(path) {
		facts.target = n.realPath(path)
		others = slices.Concat(others, n.further()[name], n.byExt[filepath.Ext(path)], []string{facts.target})
	}
	facts.shared = n.mentions(path) || slices.ContainsFunc(others, func(other string) bool {
		dir := filepath.Dir(other)
		return n.realPath(other) == n.realPath(path) && n.realPath(dir) != n.realPath(filepath.Dir(path)) && (isLink(other) || isRoot(dir))
	})
	return facts
}

// mentions reports whether a data file outside the root is named in the
// configuration of a neighbouring directory, other than a module of this root.
func (n *neighbours) mentions(path string) bool {
	if isWithin(path, n.config.Dir) || n.config.File(path) != nil {
		return false
	}
	if filepath.Ext(path) == ".tf" {
		return true // It is a neighbour's own, read here for an earlier search.
	}
	name := []byte("/" + filepath.Base(path) + `"`)
	return slices.ContainsFunc(n.byExt[".tf"], func(other string) bool {
		content, _ := n.config.Read(other) // what cannot be read mentions nothing
		return n.config.File(other) == nil && bytes.Contains(content, name)
	})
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

func isRoot(dir string) bool {
	return len(glob(dir, ".terraform*")) > 0 || len(glob(dir, "*.tfstate")) > 0
}
