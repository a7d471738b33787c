// Package datafile finds and changes values in JSON, YAML and CSV files,
// keeping comments, order, indentation, line ends and quoting.
//
// Paths lead into the value that Terraform decodes from the file. A result is
// decoded again, and refused unless it holds exactly the intended value.
package datafile

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/splice"
)

// Format is the syntax of a file.
type Format int

const (
	// JSON is what jsondecode reads, and a .tfvars.json file.
	JSON Format = iota
	// TFJSON is a .tf.json file, whose strings are templates: new text is
	// escaped. To write an expression into one, parse it as JSON.
	TFJSON
	// YAML is what yamldecode reads.
	YAML
	// CSV is what csvdecode reads. Its paths are [row].column, from row 0.
	CSV
)

// File is a parsed data file. Errors give a line; callers add the file's name.
type File struct {
	format Format
	src    []byte
	lines  *splice.Doc
	root   *node
	value  cty.Value
	// stripAt is where the header of a YAML block scalar needs a "-" before
	// anything may follow it, because it ends the file without a newline.
	stripAt int
}

// Parse reads a file, which must not change afterwards.
func Parse(format Format, src []byte) (*File, error) {
	f := &File{format: format, src: src, lines: splice.New(src)}
	parse := map[Format]func() error{JSON: f.parseJSON, TFJSON: f.parseJSON, YAML: f.parseYAML, CSV: f.parseCSV}[format]
	if err := parse(); err != nil {
		return nil, err
	}
	return f, nil
}

// Location is where a path leads.
type Location struct {
	// Line holds the value or, if there is none, the last step that exists.
	Line int
	// Depth is how many steps of the path exist; Found, whether all do.
	Depth int
	Found bool
	// Inherited is set if the path follows a YAML alias or merge key, so Line
	// is in another entry. Set then overrides the value and leaves that line.
	Inherited bool
	// Anchored is set if the path enters a YAML value that aliases refer to.
	// Unless it is Inherited, a change here shows through them too.
	Anchored bool
}

// Locate follows a path as far as it exists.
func (f *File) Locate(path addr.Path) Location {
	location, _ := f.locate(f.keys(path))
	return location
}

func (f *File) locate(keys []addr.Key) (Location, *node) {
	n := f.root
	location := Location{Line: f.lines.Line(n.span.Start)}
	for {
		if n.alias != nil {
			n, location.Inherited = n.alias, true
			location.Line = f.lines.Line(n.span.Start)
		}
		location.Anchored = location.Anchored || n.aliased
		if location.Found = location.Depth == len(keys); location.Found {
			return location, n
		}
		child, inherited := n.child(keys[location.Depth])
		if child == nil {
			return location, n
		}
		n = child.value
		location.Line = f.lines.Line(child.start)
		location.Inherited = location.Inherited || inherited
		location.Depth++
	}
}

// keys spells a path as the file does, with attributes and keys alike.
func (f *File) keys(path addr.Path) []addr.Key {
	keys := make([]addr.Key, len(path))
	for i, step := range path {
		keys[i] = step.Key
		if step.Key.IsZero() {
			keys[i] = addr.StringKey(step.Name)
		}
		if name, ok := keys[i].Name(); ok {
			keys[i] = addr.StringKey(f.spell(cty.NormalizeString(name)))
		}
	}
	return keys
}

func (f *File) errorAt(offset int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", f.lines.Line(offset), fmt.Errorf(format, args...))
}
