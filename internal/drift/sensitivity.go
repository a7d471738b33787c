package drift

import (
	"maps"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// withMarks is a forecast that also has the update by which Terraform records
// that an argument has become sensitive, or no longer is. That changes nothing
// live, so it matters only to what waits for the resource or is triggered by it.
func (p *planner) withMarks(f *Forecast) *Forecast {
	if f.Action != schema.None || f.Addr.Data {
		return f
	}
	// An import records no marks.
	var recorded []addr.Path
	isImported := f.Resource != nil && f.Resource.isImported() && !p.input.isWithoutDrift()
	if entry := p.entries[f.Addr]; entry != nil && !isImported {
		recorded = entry.Sensitive
	} else if !isImported {
		return f
	}
	for _, name := range slices.Sorted(maps.Keys(f.Instance.Args)) {
		given, path := f.Instance.Args[name], addr.Path{}.Attr(name)
		isMarked := given.HasMarkDeep(eval.Sensitive)
		wasMarked := slices.ContainsFunc(recorded, func(marked addr.Path) bool { return marked.HasPrefix(path) })
		// gcedrift marks a resource's attributes more coarsely than Terraform does.
		if isMarked == wasMarked || (wasMarked && f.mayBeSecret(name)) ||
			(!isImported && len(f.Instance.Declaration().Reads(around(path))) > 0) {
			continue
		}
		remarked := *f
		remarked.Action, remarked.isRemarked = schema.Update, true
		return &remarked
	}
	return f
}

// mayBeSecret reports whether the provider itself may mark an argument, or a part of it.
func (f *Forecast) mayBeSecret(name string) bool {
	if f.Resource == nil {
		return !f.IsForeseen()
	}
	field := schema.Find(f.Resource.Type.Fields, name)
	return field == nil || field.Secret || field.Kind.IsBlock()
}
