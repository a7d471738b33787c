package schema

import (
	"cmp"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

// The attributes that stand beside a field of kind Labels.
const (
	TrackedLabels = "terraform_labels"
	LiveLabels    = "effective_labels"
)

// Refresh is the state that the provider would record for a live object. With
// a null prior it is the state after an import. Attributes that the type does
// not describe keep their prior values.
func (t *Type) Refresh(prior value.Value, object cloud.Object, live *cloud.Index) value.Value {
	return readBlock(t.Fields, Source{API: object.API, Prior: prior, Object: object, State: prior, Cloud: live})
}

func readBlock(fields []Field, source Source) value.Value {
	attrs := source.Prior.Draft(len(fields))
	for i := range fields {
		field := &fields[i]
		if field.WriteOnly {
			continue
		}
		read := field.ReadFrom(source)
		switch {
		case field.Kind.IsBlock():
			if !read.IsNull() || !field.Sticky {
				attrs.Set(field.Name, readBlocks(field, read, source))
			}
		case field.Kind == Labels:
			attrs.Set(field.Name, tracked(source.Prior.Attr(field.Name), read))
			attrs.Set(TrackedLabels, tracked(source.Prior.Attr(TrackedLabels), read))
			attrs.Set(LiveLabels, read.Or(value.Object(nil)))
		default:
			attrs.Set(field.Name, field.typed(read))
		}
	}
	return attrs.Done()
}

// ReadFrom is the field's value as the API holds it.
func (f *Field) ReadFrom(source Source) value.Value {
	switch {
	case f.Read != nil:
		return f.Read(source)
	case f.API != "":
		return source.API.Get(f.API)
	default:
		return source.API.Attr(camelCase(f.Name))
	}
}

// tracked keeps the keys that state has; one that is gone reads as "".
func tracked(prior, live value.Value) value.Value {
	labels := make(map[string]value.Value, prior.Len())
	if live.Len() > 0 {
		for key := range prior.All() {
			labels[key] = value.String(live.Attr(key).Text())
		}
	}
	return value.Object(labels)
}

// typed gives a value the form in which state holds it.
func (f *Field) typed(read value.Value) value.Value {
	if f.Convert != nil {
		read = read.MapStrings(f.Convert)
	}
	switch {
	case f.Kind == Number:
		return read.AsNumber().Or(value.Int(0))
	case f.Kind == Bool:
		return read.Or(value.Bool(false))
	case f.Kind == String:
		return read.Or(value.String(""))
	case f.Kind.IsMap():
		return read.Or(value.Object(nil))
	default:
		return read.Or(value.List())
	}
}

func readBlocks(field *Field, read value.Value, source Source) value.Value {
	objects := read.Items()
	if read.IsObject() && (read.Len() > 0 || !field.NotEmpty) {
		objects = []value.Value{read}
	}
	priors := source.Prior.Attr(field.Name)
	readAt := func(object, prior value.Value) value.Value {
		source.API, source.Prior = object, prior
		return readBlock(field.Fields, source)
	}
	blocks := make([]value.Value, len(objects))
	if field.Key == "" || field.InAPIOrder {
		for i, object := range objects {
			blocks[i] = readAt(object, priors.Index(i))
		}
		return value.List(blocks...)
	}
	known := make([]value.Value, priors.Len())
	var added []value.Value
	for _, object := range objects {
		block := readAt(object, value.Null)
		key := cloud.Relative(block.Attr(field.Key).Text())
		position := slices.IndexFunc(priors.Items(), func(prior value.Value) bool {
			return cloud.Relative(prior.Attr(field.Key).Text()) == key
		})
		if position < 0 || !known[position].IsNull() {
			added = append(added, block)
		} else {
			known[position] = readAt(object, priors.Index(position))
		}
	}
	if field.SortsNew {
		slices.SortFunc(added, func(a, b value.Value) int { return cmp.Compare(a.Attr(field.Key).Text(), b.Attr(field.Key).Text()) })
	}
	return value.List(append(slices.DeleteFunc(known, value.Value.IsNull), added...)...)
}
