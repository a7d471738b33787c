package main

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"gcedrift/internal/resource/facts"
)

// sampleTexts are tried in turn, until the provider takes one pair for a change. A plan validates nothing.
var sampleTexts = [][2]string{
	{"projects/p/global/images/a", "projects/p/global/images/b"},
	{"a", "b"},
	{"10.0.0.0/24", "10.0.0.0/20"},
	{"10.0.0.1", "10.0.0.2"},
	{"1", "2"},
	{"RUNNING", "TERMINATED"},
}

// provider asks one release about arguments. It starts the program when first needed.
type provider struct {
	program func() (string, error)
	server  string
	plugin  *plugin
	schemas map[string]message
	// created holds the plan that makes a block with nothing optional in it.
	created map[*argument]plan
	// inPlace are the arguments that a plan of many changes showed to be updated.
	inPlace map[*argument]bool
}

func (p *provider) start() error {
	if p.plugin != nil {
		return nil
	}
	program, err := p.program()
	if err != nil {
		return err
	}
	if p.plugin, err = startPlugin(program, p.server); err != nil {
		return err
	}
	own, schemas, err := p.plugin.schemas()
	if err != nil {
		return err
	}
	config, err := declare("provider", own)
	if err != nil {
		return err
	}
	p.schemas, p.created, p.inPlace = schemas, map[*argument]plan{}, map[*argument]bool{}
	return p.plugin.configure(config.object(map[string]cty.Value{
		"access_token": cty.StringVal("none"), "project": cty.StringVal("p"),
		"region": cty.StringVal("us-central1"), "zone": cty.StringVal("us-central1-a"),
	}))
}

func (p *provider) stop() {
	if p.plugin != nil {
		p.plugin.stop()
		p.plugin = nil
	}
}

// declared gives the schema of a type, or nil if the release lacks it.
func (p *provider) declared(typeName string) (*argument, error) {
	if err := p.start(); err != nil || p.schemas[typeName] == nil {
		return nil, err
	}
	return declare(typeName, p.schemas[typeName])
}

// plan plans a change from one configuration to another; from a null one, a creation.
func (p *provider) plan(a *argument, from, to cty.Value) (plan, error) {
	if err := p.start(); err != nil {
		return plan{}, err
	}
	proposed := to
	if !from.IsNull() {
		from, proposed = applied(from), applied(to)
	}
	planned, err := p.plugin.plan(a.root().name, from, proposed, to)
	if status.Code(err) == codes.Unavailable {
		// A value that validation would have refused can crash the provider.
		p.stop()
		return plan{}, nil
	}
	return planned, err
}

func applied(config cty.Value) cty.Value {
	attrs := maps.Clone(config.AsValueMap())
	attrs["id"] = cty.StringVal("projects/p/global/things/a")
	return cty.ObjectVal(attrs)
}

// deep is the nesting from which one argument's change does not bear on another's.
const deep = 2

// probeTogether saves most plans of a large type, with two for each level of its deep
// arguments. What those leave open, and each replacement, is still planned alone.
func (p *provider) probeTogether(arguments []*argument) error {
	for depth := deep; ; depth++ {
		omitted, before, after := settings{}, settings{}, settings{}
		var root *argument
		arguments = slices.DeleteFunc(slices.Clone(arguments), func(a *argument) bool { return strings.Count(a.path(), ".") < depth })
		for _, a := range arguments {
			if strings.Count(a.path(), ".") == depth && !a.Output && !a.parent.isAttribute {
				before[a], after[a] = a.change(sampleTexts[0])
				if omitted[a], root = a.omitted(), a.root(); a.Required {
					omitted[a] = after[a]
				}
			}
		}
		if len(arguments) == 0 {
			return nil
		} else if root == nil {
			continue
		}
		resource := func(values settings) cty.Value {
			v, _ := root.with(values)
			return v
		}
		created, createErr := p.plan(root, cty.NullVal(root.typ), resource(omitted))
		changed, changeErr := p.plan(root, resource(before), resource(after))
		if err := errors.Join(createErr, changeErr); err != nil {
			return err
		}
		for a, was := range before {
			if created.state != cty.NilVal {
				p.created[a.parent] = created
			}
			p.inPlace[a] = changed.state != cty.NilVal && !a.in(changed.state).RawEquals(was) && !slices.ContainsFunc(changed.replacedFor, a.isNamedBy)
		}
	}
}

// probe adds to an argument's declared facts those that only plans tell.
func (p *provider) probe(a *argument) (facts.Facts, error) {
	found := a.Facts
	if a.parent == nil || a.Output {
		return found, nil
	}
	if a.parent.isAttribute {
		if err := p.probeValidation(a, &found); err != nil || found.Output {
			return found, err
		}
	}
	if !found.Required && !found.Computed {
		if err := p.probeOmission(a, &found); err != nil {
			return found, err
		}
	}
	return found, p.probeChange(a, &found)
}

// probeValidation is for what lies within a block that is written as an attribute, of which the schema gives only the type.
func (p *provider) probeValidation(a *argument, found *facts.Facts) error {
	if err := p.start(); err != nil {
		return err
	}
	count := func(v cty.Value, words ...string) (int, error) {
		complaints, err := p.plugin.validate(a.root().name, a.within(v))
		return len(slices.DeleteFunc(complaints, func(complaint string) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(complaint), word) })
		})), err
	}
	// more reports whether one value draws more such complaints than the other.
	more := func(one, other cty.Value, words ...string) (bool, error) {
		ofOne, err := count(one, words...)
		if err != nil {
			return false, err
		}
		ofOther, err := count(other, words...)
		return ofOne > ofOther, err
	}
	given := a.sample("a", 1)
	var err error
	if found.Required, err = more(a.omitted(), given, "required"); err != nil {
		return err
	}
	found.Output, err = more(given, a.omitted(), "cannot be set", "unconfigurable")
	return err
}

// probeOmission finds what a creation plans for an argument that is left out.
func (p *provider) probeOmission(a *argument, found *facts.Facts) error {
	planned, isKnown := p.created[a.parent]
	if _, isStanding := a.parent.standingValue(a.name); isStanding || !isKnown {
		config := a.within(a.omitted())
		var err error
		if planned, err = p.plan(a, cty.NullVal(config.Type()), config); err != nil {
			return err
		}
		if planned.state == cty.NilVal {
			// The provider checks more in a creation than in an update.
			if planned, err = p.plan(a, a.root().object(nil), config); err != nil {
				return err
			}
		}
		if !isStanding {
			p.created[a.parent] = planned
		}
	}
	if planned.state == cty.NilVal {
		found.Untold = true
		return nil
	}
	switch v := a.in(planned.state); {
	case !v.IsKnown():
		found.Computed = true
	case !v.IsNull() && v.Type().IsPrimitiveType():
		text, err := ctyjson.Marshal(v, v.Type())
		if !slices.Contains([]string{`""`, "0", "false"}, string(text)) {
			found.Default = string(text)
		}
		return err
	}
	return nil
}

// probeChange plans another value for an attribute, or the addition of a block.
func (p *provider) probeChange(a *argument, found *facts.Facts) error {
	if p.inPlace[a] {
		return nil
	}
	for _, texts := range sampleTexts {
		before, after := a.change(texts)
		planned, err := p.plan(a, a.within(before), a.within(after))
		if err != nil {
			return err
		}
		if planned.state != cty.NilVal && !a.in(planned.state).RawEquals(before) {
			found.Replaces = slices.ContainsFunc(planned.replacedFor, a.isNamedBy)
			return nil
		}
		if a.Kind.IsBlock() || a.Kind == facts.Bool || a.Kind == facts.Number {
			break
		}
	}
	found.Untold = true
	return nil
}

// isNamedBy reports whether a path that forces a replacement stands for this argument.
func (a *argument) isNamedBy(path string) bool {
	for block := a.parent; block != nil; block = block.parent {
		if block.Kind == facts.BlockSet && block.path() == path {
			return true
		}
	}
	return path == a.path() || (path == "effective_labels" && a.path() == "labels")
}
