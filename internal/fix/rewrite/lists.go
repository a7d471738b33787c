package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

// maxListDepth ends the walk through lists that are built from one another.
const maxListDepth = 8

func (f *finder) addElements() {
	t, slot := f.task, f.ownSlot()
	if slot.expr == nil {
		f.addArgument(adding(t.values...))
		return
	}
	trail := f.trace(slot.expr, t.below)
	if len(t.values) == 1 {
		f.readmit(slot.expr, t.value())
	}
	f.appendAlong(trail, t.values, 0)
	f.extend(slot, t.values)
}

func (f *finder) removeElement() {
	t, slot := f.task, f.ownSlot()
	if slot.expr == nil {
		return
	}
	f.trace(slot.expr, t.below)
	trail := eval.Place{Scope: slot.scope}.FollowElement(slot.expr, t.value())
	f.removeAlong(trail, t.value())
	f.excludeAtCalls(trail, t.value(), byValue)
	f.exclude(slot, t.value(), byValue)
}

// excludeAtCalls offers to leave an item out where its collection is passed to a module.
func (f *finder) excludeAtCalls(trail eval.Trail, item cty.Value, kind filterKind) {
	for _, argument := range trail.Arguments {
		if len(argument.Path) == 1 && argument.Expr != nil && !argument.Sensitive {
			f.exclude(f.callSlot(argument), item, kind)
		}
	}
}

// appendAlong offers to add to each list that a traced one is made of: the
// instance's own entry first, and then from the last.
func (f *finder) appendAlong(trail eval.Trail, values []cty.Value, depth int) {
	for _, gap := range trail.Gaps {
		f.fill(gap, adding(values...))
	}
	switch end := trail.End; {
	case end.Vacant:
		f.fill(end, adding(values...))
	case end.Kind == eval.Data:
		f.at(end, nil, func(d *draft) {
			d.editDataAt(end, func(e *datafile.Editor, path addr.Path) error { return e.Append(path, values...) })
		})
	case end.Kind != eval.Computed || len(end.Path) > 0 || depth > maxListDepth:
	default:
		if _, ok := end.Expr.(*hclsyntax.TupleConsExpr); ok {
			f.at(end, adding(values...), func(d *draft) { d.appendTo(end, values) })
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
			f.appendAlong(inner, values, depth+1)
		}
	}
	for _, argument := range trail.Arguments {
		if len(argument.Path) == 0 && !argument.Sensitive {
			f.extend(f.callSlot(argument), values)
		}
	}
}

func (d *draft) appendTo(list eval.Place, values []cty.Value) {
	d.pending(site{spanOf(list.Expr.Range()), "append"}, func(added *tree) {
		d.appendItems(list.Expr, added.items, scopeOf(list))
	}).add(values, d.references())
}

// partsOf returns the collections whose elements an expression passes on.
func partsOf(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.ForExpr:
		if isName(expr.ValExpr, expr.ValVar) {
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
func (f *finder) readmit(expr hclsyntax.Expression, item cty.Value) {
	eachExclusion(eval.Place{Scope: f.task.body.Scope}, expr, 0, func(from eval.Place, list hclsyntax.Expression) {
		excluded, _ := from.Scope.Try(list)
		if slices.ContainsFunc(elements(excluded), func(element cty.Value) bool { return equal(item, element) }) {
			f.removeHeld(from.FollowElement(list, item).End, item)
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
func (f *finder) exclude(slot slot, item cty.Value, kind filterKind) {
	eachExclusion(eval.Place{Scope: slot.scope}, slot.expr, 0, func(from eval.Place, list hclsyntax.Expression) {
		f.appendAlong(from.Follow(list, nil), []cty.Value{item}, 0)
	})
	current := f.valueOf(slot)
	// A set has no order to keep, and tags are a set however they are written.
	unordered := current.Type().IsSetType() || slot.name == "tags"
	valueType := "list(string)"
	if kind != byValue && item.Type() == cty.Number {
		valueType = "list(number)"
	}
	for _, source := range f.operands(slot, emptyLike(current)) {
		f.layer(slot, layer{prefix: "removed", empty: cty.EmptyTupleVal, valueType: valueType, around: func(excluded string) string {
			switch {
			case kind == byKey:
				return "{ for k, v in " + source + " : k => v if !contains(" + excluded + ", k) }"
			case kind == byIndex:
				return "[for k, v in " + source + " : v if !contains(" + excluded + ", k)]"
			case unordered:
				return "setsubtract(" + source + ", " + excluded + ")"
			}
			return "[for v in " + source + " : v if !contains(" + excluded + ", v)]"
		}, variant: source}, adding(item))
	}
}

func emptyLike(collection cty.Value) string {
	if isMapping(collection) {
		return "{}"
	}
	return "[]"
}

// extend offers to append to a slot's list for this instance.
func (f *finder) extend(slot slot, values []cty.Value) {
	join := "concat"
	if current, _ := slot.scope.Try(slot.expr); current.Type().IsSetType() {
		join = "setunion"
	}
	for _, source := range f.operands(slot, "[]") {
		f.layer(slot, layer{
			prefix: "extra", empty: cty.EmptyTupleVal, valueType: typeOf(cty.TupleVal(values)), join: join, variant: source,
			around: func(extra string) string { return join + "(" + source + ", " + extra + ")" },
		}, adding(values...))
	}
}
