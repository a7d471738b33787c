package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
)

// maxHops ends a walk whose fallbacks branch without end.
const maxHops = 5000

// tracer walks expressions backwards along a path, evaluating only what
// chooses the way.
type tracer struct {
	run   *run
	trail Trail
	hops  int
	// isRough leaves out the Fallback of a whole variable, which may be a fleet.
	isRough bool
}

type scoped struct {
	scope *Scope
	expr  hclsyntax.Expression
}

// traceCache keeps a thousand walks through one large collection linear.
type traceCache struct {
	values    map[scoped]outcome
	keys      map[scoped]map[string]int
	positions map[scoped]map[string]int
	rounds    map[scoped]map[string]*Scope
	leaves    map[scoped][][]step
	sources   map[scoped]*Sources
	// mentions counts the references to each name in a module.
	mentions map[*config.Module]map[[2]string]int
}

type outcome struct {
	value cty.Value
	ok    bool
}

func cached[V any](cache *map[scoped]V, key scoped, compute func() V) V {
	value, ok := (*cache)[key]
	if !ok {
		if value = compute(); *cache == nil {
			*cache = map[scoped]V{}
		}
		(*cache)[key] = value
	}
	return value
}

// value evaluates an expression, and drops the marks at its top.
func (t *tracer) value(s *Scope, expr hclsyntax.Expression) (cty.Value, bool) {
	result := cached(&t.run.traces.values, scoped{s, expr}, func() outcome {
		value, ok := s.Try(expr)
		value, _ = value.Unmark()
		return outcome{value, ok}
	})
	return result.value, result.ok
}

func computed(s *Scope, expr hclsyntax.Expression, path []step, route Route) Place {
	return Place{Scope: s, Expr: expr, Path: stepsPath(path), Route: route}
}

func (t *tracer) follow(s *Scope, expr hclsyntax.Expression, path []step, route Route) Place {
	if t.hops++; t.hops > maxHops {
		return computed(s, expr, path, route)
	}
	if value, ok := t.literal(s, expr); ok {
		place := computed(s, expr, path, route)
		if len(path) == 0 || value.IsNull() {
			place.Kind, place.Vacant = Literal, value.IsNull()
		}
		return place
	}
	if place, ok := t.through(s, expr, path, route); ok {
		return place
	}
	return computed(s, expr, path, route)
}

// literal returns the value of a primitive that is written out.
func (t *tracer) literal(s *Scope, expr hclsyntax.Expression) (cty.Value, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val, true
	case *hclsyntax.TemplateExpr:
		for _, part := range expr.Parts {
			if _, ok := part.(*hclsyntax.LiteralValueExpr); !ok {
				return cty.NilVal, false
			}
		}
		return t.value(s, expr)
	}
	return cty.NilVal, false
}

func (t *tracer) through(s *Scope, expr hclsyntax.Expression, path []step, route Route) (Place, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return t.follow(s, expr.Expression, path, route), true
	case *hclsyntax.TemplateWrapExpr:
		return t.follow(s, expr.Wrapped, path, route), true
	case *hclsyntax.ScopeTraversalExpr:
		return t.reference(s, expr, path, route)
	case *hclsyntax.RelativeTraversalExpr:
		return t.follow(s, expr.Source, slices.Concat(stepsOf(expr.Traversal), path), route), true
	case *hclsyntax.IndexExpr:
		return t.index(s, expr.Collection, expr.Key, path, route)
	case *hclsyntax.ConditionalExpr:
		return t.conditional(s, expr, path, route)
	case *hclsyntax.FunctionCallExpr:
		return t.call(s, expr, path, route)
	}
	if len(path) == 0 {
		return Place{}, false
	}
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		return t.object(s, expr, path, route)
	case *hclsyntax.TupleConsExpr:
		if index, ok := t.position(s, expr, path[0]); ok && index < len(expr.Exprs) {
			return t.follow(s, expr.Exprs[index], path[1:], route.item(s, expr, index, path[1:])), true
		}
	case *hclsyntax.ForExpr:
		return t.forExpr(s, expr, path, route)
	case *hclsyntax.SplatExpr:
		return t.splat(s, expr, path, route)
	}
	return Place{}, false
}

func (t *tracer) position(s *Scope, list hclsyntax.Expression, first step) (int, bool) {
	if first.member == nil {
		return first.index()
	}
	value, _ := t.value(s, list)
	positions := cached(&t.run.traces.positions, scoped{s, list}, func() map[string]int { return positionsIn(value) })
	if text, ok := TextOf(*first.member); ok && positions != nil {
		index, found := positions[text]
		return index, found
	}
	return first.positionIn(value)
}

// positionsIn indexes a list of primitives by their first place. It is nil for any other value.
func positionsIn(list cty.Value) map[string]int {
	if !hasElements(list) {
		return nil
	}
	positions := map[string]int{}
	for i, element := range slices.Backward(list.AsValueSlice()) {
		text, ok := TextOf(element)
		if !ok {
			return nil
		}
		positions[text] = i
	}
	return positions
}

func (t *tracer) index(s *Scope, collection, keyExpr hclsyntax.Expression, path []step, route Route) (Place, bool) {
	value, _ := t.value(s, keyExpr)
	key, ok := keyOf(value)
	if !ok {
		return Place{}, false
	}
	route = route.guarded(s, keyExpr, true, path)
	route.key = key.String()
	return t.follow(s, collection, prepend(step{key: key}, path), route), true
}

func (t *tracer) object(s *Scope, object *hclsyntax.ObjectConsExpr, path []step, route Route) (Place, bool) {
	keys := cached(&t.run.traces.keys, scoped{s, object}, func() map[string]int {
		keys := make(map[string]int, len(object.Items))
		for i, item := range object.Items {
			value, _ := s.Try(item.KeyExpr)
			key, ok := TextOf(value)
			if !ok {
				return nil
			}
			keys[key] = i
		}
		return keys
	})
	if keys == nil || path[0].member != nil {
		return Place{}, false
	}
	if index, ok := keys[path[0].name()]; ok {
		return t.follow(s, object.Items[index].ValueExpr, path[1:], route.item(s, object, index, path[1:])), true
	}
	place := computed(s, object, prepend(byName(path[0].name()), path[1:]), route)
	place.Kind, place.Vacant = MissingKey, true
	return place, true
}

// probe looks for a gap in an expression that lost to fallback.
func (t *tracer) probe(s *Scope, follow func() (Place, bool), path []step, fallback hclsyntax.Expression) {
	first := len(t.trail.Gaps)
	if end, ok := follow(); ok && (end.Vacant || t.isEmptyString(end)) {
		t.trail.Gaps = append(t.trail.Gaps, end)
	}
	if fallback == nil || len(t.run.usesOf(fallback)) > 0 {
		return
	}
	if value, ok := t.value(s, fallback); ok {
		for i := range t.trail.Gaps[first:] {
			if gap := &t.trail.Gaps[first+i]; gap.Fallback == nil {
				gap.Fallback, gap.FallbackDepth = &value, len(path)
			}
		}
	}
}

func (t *tracer) probeExpr(s *Scope, expr hclsyntax.Expression, path []step, route Route, fallback hclsyntax.Expression) {
	t.probe(s, func() (Place, bool) { return t.follow(s, expr, path, route), true }, path, fallback)
}

func (t *tracer) isEmptyString(place Place) bool {
	value, ok := t.literal(place.Scope, place.Expr)
	return place.Kind == Literal && ok && value.RawEquals(cty.StringVal(""))
}

// fallBack follows the expression that is used for want of another.
func (t *tracer) fallBack(s *Scope, expr hclsyntax.Expression, path []step, route Route) Place {
	route.Default = route.Default || len(t.run.usesOf(expr)) == 0
	return t.follow(s, expr, path, route)
}

func (t *tracer) conditional(s *Scope, expr *hclsyntax.ConditionalExpr, path []step, route Route) (Place, bool) {
	value, _ := t.value(s, expr.Condition)
	holds, ok := TextOf(value)
	if !ok {
		return Place{}, false
	}
	active, idle, exact := expr.TrueResult, expr.FalseResult, hclsyntax.OpEqual
	if holds != "true" {
		active, idle, exact = idle, active, hclsyntax.OpNotEqual
	}
	// As in: var.size != null ? var.size : 20
	if t.sharesName(expr.Condition, idle) {
		t.probeExpr(s, idle, path, route, active)
	}
	condition := Unwrap(expr.Condition)
	if flag, ok := condition.(*hclsyntax.ScopeTraversalExpr); ok && flag.Traversal.RootName() == "local" && len(flag.Traversal) == 2 {
		// As in: is_prod = var.env == "prod"
		if local := s.module.node.Module.Locals[stepName(flag.Traversal[1])]; local != nil {
			condition = Unwrap(local.Expr)
		}
	}
	comparison, _ := condition.(*hclsyntax.BinaryOpExpr)
	return t.follow(s, active, path, route.guarded(s, expr.Condition, comparison != nil && comparison.Op == exact, path)), true
}

func (t *tracer) sharesName(a, b hclsyntax.Expression) bool {
	return slices.ContainsFunc(t.run.usesOf(a), func(x *use) bool {
		return slices.ContainsFunc(t.run.usesOf(b), func(y *use) bool { return x.root == y.root && x.name == y.name })
	})
}

// Unwrap strips parentheses, and the quotes of "${x}".
func Unwrap(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return Unwrap(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return Unwrap(expr.Wrapped)
	}
	return expr
}
