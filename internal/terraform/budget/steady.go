package budget

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// runsBeforeKeeping spares what is evaluated only once from being studied and held.
var runsBeforeKeeping = 1

// steady is a part of an expression that keeps its value for as long as the
// names that it reads keep theirs. In element(disk[*].id, count.index), the
// splat then runs for the block, not for each of its instances.
type steady struct {
	expression
	budget *Budget
	source expression
	nodes  int64
	runs   int
	// names are those that source mentions, or nil until they are needed.
	names []string
	// value holds in every context whose home this is.
	home  *hcl.EvalContext
	value cty.Value
}

// steady wraps the copy that build makes of source.
func (m *meterer) steady(source expression, build func(*meterer) expression) expression {
	if m.inSplat {
		return build(m)
	}
	part := &meterer{Budget: m.Budget}
	copied := build(part)
	m.apart += part.nodes + part.apart
	return &steady{expression: copied, budget: m.Budget, source: source, nodes: part.nodes}
}

// table is for a value that may be a literal collection, in which something is looked up.
func (m *meterer) table(expr expression) expression {
	switch expr.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		m.nodes++
		return m.steady(expr, func(part *meterer) expression { return part.copy(expr) })
	}
	return m.copy(expr)
}

func (s *steady) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var home *hcl.EvalContext
	if s.runs++; s.runs > runsBeforeKeeping {
		home = s.homeIn(ctx)
	}
	if home != nil && home == s.home {
		return s.value, nil
	}
	s.budget.Spend(s.nodes)
	value, diags := s.expression.Value(ctx)
	// An error names its context.
	if home != ctx && len(diags) == 0 {
		s.home, s.value = home, value
	}
	return value, diags
}

// homeIn finds the innermost context that gives the part a name or its functions.
func (s *steady) homeIn(ctx *hcl.EvalContext) *hcl.EvalContext {
	if s.names == nil {
		s.names = s.budget.namesIn(s.source)
	}
	for ; ctx != nil && ctx.Functions == nil; ctx = ctx.Parent() {
		s.budget.Spend(int64(len(s.names) / bytesPerStep))
		for _, name := range s.names {
			if _, isBound := ctx.Variables[name]; isBound {
				return ctx
			}
		}
	}
	return ctx
}

func (b *Budget) namesIn(expr expression) []string {
	names := []string{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		b.Spend(1)
		if name, ok := node.(*hclsyntax.ScopeTraversalExpr); ok {
			names = append(names, name.Traversal.RootName())
		}
		return nil
	})
	slices.Sort(names)
	return slices.Compact(names)
}
