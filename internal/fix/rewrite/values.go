package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

func (f *finder) set() {
	t, slot := f.task, f.ownSlot()
	if slot.expr == nil {
		f.addArgument(func(d *draft, node *tree) { node.at(t.below).set(t.value(), d.references()) })
		return
	}
	trail := f.trace(slot.expr, t.below)
	if trail.End.Kind == eval.Attribute {
		f.offer(option{})
		f.repoint(slot, trail.End)
	}
	if len(t.below) == 1 {
		f.readmit(slot.expr, cty.StringVal(keyText(t.below[0])))
	}
	if len(t.below) == 0 && fallsBackTo(slot, t.value()) {
		f.removeHeld(trail.End, null)
	}
	trail.Gaps = f.switchesFirst(trail.Gaps)
	f.setAlong(trail, t.value())
	f.except(slot, t.below, t.value())
}

// fallsBackTo reports whether a slot would have a value if its row in a table
// of overrides were gone, as when a value drifts back.
func fallsBackTo(s slot, value cty.Value) bool {
	call, ok := s.expr.(*hclsyntax.FunctionCallExpr)
	if !ok || call.Name != "lookup" || len(call.Args) != 3 {
		return false
	}
	table, ok := call.Args[0].(*hclsyntax.ScopeTraversalExpr)
	if !ok || !strings.HasSuffix(string(hclwrite.TokensForTraversal(table.Traversal).Bytes()), "_overrides") {
		return false
	}
	fallback, _ := s.scope.Try(call.Args[2])
	return equal(value, fallback)
}

// repoint replaces a reference to one resource with a reference to another.
func (f *finder) repoint(slot slot, end eval.Place) {
	text, _ := textOf(f.task.value())
	if _, ok := reach(slot.scope, f.task.goal.references, text); ok && len(end.Chain) == 1 && len(f.task.below) == 0 && f.alone(slot.file()) {
		f.offer(option{apply: func(d *draft) { d.setValue(slot.expr, d.leaf(f.task.value()), slot.scope) }})
	}
}

// setAlong offers to set a traced value anywhere between its text and the
// resource: in a gap, in place, or where it is passed to a module.
func (f *finder) setAlong(trail eval.Trail, value cty.Value) {
	hasEntry := reachesEntry(trail)
	fill := func(late bool) {
		for _, gap := range trail.Gaps {
			if late == (gap.Shadows || hasEntry && !inEntry(gap) && gap.Kind == eval.MissingKey) {
				f.fill(gap, claiming(gap, value))
			}
		}
	}
	fill(false)
	f.overwrite(trail.End, value)
	fill(true)
	for _, argument := range trail.Arguments {
		if !argument.Sensitive {
			f.except(f.callSlot(argument), argument.Path, value)
		}
	}
}

// inEntry reports whether a place lies in the instance's own for_each entry.
// That is better than text which only happens to have no other reader yet.
func inEntry(place eval.Place) bool {
	selectors, _ := place.Scope.Selectors() // text in a repeated call serves each repetition
	return len(selectors) == 0 && slices.ContainsFunc(place.Chain, func(hop string) bool { return strings.HasPrefix(hop, "each.value") })
}

func reachesEntry(trail eval.Trail) bool {
	return inEntry(trail.End) || slices.ContainsFunc(trail.Gaps, inEntry)
}

// claiming sets a value that no other task may set differently.
func claiming(place eval.Place, value cty.Value) change {
	return func(d *draft, node *tree) {
		d.claim(siteOf(place), value)
		node.set(value, d.references())
	}
}

// overwrite offers to change a value where it is written.
func (f *finder) overwrite(end eval.Place, value cty.Value) {
	switch {
	case end.Kind == eval.Literal && !end.Vacant:
		// "20" stays a string, and 20 a number.
		written, _ := end.Scope.Try(end.Expr)
		if styled, err := convert.Convert(value, written.Type()); err == nil && equal(value, styled) {
			value = styled
		}
		f.fill(end, claiming(end, value))
	case end.Kind != eval.Computed:
		f.fill(end, claiming(end, value))
	case len(end.Path) > 0:
	case value.Type() == cty.String && !value.IsNull():
		f.editTemplate(end, value.AsString())
	case hasElements(value):
		f.replaceCollection(end, value)
	}
}

// replaceCollection keeps the items of a list that stay, with their comments.
func (f *finder) replaceCollection(end eval.Place, value cty.Value) {
	list, ok := end.Expr.(*hclsyntax.TupleConsExpr)
	if !ok || isMapping(value) {
		if len(end.Expr.Variables()) == 0 {
			f.at(end, setTo(value), func(d *draft) { claiming(end, value)(d, d.put(end)) })
		}
		return
	}
	f.at(end, setTo(value), func(d *draft) {
		d.claim(siteOf(end), value)
		wanted := value.AsValueSlice()
		for i, item := range list.Exprs {
			if written, _ := end.Scope.Try(item); len(wanted) > 0 && equal(wanted[0], written) {
				wanted = wanted[1:]
			} else {
				d.removeItem(list, i)
			}
		}
		d.appendTo(end, wanted)
	})
}

// addArgument offers to give the instance an argument that its block lacks.
func (f *finder) addArgument(alter change) {
	slot := f.ownSlot()
	if f.alone(slot.file()) && !f.uneven[f.task.argument()] {
		f.offer(option{apply: func(d *draft) { alter(d, d.newArgument(slot)) }})
	}
	sample := &tree{}
	if f.task.applyAt(sample.at(f.task.below)); f.replacesBootRecipe() != nil {
		slot.noEntry = true
	}
	f.override(slot, typeOf(sample.value(nil)), alter)
}

func (f *finder) unset() {
	t, slot := f.task, f.ownSlot()
	if slot.expr == nil {
		return
	}
	trail := f.trace(slot.expr, t.below)
	if len(t.below) > 0 {
		key := cty.StringVal(keyText(t.below[len(t.below)-1]))
		f.removeAlong(trail, key)
		if len(t.below) == 1 {
			f.excludeAtCalls(trail, key, byKey)
			f.exclude(slot, key, byKey)
		}
		return
	}
	remove := option{apply: func(d *draft) { d.removeArgument(t.body.Block.Attribute(t.name)) }}
	literal := len(slot.expr.Variables()) == 0
	if literal && f.alone(slot.file()) {
		f.offer(remove)
	}
	f.removeHeld(trail.End, cty.StringVal(t.name))
	f.setAlong(trail, null)
	if !literal && f.alone(slot.file()) {
		f.offer(remove)
	}
	f.except(slot, nil, null)
	// Where null already means "no exception", it takes a flag.
	f.switchOff(slot, "null")
}

// removeAlong offers to remove a traced key or element: from a copy of the
// default that holds it, or from where it is written.
func (f *finder) removeAlong(trail eval.Trail, item cty.Value) {
	for _, gap := range append(slices.Clip(trail.Gaps), trail.End) {
		if gap.FallbackDepth > 0 && len(gap.Path) > 0 && gap.UsesFallback() {
			gap.Path, gap.VariablePath, gap.FallbackDepth = parent(gap.Path), parent(gap.VariablePath), gap.FallbackDepth-1
			f.fill(gap, removing(item))
		}
	}
	f.removeHeld(trail.End, item)
}

func parent(path addr.Path) addr.Path { return slices.Clip(path[:max(0, len(path)-1)]) }

func (f *finder) removeHeld(end eval.Place, item cty.Value) {
	switch {
	case end.Holder != nil:
		holder := *end.Holder
		holder.VariablePath = parent(holder.VariablePath)
		if f.outsideInput(holder) != nil || !f.mayChange(holder) {
			f.at(holder, removing(item), nil)
			return
		}
		// Only the item's readers are affected, not those of its neighbours.
		at := site{span: spanOf(itemOf(holder.Expr, end.Index).Range())}
		f.offer(option{
			apply: func(d *draft) { d.removeItem(holder.Expr, end.Index) },
			sites: []site{at, siteOf(end)}, chain: f.chainTo(f.task, end),
		})
	case end.Kind == eval.Data && len(end.Path) > 0:
		f.at(end, nil, func(d *draft) { d.editDataAt(end, (*datafile.Editor).Remove) })
	}
}

func itemOf(container hclsyntax.Expression, index int) hclsyntax.Expression {
	if object, ok := container.(*hclsyntax.ObjectConsExpr); ok {
		return object.Items[index].ValueExpr
	}
	return container.(*hclsyntax.TupleConsExpr).Exprs[index]
}
