package eval

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// bindApplyTime replaces the functions that give a new value on every run, so
// that what reads one is sure to change.
func bindApplyTime(functions map[string]function.Function) {
	for _, name := range []string{"bcrypt", "plantimestamp", "timestamp", "uuid"} {
		functions[name], functions["core::"+name] = newOnEveryRun, newOnEveryRun
	}
}

var newOnEveryRun = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
	Type:     function.StaticReturnType(cty.String),
	Impl: func([]cty.Value, cty.Type) (cty.Value, error) {
		return cty.UnknownVal(cty.String).Mark(AfterApply), nil
	},
})
