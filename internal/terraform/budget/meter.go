package budget

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const (
	stepsPerRound = 4
	stepsPerCall  = 10
	stepsPerError = 30
	// A larger expression is a fleet's data, which is seldom evaluated twice.
	maxKeptNodes = 10_000
)

type expression = hclsyntax.Expression

// watched shows each value of an expression to a function before HCL uses it.
type watched struct {
	expression
	budget *Budget
	watch  func(cty.Value) cty.Value
}

func (w *watched) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := w.expression.Value(ctx)
	w.budget.Spend(stepsPerError * int64(len(diags)))
	return w.watch(value), diags
}

// meter gives a copy of an expression that pays as it runs. HCL has no hook for
// that, and the parsed tree is shared and must keep its types.
func (b *Budget) meter(expr expression) expression {
	if isPlain(expr) {
		return expr
	}
	if known := b.metered[expr]; known != nil {
		return known
	}
	m := meterer{Budget: b}
	metered := b.watch(m.copy(expr), func(cty.Value) { b.Spend(m.nodes) })
	if b.metered == nil {
		b.metered = map[expression]expression{}
	}
	if _, isRepeated := b.metered[expr]; isRepeated || m.nodes+m.apart < maxKeptNodes {
		b.metered[expr] = metered
	} else {
		b.metered[expr] = nil
	}
	return metered
}

// isPlain holds for what costs no more than its text, and so needs no copy.
func isPlain(expr expression) bool {
	name, isName := expr.(*hclsyntax.ScopeTraversalExpr)
	return isLiteral(expr) || isName && !slices.ContainsFunc(name.Traversal, isIndex)
}

func isLiteral(expr expression) bool {
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		// A number between the quotes would be printed.
		return template.Parts[0].(*hclsyntax.LiteralValueExpr).Val.Type() == cty.String
	}
	_, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok
}

func isIndex(step hcl.Traverser) bool {
	_, ok := step.(hcl.TraverseIndex)
	return ok
}

// meterer copies the part of a tree that runs once, and counts its nodes.
type meterer struct {
	*Budget
	nodes int64
	// apart counts the nodes of steady parts, which pay for themselves.
	apart int64
	// inSplat is set for the steps of a splat, whose element no context shows.
	inSplat bool
}

func (b *Budget) watch(expr expression, see func(cty.Value)) expression {
	return &watched{expr, b, func(value cty.Value) cty.Value {
		see(value)
		return value
	}}
}

// walked is for a value that HCL goes through, or turns into text.
func (m *meterer) walked(expr expression) expression {
	if isLiteral(expr) {
		value, _ := expr.Value(nil)
		m.nodes += m.measure(value)
		return expr
	}
	b := m.Budget
	return b.watch(m.copy(expr), func(value cty.Value) { b.Walk(value) })
}

// operand is for a value that HCL turns into a number.
func (m *meterer) operand(expr expression) expression {
	return m.watch(m.copy(expr), m.number)
}

// number pays for a value that may be read as a number: a few digits can stand for a vast one.
func (b *Budget) number(value cty.Value) {
	b.Walk(value)
	if text, ok := textOf(value); ok {
		b.Spend(int64(len(text)) * int64(len(text)) / 4096)
		if number, err := convert.Convert(cty.StringVal(text), cty.Number); err == nil {
			b.Walk(number)
		}
	}
}

func each(exprs []expression, change func(expression) expression) []expression {
	changed := make([]expression, len(exprs))
	for i, expr := range exprs {
		changed[i] = change(expr)
	}
	return changed
}

func (m *meterer) copy(expr expression) expression {
	m.nodes++
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		m.keys(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		c := *e
		m.keys(e.Traversal)
		c.Source = m.table(e.Source)
		return &c
	case *hclsyntax.ParenthesesExpr:
		return &hclsyntax.ParenthesesExpr{Expression: m.copy(e.Expression), SrcRange: e.SrcRange}
	case *hclsyntax.TemplateWrapExpr:
		return &hclsyntax.TemplateWrapExpr{Wrapped: m.copy(e.Wrapped), SrcRange: e.SrcRange}
	case *hclsyntax.TemplateExpr:
		if !isLiteral(e) {
			return &hclsyntax.TemplateExpr{Parts: each(e.Parts, m.walked), SrcRange: e.SrcRange}
		}
		m.walked(e.Parts[0])
	case *hclsyntax.TemplateJoinExpr:
		return &hclsyntax.TemplateJoinExpr{Tuple: m.walked(e.Tuple)}
	case *hclsyntax.TupleConsExpr:
		return &hclsyntax.TupleConsExpr{Exprs: each(e.Exprs, m.copy), SrcRange: e.SrcRange, OpenRange: e.OpenRange}
	case *hclsyntax.ObjectConsExpr:
		c := *e
		c.Items = make([]hclsyntax.ObjectConsItem, len(e.Items))
		for i, item := range e.Items {
			c.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: m.key(item.KeyExpr), ValueExpr: m.copy(item.ValueExpr)}
		}
		return &c
	case *hclsyntax.IndexExpr:
		c := *e
		c.Collection, c.Key = m.table(e.Collection), m.walked(e.Key)
		return &c
	case *hclsyntax.UnaryOpExpr:
		c := *e
		c.Val = m.operand(e.Val)
		return &c
	case *hclsyntax.BinaryOpExpr:
		c, side := *e, m.operand
		if e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual {
			side = m.walked
		}
		c.LHS, c.RHS = side(e.LHS), side(e.RHS)
		m.nodes += stepsPerRound
		return &c
	case *hclsyntax.ConditionalExpr:
		return m.steady(e, func(part *meterer) expression { return part.conditional(*e) })
	case *hclsyntax.ForExpr:
		return m.steady(e, func(part *meterer) expression { return part.loop(*e) })
	case *hclsyntax.SplatExpr:
		return m.steady(e, func(part *meterer) expression { return part.splat(*e) })
	case *hclsyntax.FunctionCallExpr:
		return m.steady(e, func(part *meterer) expression { return part.call(*e) })
	}
	return expr
}

func (m *meterer) keys(traversal hcl.Traversal) {
	for _, step := range traversal {
		if m.nodes++; isIndex(step) {
			m.nodes += m.measure(step.(hcl.TraverseIndex).Key)
		}
	}
}

func (m *meterer) key(expr expression) expression {
	key, ok := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok {
		return m.walked(expr)
	}
	// HCL tells a bare name by its type.
	if _, isName := key.Wrapped.(*hclsyntax.ScopeTraversalExpr); isName || hcl.ExprAsKeyword(key.Wrapped) != "" {
		m.nodes++
		return expr
	}
	return &hclsyntax.ObjectConsKeyExpr{Wrapped: m.walked(key.Wrapped), ForceNonLiteral: key.ForceNonLiteral}
}

// conditional pays for giving both results one type.
func (m *meterer) conditional(c hclsyntax.ConditionalExpr) expression {
	b := m.Budget
	var first cty.Value
	c.Condition = m.copy(c.Condition)
	c.TrueResult = b.watch(m.copy(c.TrueResult), func(value cty.Value) { first = value })
	c.FalseResult = b.watch(m.copy(c.FalseResult), func(second cty.Value) {
		b.measure(first)
		b.measure(second)
		one, other := first.Type(), second.Type()
		if fitsAsItIs(one, other) || fitsAsItIs(other, one) {
			return
		}
		if b.Spend(b.typeSize(one)); !one.Equals(other) {
			b.Walk(first)
			b.Walk(second)
			b.unify(one)
			b.unify(other)
		}
	})
	return &c
}

// fitsAsItIs holds where a result needs no conversion to go with null, [] or {}.
func fitsAsItIs(ty, other cty.Type) bool {
	return other == cty.DynamicPseudoType || ty.IsCollectionType() && (other.Equals(cty.EmptyTuple) || other.Equals(cty.EmptyObject))
}

func (m *meterer) loop(c hclsyntax.ForExpr) expression {
	round := &meterer{Budget: m.Budget}
	if c.CondExpr != nil {
		c.CondExpr = round.walked(c.CondExpr)
	}
	c.CollExpr = m.rounds(c.CollExpr, stepsPerRound+round.nodes)
	body := &meterer{Budget: m.Budget}
	if c.KeyExpr != nil {
		c.KeyExpr = body.walked(c.KeyExpr)
		body.nodes += stepsPerRound
	}
	c.ValExpr = body.kept(c.ValExpr)
	return &c
}

func (m *meterer) splat(c hclsyntax.SplatExpr) expression {
	body := &meterer{Budget: m.Budget, inSplat: true}
	c.Source, c.Each = m.rounds(c.Source, 1), body.kept(c.Each)
	return &c
}

// rounds pays for going through a collection.
func (m *meterer) rounds(collection expression, steps int64) expression {
	b := m.Budget
	return b.watch(m.copy(collection), func(value cty.Value) {
		if value.Type().IsSetType() {
			b.Walk(value)
		}
		b.Spend(lengthOf(value) * steps)
	})
}

// kept is for the value of one round, which stays in memory.
func (m *meterer) kept(expr expression) expression {
	b := m.Budget
	return b.watch(m.copy(expr), func(cty.Value) {
		b.made += m.nodes + m.apart
		b.fit(b.made)
		b.Spend(m.nodes)
	})
}

func lengthOf(value cty.Value) int64 {
	if value, _ = value.Unmark(); value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		return int64(value.LengthInt())
	}
	return 1
}

func textOf(value cty.Value) (string, bool) {
	if value, _ = value.Unmark(); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
		return value.AsString(), true
	}
	return "", false
}
