package funcs

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

type body func(args []cty.Value) (cty.Value, error)

func param(name string, ty cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: ty}
}

// anything is a parameter that leaves every case to the function's body.
func anything(name string) function.Parameter {
	return function.Parameter{
		Name: name, Type: cty.DynamicPseudoType,
		AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true,
	}
}

func define(result cty.Type, impl body, params ...function.Parameter) function.Function {
	return function.New(spec(result, impl, params))
}

// variadic is define with a last parameter that repeats.
func variadic(result cty.Type, impl body, params ...function.Parameter) function.Function {
	last := len(params) - 1
	s := spec(result, impl, params[:last])
	s.VarParam = &params[last]
	return function.New(s)
}

func spec(result cty.Type, impl body, params []function.Parameter) *function.Spec {
	return &function.Spec{
		Params: params,
		Type:   function.StaticReturnType(result),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
}

// ofStrings defines a function whose parameters are all strings.
func ofStrings(result cty.Type, impl func(args []string) (cty.Value, error), names ...string) function.Function {
	params := make([]function.Parameter, len(names))
	for i, name := range names {
		params[i] = param(name, cty.String)
	}
	return define(result, func(args []cty.Value) (cty.Value, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			texts[i] = arg.AsString()
		}
		return impl(texts)
	}, params...)
}

// keepingMarks mends a function that handles marks itself. For an unknown argument cty does not call it, and drops them.
func keepingMarks(f function.Function) function.Function {
	open := func(p function.Parameter) function.Parameter {
		p.AllowUnknown, p.AllowDynamicType, p.AllowMarked = true, true, true
		return p
	}
	s := spec(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) { return callKeepingMarks(f, args...) }, nil)
	for _, p := range f.Params() {
		s.Params = append(s.Params, open(p))
	}
	if f.VarParam() != nil {
		s.VarParam = new(open(*f.VarParam()))
	}
	return function.New(s)
}

func callKeepingMarks(f function.Function, args ...cty.Value) (cty.Value, error) {
	result, err := f.Call(args)
	if err == nil && !result.IsKnown() {
		_, marks := cty.TupleVal(args).UnmarkDeep()
		result = result.WithMarks(marks)
	}
	return result, err
}

// boxType hides an argument from cty, which otherwise walks all of it for
// marks on every call: quadratic when each instance looks into one big map.
var boxType cty.Type

func init() {
	decode := customdecode.CustomExpressionDecoderFunc(func(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		value, diags := expr.Value(ctx)
		return cty.CapsuleVal(boxType, &value), diags
	})
	boxType = cty.CapsuleWithOps("value", reflect.TypeFor[cty.Value](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return decode
			}
			return nil
		},
	})
}

func boxed(name string) function.Parameter { return param(name, boxType) }

func unbox(arg cty.Value) cty.Value { return *arg.EncapsulatedValue().(*cty.Value) }

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() }
