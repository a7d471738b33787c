package config

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/environ"
	"gcedrift/internal/terraform/legacy"
)

// Syntax is the language that a root is written in.
type Syntax int

// Legacy is the syntax of Terraform 0.11. Load falls back from it, since a root's
// files are upgraded before its state is. Guessed goes by what lies in the root.
const (
	Guessed Syntax = iota
	Current
	Legacy
)

func (o Options) dataDir() string {
	return cmp.Or(environ.List(o.Environ).Get("TF_DATA_DIR"), ".terraform")
}

// inEitherSyntax reads a root in the likelier syntax, and then in the other. The error is that of the likelier.
func inEitherSyntax[T any](options Options, read func(Options, *source) (T, error)) (result T, first error) {
	for _, syntax := range options.syntaxes() {
		src := newSource()
		if options.Syntax = syntax; syntax == Legacy {
			src.disk.counted = map[string]legacy.Counted{}
		}
		result, err := read(options, src)
		if err == nil {
			return result, nil
		}
		first = cmp.Or(first, err)
	}
	return result, first
}

func (o Options) syntaxes() []Syntax {
	root := Root{Dir: o.Dir}
	_, noLockFile := os.Stat(root.Abs(".terraform.lock.hcl"))
	if o.Syntax == Current || o.OpenTofu || o.Unit != nil || noLockFile == nil {
		return []Syntax{Current}
	}
	switch format := formatOf(root.Abs("terraform.tfstate")); {
	case o.Syntax == Legacy, format == legacy.StateFormat:
		return []Syntax{Legacy, Current}
	case format > legacy.StateFormat:
		return []Syntax{Current}
	}
	return []Syntax{Current, Legacy}
}

func formatOf(statePath string) int {
	file, err := os.Open(statePath)
	if err != nil {
		return 0
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512)) // What cannot be read has no format.
	return legacy.FormatOf(start)
}

// dialect is nil for today's syntax. No edit of a 0.11 root adds a count, so one reading of a module serves all.
func (s *source) dialect(dir string) legacy.Counted {
	s.disk.Lock()
	defer s.disk.Unlock()
	if s.disk.counted != nil && s.disk.counted[dir] == nil {
		blocks := sync.OnceValue(func() map[string]bool { return s.countedIn(dir) })
		s.disk.counted[dir] = func(address string) bool { return blocks()[address] }
	}
	return s.disk.counted[dir]
}

// countedIn leaves the errors to the parsing of each file.
func (s *source) countedIn(dir string) map[string]bool {
	counted := map[string]bool{}
	names, _ := s.list(dir)
	for _, name := range moduleFiles(names, false) {
		content, _ := s.read(filepath.Join(dir, name))
		file, err := parseFile(name, content, moduleFile, func(string) bool { return false })
		if err != nil {
			continue
		}
		for _, block := range file.Body.Blocks {
			counted[block.Address()] = counted[block.Address()] || block.Expr("count") != nil
		}
	}
	return counted
}

// renameVariables gives each variable that a file declares, passes or sets its legacy.VariableName.
func (f *File) renameVariables() {
	if f.Body == nil {
		return
	}
	given := slices.Clone(f.Body.Attributes)
	for _, block := range f.Body.Blocks {
		if block.Type == "module" {
			given = append(given, block.Attributes...)
		} else if block.Type == "variable" && len(block.Labels) == 1 {
			block.Labels = []string{legacy.VariableName(block.Labels[0])}
		}
	}
	for _, attribute := range given {
		attribute.Name = legacy.VariableName(attribute.Name)
	}
}

// variableName is that of the variable which a flag or the environment names.
func (c *Config) variableName(name string) string {
	if c.Legacy {
		return legacy.VariableName(name)
	}
	return name
}

// over is the value of a root variable that is given one more.
func (c *Config) over(name string, given hclsyntax.Expression) hclsyntax.Expression {
	switch {
	case !c.Legacy:
		return given
	case c.Inputs[name] != nil:
		return legacy.Merged(c.Inputs[name].Expr, given)
	}
	return legacy.Merged(c.Tree.Module.Variable(name).Expr("default"), given)
}

// callsIn reads the key of an installed module. In 0.11 that is like 1.app#2.0.1(SOURCE)|db;SOURCE.
func callsIn(key string) string {
	calls, isLegacy := strings.CutPrefix(key, "1.")
	if !isLegacy {
		return key
	}
	var names []string
	for call := range strings.SplitSeq(calls, "|") {
		names = append(names, call[:strings.IndexAny(call+";", ";#(")])
	}
	return strings.Join(names, ".")
}

// isFolder holds for a source such as modules/db, which 0.11 takes for a path.
func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// installedProviders gives the versions of the providers that Terraform 0.11 has installed in the root, by name.
func (r *Root) installedProviders() map[string]string {
	versions := map[string]string{}
	programs, _ := fs.Glob(os.DirFS(r.DataDir), "plugins/*/terraform-provider-*_v*") // The pattern is valid.
	for _, program := range programs {
		name, rest, _ := strings.Cut(strings.TrimPrefix(path.Base(program), "terraform-provider-"), "_v")
		versions[name], _, _ = strings.Cut(strings.TrimSuffix(rest, ".exe"), "_")
	}
	return versions
}
