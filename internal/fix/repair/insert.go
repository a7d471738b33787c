package repair

import (
	"encoding/json"
	"fmt"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// insert stands in for the import that a type lacks. It writes what an importer
// would: enough of an entry for the next refresh to fill in the rest.
func (a *attempt) insert(fix *Fix, subject *drift.Subject) {
	seed := seedOf(subject, a.scan.Input().Cloud)
	if _, unknown := seed.FirstUnknown(); unknown || a.speller.holdsSecret(seed.String()) {
		a.refuse(refuse(fix.Case, fmt.Sprintf("the provider cannot import a %s, and what its state entry needs is secret or cannot be worked out", subject.Type.Name),
			schema.Advice{Text: "restore its entry from a backup of the state"}))
		return
	}
	attributes, _ := json.Marshal(seed.JSON()) // A known value always encodes.
	a.plan.Steps = append(a.plan.Steps, stateop.Step{
		Kind: stateop.Insert, Address: fix.Addr.String(), To: subject.ID, Attributes: string(attributes),
		Provider: a.scan.Input().Config.ProviderSource(subject.Instance.Provider.Name),
	})
	fix.Notes = append(fix.Notes, "the provider cannot import it, so a state entry is written for "+subject.ID)
	a.checkRead(fix, subject, subject.Type.Refresh(seed, subject.Object(), a.scan.Input().Cloud))
}

// seedOf holds what a refresh needs to find the object, what it never reads,
// and a mark of each thing that it reads only if the state has it.
func seedOf(subject *drift.Subject, live *cloud.Index) value.Value {
	config, id := subject.Config(), cloud.ParseID(subject.ID)
	seed := value.Object(map[string]value.Value{
		"project": value.String(id.Project), subject.Type.ScopeAttribute(): value.String(id.Place), "name": value.String(id.Name),
	})
	fromNothing := subject.Type.Refresh(value.Null, subject.Object(), live)
	for _, field := range subject.Type.Fields {
		given := config.Attr(field.Name)
		switch {
		case field.Kind == schema.Labels:
			seed = withLabelKeys(seed, field.Name, given)
			seed = withLabelKeys(seed, schema.TrackedLabels, given, subject.InheritedLabels())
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
