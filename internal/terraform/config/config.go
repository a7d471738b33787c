// Package config loads a Terraform root as Terraform would find it: its
// modules, variable values, backend and locked provider versions. It parses
// and merges, but evaluates nothing that needs a scope.
//
// Native and JSON syntax both arrive as hclsyntax expressions, whose ranges
// carry absolute file names.
package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Var is one --var (Assignment, as NAME=VALUE) or one --var-file (File).
type Var struct{ Assignment, File string }

// Options are the inputs that Terraform takes from its command line.
type Options struct {
	Dir string
	// Vars are in command-line order. A relative File is looked for in Dir,
	// as with terraform -chdir, and then in the working directory.
	Vars      []Var
	Workspace string
	Environ   []string
	// OpenTofu is otherwise guessed from the lock file and from .tofu files.
	OpenTofu bool
	// Environment names the declared environment that these options are of.
	Environment string
	// BackendConfig holds files and KEY=VALUE settings, as for terraform init.
	// Unless it is nil, what init has saved is not read.
	BackendConfig []string
	// Unit is set if Dir is the working copy of one.
	Unit *Unit
	// Syntax is otherwise guessed.
	Syntax Syntax
}

// Config is a root with all its modules and variable values.
type Config struct {
	Root
	Tree *Node
	// Inputs holds, for each root variable that is set, the source that wins.
	Inputs map[string]*Input
	// VarFiles are the variable files of this run, lowest precedence first.
	VarFiles []*File
	// NamedVarFiles are the last of them: those that Options named.
	NamedVarFiles []*File

	options Options
	source  *source
}

// Load reads the root in options.Dir.
func Load(options Options) (*Config, error) {
	return inEitherSyntax(options, load)
}

func load(options Options, src *source) (*Config, error) {
	root, module, err := inspect(options, src)
	if err != nil {
		return nil, err
	}
	config := &Config{Root: *root, options: options, source: src}
	if config.Tree, err = loadTree(root, module, src); err != nil {
		return nil, err
	}
	if err := config.addUnitInputs(); err != nil {
		return nil, err
	}
	if err := config.loadInputs(); err != nil {
		return nil, err
	}
	return config, nil
}

// With returns the configuration as it would be if the files, edited or new
// and named by absolute path, had these contents. Only they are parsed again.
func (c *Config) With(files map[string][]byte) (*Config, error) {
	return load(c.options, c.source.with(files))
}

// Edits are the files that With has given, by absolute path.
func (c *Config) Edits() map[string][]byte {
	edits := maps.Clone(c.source.overlay)
	delete(edits, c.InputsFile())
	return edits
}

// Read returns a file's bytes as they were first read, or as With gave them.
func (c *Config) Read(path string) ([]byte, error) { return c.source.read(path) }

// File returns a loaded configuration or variable file, or nil.
func (c *Config) File(path string) *File { return c.source.parsed[path] }

// Files lists every configuration and variable file that was loaded.
func (c *Config) Files() []string { return slices.Sorted(maps.Keys(c.source.parsed)) }

// Size is the number of bytes in those files.
func (c *Config) Size() (bytes int) {
	for _, file := range c.source.parsed {
		bytes += len(file.Bytes)
	}
	return bytes
}

// Refuse records that an evaluation went past its budget. That holds for every
// edited form of the configuration too, so that a run pays for it once.
func (c *Config) Refuse(refusal *hcl.Diagnostic) { c.source.disk.refusal.CompareAndSwap(nil, refusal) }

// Refusal is what Refuse was first given, or nil.
func (c *Config) Refusal() *hcl.Diagnostic { return c.source.disk.refusal.Load() }

// Rel shortens an absolute path for messages.
func (r *Root) Rel(path string) string {
	if relative, err := filepath.Rel(r.Home(), cmp.Or(r.Origin(path), path)); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}
