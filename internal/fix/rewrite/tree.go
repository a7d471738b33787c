package rewrite

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/eval"
)

var null = cty.NullVal(cty.DynamicPseudoType)

// tree is a value under construction, which several tasks may add to. It is
// a leaf, a list, a mapping, or, while it is none of these, null.
type tree struct {
	leaf   *cty.Value
	isList bool
	items  []*tree
	fields map[string]*tree
	keys   []string
	// references says which strings below here may be written as references.
	references map[string]Reference
	// anyOrder marks a list whose order means nothing.
	anyOrder bool
	// hidesShared marks the value of a new key that is taken in place of one written elsewhere.
	hidesShared bool
}

func leaf(value cty.Value) *tree { return &tree{leaf: &value} }

// open turns a leaf that holds a collection into a list or mapping of leaves.
func (t *tree) open() {
	if t.leaf == nil {
		return
	}
	value, marks := t.leaf.Unmark()
	if value.IsNull() {
		t.leaf = nil
	}
	if !hasElements(value) {
		return
	}
	if t.leaf, t.isList = nil, !isMapping(value); !t.isList {
		t.fields = map[string]*tree{}
	}
	for key, element := range value.Elements() {
		if t.isList {
			t.items = append(t.items, leaf(element.WithMarks(marks)))
		} else {
			*t.field(key.AsString()) = *leaf(element.WithMarks(marks))
		}
	}
}

func (t *tree) field(name string) *tree {
	if t.open(); t.fields == nil {
		*t = tree{fields: map[string]*tree{}}
	}
	if t.fields[name] == nil {
		t.fields[name], t.keys = &tree{}, append(t.keys, name)
	}
	return t.fields[name]
}

// at returns the node at a path, making the keys that are missing.
func (t *tree) at(path addr.Path) *tree {
	for _, step := range path {
		t.open()
		if index, err := strconv.Atoi(keyText(step)); err == nil && index >= 0 && index < len(t.items) {
			t = t.items[index]
		} else {
			t = t.field(keyText(step))
		}
	}
	return t
}

// inBlocks is at for a path whose indexes may name blocks that are missing.
func (t *tree) inBlocks(path addr.Path) *tree {
	for i, step := range path {
		if index, ok := step.Key.Index(); ok && index >= len(t.items) {
			t.isList, t.items = true, append(t.items, &tree{})
			t = t.items[len(t.items)-1]
		} else {
			t = t.at(path[i : i+1])
		}
	}
	return t
}

// vacancy returns the node at a vacant place's path. A fallback on the way is
// copied in, since writing anything there hides all of it.
func (t *tree) vacancy(path addr.Path, place eval.Place) *tree {
	split := len(path) - place.FallbackDepth
	if !place.UsesFallback() || split < 0 {
		return t.at(path)
	}
	t.at(path[:split]).standIn(place.Fallback)
	if at := place.OptionalAt - len(place.Path) + len(path); place.Optional != nil && at >= 0 && at <= len(path) {
		t.at(path[:at]).standIn(place.Optional)
	}
	return t.at(path)
}

func (t *tree) standIn(fallback *cty.Value) {
	if t.isNull() && hasElements(*fallback) {
		t.leaf = fallback
	}
}

func (t *tree) isNull() bool {
	return t.leaf == nil && !t.isList && t.fields == nil || t.leaf != nil && t.leaf.IsNull()
}

func (t *tree) set(value cty.Value, references map[string]Reference) {
	*t = tree{leaf: &value, references: references}
}

// add appends values, but not those that another task has added.
func (t *tree) add(values []cty.Value, references map[string]Reference) {
	if t.open(); !t.isList {
		*t = tree{isList: true}
	}
	earlier := t.items
	for _, value := range values {
		if !slices.ContainsFunc(earlier, func(item *tree) bool { return equal(value, item.value(nil)) }) {
			t.items = append(t.items, &tree{leaf: &value, references: references})
		}
	}
}

// remove drops the list's elements that equal value, or the mapping's key.
func (t *tree) remove(value cty.Value) {
	t.open()
	t.items = slices.DeleteFunc(t.items, func(item *tree) bool { return equal(value, item.value(nil)) })
	if name, ok := eval.TextOf(value); ok {
		delete(t.fields, name)
		t.keys = slices.DeleteFunc(t.keys, func(key string) bool { return key == name })
	}
}

// maskSecrets hides the values whose keys name a secret, and reports whether
// there were any.
func (t *tree) maskSecrets() bool {
	t.open()
	found := false
	for _, item := range t.items {
		found = item.maskSecrets() || found
	}
	for key, field := range t.fields {
		if text, _ := eval.TextOf(field.value(nil)); text != "" && secret.IsKey(key) {
			field.set(cty.StringVal(secret.Mask), nil)
			found = true
		}
		found = field.maskSecrets() || found
	}
	return found
}

type mark string

// anyOrder marks an expected list that is compared as a set.
const anyOrder mark = "any order"

// value returns the tree's value. spell, if given, rewrites each string.
func (t *tree) value(spell func(string, map[string]Reference) string) cty.Value {
	if spell != nil {
		t.spread()
	}
	switch {
	case t.isList:
		items := make([]cty.Value, len(t.items))
		for i, item := range t.items {
			items[i] = item.value(spell)
		}
		if t.anyOrder {
			return cty.TupleVal(items).Mark(anyOrder)
		}
		return cty.TupleVal(items)
	case t.fields != nil:
		fields := make(map[string]cty.Value, len(t.fields))
		for name, field := range t.fields {
			fields[name] = field.value(spell)
		}
		return cty.ObjectVal(fields)
	case t.isNull():
		return null
	case spell != nil && t.leaf.Type() == cty.String:
		return cty.StringVal(spell(t.leaf.AsString(), t.references))
	}
	return *t.leaf
}

// spread opens a leaf and hands its references down.
func (t *tree) spread() {
	if t.open(); t.references == nil {
		return
	}
	for _, item := range t.items {
		item.references = t.references
	}
	for _, field := range t.fields {
		field.references = t.references
	}
}

func keyText(step addr.Step) string {
	if index, ok := step.Key.Index(); ok {
		return strconv.Itoa(index)
	}
	name, _ := step.Key.Name()
	return step.Name + name
}

func hasElements(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements()
}

func isMapping(value cty.Value) bool { return value.Type().IsMapType() || value.Type().IsObjectType() }

func eachString(value cty.Value, visit func(string)) {
	if hasElements(value) {
		for _, element := range value.Elements() {
			eachString(element, visit)
		}
	} else if text, ok := eval.TextOf(value); ok {
		visit(text)
	}
}
