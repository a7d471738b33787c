package funcs

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"gcedrift/internal/terraform/budget"
)

// lookupFuncs are the functions that configurations call once per instance on
// a collection of all instances. No call after the first walks the collection.
func lookupFuncs(b *budget.Budget) table {
	members := searcher{b, memoize(b, indexMembers)}
	// unified is for a conversion, which compares the types of mixed elements pair by pair.
	unified := func(want cty.Type, compute func(cty.Value) (cty.Value, error)) function.Function {
		return remembered(b, func(value cty.Value) (cty.Value, error) {
			value = budget.AsCollection(value, want)
			b.Convert(value, want)
			result, err := compute(value)
			if err == nil {
				b.Walk(result)
			}
			return result, err
		})
	}
	anyMap, anySet := cty.Map(cty.DynamicPseudoType), cty.Set(cty.DynamicPseudoType)
	paidLookup := func(args []cty.Value) (cty.Value, error) { return lookup(b, args) }
	paidElement := func(args []cty.Value) (cty.Value, error) {
		b.Walk(args[1])
		return element(args)
	}
	return table{
		"lookup":   variadic(cty.DynamicPseudoType, paidLookup, boxed("inputMap"), boxed("key"), boxed("default")),
		"element":  define(cty.DynamicPseudoType, paidElement, boxed("list"), param("index", cty.Number)),
		"contains": define(cty.Bool, members.contains, boxed("list"), boxed("value")),
		"index":    define(cty.Number, members.index, boxed("list"), boxed("value")),
		"length":   remembered(b, ofWhole(length)),
		"keys":     remembered(b, ofWhole(unary(stdlib.KeysFunc))),
		"values":   remembered(b, ofWhole(unary(stdlib.ValuesFunc))),
		"distinct": unified(anyList, distinct),
		"sort":     unified(anyList, sortStrings),
		"tolist":   unified(anyList, convertTo(anyList)),
		"tomap":    unified(anyMap, convertTo(anyMap)),
		"toset":    unified(anySet, convertTo(anySet)),
	}
}

// remembered defines a function of one argument, whose marks pass to the result.
func remembered(b *budget.Budget, compute func(cty.Value) (cty.Value, error)) function.Function {
	compute = memoize(b, compute)
	return define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		value, marks := unbox(args[0]).Unmark()
		result, err := compute(value)
		if err != nil {
			return cty.NilVal, err
		}
		return result.WithMarks(marks), nil
	}, boxed("value"))
}

func unary(f function.Function) func(cty.Value) (cty.Value, error) {
	return func(value cty.Value) (cty.Value, error) { return f.Call([]cty.Value{value}) }
}

func length(value cty.Value) (cty.Value, error) {
	switch ty := value.Type(); {
	case value.IsNull():
		return cty.NilVal, errors.New("the argument must not be null")
	case ty == cty.DynamicPseudoType:
		return cty.UnknownVal(cty.Number), nil
	case ty == cty.String:
		return stdlib.Strlen(value)
	case ty.IsObjectType():
		return cty.NumberIntVal(int64(len(ty.AttributeTypes()))), nil
	case ty.IsCollectionType() || ty.IsTupleType():
		return value.Length(), nil
	default:
		return cty.NilVal, errors.New("the argument must be a string or a collection")
	}
}

func lookup(b *budget.Budget, args []cty.Value) (cty.Value, error) {
	if len(args) > 3 {
		return cty.NilVal, fmt.Errorf("lookup takes two or three arguments, not %d", len(args))
	}
	source, sourceMarks := unbox(args[0]).Unmark()
	key, keyMarks := unbox(args[1]).Unmark()
	b.Walk(key)
	key, err := convert.Convert(key, cty.String)
	if err != nil || key.IsNull() {
		return cty.NilVal, function.NewArgErrorf(1, "the key must be a string")
	}
	ty := source.Type()
	if source.IsNull() || !ty.IsMapType() && !ty.IsObjectType() && ty != cty.DynamicPseudoType {
		return cty.NilVal, function.NewArgErrorf(0, "a map or an object is required")
	}
	fallback, err := lookupDefault(b, ty, args[2:])
	if err != nil {
		return cty.NilVal, err
	}
	var result cty.Value
	switch {
	case !source.IsKnown() || !key.IsKnown():
		result = cty.DynamicVal
	case ty.IsObjectType() && ty.HasAttribute(key.AsString()):
		result = source.GetAttr(key.AsString())
	case ty.IsMapType() && source.HasIndex(key).True():
		result = source.Index(key)
	case IsPartial(source):
		result = source.GetAttr(More)
	case len(args) == 3:
		result = fallback
	default:
		return cty.NilVal, function.NewArgErrorf(1, "the map has no such key")
	}
	return result.WithMarks(sourceMarks, keyMarks), nil
}

// lookupDefault gives the default, if any, the type of a map's elements.
func lookupDefault(b *budget.Budget, source cty.Type, rest []cty.Value) (cty.Value, error) {
	if len(rest) == 0 {
		return cty.NilVal, nil
	}
	if !source.IsMapType() {
		return unbox(rest[0]), nil
	}
	b.Walk(unbox(rest[0]))
	fallback, err := convert.Convert(unbox(rest[0]), source.ElementType())
	if err != nil {
		return cty.NilVal, function.NewArgErrorf(2, "the default must have the type of the map's elements")
	}
	return fallback, nil
}

func element(args []cty.Value) (cty.Value, error) {
	list, marks := unbox(args[0]).Unmark()
	index, accuracy := args[1].AsBigFloat().Int64()
	if !isSequence(list.Type()) || !list.IsKnown() || list.IsNull() || list.LengthInt() == 0 || accuracy != big.Exact {
		return callKeepingMarks(stdlib.ElementFunc, unbox(args[0]), args[1])
	}
	count := int64(list.LengthInt())
	return list.Index(cty.NumberIntVal((index%count + count) % count)).WithMarks(marks), nil
}

// members is a list, tuple or set, arranged for searching.
type members struct {
	elements []cty.Value
	marks    cty.ValueMarks
	// positions is nil unless every element is a known string.
	positions map[string]int
}

func indexMembers(list cty.Value) (members, error) {
	list, marks := list.UnmarkDeep()
	m := members{elements: list.AsValueSlice(), marks: marks, positions: map[string]int{}}
	for i := len(m.elements) - 1; i >= 0; i-- {
		if !isKnownString(m.elements[i]) {
			m.positions = nil
			break
		}
		m.positions[m.elements[i].AsString()] = i
	}
	return m, nil
}

func isKnownString(value cty.Value) bool {
	return value.Type() == cty.String && value.IsKnown() && !value.IsNull()
}

// match is the outcome of a search.
type match struct {
	position  int  // of the first element known to be equal, or -1
	uncertain bool // an earlier element may turn out to be equal
	marks     []cty.ValueMarks
}

// find pays for each comparison that it has to make.
func (m members) find(wanted cty.Value, pay func()) match {
	result := match{position: -1}
	if m.positions != nil && isKnownString(wanted) {
		if position, ok := m.positions[wanted.AsString()]; ok {
			result.position = position
		}
		return result
	}
	for i, candidate := range m.elements {
		pay()
		if equal := wanted.Equals(candidate); !equal.IsKnown() {
			result.uncertain = true
		} else if equal.True() {
			result.position = i
			break
		}
	}
	return result
}

type searcher struct {
	budget  *budget.Budget
	members func(list cty.Value) (members, error)
}

func (s searcher) search(args []cty.Value) (match, error) {
	list, listMarks := unbox(args[0]).Unmark()
	size := s.budget.Walk(unbox(args[1]))
	wanted, wantedMarks := unbox(args[1]).UnmarkDeep()
	ty := list.Type()
	switch {
	case list.IsNull() || !isSequence(ty) && !ty.IsSetType() && ty != cty.DynamicPseudoType:
		return match{}, function.NewArgErrorf(0, "a list is required")
	case wanted.IsNull():
		return match{}, function.NewArgErrorf(1, "the value must not be null")
	case !list.IsKnown():
		return match{-1, true, []cty.ValueMarks{listMarks, wantedMarks}}, nil
	}
	m, err := s.members(list)
	result := m.find(wanted, func() { s.budget.Spend(2 * size) })
	result.marks = []cty.ValueMarks{listMarks, wantedMarks, m.marks}
	return result, err
}

func (s searcher) contains(args []cty.Value) (cty.Value, error) {
	found, err := s.search(args)
	if found.position < 0 && found.uncertain {
		return cty.UnknownVal(cty.Bool).WithMarks(found.marks...), err
	}
	return cty.BoolVal(found.position >= 0).WithMarks(found.marks...), err
}

func (s searcher) index(args []cty.Value) (cty.Value, error) {
	found, err := s.search(args)
	switch {
	case err != nil:
		return cty.NilVal, err
	case unbox(args[0]).Type().IsSetType():
		return cty.NilVal, function.NewArgErrorf(0, "a set has no order")
	case found.uncertain:
		return cty.UnknownVal(cty.Number).WithMarks(found.marks...), nil
	case found.position < 0:
		return cty.NilVal, errors.New("the list has no such item")
	}
	return cty.NumberIntVal(int64(found.position)).WithMarks(found.marks...), nil
}
