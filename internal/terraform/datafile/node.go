package datafile

import (
	"go.yaml.in/yaml/v3"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/splice"
)

type kind int

const (
	scalar kind = iota
	mapping
	sequence
)

// node is a value as it is written.
type node struct {
	kind    kind
	span    splice.Span // without a YAML anchor or tag
	entries []*entry
	byKey   map[string]*entry // the entry that wins, perhaps a merged one
	merged  map[string]bool   // keys that a merge provides, winning or not
	// bracketed is set for a JSON or flow collection.
	bracketed bool
	// style is how a scalar is quoted. CSV uses it too.
	style yaml.Style

	propsStart int // where a YAML anchor or tag starts, or else span.Start
	anchor     string
	aliased    bool
	alias      *node
}

// entry is a key with its value, or an element of a sequence.
type entry struct {
	parent    *node
	key       string
	start     int // of the key, the dash, or else the value
	indicator int // just past the colon or dash, or 0 if there is none
	keyStyle  yaml.Style
	value     *node
}

func (n *node) add(e *entry) {
	e.parent = n
	n.entries = append(n.entries, e)
}

func (n *node) bind(key string, e *entry) {
	if n.byKey == nil {
		n.byKey = map[string]*entry{}
	}
	n.byKey[key] = e
}

// child finds an entry, and reports whether another mapping lends it.
func (n *node) child(key addr.Key) (e *entry, inherited bool) {
	if name, ok := key.Name(); ok {
		e = n.byKey[name]
	} else if index, _ := key.Index(); n.kind == sequence && index >= 0 && index < len(n.entries) {
		e = n.entries[index]
	}
	return e, e != nil && e.parent != n
}

func (n *node) resolved() *node {
	if n.alias != nil {
		return n.alias
	}
	return n
}

func (n *node) isBlockScalar() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *node) isBlockCollection() bool { return n.kind != scalar && !n.bracketed }

// quoting is the style in which the last entry quotes its key and its value.
func (n *node) quoting() (key, value yaml.Style) {
	if len(n.entries) == 0 {
		return 0, 0
	}
	last := n.entries[len(n.entries)-1]
	return last.keyStyle, last.value.style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
}
