// Package value is the one form in which configuration, state and API values
// are compared: a tree like JSON's, in which a value may also be unknown.
//
// Reading never fails. A missing attribute or element is null, and null reads
// as "", 0, false or an empty collection, as it does in the provider.
package value

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gcedrift/internal/model/secret"
)

// Value is immutable. The zero Value is null.
type Value struct {
	// nil, string, json.Number, bool, []Value, map[string]Value, *record or unknown.
	data any
}

type unknown string

var (
	// Null is a value that is not set.
	Null = Value{}
	// Unknown is a value that gcedrift cannot work out, though Terraform may.
	Unknown = Value{unknown("(unknown)")}
	// AfterApply is a value that Terraform itself knows only after the apply.
	AfterApply = Value{unknown("(known after apply)")}
)

// String makes a string.
func String(text string) Value { return Value{text} }

// Int makes a number.
func Int(number int64) Value { return Value{json.Number(strconv.FormatInt(number, 10))} }

// Bool makes a bool.
func Bool(truth bool) Value { return Value{truth} }

// List makes a list, which takes over items.
func List(items ...Value) Value { return Value{items} }

// Object makes an object or map, which takes over attrs.
func Object(attrs map[string]Value) Value { return Value{attrs} }

// IsNull reports whether v is not set.
func (v Value) IsNull() bool { return v.data == nil }

// IsUnknown reports whether v itself is Unknown or AfterApply.
func (v Value) IsUnknown() bool {
	_, is := v.data.(unknown)
	return is
}

// IsString reports whether v is a string.
func (v Value) IsString() bool {
	_, is := v.data.(string)
	return is
}

// IsList reports whether v is a list.
func (v Value) IsList() bool {
	_, is := v.data.([]Value)
	return is
}

// IsObject reports whether v is an object or map.
func (v Value) IsObject() bool {
	switch v.data.(type) {
	case map[string]Value, *record:
		return true
	default:
		return false
	}
}

// IsEmpty reports whether v is null, "", 0, false or an empty collection.
func (v Value) IsEmpty() bool {
	switch data := v.data.(type) {
	case nil:
		return true
	case string:
		return data == ""
	case json.Number:
		return data == "0"
	case bool:
		return !data
	case unknown:
		return false
	default:
		return v.Len() == 0
	}
}

// Text is a string, number or bool as text, and "" for anything else.
func (v Value) Text() string {
	switch data := v.data.(type) {
	case string:
		return data
	case json.Number:
		return string(data)
	case bool:
		return strconv.FormatBool(data)
	default:
		return ""
	}
}

// Int is a whole number, which the API may spell as a string, or 0.
func (v Value) Int() int64 {
	number, _ := strconv.ParseInt(v.Text(), 10, 64)
	return number
}

// True reports whether v is true or "true".
func (v Value) True() bool { return v.Text() == "true" }

// AsNumber turns a string that spells a number into one.
func (v Value) AsNumber() Value {
	if text, is := v.data.(string); is {
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return Int(number)
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return Value{json.Number(strconv.FormatFloat(number, 'f', -1, 64))}
		}
	}
	return v
}

// Items are the elements of a list.
func (v Value) Items() []Value {
	items, _ := v.data.([]Value)
	return items
}

// Texts are the elements of a list as text.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Keys are the names of an object's attributes, sorted.
func (v Value) Keys() []string {
	if data, isRecord := v.data.(*record); isRecord {
		return slices.Sorted(slices.Values(data.names))
	}
	return slices.Sorted(maps.Keys(v.Attrs()))
}

// Len counts elements or attributes.
func (v Value) Len() int {
	if data, isRecord := v.data.(*record); isRecord {
		return len(data.values)
	}
	return len(v.Items()) + len(v.Attrs())
}

// Attr is an attribute or map entry. Every part of an unknown is unknown.
func (v Value) Attr(name string) Value {
	if v.IsUnknown() {
		return v
	}
	attr, _ := v.lookUp(name)
	return attr
}

// Index is an element of a list.
func (v Value) Index(index int) Value {
	if v.IsUnknown() {
		return v
	}
	if items := v.Items(); index >= 0 && index < len(items) {
		return items[index]
	}
	return Null
}

// Get follows a dotted path such as "boot_disk.0.source".
func (v Value) Get(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		if v.IsList() {
			index, err := strconv.Atoi(step)
			if err != nil {
				return Null
			}
			v = v.Index(index)
		} else {
			v = v.Attr(step)
		}
	}
	return v
}

// Or is v, or fallback when v is null.
func (v Value) Or(fallback Value) Value {
	if v.IsNull() {
		return fallback
	}
	return v
}

// FirstUnknown returns an unknown from anywhere in v, AfterApply for choice.
func (v Value) FirstUnknown() (Value, bool) {
	if v.IsUnknown() {
		return v, true
	}
	found := Null
	visit := func(part Value) {
		if inner, ok := part.FirstUnknown(); ok && !found.IsAfterApply() {
			found = inner
		}
	}
	for _, item := range v.Items() {
		visit(item)
	}
	for _, attr := range v.All() {
		visit(attr)
	}
	return found, !found.IsNull()
}

// IsAfterApply reports whether v is AfterApply.
func (v Value) IsAfterApply() bool { return v.IsUnknown() && v.data == AfterApply.data }

// Equal compares as state does: all empty values are alike, and a digest
// equals the secret that it stands for.
func Equal(a, b Value) bool {
	switch {
	case a.IsUnknown() || b.IsUnknown():
		return a.IsUnknown() && b.IsUnknown()
	case a.IsEmpty() && b.IsEmpty():
		return true
	case a.IsList() || b.IsList():
		return a.IsList() && b.IsList() && slices.EqualFunc(a.Items(), b.Items(), Equal)
	case a.IsObject() || b.IsObject():
		return a.Text() == b.Text() && covers(a, b) && covers(b, a)
	default:
		return secret.Equal(a.Text(), b.Text())
	}
}

func covers(a, b Value) bool {
	for name, attr := range b.All() {
		if !Equal(a.Attr(name), attr) {
			return false
		}
	}
	return true
}
