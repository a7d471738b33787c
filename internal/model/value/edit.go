package value

import (
	"slices"

	"gcedrift/internal/model/addr"
)

// At follows a path.
func (v Value) At(path addr.Path) Value {
	for _, step := range path {
		if index, ok := step.Key.Index(); ok {
			v = v.Index(index)
		} else {
			v = v.Attr(stepName(step))
		}
	}
	return v
}

// With is a copy of an object with one attribute set, or removed if null.
func (v Value) With(name string, attr Value) Value {
	if attr.IsNull() {
		attrs := v.copyOfAttrs(0)
		delete(attrs, name)
		return Object(attrs)
	}
	draft := v.Draft(v.Len() + 1)
	draft.Set(name, attr)
	return draft.Done()
}

// WithAt is a copy of v with the value at path replaced. It makes no list
// element: a path through a missing one changes nothing.
func (v Value) WithAt(path addr.Path, replacement Value) Value {
	if len(path) == 0 {
		return replacement
	}
	if v.IsUnknown() {
		return v
	}
	index, isIndex := path[0].Key.Index()
	if !isIndex {
		name := stepName(path[0])
		return v.With(name, v.Attr(name).WithAt(path[1:], replacement))
	}
	if index >= len(v.Items()) {
		return v
	}
	items := slices.Clone(v.Items())
	items[index] = items[index].WithAt(path[1:], replacement)
	return List(items...)
}

// MapStrings is a copy of v with every string passed through change.
func (v Value) MapStrings(change func(string) string) Value {
	switch data := v.data.(type) {
	case string:
		return String(change(data))
	case []Value:
		items := make([]Value, len(data))
		for i, item := range data {
			items[i] = item.MapStrings(change)
		}
		return List(items...)
	case map[string]Value, *record:
		attrs := make(map[string]Value, v.Len())
		for name, attr := range v.All() {
			attrs[name] = attr.MapStrings(change)
		}
		return Object(attrs)
	default:
		return v
	}
}

func stepName(step addr.Step) string {
	if name, ok := step.Key.Name(); ok {
		return name
	}
	return step.Name
}
