package budget

import (
	"reflect"

	"github.com/zclconf/go-cty/cty"
)

const (
	// Smaller collections are cheaper to walk again than to remember.
	minRemembered = 32
	maxRemembered = 4096
	// stepsPerMember is for cty sorting a set each time that it goes through one.
	stepsPerMember = 8
)

// measured holds its value, so that no other can take the address.
type measured struct {
	value cty.Value
	size  int64
}

// Walk pays for going through all of a value, and returns its size.
func (b *Budget) Walk(value cty.Value) int64 {
	before := b.spent.steps
	size := b.measure(value)
	b.Spend(max(0, size-(b.spent.steps-before)))
	return size
}

// measure gives the size that a value has when written out: a part that is
// shared counts each time. It pays only for what it has not measured before.
func (b *Budget) measure(value cty.Value) int64 { return b.sizeAt(value, 0) }

func (b *Budget) sizeAt(value cty.Value, depth int64) int64 {
	if value.IsMarked() {
		value, _ = value.Unmark()
	}
	size, ty := 1+depth/bytesPerStep, value.Type()
	switch {
	case !value.IsKnown() || value.IsNull():
		size += b.typeSize(ty)
	case ty == cty.String:
		size += int64(len(value.AsString()) / bytesPerStep)
	case ty == cty.Number:
		// Printing a number takes the square of its digits.
		number := value.AsBigFloat()
		exponent, bits := int64(number.MantExp(nil)), int64(number.MinPrec())
		size += (exponent*exponent + bits*bits) / 4096
	case value.CanIterateElements():
		b.Spend(size)
		return size + b.elementsSize(value, depth+1)
	}
	b.fit(size)
	b.Spend(size)
	return size
}

// typeSize covers a null or unknown, whose type may be as large as the value that it came from.
func (b *Budget) typeSize(ty cty.Type) (size int64) {
	add := func(inner cty.Type) {
		size += 1 + b.typeSize(inner)
		b.fit(size)
	}
	switch {
	case ty.IsCollectionType():
		add(ty.ElementType())
	case ty.IsTupleType():
		for _, inner := range ty.TupleElementTypes() {
			add(inner)
		}
	case ty.IsObjectType():
		for _, inner := range ty.AttributeTypes() {
			add(inner)
		}
	}
	return size
}

func (b *Budget) elementsSize(value cty.Value, depth int64) (size int64) {
	id, isLarge := Identify(value)
	if known, ok := b.sizes[id]; isLarge && ok {
		return known.size
	}
	add := func(key string, element cty.Value) {
		size += int64(len(key)/bytesPerStep) + b.sizeAt(element, depth)
		b.fit(size)
	}
	switch ty := value.Type(); {
	case ty.IsObjectType():
		for name := range ty.AttributeTypes() {
			add(name, value.GetAttr(name))
		}
	case ty.IsMapType():
		for key, element := range value.Elements() {
			add(key.AsString(), element)
		}
	default:
		for _, element := range value.Elements() {
			add("", element)
		}
		if ty.IsSetType() {
			b.Spend(size * stepsPerMember)
			size += size * stepsPerMember
		}
	}
	if ty := value.Type(); size == 0 && ty.IsCollectionType() {
		size = b.typeSize(ty)
		b.Spend(size)
	}
	if isLarge {
		if b.sizes == nil || len(b.sizes) >= maxRemembered {
			b.sizes = map[Identity]measured{}
		}
		b.sizes[id] = measured{value, size}
	}
	return size
}

// Forget lets go of a value that will not be measured again.
func (b *Budget) Forget(value cty.Value) {
	if id, isLarge := Identify(value); isLarge {
		delete(b.sizes, id)
	}
}

// Identity names a collection by its storage, which cty never changes.
type Identity struct {
	address uintptr
	length  int
	typed   bool // a list or map, rather than a tuple or object
}

// Identify names a large, unmarked collection. It looks at cty's private fields,
// since any comparison that cty offers walks the whole value. Should they
// change, results stay right and only the test of scale fails.
func Identify(value cty.Value) (Identity, bool) {
	storage := reflect.ValueOf(value).FieldByName("v")
	if storage.Kind() != reflect.Interface {
		return Identity{}, false
	}
	storage = storage.Elem()
	if storage.Kind() == reflect.Struct && value.Type().IsSetType() {
		storage = storage.FieldByName("vals")
	}
	if kind := storage.Kind(); kind != reflect.Map && kind != reflect.Slice || storage.Len() < minRemembered {
		return Identity{}, false
	}
	return Identity{storage.Pointer(), storage.Len(), value.Type().IsCollectionType()}, true
}

// AsCollection turns a tuple or object whose elements share a type into a list
// or map. cty would find that type by comparing every pair of elements.
func AsCollection(value cty.Value, want cty.Type) cty.Value {
	ty := value.Type()
	toList := ty.IsTupleType() && (want.IsListType() || want.IsSetType())
	toMap := ty.IsObjectType() && want.IsMapType()
	if !toList && !toMap || value.IsMarked() || !value.IsKnown() || value.IsNull() || value.LengthInt() == 0 {
		return value
	}
	elements := value.AsValueSlice()
	for _, element := range elements {
		if element.Type().HasDynamicTypes() || !element.Type().Equals(elements[0].Type()) {
			return value
		}
	}
	if toMap {
		return cty.MapVal(value.AsValueMap())
	}
	return cty.ListVal(elements)
}

// Convert pays for turning a value into a collection of the wanted type.
func (b *Budget) Convert(value cty.Value, want cty.Type) {
	b.unify(value.Type())
	if !want.IsSetType() || lengthOf(value) < minRemembered {
		return
	}
	// A set files a number by its first ten digits, and compares a new member with all that are filed alike.
	alike := map[int]int64{}
	for _, member := range elementsOf(value) {
		if member, _ = member.UnmarkDeep(); member.Type() == cty.String {
			continue
		}
		hash := member.Hash()
		b.Spend(alike[hash])
		alike[hash] += b.measure(member)
	}
}

// unify pays for finding one type for the elements of a tuple or object, which compares every pair.
func (b *Budget) unify(ty cty.Type) {
	var elements int64
	switch {
	case ty.IsTupleType():
		for _, inner := range ty.TupleElementTypes() {
			b.unify(inner)
		}
		elements = int64(ty.Length())
	case ty.IsObjectType():
		for _, inner := range ty.AttributeTypes() {
			b.unify(inner)
		}
		elements = int64(len(ty.AttributeTypes()))
	}
	b.Spend(elements + elements*elements/16)
}
