package addr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Step leads to an attribute or nested block (Name), or to an element of a
// list or map (Key). Exactly one of the two is set.
type Step struct {
	Name string
	Key  Key
}

// Path leads into a resource's arguments. A nested block is always followed
// by its index, as in boot_disk[0].initialize_params[0].size.
type Path []Step

// Attr returns a longer path; like Index and Entry, it leaves p alone.
func (p Path) Attr(name string) Path { return append(slices.Clip(p), Step{Name: name}) }

// Index leads to an element of a list, or to one of several blocks.
func (p Path) Index(index int) Path { return append(slices.Clip(p), Step{Key: IntKey(index)}) }

// Entry leads to a key of a map.
func (p Path) Entry(key string) Path { return append(slices.Clip(p), Step{Key: StringKey(key)}) }

// HasPrefix reports whether p is prefix or lies below it. As in
// ignore_changes, labels.env and labels["env"] are the same step.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, func(a, b Step) bool {
		return a.asKey() == b.asKey()
	})
}

func (s Step) asKey() Key {
	if s.Key.IsZero() {
		return StringKey(s.Name)
	}
	return s.Key
}

func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if step.Name != "" && i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(step.Name + step.Key.String())
	}
	return text.String()
}

// ParsePath reads what Path.String wrote.
func ParsePath(text string) (Path, error) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	parts, ok := keyedNames(traversal)
	if diags.HasErrors() || !ok {
		return nil, fmt.Errorf(`%q is not an attribute like labels["env"]`, text)
	}
	var path Path
	for _, part := range parts {
		if path = path.Attr(part.Name); !part.Key.IsZero() {
			path = append(path, Step{Key: part.Key})
		}
	}
	return path, nil
}
