package legacy

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	hil "github.com/hashicorp/hil/ast"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyfunction "github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var operations = map[hil.ArithmeticOp]*hclsyntax.Operation{
	hil.ArithmeticOpAdd: hclsyntax.OpAdd, hil.ArithmeticOpSub: hclsyntax.OpSubtract, hil.ArithmeticOpMul: hclsyntax.OpMultiply,
	hil.ArithmeticOpDiv: hclsyntax.OpDivide, hil.ArithmeticOpMod: hclsyntax.OpModulo,
	hil.ArithmeticOpLogicalAnd: hclsyntax.OpLogicalAnd, hil.ArithmeticOpLogicalOr: hclsyntax.OpLogicalOr,
	hil.ArithmeticOpEqual: equality(true), hil.ArithmeticOpNotEqual: equality(false),
	hil.ArithmeticOpLessThan: hclsyntax.OpLessThan, hil.ArithmeticOpLessThanOrEqual: hclsyntax.OpLessThanOrEqual,
	hil.ArithmeticOpGreaterThan: hclsyntax.OpGreaterThan, hil.ArithmeticOpGreaterThanOrEqual: hclsyntax.OpGreaterThanOrEqual,
}

func operationOf(node *hil.Arithmetic) *hclsyntax.Operation {
	if node.Op == hil.ArithmeticOpDiv && !isFloat(node) {
		return wholeDivision
	}
	return operations[node.Op]
}

// isFloat reports whether 0.11 gives a node the type float. It reads every string as an integer.
func isFloat(node hil.Node) bool {
	switch node := node.(type) {
	case *hil.LiteralNode:
		return node.Typex == hil.TypeFloat
	case *hil.Arithmetic:
		return slices.ContainsFunc(node.Exprs, isFloat)
	case *hil.Conditional:
		return isFloat(node.TrueExpr) && isFloat(node.FalseExpr)
	case *hil.Call:
		return slices.Contains([]string{"abs", "log", "max", "min", "pow"}, node.Func)
	}
	return false
}

var wholeDivision = operation(cty.Number, cty.Number, func(a, b cty.Value) (cty.Value, error) {
	quotient, err := stdlib.Divide(a, b)
	if err != nil {
		return cty.NilVal, err
	}
	return stdlib.Int(quotient)
})

var firstOperand = operation(cty.Number, cty.Number, func(a, _ cty.Value) (cty.Value, error) { return a, nil })

// equality converts the second operand to the type of the first. An attribute
// that is a number today was a string in 0.11, so what is no number compares as text.
func equality(holds bool) *hclsyntax.Operation {
	return operation(cty.DynamicPseudoType, cty.Bool, func(a, b cty.Value) (cty.Value, error) {
		converted, err := convert.Convert(b, a.Type())
		return cty.BoolVal((err == nil && a.RawEquals(converted)) == holds), nil
	})
}

func operation(operand, result cty.Type, apply func(a, b cty.Value) (cty.Value, error)) *hclsyntax.Operation {
	return &hclsyntax.Operation{Type: result, Impl: ctyfunction.New(&ctyfunction.Spec{
		Params: []ctyfunction.Parameter{{Name: "a", Type: operand}, {Name: "b", Type: operand}},
		Type:   ctyfunction.StaticReturnType(result),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return apply(args[0], args[1]) },
	})}
}
