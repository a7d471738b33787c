package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

func (l *lister) set() {
	t, slot := l.task, l.task.ownSlot()
	if slot.expr == nil {
		l.setInProvider()
		l.addArgument(setBelow(t.below, t.value()))
		return
	}
	trail := l.follow(slot.expr, t.below)
	if trail.End.Kind == eval.Attribute {
		l.offer(candidate{strategy: awaitOthers})
		l.repoint(slot, trail.End)
	}
	if len(t.below) == 1 {
		l.readmit(slot.expr, cty.StringVal(keyText(t.below[0])))
	}
	l.turnFlag(slot, trail.End)
	trail.Gaps = l.switchesFirst(trail.Gaps)
	l.setAlong(trail, t.value())
	l.tryInputs(slot, func(input eval.Trail) { l.setAlong(input, t.value()) })
	l.tryOtherBranch(slot)
	l.except(slot, t.below, t.value())
}

// turnFlag offers to turn the test that a value is, or the flag by which a downloaded module chooses the wanted one.
// In the user's own files, such a flag may mean more, as is_prod does.
func (l *lister) turnFlag(s slot, end eval.Place) {
	if test, isTest := end.Expr.(*hclsyntax.BinaryOpExpr); isTest && end.Kind == eval.Computed && l.task.value().Type() == cty.Bool {
		// What it compares is often another argument's value.
		l.offer(candidate{strategy: awaitOthers})
		l.flip(end, test, null)
	}
	if choice, idle := branchesOf(s); choice != nil && s.scope.Node().Downloaded && len(l.task.below) == 0 {
		if other, ok := s.scope.Try(idle); ok && equal(l.task.value(), other) {
			l.flip(eval.Place{Scope: s.scope}, choice.Condition, null)
		}
	}
}

// branchesOf returns a slot's conditional and the branch that it does not take, or nil.
func branchesOf(s slot) (choice *hclsyntax.ConditionalExpr, idle hclsyntax.Expression) {
	choice, _ = eval.Unwrap(s.expr).(*hclsyntax.ConditionalExpr)
	if choice == nil {
		return nil, nil
	}
	if holds, _ := s.scope.Try(choice.Condition); equal(cty.True, holds) {
		return choice, choice.FalseResult
	}
	return choice, choice.TrueResult
}

// setInProvider offers to change the zone that an instance takes from its provider block.
// The check lets that pass only if nothing is left to inherit the old one.
func (l *lister) setInProvider() {
	t, provider := l.task, l.task.goal.instance.Provider.Body()
	if len(t.path) == 1 && t.name == "zone" && !t.goal.NamesZone && provider.Block.Expr(t.name) != nil &&
		len(l.before.Unexpanded) == 0 {
		l.overwrite(provider.Scope.Trace(provider.Block.Expr(t.name), nil).End, t.value())
	}
}

// repoint replaces a reference to one resource with a reference to another.
func (l *lister) repoint(slot slot, end eval.Place) {
	text, _ := eval.TextOf(l.task.value())
	_, reachable := reach(slot.scope, l.task.goal.references, text)
	if reachable && len(end.Hops) == 1 && len(l.task.below) == 0 && l.alone(slot.file()) {
		l.offerInBlock(setArgument{slot, l.task.value()})
	}
}

// setAlong offers to set a traced value anywhere between its text and the
// resource: in a gap, in place, or where it is passed to a module.
func (l *lister) setAlong(trail eval.Trail, value cty.Value) {
	hasEntry := reachesEntry(trail)
	fill := func(late bool) {
		for _, gap := range trail.Gaps {
			if late == (gap.Shadows || l.hidesInput(gap, trail) || hasEntry && !inEntry(gap) && gap.Kind == eval.MissingKey) {
				alter := claiming(gap, value)
				alter.hidesShared = !trail.End.Vacant && !trail.End.Default && !trail.End.Scope.Node().Downloaded
				l.fill(gap, alter)
			}
		}
	}
	fill(false)
	l.overwrite(trail.End, value)
	fill(true)
	for _, argument := range trail.Arguments {
		if !argument.Sensitive {
			l.except(l.callSlot(argument), argument.Path, value)
		}
	}
}

// hidesInput reports whether filling a module's unused input would leave one that the same call writes without effect.
func (l *lister) hidesInput(gap eval.Place, trail eval.Trail) bool {
	call := cmp.Or(gap.Call, gap.Scope.Node().Call)
	isWritten := func(argument eval.Place) bool { return argument.Call == call && argument.Expr != nil }
	return len(gap.Path) > 0 && !trail.End.Vacant && slices.ContainsFunc(trail.Arguments, isWritten) &&
		l.goals.alikeInCall[l.task.sameChangeInCall()] == l.goals.siblings[l.task.goal.Addr.Resource()]
}

// inEntry reports whether a place lies in the instance's own for_each entry.
// That is better than text which only happens to have no other reader yet.
func inEntry(place eval.Place) bool {
	selectors, _ := place.Scope.Selectors() // text in a repeated call serves each repetition
	return len(selectors) == 0 && slices.ContainsFunc(place.Hops, func(hop string) bool { return strings.HasPrefix(hop, "each.value") })
}

func reachesEntry(trail eval.Trail) bool {
	return inEntry(trail.End) || slices.ContainsFunc(trail.Gaps, inEntry)
}

// overwrite offers to change a value where it is written.
func (l *lister) overwrite(end eval.Place, value cty.Value) {
	switch {
	case end.Kind == eval.Literal && !end.Vacant:
		// "20" stays a string, and 20 a number.
		written, _ := end.Scope.Try(end.Expr)
		if styled, err := convert.Convert(value, written.Type()); err == nil && equal(value, styled) {
			value = styled
		}
		l.fill(end, claiming(end, value))
	case end.Kind != eval.Computed:
		l.fill(end, claiming(end, value))
	case len(end.Path) > 0:
	case value.Type() == cty.String && !value.IsNull():
		l.editEncoded(end, value.AsString())
		l.editTemplate(end, value.AsString())
		l.editCall(end, value.AsString())
		l.replaceByTemplate(end, value.AsString())
	case hasElements(value):
		l.editCollection(end, value)
		l.editJoined(end, value)
		l.replaceCollection(end, value)
	}
}

// replaceCollection keeps the items of a list that stay, with their comments.
func (l *lister) replaceCollection(end eval.Place, value cty.Value) {
	list, ok := end.Expr.(*hclsyntax.TupleConsExpr)
	if !ok || isMapping(value) {
		if len(end.Expr.Variables()) == 0 {
			l.offerAtPlace(end, setTo(value), putValue{end, claiming(end, value)})
		}
		return
	}
	edits, wanted := []edit{claimSite{siteOf(end), value}}, value.AsValueSlice()
	for i, item := range list.Exprs {
		if written, _ := end.Scope.Try(item); len(wanted) > 0 && equal(wanted[0], written) {
			wanted = wanted[1:]
		} else {
			edits = append(edits, removeItem{list, i})
		}
	}
	l.offerAtPlace(end, setTo(value), append(edits, appendItems{end, wanted})...)
}

// addArgument offers to give the instance an argument that its block lacks.
func (l *lister) addArgument(alter valueChange) {
	slot := l.task.ownSlot()
	if l.alone(slot.file()) && !l.goals.uneven[l.task.argument()] {
		l.offerInBlock(addArgument{slot, alter})
	}
	sample := &tree{}
	if l.task.applyAt(sample.at(l.task.below)); l.replacesBootRecipe() != nil {
		slot.noEntry = true
	}
	l.offerOverride(slot, typeOf(sample.value(nil)), alter)
}

func (l *lister) unset() {
	t, slot := l.task, l.task.ownSlot()
	if slot.expr == nil {
		return
	}
	trail := l.follow(slot.expr, t.below)
	if len(t.below) > 0 {
		key := cty.StringVal(keyText(t.below[len(t.below)-1]))
		l.removeAlong(trail, key)
		if len(t.below) == 1 {
			l.excludeAtCalls(trail, key, byKey)
			l.exclude(slot, key, byKey)
		}
		return
	}
	remove := removeArgument{t.body.Block.Attribute(t.name)}
	literal := len(slot.expr.Variables()) == 0
	if literal && l.alone(slot.file()) {
		l.offerInBlock(remove)
	}
	l.removeHeld(trail.End, cty.StringVal(t.name))
	l.setAlong(trail, null)
	if !literal && l.alone(slot.file()) {
		l.offerInBlock(remove)
	}
	l.except(slot, nil, null)
	// Where null already means "no exception", it takes a flag.
	l.switchOff(slot, "null")
}

// removeAlong offers to remove a traced key or element: from a copy of the
// default that holds it, or from where it is written.
func (l *lister) removeAlong(trail eval.Trail, item cty.Value) {
	for _, gap := range append(slices.Clip(trail.Gaps), trail.End) {
		if gap.FallbackDepth > 0 && len(gap.Path) > 0 && gap.UsesFallback() {
			gap.Path, gap.VariablePath, gap.FallbackDepth = parent(gap.Path), parent(gap.VariablePath), gap.FallbackDepth-1
			l.fill(gap, removing(item))
		}
	}
	l.removeHeld(trail.End, item)
}

func parent(path addr.Path) addr.Path { return slices.Clip(path[:max(0, len(path)-1)]) }

func (l *lister) removeHeld(end eval.Place, item cty.Value) {
	switch {
	case end.Holder != nil:
		holder := *end.Holder
		holder.VariablePath = parent(holder.VariablePath)
		if l.files.outsideInput(holder) != nil || !l.mayChange(holder) {
			l.offerAtPlace(holder, removing(item))
			return
		}
		// Only the item's readers are affected, not those of its neighbours.
		at := site{span: spanOf(itemOf(holder.Expr, end.Index).Range())}
		l.offer(candidate{
			strategy: editSource, edits: []edit{removeItem{holder.Expr, end.Index}},
			sites: []site{at, siteOf(end)}, trace: l.traceTo(end),
		})
	case end.Kind == eval.Data && len(end.Path) > 0:
		l.offerAtPlace(end, noChange, removeData{end})
	}
}

func itemOf(container hclsyntax.Expression, index int) hclsyntax.Expression {
	if object, ok := container.(*hclsyntax.ObjectConsExpr); ok {
		return object.Items[index].ValueExpr
	}
	return container.(*hclsyntax.TupleConsExpr).Exprs[index]
}

// ignore has no exception to offer: ignore_changes is a static list.
func (l *lister) ignore() {
	t := l.task
	resource := t.body.Block
	where := resource.Header
	if lifecycle := resource.Child("lifecycle"); lifecycle.Expr("ignore_changes") != nil {
		where = lifecycle.Expr("ignore_changes").Range()
	} else if lifecycle != nil {
		where = lifecycle.Header
	}
	if !l.mayEdit(t.body.Scope.Node(), where.Filename) {
		return
	}
	ignore := ignorePath{resource: resource, path: t.path, instances: l.goals.population[resource], asking: l.goals.alike[t.sameChange()]}
	l.offer(candidate{strategy: editBlock, edits: []edit{ignore}, trace: l.traceToLine("lifecycle.ignore_changes", where)})
}
