package funcs

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

// A mark says why a value is unknown. Without it, a replacement that the plan is sure of would pass as unevaluated.
func TestAnUnknownResultKeepsTheMarkOfItsArgument(t *testing.T) {
	const why = "after apply"
	calls := []string{"x"}
	for _, known := range []string{`"a"`, "0", `["a"]`, `{ a = "b" }`} {
		calls = append(calls, "x, "+known, known+", x", "x, "+known+", "+known, known+", x, "+known, known+`, "z", x`)
	}
	for _, kind := range []cty.Type{cty.DynamicPseudoType, cty.String, cty.Number, cty.List(cty.String), cty.Map(cty.String)} {
		unknown := cty.UnknownVal(kind).Mark(why)
		for _, x := range []cty.Value{unknown, cty.TupleVal([]cty.Value{unknown}), cty.ObjectVal(map[string]cty.Value{"a": unknown})} {
			ctx := &hcl.EvalContext{Functions: TableWith(t.TempDir(), os.ReadFile, budget.New(1<<20)), Variables: map[string]cty.Value{"x": x}}
			for name := range ctx.Functions {
				for _, arguments := range calls {
					expr, _ := hclsyntax.ParseExpression(fmt.Appendf(nil, "%s(%s)", name, arguments), "", hcl.InitialPos)
					got, problems := expr.Value(ctx)
					if !problems.HasErrors() && !got.IsWhollyKnown() && !got.HasMarkDeep(why) && !strings.HasPrefix(name, "core::") {
						t.Errorf("%s(%s) loses the mark of %#v", name, arguments, x)
					}
				}
			}
		}
	}
}
