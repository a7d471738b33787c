package repair

import (
	"encoding/json"
	"fmt"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// insert stands in for the import that a type lacks. It writes what an importer
// would: enough of an entry for the next refresh to fill in the rest.
func (a *attempt) insert(fix *Fix, resource *drift.Resource) {
	seed := seedOf(resource, a.scan.Input().Cloud)
	if _, unknown := seed.FirstUnknown(); unknown || a.speller.holdsSecret(seed.String()) {
		a.refuse(refuse(fix.Case, diag.CannotImport,
			fmt.Sprintf("the provider cannot import a %s, and what its state entry needs is secret or cannot be worked out",
				resource.Type.Name),
			diag.Advice{Text: "restore its entry from a backup of the state"}))
		return
	}
	attributes, _ := json.Marshal(seed.JSON()) // A known value always encodes.
	a.plan.Steps = append(a.plan.Steps, stateop.Step{
		Kind: stateop.Insert, Address: fix.Addr.String(), To: resource.ID, Attributes: string(attributes),
		Provider: a.scan.Input().Config.ProviderSource(resource.Instance.Provider.Name),
	})
	why := "the provider cannot import it"
	if resource.IsRetyped() {
		why = "an import would fail on any count or for_each that reads it"
	}
	fix.Notes = append(fix.Notes, why+", so a state entry is written for "+resource.ID)
	a.checkRead(fix, resource, resource.Type.Refresh(seed, resource.Object(), a.scan.Input().Cloud))
}

// seedOf holds what a refresh needs to find the object, what it never reads,
// and a mark of each thing that it reads only if the state has it.
func seedOf(resource *drift.Resource, live *cloud.Index) value.Value {
	config, id := resource.Config(), cloud.ParseID(resource.ID)
	seed := value.Object(map[string]value.Value{
		"project": value.String(id.Project), resource.Type.ScopeAttribute(): value.String(id.Place), "name": value.String(id.Name),
	})
	if resource.IsRetyped() {
		// Until the first refresh, these are all that a scan or an import can read of it.
		read := resource.Refresh(value.Null, resource.Object())
		for _, name := range []string{"self_link", "type", "size"} {
			seed = seed.With(name, read.Attr(name))
		}
	}
	fromNothing := resource.Type.Refresh(value.Null, resource.Object(), live)
	for _, field := range resource.Type.Fields {
		given := config.Attr(field.Name)
		switch {
		case field.Kind == schema.Labels:
			seed = withLabelKeys(seed, field.Name, given)
			seed = withLabelKeys(seed, schema.TrackedLabels, given, resource.InheritedLabels())
		case given.IsEmpty():
		case field.WriteOnly && !field.Secret:
			seed = seed.With(field.Name, given)
		case field.Kind == schema.String && fromNothing.Attr(field.Name).IsEmpty():
			seed = seed.With(field.Name, value.String("?"))
		}
	}
	return seed
}

func withLabelKeys(seed value.Value, name string, sources ...value.Value) value.Value {
	for _, labels := range sources {
		for _, key := range labels.Keys() {
			seed = seed.With(name, seed.Attr(name).With(key, value.String("")))
		}
	}
	return seed
}
