package rewrite

import (
	"cmp"
	"strings"

	"gcedrift/internal/terraform/eval"
)

// pinValue puts a value in the place of the expression of a slot that serves one instance.
type pinValue struct {
	slot     slot
	override override
	alter    valueChange
}

// pin is one value for the slots that all read the same name until now.
type pin struct {
	slots []slot
	value *tree
}

func (e pinValue) apply(d *draft) {
	key := storeKey{block: e.slot.block, name: e.slot.name}
	if e.override.supplants != "" {
		key = storeKey{module: e.slot.scope.Node().Module, by: e.override.supplants}
	}
	// Two changes to one slot may supplant different names. The slot still has one pin.
	own := storeKey{block: e.slot.block, name: e.slot.name}
	p := cmp.Or(d.pins[own], d.pins[key])
	if p == nil {
		p = &pin{value: &tree{}}
		d.pins[key] = p
		d.later(func() { d.writePin(p, key, e.override.name) })
	}
	d.pins[own] = p
	if d.change(p.value, e.alter); d.isFirst(site{spanOf(e.slot.where()), "pin"}) {
		p.slots = append(p.slots, e.slot)
	}
}

// writePin gives the value a name only if several slots have it.
func (d *draft) writePin(p *pin, key storeKey, name string) {
	first := p.slots[0]
	replaced := d.files.source(first.expr)
	if len(p.slots) > 1 {
		local := d.newLocal(first, key, name)
		local.values, local.replaced = p.value, replaced
		for _, s := range p.slots {
			d.write(s, "local."+local.name)
		}
		return
	}
	_, isConstant := first.constant()
	if d.setValue(first.expr, p.value, first.scope); takesNote(p.value) && !isConstant {
		d.note(first, pinned(first.key(), replaced))
	}
}

// takesNote is false for a text that may become a heredoc, which nothing can follow.
func takesNote(node *tree) bool {
	text, _ := eval.TextOf(node.value(nil))
	return !strings.Contains(text, "\n")
}

// note puts a note behind a slot's expression, around all else that the draft does to it.
func (d *draft) note(s slot, text string) {
	switch {
	case isJSON(s.file()):
	case s.expr == nil:
		d.notes[site{spanOf(s.block.Header), s.name}] = text
	case !strings.HasPrefix(d.files.source(s.expr), "<<"):
		d.later(func() { d.later(func() { d.editorAt(s.expr).Wrap(s.expr, "", text) }) })
	}
}
