package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
)

func (t *tracer) forExpr(s *Scope, expr *hclsyntax.ForExpr, path []step, route Route) (Place, bool) {
	if expr.Group {
		return Place{}, false
	}
	first := path[0]
	if first.member != nil {
		index, ok := t.position(s, expr, first)
		if !ok {
			return Place{}, false
		}
		first = byIndex(index)
	}
	rounds := cached(&t.run.traces.rounds, scoped{s, expr}, func() map[string]*Scope { return t.rounds(s, expr) })
	if round := rounds[first.name()]; round != nil {
		if expr.CondExpr != nil {
			route = route.guarded(round, expr.CondExpr, false, path)
		}
		return t.follow(round, expr.ValExpr, path[1:], route), true
	}
	if expr.KeyExpr != nil && expr.KeyVar != "" && namesOnly(expr.KeyExpr, expr.KeyVar) {
		// The keys are kept, so one that is missing is missing at the source.
		t.probeExpr(s, expr.CollExpr, path, route, nil)
	}
	return Place{}, false
}

func namesOnly(expr hclsyntax.Expression, name string) bool {
	reference, ok := Unwrap(expr).(*hclsyntax.ScopeTraversalExpr)
	return ok && len(reference.Traversal) == 1 && reference.Traversal.RootName() == name
}

// rounds returns the scope that makes each element of a for expression, by
// the element's key or index.
func (t *tracer) rounds(s *Scope, expr *hclsyntax.ForExpr) map[string]*Scope {
	collection, _ := t.value(s, expr.CollExpr)
	if !hasElements(collection) {
		return nil
	}
	rounds := map[string]*Scope{}
	for key, element := range collection.Elements() {
		bound := binding{
			keyName: expr.KeyVar, valueName: expr.ValVar, collection: expr.CollExpr, key: key, fromSet: collection.Type().IsSetType(),
		}
		round := s.child(bound, map[string]cty.Value{expr.KeyVar: key, expr.ValVar: element})
		if expr.CondExpr != nil {
			value, _ := round.Try(expr.CondExpr)
			if kept, ok := TextOf(value); !ok {
				return nil
			} else if kept != "true" {
				continue
			}
		}
		name := byIndex(len(rounds)).name()
		if expr.KeyExpr != nil {
			value, _ := round.Try(expr.KeyExpr)
			name, _ = TextOf(value)
		}
		rounds[name] = round
	}
	return rounds
}

func (t *tracer) splat(s *Scope, expr *hclsyntax.SplatExpr, path []step, route Route) (Place, bool) {
	var inner []step
	if each, ok := expr.Each.(*hclsyntax.RelativeTraversalExpr); ok && each.Source == expr.Item {
		inner = stepsOf(each.Traversal)
	} else if expr.Each != expr.Item {
		return Place{}, false
	}
	source, _ := t.value(s, expr.Source)
	index, ok := t.position(s, expr, path[0])
	if !ok || !source.IsKnown() {
		return Place{}, false
	}
	rest := slices.Concat(inner, path[1:])
	if isSequence(source.Type()) {
		rest = prepend(elementStep(source, index), rest)
	}
	return t.follow(s, expr.Source, rest, route), true
}

// elementStep leads to the element of a sequence that is iterated at index.
func elementStep(sequence cty.Value, index int) step {
	if sequence.Type().IsSetType() {
		if member, ok := byIndex(index).into(sequence); ok {
			return step{member: &member}
		}
	}
	return step{key: addr.IntKey(index)}
}
