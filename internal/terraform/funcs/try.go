package funcs

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

const stepsPerFailure = 20

// tryFuncs replaces HCL's tryfunc, which evaluates each argument twice (so
// nested calls take exponential time) and would take one of our limits for a
// failure that Terraform shares.
func tryFuncs(b *budget.Budget) table {
	known := attempter{b, memoize(b, func(value cty.Value) (bool, error) { return value.IsWhollyKnown(), nil })}
	expression := param("expression", customdecode.ExpressionClosureType)
	return table{
		"try": variadic(cty.DynamicPseudoType, known.try, expression),
		"can": define(cty.Bool, known.can, expression),
	}
}

type attempter struct {
	budget      *budget.Budget
	whollyKnown func(cty.Value) (bool, error)
}

// attempt yields unknown for a partly unknown value, which might yet fail.
func (a attempter) attempt(arg cty.Value) (cty.Value, error) {
	value, diags := customdecode.ExpressionClosureFromVal(arg).Value()
	if diags.HasErrors() {
		a.budget.Spend(stepsPerFailure)
		return cty.NilVal, failure(diags)
	}
	plain, _ := value.Unmark()
	known, err := a.whollyKnown(plain)
	if !known {
		a.budget.Walk(value)
		_, marks := value.UnmarkDeep()
		value = cty.DynamicVal.WithMarks(marks)
	}
	return value, err
}

func (a attempter) try(args []cty.Value) (cty.Value, error) {
	last := errors.New("there are no arguments")
	for _, arg := range args {
		value, err := a.attempt(arg)
		if err == nil || errors.Is(err, budget.ErrLimit) {
			return value, err
		}
		last = err
	}
	return cty.NilVal, fmt.Errorf("no expression succeeded: %w", last)
}

func (a attempter) can(args []cty.Value) (cty.Value, error) {
	value, err := a.attempt(args[0])
	if errors.Is(err, budget.ErrLimit) {
		return cty.NilVal, err
	}
	if err == nil && !value.IsKnown() {
		return cty.UnknownVal(cty.Bool).WithSameMarks(value), nil
	}
	return cty.BoolVal(err == nil), nil
}

// failure turns diagnostics into an error that keeps budget.ErrLimit recognisable.
func failure(diags hcl.Diagnostics) error {
	for _, diag := range diags {
		call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag)
		if ok && errors.Is(call.FunctionCallError(), budget.ErrLimit) {
			return call.FunctionCallError()
		}
	}
	return diags
}
