package datafile

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
)

var null = cty.NullVal(cty.DynamicPseudoType)

// change is what happens to a value: it is set, removed, or changed inside.
type change struct {
	set      *cty.Value
	remove   bool
	appended []cty.Value
	children map[addr.Key]*change
	order    []addr.Key
}

func (c *change) child(key addr.Key) *change {
	if c.children == nil {
		c.children = map[addr.Key]*change{}
	}
	if c.children[key] == nil {
		c.children[key] = &change{}
		c.order = append(c.order, key)
	}
	return c.children[key]
}

func (c *change) isWhole() bool { return c.set != nil || c.remove }

func (c *change) isInside() bool { return len(c.children)+len(c.appended) > 0 }

func (c *change) removes(key addr.Key) bool { return c.children[key] != nil && c.children[key].remove }

// apply gives the value after the change. Null stands for a missing value.
func (c *change) apply(old cty.Value) cty.Value {
	switch {
	case c.set != nil:
		return *c.set
	case !c.isInside():
		return old
	case old.Type().IsTupleType() || len(c.appended) > 0:
		return c.applyToElements(old)
	}
	attributes := map[string]cty.Value{}
	if !old.IsNull() {
		maps.Copy(attributes, old.AsValueMap())
	}
	for key, child := range c.children {
		if name, _ := key.Name(); child.remove {
			delete(attributes, name)
		} else {
			attributes[name] = child.apply(valueAt(old, key))
		}
	}
	return cty.ObjectVal(attributes)
}

func (c *change) applyToElements(old cty.Value) cty.Value {
	if old.IsNull() {
		return cty.TupleVal(c.appended)
	}
	var elements []cty.Value
	for i, element := range old.AsValueSlice() {
		if child := c.children[addr.IntKey(i)]; child == nil {
			elements = append(elements, element)
		} else if !child.remove {
			elements = append(elements, child.apply(element))
		}
	}
	return cty.TupleVal(append(elements, c.appended...))
}

func valueAt(parent cty.Value, key addr.Key) cty.Value {
	if name, ok := key.Name(); ok && parent.Type().IsObjectType() && parent.Type().HasAttribute(name) {
		return parent.GetAttr(name)
	}
	if index, ok := key.Index(); ok && parent.Type().IsTupleType() && index >= 0 && index < parent.LengthInt() {
		return parent.Index(cty.NumberIntVal(int64(index)))
	}
	return null
}

// narrowed turns setting a collection into changes inside it, so that what
// stays keeps its comments.
func (c *change) narrowed(old cty.Value) *change {
	switch {
	case c.set == nil:
		return c
	case old.Type().IsObjectType() && c.set.Type().IsObjectType():
		return diffAttributes(old.AsValueMap(), c.set.AsValueMap())
	case old.Type().IsTupleType() && c.set.Type().IsTupleType():
		return diffElements(old.AsValueSlice(), c.set.AsValueSlice())
	case old.RawEquals(*c.set):
		return &change{}
	default:
		return c
	}
}

func diffAttributes(old, wanted map[string]cty.Value) *change {
	c := &change{}
	for name := range old {
		if _, kept := wanted[name]; !kept {
			c.child(addr.StringKey(name)).remove = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if before, ok := old[name]; !ok || !before.RawEquals(wanted[name]) {
			c.child(addr.StringKey(name)).set = new(wanted[name])
		}
	}
	return c
}

// diffElements changes a list of the same length in place. Of any other, it
// keeps the elements that begin the wanted list, and appends the rest.
func diffElements(old, wanted []cty.Value) *change {
	c := &change{}
	inPlace := len(old) == len(wanted)
	for i, element := range old {
		switch {
		case len(wanted) > 0 && element.RawEquals(wanted[0]):
			wanted = wanted[1:]
		case inPlace:
			c.child(addr.IntKey(i)).set, wanted = &wanted[0], wanted[1:]
		default:
			c.child(addr.IntKey(i)).remove = true
		}
	}
	c.appended = wanted
	return c
}

// canonical is a value as a decoder would return it from this file: made of
// tuples, objects and untyped nulls.
func (f *File) canonical(value cty.Value) (cty.Value, error) {
	switch ty := value.Type(); {
	case value.IsMarked() || !value.IsKnown():
		return null, errors.New("a sensitive or unknown value cannot be written")
	case value.IsNull():
		return null, nil
	case ty == cty.String:
		return cty.StringVal(f.spell(value.AsString())), nil
	case ty == cty.Number && !value.AsBigFloat().IsInf():
		return cty.ParseNumberVal(literal(value))
	case ty == cty.Bool:
		return value, nil
	case value.CanIterateElements():
		return f.canonicalCollection(value)
	default:
		return null, fmt.Errorf("this %s cannot be written", ty.FriendlyName())
	}
}

func (f *File) canonicalCollection(value cty.Value) (cty.Value, error) {
	keyed := value.Type().IsMapType() || value.Type().IsObjectType()
	attributes := map[string]cty.Value{}
	var elements []cty.Value
	for key, element := range value.Elements() {
		element, err := f.canonical(element)
		if err != nil {
			return null, err
		}
		if keyed {
			attributes[f.spell(key.AsString())] = element
		} else {
			elements = append(elements, element)
		}
	}
	if keyed {
		return cty.ObjectVal(attributes), nil
	}
	return cty.TupleVal(elements), nil
}

// holds reports whether got is old with the change made. If loose, what the
// change does not name may differ, as it does behind an alias.
func (c *change) holds(old, got cty.Value, loose bool) bool {
	if !loose || c.set != nil || old.IsNull() {
		return c.apply(old).RawEquals(got)
	}
	if old.Type().IsTupleType() {
		return c.holdsForElements(old, got)
	}
	for key, child := range c.children {
		name, _ := key.Name()
		present := got.Type().IsObjectType() && got.Type().HasAttribute(name)
		if present == child.remove || present && !child.holds(valueAt(old, key), got.GetAttr(name), loose) {
			return false
		}
	}
	return true
}

func (c *change) holdsForElements(old, got cty.Value) bool {
	if !got.Type().IsTupleType() {
		return false
	}
	rest := got.AsValueSlice()
	for i, element := range old.AsValueSlice() {
		child := c.children[addr.IntKey(i)]
		if child != nil && child.remove {
			continue
		}
		if len(rest) == 0 || child != nil && !child.holds(element, rest[0], true) {
			return false
		}
		rest = rest[1:]
	}
	return slices.EqualFunc(rest, c.appended, cty.Value.RawEquals)
}
