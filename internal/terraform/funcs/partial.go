package funcs

import "github.com/zclconf/go-cty/cty"

// More is an attribute, with an unknown value, that stands for those an object
// may have besides the ones it lists. No configuration can spell it by accident.
const More = "\x00more"

// IsPartial reports whether not all of an object's attributes are listed.
func IsPartial(value cty.Value) bool {
	return value.Type().IsObjectType() && value.Type().HasAttribute(More)
}

// ofWhole yields unknown for a partial object.
func ofWhole(compute func(cty.Value) (cty.Value, error)) func(cty.Value) (cty.Value, error) {
	return func(value cty.Value) (cty.Value, error) {
		if IsPartial(value) && value.IsKnown() && !value.IsNull() {
			return value.GetAttr(More), nil
		}
		return compute(value)
	}
}
