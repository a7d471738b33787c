package datafile

import (
	"iter"

	"gcedrift/internal/terraform/splice"
)

// Part is a value as it is written. An alias gives the Part that it refers to.
type Part struct{ n *node }

// Root is the whole document.
func (f *File) Root() Part { return Part{f.root.resolved()} }

// Span is empty for a CSV file and its rows, which are only their cells.
func (p Part) Span() splice.Span { return p.n.span }

// IsMapping reports whether the part's entries have keys.
func (p Part) IsMapping() bool { return p.n.kind == mapping }

// IsScalar reports whether the part is no collection.
func (p Part) IsScalar() bool { return p.n.kind == scalar }

// Entries yields what is written in a collection, overridden or not, and then what a merge lends it.
func (p Part) Entries() iter.Seq2[string, Part] {
	return func(yield func(string, Part) bool) {
		for _, e := range p.n.entries {
			if !yield(e.key, Part{e.value.resolved()}) {
				return
			}
		}
		for key, e := range p.n.byKey {
			if e.parent != p.n && !yield(key, Part{e.value.resolved()}) {
				return
			}
		}
	}
}
