package funcs

import "github.com/zclconf/go-cty/cty"

type mark string

// Sensitive is the cty mark of a value that Terraform hides. Functions treat
// any other mark as cty does: it passes from arguments to results.
const Sensitive = mark("sensitive")

var markFuncs = table{
	"sensitive":    define(cty.DynamicPseudoType, sensitive, anything("value")),
	"nonsensitive": define(cty.DynamicPseudoType, nonSensitive, anything("value")),
	"issensitive":  define(cty.Bool, isSensitive, anything("value")),
}

func sensitive(args []cty.Value) (cty.Value, error) { return args[0].Mark(Sensitive), nil }

func nonSensitive(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	delete(marks, Sensitive)
	return value.WithMarks(marks), nil
}

func isSensitive(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	result := cty.BoolVal(marks.Has(Sensitive))
	if !value.IsKnown() && result.False() {
		result = cty.UnknownVal(cty.Bool)
	}
	delete(marks, Sensitive)
	return result.WithMarks(marks), nil
}
