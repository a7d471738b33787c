package funcs

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var (
	anyList     = cty.List(cty.DynamicPseudoType)
	stringLists = cty.Map(cty.List(cty.String))
)

var collectionFuncs = table{
	"alltrue":   define(cty.Bool, decidedBy(false), param("list", cty.List(cty.Bool))),
	"anytrue":   define(cty.Bool, decidedBy(true), param("list", cty.List(cty.Bool))),
	"coalesce":  variadic(cty.DynamicPseudoType, coalesce, anything("vals")),
	"convert":   define(cty.DynamicPseudoType, convertToConstraint, anything("value"), param("type", customdecode.ExpressionType)),
	"matchkeys": define(anyList, matchKeys, param("values", anyList), param("keys", anyList), param("searchset", anyList)),
	"one":       define(cty.DynamicPseudoType, one, param("list", cty.DynamicPseudoType)),
	"sum":       define(cty.Number, sum, param("list", cty.DynamicPseudoType)),
	"tobool":    converter(cty.Bool),
	"tonumber":  converter(cty.Number),
	"tostring":  converter(cty.String),
	"transpose": define(stringLists, transpose, param("values", stringLists)),
}

// decidedBy folds a list that one element equal to decisive settles. Null
// counts as false.
func decidedBy(decisive bool) body {
	return func(args []cty.Value) (cty.Value, error) {
		result := cty.BoolVal(!decisive)
		for _, element := range args[0].AsValueSlice() {
			if !element.IsKnown() {
				result = cty.UnknownVal(cty.Bool)
			} else if element.RawEquals(cty.True) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		return result, nil
	}
}

func coalesce(args []cty.Value) (cty.Value, error) {
	types := make([]cty.Type, len(args))
	marks := make([]cty.ValueMarks, len(args))
	plain := make([]cty.Value, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
		plain[i], marks[i] = arg.UnmarkDeep()
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return cty.NilVal, errors.New("all arguments must have the same type")
	}
	for _, arg := range plain {
		value, err := convert.Convert(arg, common)
		if err != nil {
			return cty.NilVal, err
		}
		if !value.IsKnown() {
			return cty.UnknownVal(common).WithMarks(marks...), nil
		}
		if !value.IsNull() && !value.RawEquals(cty.StringVal("")) {
			return value.WithMarks(marks...), nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or an empty string")
}

func distinct(value cty.Value) (cty.Value, error) {
	list, err := convertTo(anyList)(value)
	if err != nil {
		return cty.NilVal, err
	}
	list, marks := list.UnmarkDeep()
	if list.IsNull() || !list.IsWhollyKnown() || list.LengthInt() == 0 {
		result, err := stdlib.Distinct(list)
		return result.WithMarks(marks), err
	}
	// stdlib compares every pair.
	seen := cty.NewValueSet(list.Type().ElementType())
	var kept []cty.Value
	for _, element := range list.AsValueSlice() {
		if !seen.Has(element) {
			seen.Add(element)
			kept = append(kept, element)
		}
	}
	return cty.ListVal(kept).WithMarks(marks), nil
}

func sortStrings(value cty.Value) (cty.Value, error) {
	list, err := convertTo(cty.List(cty.String))(value)
	if err != nil {
		return cty.NilVal, err
	}
	return stdlib.Sort(list)
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	values := args[0]
	keyList, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if keyList == cty.NilType {
		return cty.NilVal, errors.New("keys and searchset must have the same type")
	}
	keys, keysErr := convert.Convert(args[1], keyList)
	search, searchErr := convert.Convert(args[2], keyList)
	switch err := errors.Join(keysErr, searchErr); {
	case err != nil:
		return cty.NilVal, err
	case values.LengthInt() != keys.LengthInt():
		return cty.NilVal, errors.New("values and keys must have the same length")
	case !keys.IsWhollyKnown() || !search.IsWhollyKnown():
		return cty.UnknownVal(values.Type()), nil
	}
	wanted := cty.NewValueSet(keyList.ElementType())
	for _, key := range search.AsValueSlice() {
		wanted.Add(key)
	}
	var kept []cty.Value
	for i, key := range keys.AsValueSlice() {
		if wanted.Has(key) {
			kept = append(kept, values.Index(cty.NumberIntVal(int64(i))))
		}
	}
	if len(kept) == 0 {
		return cty.ListValEmpty(values.Type().ElementType()), nil
	}
	return cty.ListVal(kept), nil
}

func one(args []cty.Value) (cty.Value, error) {
	list, ty := args[0], args[0].Type()
	switch {
	case !isSequence(ty) && !ty.IsSetType():
	case !list.Length().IsKnown():
		return cty.UnknownVal(ty.ElementType()), nil
	case list.LengthInt() == 1:
		return list.AsValueSlice()[0], nil
	case list.LengthInt() == 0 && ty.IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	case list.LengthInt() == 0:
		return cty.NullVal(ty.ElementType()), nil
	}
	return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at most one element is required")
}

func sum(args []cty.Value) (cty.Value, error) {
	list := args[0]
	if !isSequence(list.Type()) && !list.Type().IsSetType() || list.LengthInt() == 0 {
		return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple that is not empty is required")
	}
	if !list.IsWhollyKnown() {
		return cty.UnknownVal(cty.Number), nil
	}
	total := cty.Zero
	for _, element := range list.AsValueSlice() {
		number, err := convert.Convert(element, cty.Number)
		if err != nil || number.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "every element must be a number")
		}
		total = total.Add(number)
	}
	return total, nil
}

func transpose(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(stringLists), nil
	}
	lists := args[0].AsValueMap()
	keysOf := map[string][]cty.Value{}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if lists[key].IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "no list may be null")
		}
		for _, element := range lists[key].AsValueSlice() {
			if element.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "no list may hold null")
			}
			keysOf[element.AsString()] = append(keysOf[element.AsString()], cty.StringVal(key))
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(stringLists.ElementType()), nil
	}
	result := make(map[string]cty.Value, len(keysOf))
	for element, keys := range keysOf {
		result[element] = cty.ListVal(keys)
	}
	return cty.MapVal(result), nil
}
