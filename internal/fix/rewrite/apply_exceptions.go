package rewrite

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/eval"
)

// addException makes a slot differ for one instance: it gives an override a site, and has the slot use it.
type addException struct {
	slot     slot
	override override
	use      overrideUse
	// entry, if set, is the gap for a new field that holds the override, and
	// field the expression that reads it. Otherwise a local or variable holds it.
	entry *eval.Place
	field string
}

// overrideUse is what an exception does with its override. Like an edit, each kind is a struct.
type overrideUse interface {
	use(d *draft, s slot, at overrideSite)
}

func (e addException) apply(d *draft) {
	if e.entry != nil {
		e.use.use(d, e.slot, d.inEntry(*e.entry, e.field, e.override))
		d.noteOnce(e.slot, entryNote+e.field)
	} else {
		e.use.use(d, e.slot, d.siteFor(e.slot, e.override))
	}
}

// replaceValue reads the override in place of the slot's value.
type replaceValue struct{ alter valueChange }

func (u replaceValue) use(d *draft, s slot, at overrideSite) {
	d.change(at.node, u.alter)
	d.pending(site{spanOf(s.block.Header), "override " + s.name + at.read}, func(*tree) { d.write(s, at.read) })
}

// switchValue makes the override a flag, without which the slot is the HCL text nothing.
type switchValue struct{ nothing string }

func (u switchValue) use(d *draft, s slot, at overrideSite) {
	at.node.set(cty.False, nil)
	d.pending(site{spanOf(s.where()), "keep " + at.read}, func(*tree) { d.rewrite(s.expr, at.read+" ? ("+old+") : "+u.nothing) })
}

// layer is an exception that adds to a collection, or filters it.
type layer struct {
	prefix, valueType string
	// empty is the layer that changes nothing.
	empty cty.Value
	// before and after go around the layer's text, to give the slot's new expression.
	before, after string
	// join is the function that they call; an existing call of it takes the
	// layer as one more argument. It is empty for a filter.
	join string
	// variant tells apart layers of one prefix.
	variant string
}

func (l layer) key(s slot, text string) site {
	return site{spanOf(s.expr.Range()), l.prefix + l.variant + text}
}

func (d *draft) writeLayer(s slot, l layer, text string) {
	if call, ok := s.expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == l.join && !call.ExpandFinal {
		d.editorAt(call).Append(call, text)
	} else if l.join != "" {
		d.rewrite(s.expr, l.before+text+l.after)
	} else {
		// A filter goes outermost: it may give a set, which concat refuses.
		d.later(func() { d.rewrite(s.expr, l.before+text+l.after) })
	}
}

// addLayer reads a layer from the override.
type addLayer struct {
	layer layer
	alter valueChange
}

func (u addLayer) use(d *draft, s slot, at overrideSite) {
	d.change(at.node, u.alter)
	d.pending(u.layer.key(s, at.read), func(*tree) { d.writeLayer(s, u.layer, at.read) })
}

// inlineLayer writes a layer out, in a slot that serves one instance and so needs no override.
type inlineLayer struct {
	slot  slot
	layer layer
	alter valueChange
}

func (e inlineLayer) apply(d *draft) {
	node := d.pending(e.layer.key(e.slot, ""), func(node *tree) { d.writeLayer(e.slot, e.layer, compact(node, e.slot.scope)) })
	d.change(node, e.alter)
	if e.layer.join != "" {
		d.noteOnce(e.slot, addedNote)
	} else {
		d.noteOnce(e.slot, removedNote)
	}
}

func (d *draft) noteOnce(s slot, text string) {
	if d.isFirst(site{spanOf(s.where()), s.name + text}) {
		d.note(s, noted(s.key(), text))
	}
}

// compact prints a mapping with one short key on one line.
func compact(node *tree, scope *eval.Scope) string {
	text := node.text(scope)
	if lines := strings.Split(text, "\n"); len(lines) == 3 && node.fields != nil && !strings.Contains(text, `\n`) {
		return strings.Join(lines, " ")
	}
	return text
}
