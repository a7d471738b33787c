package repo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"gcedrift/internal/terraform/config"
)

// A root without a variable file of its own to edit gets one of these.
const (
	FirstVarFile = "terraform.tfvars"
	OwnVarFile   = "this.auto.tfvars"
)

// Surroundings says who else reads each file of one configuration. A search for edits only consults it.
type Surroundings struct {
	// VarFile is the named variable file that sets this run apart, if others use the root.
	// OwnFiles are all those that only this run reads.
	VarFile  string
	OwnFiles []string
	// Siblings are the root's other environments and workspaces.
	Siblings []*Reader
	// Workspaces is true if other workspaces may use this root.
	Workspaces bool

	paths map[string]pathFacts
	// ownModules are the folders of the modules that only this root calls, once.
	ownModules map[string]bool
}

type pathFacts struct {
	// target is set for a symbolic link.
	target string
	// isShared is true if another root or unit reaches the same file.
	isShared bool
}

// IsShared reports whether another root reads a file. It takes one that was not looked at to be shared,
// which is the safe side. A name that is not absolute is no file's: it stands for a value from outside.
func (s *Surroundings) IsShared(path string) bool {
	facts, known := s.paths[path]
	return facts.isShared || !known && filepath.IsAbs(path)
}

// LinkTarget is where a file leads if it is a symbolic link, or "".
func (s *Surroundings) LinkTarget(path string) string { return s.paths[path].target }

// IsOwn reports whether a module is the root, or has one instance and no other caller.
func (s *Surroundings) IsOwn(node *config.Node) bool {
	if node.Parent == nil {
		return true
	}
	return s.ownModules[node.Module.Dir] && node.Call.Expr("count") == nil && node.Call.Expr("for_each") == nil && s.IsOwn(node.Parent)
}

// Around gives the surroundings of the run's configuration, or of an edited form of it.
func (o *Others) Around(cfg *config.Config) *Surroundings {
	s := &Surroundings{
		OwnFiles: o.ownFiles, Siblings: o.siblings, Workspaces: o.own.MayHaveWorkspaces,
		paths: map[string]pathFacts{}, ownModules: map[string]bool{},
	}
	if len(s.OwnFiles) > 0 {
		s.VarFile = s.OwnFiles[len(s.OwnFiles)-1]
	}
	calls := map[string]int{}
	countCalls(cfg.Tree, calls)
	isRootShared := o.isUsedByOthers(cfg)
	for _, path := range slices.Concat(cfg.Files(), cfg.Reads(), []string{cfg.Abs(FirstVarFile), cfg.Abs(OwnVarFile)}) {
		if _, known := s.paths[path]; !known {
			facts := o.factsOf(cfg, path, calls)
			isOfRoot := IsModuleFile(path) && filepath.Dir(path) == cfg.Dir && (cfg.Unit == nil || filepath.Dir(cfg.Origin(path)) != cfg.Home())
			facts.isShared = facts.isShared || (isOfRoot && isRootShared)
			s.paths[path] = facts
		}
	}
	for dir, count := range calls {
		s.ownModules[dir] = count == 1 && !isRootShared && cfg.Origin(dir) == dir && o.hasOneCaller(cfg, dir)
	}
	return s
}

func countCalls(node *config.Node, calls map[string]int) {
	for _, child := range node.Children {
		if child.Module != nil && !child.Downloaded {
			calls[child.Module.Dir]++
			countCalls(child, calls)
		}
	}
}

// mayHaveUnseenCallers holds for a module that lies outside what was indexed, or that the repository publishes.
func (o *Others) mayHaveUnseenCallers(cfg *config.Config, dir string) bool {
	if o.isPartial || dir == o.top {
		return true
	}
	isPublished := o.callers[o.top] != nil
	return !config.IsWithin(dir, cfg.Home()) && (o.top == "" || isPublished || !config.IsWithin(dir, o.top))
}

func (o *Others) hasOneCaller(cfg *config.Config, dir string) bool {
	dir = config.RealPath(dir)
	f := o.folders[dir]
	return !o.mayHaveUnseenCallers(cfg, dir) && len(o.callers[dir]) <= 1 && o.naming(dir) == nil && !o.isRoot(dir) && (f == nil || !f.isUnit)
}

// isUsedByOthers reports whether the root's own module is also another's, or another unit's.
func (o *Others) isUsedByOthers(cfg *config.Config) bool {
	if cfg.Unit == nil {
		return o.callers[cfg.Dir] != nil || slices.ContainsFunc(o.naming(cfg.Dir), func(f *folder) bool { return f.isUnit })
	}
	module, _ := filepath.Rel(cfg.Unit.Copy, cfg.Dir) // Both are absolute.
	if module = filepath.Join(cfg.Unit.Source, module); module == cfg.Home() {
		return o.callers[module] != nil
	}
	naming := o.naming(module)
	return cfg.Unit.Source == "" || o.mayHaveUnseenCallers(cfg, module) || o.callers[module] != nil ||
		len(naming) != 1 || naming[0].dir != cfg.Home() || o.isRoot(module)
}

func (o *Others) factsOf(cfg *config.Config, path string, modules map[string]int) (facts pathFacts) {
	if path == cfg.InputsFile() || (cfg.Unit == nil && config.IsWithin(path, cfg.DataDir)) {
		return facts
	}
	isLoaded := cfg.File(path) != nil
	if path = cfg.Origin(path); path == "" {
		return pathFacts{isShared: true}
	}
	real := config.RealPath(path)
	others := append(slices.Clip(o.links[real]), real)
	if isLink(path) {
		facts.target = real
		if o.top == "" {
			others = append(others, glob(filepath.Dir(filepath.Dir(cfg.Home())), "*/*/"+filepath.Base(path))...)
		}
	}
	facts.isShared = slices.ContainsFunc(others, func(other string) bool {
		dir := config.RealPath(filepath.Dir(other))
		return config.RealPath(other) == real && dir != config.RealPath(filepath.Dir(path)) && (isLink(other) || o.isUsed(dir))
	})
	switch isOutside := !config.IsWithin(path, cfg.Home()); {
	case IsModuleFile(path):
		facts.isShared = facts.isShared || !isLoaded && isOutside
	case cfg.Unit != nil && isOutside:
		facts.isShared = true
	default:
		isOther := func(dir string) bool { return dir != cfg.Home() && modules[dir] == 0 }
		facts.isShared = facts.isShared || slices.ContainsFunc(o.mentioning(path), isOther)
	}
	return facts
}

// isUsed reports whether Terraform has run in a folder, which need not be in the index.
func (o *Others) isUsed(dir string) bool {
	if f := o.folders[dir]; f != nil {
		return f.isUsed || backendBlock.Match(f.text)
	}
	return len(glob(dir, ".terraform*")) > 0 || len(glob(dir, "*.tfstate")) > 0
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

var readsWorkspace = regexp.MustCompile(`(?m)^[^#\n]*\b(terraform|tofu)\.workspace\b`)

func suggestsWorkspaces(cfg *config.Config) bool {
	return len(localWorkspaces(cfg.Dir)) > 0 || cfg.Workspace != "default" && cfg.Backend.Settings["workspaces.name"] == "" ||
		slices.ContainsFunc(cfg.Tree.Module.Files, func(file *config.File) bool { return readsWorkspace.Match(file.Bytes) })
}
