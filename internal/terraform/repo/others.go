package repo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gcedrift/internal/model/parallel"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// Run is the use of a root that gcedrift is working on.
type Run struct {
	Config *config.Config
	// Workspaces are those of its backend. MayHaveWorkspaces is set if there are others, or they could not be listed and it matters.
	Workspaces        []string
	MayHaveWorkspaces bool
	// Resolve says how to load a Terragrunt unit. It may be nil.
	Resolve func(dir string) (config.Options, error)
}

// Others are all the other uses of the files in a repository. Each is loaded when an edit first reaches it.
type Others struct {
	*Index
	own Run
	// siblings are the other environments and workspaces of the same root.
	siblings []*Reader
	// ownFiles are the named variable files that only this run reads.
	ownFiles []string
	loaded   sync.Map
}

// Reader is one other use of some files.
type Reader struct {
	// Name completes "in ...".
	Name string
	// Config is nil if it could not be loaded, and Err says why.
	Config *config.Config
	Err    error
	// Before evaluates Config, without a state.
	Before func() *eval.Result
	// IsGuess marks a reader that only a variable file suggests.
	IsGuess bool

	// edits and after are those of the last call of After, since the check of a fix asks again.
	edits map[string][]byte
	after *eval.Result
}

// After is Before with these files edited. It is not safe for concurrent use.
func (r *Reader) After(files map[string][]byte) (*eval.Result, error) {
	if r.after == nil || !maps.EqualFunc(files, r.edits, bytes.Equal) {
		edited, err := r.Config.With(files)
		if err != nil {
			return nil, err
		}
		r.edits, r.after = files, eval.Evaluate(edited, nil)
	}
	return r.after, nil
}

func newReader(name string, options config.Options) *Reader {
	r := &Reader{Name: name}
	r.Config, r.Err = config.Load(options)
	r.Before = sync.OnceValue(func() *eval.Result { return eval.Evaluate(r.Config, nil) })
	return r
}

// OthersThan finds the other uses of a run's own root. Those of other roots come later.
func (x *Index) OthersThan(own Run) *Others {
	o := &Others{Index: x, own: own}
	if cfg := own.Config; cfg.Unit == nil {
		o.own.MayHaveWorkspaces = own.MayHaveWorkspaces || suggestsWorkspaces(cfg)
		o.findSiblings(cfg)
	}
	return o
}

func (o *Others) findSiblings(cfg *config.Config) {
	named := pathsOf(cfg.NamedVarFiles)
	declared, _ := Environments(cfg.Dir) // The run has failed on a bad file.
	isKnown, workspaces := map[string]bool{}, map[string]bool{cfg.Workspace: true}
	for _, e := range declared {
		files := e.files(cfg.Dir)
		if e.Name == cfg.Environment || (cfg.Environment == "" && e.Workspace == cfg.Workspace && slices.Equal(files, named)) {
			continue
		}
		for _, file := range files {
			isKnown[file] = true
		}
		workspaces[e.Workspace] = true
		o.siblings = append(o.siblings, newReader("the environment "+e.Name, e.Options(cfg.OptionsWith(nil, ""))))
	}
	o.own.MayHaveWorkspaces = o.own.MayHaveWorkspaces || len(workspaces) > 1
	unread := slices.DeleteFunc(unreadVarFiles(cfg), func(file string) bool { return isKnown[file] })
	isShared := func(file string) bool {
		return isKnown[file] || (file != named[len(named)-1] && sharedName.MatchString(filepath.Base(file)))
	}
	shared := slices.DeleteFunc(slices.Clone(named), func(file string) bool { return !isShared(file) })
	for _, file := range unread {
		workspace := cfg.Workspace
		if o.own.MayHaveWorkspaces {
			workspace = workspaceFor(file, o.own.Workspaces)
		}
		if workspaces[workspace] = true; workspace != cfg.Workspace || !o.own.MayHaveWorkspaces {
			guess := newReader("the run that reads "+cfg.Rel(file), cfg.OptionsWith(append(slices.Clip(shared), file), workspace))
			if guess.IsGuess = true; guess.Err == nil && setsVariables(guess.Config, file) {
				o.siblings = append(o.siblings, guess)
			}
		}
	}
	for _, workspace := range o.own.Workspaces {
		if !workspaces[workspace] {
			o.siblings = append(o.siblings, newReader("the workspace "+workspace, cfg.OptionsWith(shared, workspace)))
		}
	}
	if len(o.siblings) > 0 || o.own.MayHaveWorkspaces {
		o.ownFiles = slices.DeleteFunc(slices.Clone(named), isShared)
	}
}

func pathsOf(files []*config.File) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func (e Environment) files(dir string) (paths []string) {
	for _, file := range e.VarFiles {
		paths = append(paths, (&config.Root{Dir: dir}).Abs(file))
	}
	return paths
}

// Options are those that load the environment. The variables of base come after its own.
func (e Environment) Options(base config.Options) config.Options {
	var vars []config.Var
	for _, file := range e.VarFiles {
		vars = append(vars, config.Var{File: file})
	}
	base.Environment, base.Workspace, base.Vars = e.Name, e.Workspace, append(vars, base.Vars...)
	if e.BackendConfig != nil {
		base.BackendConfig = append(slices.Clone(e.BackendConfig), base.BackendConfig...)
	}
	return base
}

// workspaceFor guesses the workspace that reads a variable file.
func workspaceFor(file string, workspaces []string) string {
	words := strings.FieldsFunc(nameIn(file), func(r rune) bool { return r == '.' || r == '-' })
	if i := slices.IndexFunc(workspaces, func(name string) bool { return slices.Contains(words, name) }); i >= 0 {
		return workspaces[i]
	}
	return nameIn(file)
}

// setsVariables fails for a file that is meant for something else, as all its names show.
func setsVariables(cfg *config.Config, file string) bool {
	given := cfg.File(file).Body.Attributes
	for _, attribute := range given {
		if cfg.Tree.Module.Variable(attribute.Name) != nil {
			return true
		}
	}
	return len(given) == 0
}

// unreadVarFiles lists the variable files that a run leaves out: those below its
// root, those beside one that it names, and that one's namesakes in neighbouring folders.
func unreadVarFiles(cfg *config.Config) []string {
	below, _ := filesBelow(cfg.Dir)
	files := Environment{VarFiles: below}.files(cfg.Dir)
	for _, named := range cfg.NamedVarFiles {
		if dir := filepath.Dir(named.Path); dir != cfg.Dir {
			files = slices.Concat(files, glob(dir, "*.tfvars"), glob(dir, "*.tfvars.json"),
				glob(filepath.Dir(dir), "*/"+filepath.Base(named.Path)))
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		return cfg.File(file) != nil || sampleName.MatchString(filepath.Base(file))
	})
}

func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // A bad pattern matches nothing.
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}

// Readers lists the other uses that may read any of these files of the user's.
func (o *Others) Readers(paths []string) []*Reader {
	users, seen := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		dirs := o.mentioning(path)
		for _, name := range append([]string{path, config.RealPath(path)}, o.links[config.RealPath(path)]...) {
			dirs = append(dirs, filepath.Dir(name))
		}
		if filepath.Base(path) == config.UnitFile {
			dirs = nil // Terragrunt itself vouches for an edit there.
		}
		for _, dir := range dirs {
			o.usersOf(dir, users, seen)
		}
	}
	delete(users, o.own.Config.Home())
	return slices.Concat(append(parallel.Map(slices.Sorted(maps.Keys(users)), o.readersIn), o.siblings)...)
}

// readersIn loads every use of another root.
func (o *Others) readersIn(dir string) []*Reader {
	once, _ := o.loaded.LoadOrStore(dir, sync.OnceValue(func() []*Reader {
		name := o.own.Config.Rel(dir)
		if o.folders[dir].isUnit {
			return []*Reader{o.unitReader(name, dir)}
		}
		var readers []*Reader
		if declared, _ := Environments(dir); len(declared) > 0 {
			for _, e := range declared {
				readers = append(readers, newReader(fmt.Sprintf("%s (environment %s)", name, e.Name), e.Options(config.Options{Dir: dir})))
			}
			return readers
		}
		readers = []*Reader{newReader(name, config.Options{Dir: dir})}
		if cfg := readers[0].Config; cfg != nil {
			for _, sibling := range o.OthersThan(Run{Config: cfg, Workspaces: localWorkspaces(dir)}).siblings {
				sibling.Name, readers = name+" ("+sibling.Name+")", append(readers, sibling)
			}
		}
		return readers
	}))
	return once.(func() []*Reader)()
}

func (o *Others) unitReader(name, dir string) *Reader {
	if o.own.Resolve == nil {
		return &Reader{Name: name, Err: errors.New("it is a Terragrunt unit")}
	}
	options, err := o.own.Resolve(dir)
	if err != nil {
		return &Reader{Name: name, Err: err}
	}
	return newReader(name, options)
}

func localWorkspaces(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, "terraform.tfstate.d")) // It is absent without local workspaces.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
