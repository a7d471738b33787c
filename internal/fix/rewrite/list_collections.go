package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/eval"
)

// maxListDepth ends the walk through lists that are built from one another.
const maxListDepth = 8

func (l *lister) addElements() {
	t, slot := l.task, l.task.ownSlot()
	if slot.expr == nil {
		l.addArgument(adding(t.values...))
		return
	}
	trail := l.follow(slot.expr, t.below)
	if len(t.values) == 1 {
		l.readmit(slot.expr, t.value())
	}
	l.appendAlong(trail, t.values, 0)
	l.tryInputs(slot, func(input eval.Trail) { l.appendAlong(input, t.values, 0) })
	l.extend(slot, t.values)
}

func (l *lister) removeElement() {
	t, slot := l.task, l.task.ownSlot()
	if slot.expr == nil {
		return
	}
	l.follow(slot.expr, t.below)
	trail := eval.Place{Scope: slot.scope}.FollowElement(slot.expr, t.value())
	l.removeAlong(trail, t.value())
	l.excludeAtCalls(trail, t.value(), byValue)
	l.exclude(slot, t.value(), byValue)
}

// excludeAtCalls offers to leave an item out where its collection is passed to a module.
func (l *lister) excludeAtCalls(trail eval.Trail, item cty.Value, kind filterKind) {
	for _, argument := range trail.Arguments {
		if len(argument.Path) == 1 && argument.Expr != nil && !argument.Sensitive {
			l.exclude(l.callSlot(argument), item, kind)
		}
	}
}

// appendAlong offers to add to each list that a traced one is made of: the
// instance's own entry first, and then from the last.
func (l *lister) appendAlong(trail eval.Trail, values []cty.Value, depth int) {
	for _, gap := range trail.Gaps {
		l.fill(gap, adding(values...))
	}
	switch end := trail.End; {
	case end.Vacant:
		l.fill(end, adding(values...))
	case end.Kind == eval.Data:
		l.offerAtPlace(end, noChange, appendData{end, values})
	case end.Kind != eval.Computed || len(end.Path) > 0 || depth > maxListDepth:
	default:
		if list, ok := end.Expr.(*hclsyntax.TupleConsExpr); ok {
			// As in compact([var.extra]), an item may wait for a value.
			for _, item := range list.Exprs {
				if inner := end.Follow(item, nil); len(values) == 1 && inner.End.Vacant && len(item.Variables()) > 0 {
					l.setAlong(inner, values[0])
				}
			}
			l.offerAtPlace(end, adding(values...), appendItems{end, values})
		}
		var own, others []eval.Trail
		for _, part := range slices.Backward(partsOf(end.Expr)) {
			if inner := end.Follow(part, nil); reachesEntry(inner) {
				own = append(own, inner)
			} else {
				others = append(others, inner)
			}
		}
		for _, inner := range append(own, others...) {
			l.appendAlong(inner, values, depth+1)
		}
	}
	for _, argument := range trail.Arguments {
		if len(argument.Path) == 0 && !argument.Sensitive {
			l.extend(l.callSlot(argument), values)
		}
	}
}

// editJoined offers to set one list of a concat, where the others give the start and the end of the wanted one.
func (l *lister) editJoined(end eval.Place, wanted cty.Value) {
	call, _ := end.Expr.(*hclsyntax.FunctionCallExpr)
	if call == nil || call.Name != "concat" || call.ExpandFinal || isMapping(wanted) {
		return
	}
	parts := make([][]cty.Value, len(call.Args))
	for i, arg := range call.Args {
		part, _ := end.Scope.Try(arg)
		parts[i] = elements(part)
	}
	all := elements(wanted)
	for i, arg := range slices.Backward(call.Args) {
		before, after := slices.Concat(parts[:i]...), slices.Concat(parts[i+1:]...)
		from, to := len(before), len(all)-len(after)
		if from <= to && slices.EqualFunc(all[:from], before, equal) && slices.EqualFunc(all[to:], after, equal) {
			l.setAlong(end.Follow(arg, nil), cty.TupleVal(all[from:to]))
		}
	}
}

// partsOf returns the collections whose elements an expression passes on.
func partsOf(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.ForExpr:
		if passesOn(expr.ValExpr, expr.ValVar) {
			return []hclsyntax.Expression{expr.CollExpr}
		}
	case *hclsyntax.FunctionCallExpr:
		switch expr.Name {
		case "concat", "setunion", "merge":
			return expr.Args
		case "flatten":
			for _, arg := range expr.Args {
				if outer, ok := arg.(*hclsyntax.TupleConsExpr); ok {
					return append([]hclsyntax.Expression{outer}, outer.Exprs...)
				}
			}
			return expr.Args
		case "toset", "tolist", "distinct", "compact", "sort", "setsubtract":
			return expr.Args[:min(1, len(expr.Args))]
		}
	}
	return nil
}

// passesOn holds for a name, also behind the lookups that would resolve it if it were an alias.
func passesOn(expr hclsyntax.Expression, name string) bool {
	call, isCall := eval.Unwrap(expr).(*hclsyntax.FunctionCallExpr)
	if isCall && len(call.Args) > 0 && slices.Contains([]string{"lookup", "try", "coalesce", "tostring"}, call.Name) {
		return passesOn(call.Args[len(call.Args)-1], name)
	}
	return isName(expr, name)
}

func isName(expr hclsyntax.Expression, name string) bool {
	reference, ok := eval.Unwrap(expr).(*hclsyntax.ScopeTraversalExpr)
	return ok && len(reference.Traversal) == 1 && reference.Traversal.RootName() == name
}

// eachExclusion visits the lists of things that an expression leaves out.
func eachExclusion(from eval.Place, expr hclsyntax.Expression, depth int, visit func(eval.Place, hclsyntax.Expression)) {
	end := from.Follow(expr, nil).End
	if end.Kind != eval.Computed || len(end.Path) > 0 || depth > maxListDepth {
		return
	}
	if list := exclusionOf(end.Expr); list != nil {
		visit(end, list)
	}
	for _, part := range partsOf(end.Expr) {
		eachExclusion(end, part, depth+1, visit)
	}
}

func exclusionOf(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "setsubtract" && len(expr.Args) == 2 {
			return expr.Args[1]
		}
	case *hclsyntax.ForExpr:
		if not, ok := expr.CondExpr.(*hclsyntax.UnaryOpExpr); ok {
			if test, ok := not.Val.(*hclsyntax.FunctionCallExpr); ok && test.Name == "contains" && len(test.Args) == 2 {
				return test.Args[0]
			}
		}
	}
	return nil
}

// readmit offers to take an item off a list that excludes it.
func (l *lister) readmit(expr hclsyntax.Expression, item cty.Value) {
	eachExclusion(eval.Place{Scope: l.task.body.Scope}, expr, 0, func(from eval.Place, list hclsyntax.Expression) {
		excluded, _ := from.Scope.Try(list)
		if slices.ContainsFunc(elements(excluded), func(element cty.Value) bool { return equal(item, element) }) {
			l.removeHeld(from.FollowElement(list, item).End, item)
		}
	})
}

// filterKind says what a list of exclusions holds.
type filterKind int

const (
	byValue filterKind = iota
	byKey
	byIndex
)

// exclude offers to leave an item out of a slot's collection for this
// instance: by an existing list of exclusions, or else by a new one.
func (l *lister) exclude(slot slot, item cty.Value, kind filterKind) {
	eachExclusion(eval.Place{Scope: slot.scope}, slot.expr, 0, func(from eval.Place, list hclsyntax.Expression) {
		l.appendAlong(from.Follow(list, nil), []cty.Value{item}, 0)
	})
	current := l.valueOf(slot)
	filter := layer{prefix: "removed", empty: cty.EmptyTupleVal, valueType: "list(string)"}
	if kind != byValue && item.Type() == cty.Number {
		filter.valueType = "list(number)"
	}
	for _, source := range l.operands(slot, emptyLike(current)) {
		filter.variant = source
		switch {
		case kind == byKey:
			filter.before, filter.after = "{ for k, v in "+source+" : k => v if !contains(", ", k) }"
		case kind == byIndex:
			filter.before, filter.after = "[for k, v in "+source+" : v if !contains(", ", k)]"
		case current.Type().IsSetType() || slot.name == "tags":
			// A set has no order to keep, and tags are a set however they are written.
			filter.before, filter.after = "setsubtract("+source+", ", ")"
		default:
			filter.before, filter.after = "[for v in "+source+" : v if !contains(", ", v)]"
		}
		l.offerLayer(slot, filter, adding(item))
	}
}

func emptyLike(collection cty.Value) string {
	if isMapping(collection) {
		return "{}"
	}
	return "[]"
}

// extend offers to append to a slot's list for this instance.
func (l *lister) extend(slot slot, values []cty.Value) {
	join := "concat"
	if current, _ := slot.scope.Try(slot.expr); current.Type().IsSetType() {
		join = "setunion"
	}
	for _, source := range l.operands(slot, "[]") {
		l.offerLayer(slot, layer{
			prefix: "extra", empty: cty.EmptyTupleVal, valueType: typeOf(cty.TupleVal(values)), join: join, variant: source,
			before: join + "(" + source + ", ", after: ")",
		}, adding(values...))
	}
}

// operands are the ways to pass a slot's collection to what refuses null. The
// check finds out whether this run has a null there, but not whether others do.
func (l *lister) operands(s slot, empty string) []string {
	guarded := "coalesce(" + old + ", " + empty + ")"
	if !l.policy.private(s.scope.Node(), s.file()) && mayBeNull(s) {
		return []string{guarded}
	}
	return []string{old, guarded}
}
