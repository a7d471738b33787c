package funcs

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"gcedrift/internal/terraform/budget"
)

func converter(want cty.Type) function.Function {
	to := convertTo(want)
	return define(want, func(args []cty.Value) (cty.Value, error) { return to(args[0]) }, anything("v"))
}

func convertTo(want cty.Type) func(cty.Value) (cty.Value, error) {
	return func(value cty.Value) (cty.Value, error) {
		result, err := convert.Convert(budget.AsCollection(value, want), want)
		if err != nil {
			// The library's message could quote a secret.
			return cty.NilVal, fmt.Errorf("cannot convert this %s to %s", value.Type().FriendlyName(), want.FriendlyNameForConstraint())
		}
		return result, nil
	}
}

func convertToConstraint(args []cty.Value) (cty.Value, error) {
	want, defaults, diags := typeexpr.TypeConstraintWithDefaults(customdecode.ExpressionFromVal(args[1]))
	if diags.HasErrors() {
		return cty.NilVal, function.NewArgError(1, diags)
	}
	value, marks := args[0].UnmarkDeepWithPaths() // defaults cannot be applied to a marked value
	if defaults != nil {
		value = defaults.Apply(value)
	}
	return convertTo(want)(value.MarkWithPaths(marks))
}
