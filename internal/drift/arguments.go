package drift

import (
	"maps"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

func argumentsOf(instance *eval.Instance) value.Value {
	attrs := make(map[string]value.Value, len(instance.Args))
	for name, argument := range instance.Args {
		attrs[name] = value.FromCty(argument, eval.AfterApply)
	}
	return value.Object(attrs)
}

// typed converts a block's arguments as Terraform does once it has the schema.
// It works in place, on a value that nothing else holds yet.
func typed(fields []schema.Field, block value.Value, source *config.Block) value.Value {
	attrs := block.Attrs()
	for name, given := range attrs {
		field := schema.Find(fields, name)
		switch {
		case field == nil || given.IsUnknown():
		case field.Kind == schema.Number:
			attrs[name] = converted(given, cty.Number)
		case field.Kind == schema.Bool:
			attrs[name] = converted(given, cty.Bool)
		case field.Kind.IsMap():
			attrs[name] = withoutNulls(given)
		case field.AsAttribute && given.IsEmpty() && !assigns(source, name):
			// A dynamic block that makes nothing omits the field, unlike [].
			delete(attrs, name)
		case field.Kind.IsBlock():
			// JSON syntax may give a lone block without a list around it.
			if given.IsObject() {
				attrs[name] = value.List(given)
			}
			for _, inner := range attrs[name].Items() {
				typed(field.Fields, inner, source)
			}
		}
	}
	return block
}

// converted reads text as a number or bool. Text that Terraform would reject,
// such as a CSV cell that says "n/a", is unknown rather than zero.
func converted(given value.Value, to cty.Type) value.Value {
	if !given.IsString() {
		return given
	}
	result, err := convert.Convert(cty.StringVal(given.Text()), to)
	if err != nil {
		return value.Unknown
	}
	return value.FromCty(result, eval.AfterApply)
}

// assigns reports whether a block, or one within it, has an attribute of this name.
func assigns(block *config.Block, name string) bool {
	return block.Expr(name) != nil || slices.ContainsFunc(block.Blocks, func(inner *config.Block) bool { return assigns(inner, name) })
}

func withoutNulls(entries value.Value) value.Value {
	for key, entry := range entries.Attrs() {
		if entry.IsNull() {
			entries = entries.With(key, value.Null)
		}
	}
	return entries
}

// ignoring gives the configuration that Terraform plans with: under
// ignore_changes, it holds whatever the object has now.
func ignoring(instance *eval.Instance, config, current value.Value) value.Value {
	if instance == nil {
		return config
	}
	if instance.IgnoreAll {
		return current
	}
	for _, path := range instance.IgnoreChanges {
		if reaches(path, current) {
			config = config.WithAt(path, current.At(path))
		}
	}
	return config
}

// reaches holds unless a block on the way is missing, when Terraform ignores nothing.
func reaches(path addr.Path, current value.Value) bool {
	for i, step := range path {
		if _, isIndex := step.Key.Index(); isIndex && current.At(path[:i+1]).IsNull() {
			return false
		}
	}
	return true
}

func ignores(instance *eval.Instance, path addr.Path) bool {
	return instance != nil && (instance.IgnoreAll || slices.ContainsFunc(instance.IgnoreChanges, path.HasPrefix))
}

// isSensitiveAt reports whether an argument is, holds or lies in a sensitive value.
func isSensitiveAt(instance *eval.Instance, path addr.Path) bool {
	current, ok := instance.Args[path[0].Name]
	if !ok {
		return false
	}
	for _, step := range path[1:] {
		if current.HasMark(eval.Sensitive) {
			return true
		}
		if current, ok = child(current, step); !ok {
			return false
		}
	}
	return current.HasMarkDeep(eval.Sensitive)
}

func child(parent cty.Value, step addr.Step) (cty.Value, bool) {
	parent, _ = parent.Unmark()
	if parent.IsNull() || !parent.IsKnown() || !parent.CanIterateElements() {
		return cty.NilVal, false
	}
	if index, isIndex := step.Key.Index(); isIndex {
		items := parent.AsValueSlice()
		if parent.Type().IsObjectType() {
			items = []cty.Value{parent}
		}
		if index >= len(items) {
			return cty.NilVal, false
		}
		return items[index], true
	}
	if !parent.Type().IsObjectType() && !parent.Type().IsMapType() {
		return cty.NilVal, false
	}
	key, _ := step.Key.Name()
	found, ok := parent.AsValueMap()[step.Name+key]
	return found, ok
}

// plansAlike reports whether two evaluations of an instance would plan alike.
func plansAlike(a, b *eval.Instance) bool {
	// A later evaluation takes over the arguments that it found equal.
	isShared := reflect.ValueOf(a.Args).Pointer() == reflect.ValueOf(b.Args).Pointer()
	return a.IgnoreAll == b.IgnoreAll &&
		slices.EqualFunc(a.IgnoreChanges, b.IgnoreChanges, slices.Equal[addr.Path]) &&
		(isShared || maps.EqualFunc(a.Args, b.Args, cty.Value.RawEquals)) &&
		maps.EqualFunc(a.Provider.Args, b.Provider.Args, cty.Value.RawEquals)
}
