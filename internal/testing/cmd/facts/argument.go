package main

import (
	"fmt"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/resource/facts"
)

// argument is an attribute, a block or a whole type, as one release's schema declares it.
type argument struct {
	facts.Facts
	name   string
	typ    cty.Type
	parent *argument
	inner  []*argument
	// isAttribute tells a null from an empty list as the way to leave it out.
	isAttribute bool
}

// declare reads the protocol's Block message.
func declare(name string, block message) (*argument, error) {
	const (
		attributes, blockTypes                               = 2, 3
		ownName, typ, required, optional, computed, isSecret = 1, 2, 4, 5, 6, 7
		content, nesting, minItems                           = 2, 3, 4
		inList, inSet                                        = 2, 3
	)
	a := &argument{name: name, Facts: facts.Facts{Kind: facts.Blocks}}
	for _, attribute := range block.all(attributes) {
		var t cty.Type
		if err := t.UnmarshalJSON(attribute.get(typ)); err != nil {
			return nil, fmt.Errorf("%s.%s: %w", name, attribute.get(ownName), err)
		}
		has := attribute.number
		inner := attributeOf(string(attribute.get(ownName)), t, has(required)+has(optional) == 0)
		inner.Required, inner.Computed, inner.Sensitive = has(required) > 0, has(computed) > 0 && !inner.Output, has(isSecret) > 0
		a.add(inner)
	}
	for _, nested := range block.all(blockTypes) {
		inner, err := declare(string(nested.get(ownName)), nested.get(content))
		if err != nil {
			return nil, err
		}
		inner.Required = nested.number(minItems) > 0
		switch nested.number(nesting) {
		case inList:
			inner.typ = cty.List(inner.typ)
		case inSet:
			inner.typ, inner.Kind = cty.Set(inner.typ), facts.BlockSet
		}
		a.add(inner)
	}
	types := map[string]cty.Type{}
	for _, inner := range a.inner {
		types[inner.name] = inner.typ
	}
	a.typ = cty.Object(types)
	return a, nil
}

func attributeOf(name string, t cty.Type, isOutput bool) *argument {
	a := &argument{name: name, typ: t, isAttribute: true}
	a.Kind, a.Output = facts.Kind(strings.Fields(t.FriendlyName())[0]), isOutput
	if t.IsCollectionType() && t.ElementType().IsObjectType() {
		a.Kind, a.AsAttribute = facts.Blocks, !isOutput
		if t.IsSetType() {
			a.Kind = facts.BlockSet
		}
		for name, inner := range t.ElementType().AttributeTypes() {
			a.add(attributeOf(name, inner, isOutput))
		}
	}
	return a
}

func (a *argument) add(inner *argument) {
	inner.parent = a
	a.inner = append(a.inner, inner)
}

// path is dotted, and "" for the type.
func (a *argument) path() string {
	if a.parent == nil {
		return ""
	}
	return join(a.parent.path(), a.name)
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func (a *argument) root() *argument {
	if a.parent == nil {
		return a
	}
	return a.parent.root()
}

// walk visits the argument and those within it, but for what says nothing of the object.
func (a *argument) walk(visit func(*argument)) {
	if path := a.path(); path == "id" || path == "timeouts" {
		return
	}
	visit(a)
	if !a.Output {
		for _, inner := range a.inner {
			inner.walk(visit)
		}
	}
}

// omitted is the value that Terraform sends for an argument that is not written.
func (a *argument) omitted() cty.Value {
	switch {
	case a.isAttribute || a.typ.IsObjectType():
		return cty.NullVal(a.typ)
	case a.typ.IsSetType():
		return cty.SetValEmpty(a.typ.ElementType())
	default:
		return cty.ListValEmpty(a.typ.ElementType())
	}
}

// companions are what the provider wants beside an argument before it plans for it.
var companions = map[string]map[string]cty.Value{
	"advertised_groups":    {"advertise_mode": cty.StringVal("CUSTOM")},
	"advertised_ip_ranges": {"advertise_mode": cty.StringVal("CUSTOM")},
	"custom_features":      {"profile": cty.StringVal("CUSTOM")},
	"backend":              {"load_balancing_scheme": cty.StringVal("INTERNAL_MANAGED")},
}

// standing are what a block with an argument must hold unless told otherwise: a firewall
// rule without a source is refused, and a sample rate is ignored while logging is off.
var standing = map[string]map[string]cty.Value{
	"source_tags": {
		"source_tags":   cty.SetVal([]cty.Value{cty.StringVal("a")}),
		"source_ranges": cty.SetVal([]cty.Value{cty.StringVal("10.0.0.0/8")}),
	},
	"sample_rate": {"enable": cty.True},
}

func (a *argument) standingValue(name string) (cty.Value, bool) {
	for _, inner := range a.inner {
		if v, isStanding := standing[inner.name][name]; isStanding {
			return v, true
		}
	}
	return cty.NilVal, false
}

// object is a block's content: what is given, what is required, and nothing else.
func (a *argument) object(given map[string]cty.Value) cty.Value {
	attrs := map[string]cty.Value{}
	for _, inner := range a.inner {
		if v, isGiven := given[inner.name]; isGiven && !v.RawEquals(inner.omitted()) {
			maps.Copy(given, companions[inner.name])
		}
	}
	for _, inner := range a.inner {
		usual, isStanding := a.standingValue(inner.name)
		switch v, isGiven := given[inner.name]; {
		case isGiven:
			attrs[inner.name] = v
		case isStanding:
			attrs[inner.name] = usual
		case inner.Required:
			attrs[inner.name] = inner.sample(sampleTexts[0][0], 0)
		default:
			attrs[inner.name] = inner.omitted()
		}
	}
	return cty.ObjectVal(attrs)
}

// sample is the first (0) or second (1) value of a change.
func (a *argument) sample(text string, nth int) cty.Value {
	if a.Kind.IsBlock() {
		return holding(a.typ, a.object(nil))
	}
	return sampleOf(a.typ, text, nth)
}

func sampleOf(t cty.Type, text string, nth int) cty.Value {
	switch t {
	case cty.String:
		return cty.StringVal(text)
	case cty.Number:
		return cty.NumberIntVal(int64(nth + 1))
	case cty.Bool:
		return cty.BoolVal(nth == 1)
	default:
		return holding(t, sampleOf(t.ElementType(), text, nth))
	}
}

func holding(t cty.Type, element cty.Value) cty.Value {
	switch {
	case t.IsSetType():
		return cty.SetVal([]cty.Value{element})
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": element})
	case t.IsListType():
		return cty.ListVal([]cty.Value{element})
	default:
		return element
	}
}

// settings are values for some arguments, none of which is within another.
type settings map[*argument]cty.Value

// with is the least content of a block that has the settings, and whether any of them is within it.
func (a *argument) with(values settings) (cty.Value, bool) {
	given := map[string]cty.Value{}
	for _, inner := range a.inner {
		if v, isSet := values[inner]; isSet {
			given[inner.name] = v
		} else if content, holdsSome := inner.with(values); holdsSome {
			given[inner.name] = holding(inner.typ, content)
		}
	}
	if len(given) == 0 {
		return cty.NilVal, false
	}
	return a.object(given), true
}

// within is the least resource in which the argument has this value.
func (a *argument) within(v cty.Value) cty.Value {
	resource, _ := a.root().with(settings{a: v})
	return resource
}

// change gives two values of an attribute, or a block's absence and presence.
func (a *argument) change(texts [2]string) (before, after cty.Value) {
	if a.Kind.IsBlock() {
		return a.omitted(), a.sample(texts[1], 1)
	}
	return a.sample(texts[0], 0), a.sample(texts[1], 1)
}

// in is the argument's value in the first of each enclosing block of a resource.
func (a *argument) in(resource cty.Value) cty.Value {
	if a.parent == nil {
		return resource
	}
	block := a.parent.in(resource)
	if block.IsKnown() && !block.IsNull() && block.Type().IsCollectionType() && block.LengthInt() > 0 {
		block = block.AsValueSlice()[0]
	}
	if !block.IsKnown() || block.IsNull() || !block.Type().IsObjectType() {
		return cty.NullVal(a.typ)
	}
	return block.GetAttr(a.name)
}
