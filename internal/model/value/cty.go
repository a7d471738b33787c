package value

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
)

// FromCty converts an evaluated value, dropping its marks. An unknown becomes
// AfterApply when it, or what holds it, carries the mark afterApply.
func FromCty[Mark comparable](source cty.Value, afterApply Mark) Value {
	return fromCty(source, afterApply, Unknown)
}

func fromCty[Mark comparable](source cty.Value, afterApply Mark, ifUnknown Value) Value {
	if source.IsMarked() {
		if source.HasMark(afterApply) {
			ifUnknown = AfterApply
		}
		source, _ = source.Unmark()
	}
	switch kind := source.Type(); {
	case !source.IsKnown():
		return ifUnknown
	case source.IsNull():
		return Null
	case kind == cty.String:
		return String(source.AsString())
	case kind == cty.Bool:
		return Bool(source.True())
	case kind == cty.Number:
		if number, exact := source.AsBigFloat().Int64(); exact == 0 {
			return Int(number)
		}
		// A few digits can stand for more than could ever be printed.
		if exponent := source.AsBigFloat().MantExp(nil); max(exponent, -exponent) > 1<<16 {
			return ifUnknown
		}
		return Value{json.Number(source.AsBigFloat().Text('f', -1))}
	case kind.IsObjectType() || kind.IsMapType():
		attrs := make(map[string]Value, source.LengthInt())
		for key, attr := range source.Elements() {
			attrs[key.AsString()] = fromCty(attr, afterApply, ifUnknown)
		}
		return Object(attrs)
	case source.CanIterateElements():
		var items []Value
		for _, item := range source.Elements() {
			items = append(items, fromCty(item, afterApply, ifUnknown))
		}
		return List(items...)
	default:
		return Unknown
	}
}

// ToCty converts v to tuples and objects; AfterApply gets the mark afterApply.
func ToCty[Mark comparable](v Value, afterApply Mark) cty.Value {
	switch data := v.data.(type) {
	case string:
		return cty.StringVal(data)
	case bool:
		return cty.BoolVal(data)
	case json.Number:
		if number, err := data.Int64(); err == nil {
			return cty.NumberIntVal(number)
		}
		if number, err := cty.ParseNumberVal(string(data)); err == nil {
			return number
		}
		return cty.UnknownVal(cty.Number)
	case []Value:
		items := make([]cty.Value, len(data))
		for i, item := range data {
			items[i] = ToCty(item, afterApply)
		}
		return cty.TupleVal(items)
	case map[string]Value, *record:
		attrs := make(map[string]cty.Value, v.Len())
		for name, attr := range v.All() {
			attrs[name] = ToCty(attr, afterApply)
		}
		return cty.ObjectVal(attrs)
	case unknown:
		if v.IsAfterApply() {
			return cty.DynamicVal.Mark(afterApply)
		}
		return cty.DynamicVal
	default:
		return cty.NullVal(cty.DynamicPseudoType)
	}
}
