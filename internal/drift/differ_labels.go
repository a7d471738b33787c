package drift

import (
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// AttributionLabel is the one that the provider puts on what it creates.
const AttributionLabel = "goog-terraform-provisioned"

// labels compares as provider 5.0 and later do. It plans three maps: those
// configured, those with the provider's own added, and all that are live.
func (d *differ) labels(field *schema.Field, values schema.Values, f *frame) {
	all := schema.Values{
		Config: f.Config.Attr(schema.LiveLabels), State: f.State.Attr(schema.LiveLabels), Live: f.Live.Attr(schema.LiveLabels),
	}
	if d.literal {
		if !all.Config.IsNull() {
			d.entries(field, all, f)
		}
		return
	}
	inherited := d.provider.labels(all.Live)
	if field.NoAttribution {
		inherited = d.provider.defaultLabels
	}
	if inherited.IsUnknown() {
		values.Config = inherited
		d.record(field, Whole, values, "", f)
		return
	}
	if field.Computed && values.Config.IsNull() {
		values.Config = values.Live
	}
	tracked := f.Live.Attr(schema.TrackedLabels)
	for _, key := range keysOf(values.Config, values.Live, inherited, tracked) {
		own := values.Config.Attr(key)
		planned, live := own.Or(inherited.Attr(key)), all.Live.Attr(key)
		changesLive := !sameEntry(field, planned, live) && (!planned.IsNull() || !tracked.Attr(key).IsNull())
		// ignore_changes holds for each map alone, the two computed ones included.
		if sameEntry(field, own, values.Live.Attr(key)) &&
			(sameEntry(field, planned, tracked.Attr(key)) || d.ignores(addr.Path{}.Attr(schema.TrackedLabels))) &&
			(!changesLive || d.ignores(addr.Path{}.Attr(schema.LiveLabels))) {
			continue
		}
		// A refresh leaves "" for a deleted label, and ignoring the key plans that.
		if live.IsNull() && !own.IsNull() && d.ignores(f.path().Attr(field.Name).Entry(key)) && inherited.Attr(key).IsNull() {
			planned, changesLive = value.Null, false
		}
		found := d.record(field, MapKey, schema.Values{Config: planned, State: all.State.Attr(key), Live: live}, key, f)
		found.StateOnly = !changesLive
		found.Inherited = own.IsNull() && !planned.IsNull()
	}
}

// labels are those that the provider adds to an object with these live labels.
func (p *providerDefaults) labels(live value.Value) value.Value {
	if p.defaultLabels.IsUnknown() || !p.attributes || (!p.attributesAlways && live.Attr(AttributionLabel).IsNull()) {
		return p.defaultLabels
	}
	return p.defaultLabels.With(AttributionLabel, value.String("true"))
}
