package drift

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// differ finds the differences between a configuration and a refreshed state,
// as the provider's plan does.
type differ struct {
	id       string
	cloud    *cloud.Index
	provider *providerDefaults
	resource schema.Values
	// literal compares two states: nothing is omitted, defaulted or suppressed.
	literal bool
	// lifecycle is the instance whose ignore_changes applies, if any does.
	lifecycle *eval.Instance
	// isPlanned means that the fields are learned from a real plan. They need the recorded state.
	isPlanned bool
	recorded  value.Value
	found     []Difference
}

// plan is diff under an instance's ignore_changes.
func (d differ) plan(t *schema.Type, instance *eval.Instance, values schema.Values) []Difference {
	d.lifecycle, values.Config = instance, ignoring(instance, values.Config, values.Live)
	planned := slices.DeleteFunc(d.diff(t, values), func(found Difference) bool {
		return d.ignores(found.Path) && (found.Field.Kind != schema.Labels || instance.IgnoreAll)
	})
	rebuilt := anyOf(planned, func(found *Difference) bool { return found.Action.Destroys() && !isUnevaluated(found.Config) })
	for i := range planned {
		planned[i].Rebuilt = rebuilt
	}
	return planned
}

func (d *differ) ignores(path addr.Path) bool { return ignores(d.lifecycle, path) }

// diff compares values.Config with values.Live.
func (d differ) diff(t *schema.Type, values schema.Values) []Difference {
	values.State = values.State.Or(d.recorded)
	d.resource = values
	d.block(t.Fields, &frame{Values: values})
	return d.found
}

// trial compares two blocks without recording what it finds.
func (d *differ) trial(f *frame) []Difference {
	scratch := *d
	scratch.found = nil
	scratch.block(f.field.Fields, f)
	return scratch.found
}

func (d *differ) block(fields []schema.Field, f *frame) {
	for i := range fields {
		field := &fields[i]
		values := schema.Values{Config: f.Config.Attr(field.Name), State: f.State.Attr(field.Name), Live: f.Live.Attr(field.Name)}
		if d.literal {
			// A state that lacks the attribute was written by an older provider.
			if f.Config.Has(field.Name) && !field.Unreported && !field.WriteOnly {
				d.field(field, values, f)
			}
			continue
		}
		values.Config = values.Config.Or(field.Default)
		if field.Output || (field.Computed && isOmitted(field, values.Config) && field.Kind != schema.Labels) {
			continue
		}
		before := len(d.found)
		d.field(field, values, f)
		if len(d.found) > before && field.SuppressDiff != nil && field.SuppressDiff(d.change(values, f)) {
			d.found = d.found[:before]
		}
	}
}

func isOmitted(field *schema.Field, config value.Value) bool {
	switch {
	case config.IsUnknown():
		return false
	case field.Kind == schema.String:
		return config.Text() == ""
	case field.Kind.IsBlock():
		return config.IsNull() || (config.Len() == 0 && !field.AsAttribute)
	default:
		return config.IsNull()
	}
}

func (d *differ) field(field *schema.Field, values schema.Values, f *frame) {
	switch {
	case values.Config.IsUnknown():
		d.record(field, Whole, values, "", f)
	case field.Kind == schema.Labels:
		d.labels(field, values, f)
	case field.Kind.IsMap():
		d.entries(field, values, f)
	case field.Kind.IsBlock():
		d.blocks(field, values, f)
	case field.Kind == schema.Set:
		d.elements(field, values, f)
	case field.Kind == schema.List:
		if !slices.EqualFunc(values.Config.Items(), values.Live.Items(), func(a, b value.Value) bool { return same(field, a, b) }) {
			d.record(field, Whole, values, "", f)
		}
	case !same(field, values.Config, values.Live):
		d.record(field, Whole, values, "", f)
	}
}

// same compares a scalar, or one element of a collection.
func same(field *schema.Field, config, live value.Value) bool {
	switch {
	case config.IsUnknown():
		return false
	case field.Kind == schema.Bool:
		return config.True() == live.True()
	case field.Kind == schema.Number || field.Kind == schema.Structure:
		return value.Equal(config, live)
	case field.Link != schema.NoLink && secret.IsDigest(cloud.Name(live.Text())):
		// A snapshot hides the name in a sensitive link.
		return secret.Equal(cloud.Name(config.Text()), cloud.Name(live.Text())) || secret.Equal(config.Text(), live.Text())
	default:
		// Terraform composes accents in every string that it takes in.
		return secret.Equal(norm.NFC.String(config.Text()), norm.NFC.String(live.Text())) ||
			(field.Same != nil && field.Same(config.Text(), live.Text()))
	}
}

func (d *differ) entries(field *schema.Field, values schema.Values, f *frame) {
	for _, key := range keysOf(values.Config, values.Live) {
		entry := schema.Values{Config: values.Config.Attr(key), State: values.State.Attr(key), Live: values.Live.Attr(key)}
		if !sameEntry(field, entry.Config, entry.Live) {
			d.record(field, MapKey, entry, key, f)
		}
	}
}

// sameEntry tells a key that holds "" from a missing one.
func sameEntry(field *schema.Field, a, b value.Value) bool {
	return a.IsNull() == b.IsNull() && same(field, a, b)
}

func keysOf(objects ...value.Value) []string {
	var keys []string
	for _, object := range objects {
		for key := range object.All() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (d *differ) elements(field *schema.Field, values schema.Values, f *frame) {
	if unknown, found := values.Config.FirstUnknown(); found {
		values.Config = unknown
		d.record(field, Whole, values, "", f)
		return
	}
	holding := func(set value.Value, matches func(value.Value) bool) value.Value {
		if i := slices.IndexFunc(set.Items(), matches); i >= 0 {
			return set.Index(i)
		}
		return value.Null
	}
	for _, config := range values.Config.Items() {
		matches := func(other value.Value) bool { return same(field, config, other) }
		if !config.IsNull() && holding(values.Live, matches).IsNull() {
			d.record(field, SetElement, schema.Values{Config: config, State: holding(values.State, matches)}, config.Text(), f)
		}
	}
	for _, live := range values.Live.Items() {
		matches := func(other value.Value) bool { return same(field, other, live) }
		if holding(values.Config, matches).IsNull() {
			d.record(field, SetElement, schema.Values{State: holding(values.State, matches), Live: live}, live.Text(), f)
		}
	}
}

func (d *differ) change(values schema.Values, f *frame) schema.Change {
	return schema.Change{Values: values, Block: f.Values, Resource: d.resource, ID: d.id, Cloud: d.cloud}
}

// record notes a difference. The detail is its map key, or else what tells it
// from the other elements or blocks of the field.
func (d *differ) record(field *schema.Field, extent Extent, values schema.Values, detail string, f *frame) *Difference {
	found := Difference{
		Change: d.change(values, f), Field: field, Extent: extent, Path: f.path().Attr(field.Name), Action: field.Action, frame: f,
	}
	if extent == MapKey {
		found.Key, found.Path, detail = detail, found.Path.Entry(detail), ""
	}
	found.place = placeOf(found.Path, detail)
	if field.ActionOf != nil {
		found.Action = field.ActionOf(found.Change)
	}
	found.Action = max(found.Action, f.floor())
	found.StateOnly = field.WriteOnly && found.Action == schema.Update
	d.found = append(d.found, found)
	return &d.found[len(d.found)-1]
}
