package eval

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
)

// step leads into a collection: by key, or, for a set, to the element that
// equals member.
type step struct {
	key    addr.Key
	member *cty.Value
}

// name and index convert a key as HCL does when it indexes.
func (s step) name() string {
	if index, ok := s.key.Index(); ok {
		return strconv.Itoa(index)
	}
	name, _ := s.key.Name()
	return name
}

func (s step) index() (int, bool) {
	index, err := strconv.Atoi(s.name())
	return index, err == nil && index >= 0
}

func byName(name string) step { return step{key: addr.StringKey(name)} }

func byIndex(index int) step { return step{key: addr.IntKey(index)} }

func prepend(first step, rest []step) []step { return slices.Concat([]step{first}, rest) }

func stepsOf(traversal hcl.Traversal) []step {
	steps := make([]step, len(traversal))
	for i, each := range pathOf(traversal) {
		if steps[i].key = each.Key; each.Name != "" {
			steps[i] = byName(each.Name)
		}
	}
	return steps
}

func stepsPath(steps []step) addr.Path {
	path := make(addr.Path, len(steps))
	for i, each := range steps {
		path[i].Key = each.key
	}
	return path
}

func hasElements(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements()
}

// into returns the element that a step leads to.
func (s step) into(collection cty.Value) (cty.Value, bool) {
	collection, _ = collection.Unmark()
	if s.member != nil {
		return *s.member, true
	}
	if !hasElements(collection) {
		return cty.NilVal, false
	}
	if index, ok := s.index(); ok && collection.Type().IsSetType() && index < collection.LengthInt() {
		return collection.AsValueSlice()[index], true
	}
	element, diags := hcl.Index(collection, cty.StringVal(s.name()), nil)
	return element, !diags.HasErrors()
}

// positionIn turns a member into its index in a list.
func (s step) positionIn(list cty.Value) (int, bool) {
	if s.member == nil {
		return s.index()
	}
	if !hasElements(list) {
		return 0, false
	}
	index := slices.IndexFunc(list.AsValueSlice(), func(element cty.Value) bool { return becomes(element, *s.member) })
	return index, index >= 0
}

// becomes reports whether conversion, which may fill in optional attributes
// and drop undeclared ones, could make written into converted.
func becomes(written, converted cty.Value) bool {
	written, _ = written.Unmark()
	converted, _ = converted.Unmark()
	if !hasElements(written) || !hasElements(converted) {
		a, _ := TextOf(written)
		b, _ := TextOf(converted)
		return a == b || written.IsNull()
	}
	if !isMapping(written.Type()) {
		return true
	}
	for key, element := range written.Elements() {
		if other, ok := byName(key.AsString()).into(converted); ok && !becomes(element, other) {
			return false
		}
	}
	return true
}
