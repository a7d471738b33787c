package budget

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// selfPaying are the functions that remember their work or do not go through
// their first argument, and so pay for themselves.
var selfPaying = map[string]bool{
	"lookup": true, "element": true, "contains": true, "index": true, "length": true, "keys": true, "values": true,
	"distinct": true, "sort": true, "tolist": true, "tomap": true, "toset": true, "try": true, "can": true,
	"csvdecode": true, "jsondecode": true, "yamldecode": true, "file": true, "filebase64": true,
}

// call pays for its arguments, for what it is about to make, and for its result.
type call struct {
	hclsyntax.FunctionCallExpr
	budget *Budget
	name   string
	// ctx and args are those of the call under way.
	ctx  *hcl.EvalContext
	args []cty.Value
}

func (m *meterer) call(expr hclsyntax.FunctionCallExpr) expression {
	c := &call{FunctionCallExpr: expr, budget: m.Budget, name: strings.TrimPrefix(expr.Name, "core::")}
	m.nodes += stepsPerCall
	c.Args = make([]expression, len(expr.Args))
	for i, arg := range expr.Args {
		switch {
		case c.name == "convert" && i == 1:
			m.Type(arg)
			c.Args[i] = arg
		case selfPaying[c.name] && !expr.ExpandFinal:
			c.Args[i] = m.table(arg)
		default:
			c.Args[i] = &watched{m.copy(arg), m.Budget, func(value cty.Value) cty.Value { return c.argument(i, value) }}
		}
	}
	return c
}

// Type pays for the defaults in a type constraint, which HCL evaluates by itself.
func (b *Budget) Type(expr hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if optional, ok := node.(*hclsyntax.FunctionCallExpr); ok && optional.Name == "optional" && len(optional.Args) == 2 {
			value, _ := b.Value(optional.Args[1], nil)
			b.unify(value.Type())
		}
		return nil
	})
}

func (c *call) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if selfPaying[c.name] && !c.ExpandFinal {
		return c.FunctionCallExpr.Value(ctx)
	}
	// A template that renders itself comes here again.
	outerCtx, outerArgs := c.ctx, c.args
	c.ctx, c.args = ctx, nil
	value, diags := c.FunctionCallExpr.Value(ctx)
	c.ctx, c.args = outerCtx, outerArgs
	c.budget.Walk(value)
	return value, diags
}

func (c *call) argument(i int, value cty.Value) cty.Value {
	b := c.budget
	b.Walk(value)
	b.Spend(stepsPerRound * lengthOf(value)) // cty looks for marks in it, twice.
	if c.args == nil {
		c.args = make([]cty.Value, len(c.Args))
	}
	c.args[i] = value
	given := []cty.Value{value}
	if c.ExpandFinal && i == len(c.Args)-1 {
		given = elementsOf(value)
		c.args = append(c.args[:i], given...)
	}
	for n, arg := range given {
		switch want := c.parameter(i + n); {
		case want == cty.Number:
			b.number(arg)
		case want.IsCollectionType() && !c.ExpandFinal:
			value = AsCollection(value, want)
			b.Convert(value, want)
		case want.IsCollectionType():
			b.Convert(arg, want)
		}
	}
	// HCL evaluates an expanded argument first, and the others in order.
	isLast := i == len(c.Args)-1
	if c.ExpandFinal && len(c.Args) > 1 {
		isLast = i == len(c.Args)-2
	}
	if pay := surcharges[c.name]; pay != nil && isLast {
		pay(b, c.args)
	}
	return value
}

func (c *call) parameter(i int) cty.Type {
	for ctx := c.ctx; ctx != nil; ctx = ctx.Parent() {
		if f, ok := ctx.Functions[c.Name]; ok {
			if params := f.Params(); i < len(params) {
				return params[i].Type
			} else if f.VarParam() != nil {
				return f.VarParam().Type
			}
			break
		}
	}
	return cty.DynamicPseudoType
}
