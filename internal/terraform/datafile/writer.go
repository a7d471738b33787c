package datafile

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/splice"
)

// writer turns a tree of changes into byte edits.
type writer struct {
	printer
	file *File
	// doc takes the changes to scalars and inside brackets; lineEdits, those to
	// YAML's indented collections.
	doc       *splice.Doc
	lineEdits []hclgen.Edit
	// anchored is set once a change may show through aliases.
	anchored bool
	err      error
}

func newWriter(f *File, cautious bool) *writer {
	w := &writer{file: f, doc: splice.New(f.src)}
	w.printer = printer{yaml: f.format == YAML, cautious: cautious, unit: w.doc.Unit}
	w.learnStyle(f.root)
	w.doc.Unit = w.unit
	return w
}

// learnStyle takes the indentation and spacing from the first entries to show them.
func (w *writer) learnStyle(root *node) {
	if w.file.format == CSV {
		return
	}
	for _, e := range root.entries {
		w.tight = !w.yaml && root.kind == mapping && w.doc.Src[e.value.span.Start-1] == ':'
		first := e
		if w.yaml && e.value.isBlockCollection() {
			first = e.value.entries[0]
		}
		if indent := w.doc.Indent(first.start); indent != "" && w.doc.StartsLine(first.start) {
			w.unit = indent
			return
		}
	}
}

func (w *writer) edits(root *change) ([]hclgen.Edit, error) {
	w.change(&entry{parent: &node{bracketed: true}, value: w.file.root}, w.file.value, root)
	changes, err := w.doc.Changes()
	if w.err != nil {
		return nil, w.err
	}
	edits := w.lineEdits
	for _, change := range changes {
		edits = append(edits, hclgen.Edit{Start: change.Start, End: change.End, Text: change.Text})
	}
	at := w.file.stripAt
	if w.cautious && at > 0 && !slices.ContainsFunc(edits, func(e hclgen.Edit) bool { return e.Start < at && at <= e.End }) {
		edits = append(edits, hclgen.Edit{Start: at, End: at, Text: "-"})
	}
	return edits, err
}

func (w *writer) change(e *entry, old cty.Value, c *change) {
	n := e.value
	if c = c.narrowed(old); !c.isWhole() && !c.isInside() {
		return
	}
	w.anchored = w.anchored || n.aliased
	switch {
	case w.file.format == CSV && n.kind == scalar:
		w.doc.Replace(n.span, csvText(c.set.AsString(), e))
	case n.alias != nil && n.alias.kind == mapping && c.set == nil && !removesAny(c):
		w.overrideAlias(e, pairsOf(old, c, func(addr.Key) bool { return true }))
	case c.set != nil || n.kind == scalar || w.isBraceless(n):
		w.replace(e, c.apply(old))
	default:
		w.changeInside(e, old, c)
	}
}

func (w *writer) isBraceless(n *node) bool {
	return n.kind == mapping && n.bracketed && w.doc.Src[n.span.Start] != '{'
}

func removesAny(c *change) bool { return slices.ContainsFunc(c.order, c.removes) }

// pair is a new entry. An element of a list has no key.
type pair struct {
	key   *string
	value cty.Value
}

// pairsOf lists the chosen keys of a change with their new values, then its
// new elements.
func pairsOf(old cty.Value, c *change, chosen func(addr.Key) bool) []pair {
	var pairs []pair
	for _, key := range c.order {
		if name, named := key.Name(); named && !c.removes(key) && chosen(key) {
			pairs = append(pairs, pair{&name, c.children[key].apply(valueAt(old, key))})
		}
	}
	for _, element := range c.appended {
		pairs = append(pairs, pair{value: element})
	}
	return pairs
}

func (w *writer) changeInside(e *entry, old cty.Value, c *change) {
	n := e.value
	for _, key := range c.order {
		child, inherited := n.child(key)
		if name, named := key.Name(); named && c.removes(key) && n.merged[name] {
			w.err = w.file.errorAt(n.span.Start, "%w", errInherited)
		} else if child != nil && !inherited && !c.removes(key) {
			w.change(child, valueAt(old, key), c.children[key])
		}
	}
	added := pairsOf(old, c, func(key addr.Key) bool {
		child, inherited := n.child(key)
		return child == nil || inherited && !c.children[key].apply(valueAt(old, key)).RawEquals(valueAt(old, key))
	})
	var removed []int
	for i, child := range n.entries {
		// By name, since a mapping may repeat a key.
		if n.kind == sequence && c.removes(addr.IntKey(i)) || n.kind == mapping && c.removes(addr.StringKey(child.key)) {
			removed = append(removed, i)
		}
	}
	switch {
	case len(added)+len(removed) == 0:
	case n.bracketed:
		w.changeBracketed(n, removed, added)
	case len(removed) == len(n.entries) && len(added) == 0:
		w.replace(e, c.apply(old))
	default:
		w.changeBlock(n, removed, added)
	}
}

func (w *writer) changeBracketed(n *node, removed []int, added []pair) {
	style := splice.Style{Commas: splice.RequiredCommas, Tight: w.tight, Compact: w.yaml || w.tight}
	list := w.doc.List(n.span, style, func() []splice.Item {
		items := make([]splice.Item, len(n.entries))
		for i, e := range n.entries {
			items[i].Span = splice.Span{Start: e.start, End: e.value.span.End}
		}
		return items
	})
	for _, index := range removed {
		list.Remove(index)
	}
	p := w.like(n)
	for i, item := range added {
		list.Insert(len(n.entries), strconv.Itoa(i), "", splice.Addition{Render: func(place splice.Place) string {
			return p.flowPair(item, w.spreadIn(n, place))
		}})
	}
}

// spreadIn is the place for a JSON value over several lines, or nil if the
// collection around it keeps its entries on one.
func (w *writer) spreadIn(parent *node, place splice.Place) *splice.Place {
	if len(parent.entries) == 0 {
		parent = w.file.root
	}
	if w.yaml || len(parent.entries) == 0 || !w.doc.StartsLine(parent.entries[0].start) {
		return nil
	}
	return &place
}

// like is a printer that quotes as the entries of n do.
func (w *writer) like(n *node) printer {
	p := w.printer
	p.keyStyle, p.style = n.quoting()
	return p
}

func (w *writer) replace(e *entry, value cty.Value) {
	n, p := e.value, w.printer
	p.style = n.style
	if !e.parent.bracketed {
		w.replaceInBlock(e, p, value)
		return
	}
	place := splice.Place{Indent: w.doc.Indent(n.span.Start), EOL: w.doc.EOL(n.span.Start)}
	w.replaceInline(e, p.flow(value, w.spreadIn(e.parent, place)))
}

// replaceInline keeps a node's anchor, and drops a tag that may no longer fit.
func (w *writer) replaceInline(e *entry, text string) {
	n := e.value
	if n.anchor != "" {
		text = "&" + n.anchor + " " + text
	}
	switch empty := n.propsStart == n.span.End; {
	case empty && e.parent.kind == mapping && e.indicator == 0:
		text = ": " + text
	case empty || w.yaml && n.propsStart == e.indicator && e.indicator > 0:
		text = " " + text
	}
	w.doc.Replace(splice.Span{Start: n.propsStart, End: n.span.End}, text)
}
