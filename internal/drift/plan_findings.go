package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// followPlan gives every action of the real plan a finding, and no finding another action.
func (a *Analysis) followPlan() {
	plan := a.input.Plan
	if plan == nil {
		return
	}
	findings := map[addr.Instance]*Finding{}
	a.Findings = slices.DeleteFunc(a.Findings, func(f *Finding) bool {
		_, change := plan.planned(f.Addr)
		if change != nil && !f.IsDeposed() && !f.Addr.Data {
			findings[f.Addr] = f
		}
		return findings[f.Addr] == f
	})
	for _, s := range a.Resources {
		if f := findings[s.Addr]; f != nil && f.Resource == s && (s.Instance != nil || plan.Changes[s.Addr] == nil) {
			a.Findings = append(a.Findings, f.asPlanned())
		}
	}
	for address, change := range plan.Changes {
		s, f := a.byAddress[address], findings[address]
		switch {
		case address.Data || !a.input.isTargeted(address) || (s != nil && s.Instance != nil) || a.isIndexedSince(address):
		case f != nil && f.Action == change.Action:
			a.Findings = append(a.Findings, f.asPlanned())
		case change.Action != schema.None:
			a.addUnforeseen(address, change, a.planner.entries[address])
		}
	}
	for _, entry := range a.input.State {
		change := plan.Deposed[entry.Addr]
		if entry.Deposed && change != nil && a.input.isTargeted(entry.Addr) &&
			a.input.releaseOf(entry.Provider).Catalog.Type(entry.Addr.Type) == nil {
			a.addUnforeseen(entry.Addr, change, entry)
		}
	}
	a.Unread = slices.DeleteFunc(a.Unread, func(address addr.Instance) bool {
		return plan.Changes[address] != nil && !plan.Changes[address].Before.IsNull()
	})
	slices.SortStableFunc(a.Findings, func(x, y *Finding) int { return addr.Compare(x.Addr, y.Addr) })
}

// isIndexedSince holds for an address of the plan to which a refactoring has given a count.
func (a *Analysis) isIndexedSince(address addr.Instance) bool {
	address.Key = addr.IntKey(0)
	planned, _ := a.input.Plan.planned(address)
	return planned != address && a.Evaluation.Instance(address) != nil
}

// addUnforeseen judges what has no resource: an entry without a block, an instance
// that could not be evaluated, or one that lives only in the state.
func (a *Analysis) addUnforeseen(address addr.Instance, change *Planned, entry *Entry) {
	s := &Resource{Addr: address, Type: change.Type, Entry: entry, provider: &providerDefaults{}, cloud: a.input.Cloud}
	if change.Action != schema.Delete {
		s.Instance = a.Evaluation.Instance(address)
	}
	a.planner.examinePlanned(s, change, nil)
	if s.Action = change.Action; s.Action == schema.Delete {
		s.Comparison = nil
	}
	if f := a.judge(s, nil, nil); f != nil {
		f.IsStateOnly = stateOnly[address.Type] != nil
		a.Findings = append(a.Findings, f.asPlanned())
	}
}

// asPlanned tells of what the plan does and no difference shows. It never takes a
// destruction lightly, since nothing says what an object without a table holds.
func (f *Finding) asPlanned() *Finding {
	if f.planned != nil && f.Comparison != nil && f.Action != schema.None && f.Action != schema.Delete {
		f.explainByPlan()
	}
	if f.Kind == Deleted && f.HasNoTable() {
		f.Summary = f.title() + " no longer exists, or its provider no longer recognises it"
	}
	if f.Action.Destroys() && f.Type.Collection == "" && f.Severity != DataLoss {
		if f.Severity = Outage; f.Kind == Pending {
			f.Kind = Hazard
		}
	}
	return f
}

func (f *Finding) explainByPlan() {
	changed, isUnexplained := f.planned.changed(), len(f.Differences()) == 0
	after := shaped(f.Type.Fields, f.planned.After)
	outside := slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		recorded := f.Comparison.State.Attr(name)
		return f.Entry == nil || value.Equal(recorded, f.Comparison.Live.Attr(name)) ||
			(!isUnexplained && !isKept(recorded, after.Attr(name)))
	})
	switch {
	case len(outside) > 0 && (f.Kind == Pending || f.Severity == Info):
		f.Kind, f.Summary = Changed, f.title()+" was changed outside Terraform: "+diag.List(outside)
		f.assess()
	case isUnexplained && f.Kind == Pending && len(f.Causes) == 0 && (f.Entry == nil || !f.Entry.Tainted):
		if f.Summary = f.title() + " has a change that is not applied yet"; len(changed) > 0 {
			f.Summary += ": " + diag.List(changed)
		}
	}
	if isUnexplained && f.Action == schema.Update {
		if f.Effect = "updates the state, and changes no attribute"; len(changed) > 0 {
			f.Effect = "updates " + diag.List(changed)
		}
	}
}

// Doubtful lists the planned resources that may have an edit beside a change from outside.
// Only a plan without a refresh can tell an edit from the provider's own spelling.
func (a *Analysis) Doubtful() (addresses []addr.Instance) {
	for _, f := range a.Findings {
		isEdit := func(d *Difference) bool {
			isRespelled := d.Origin == Outside && d.Extent == Whole && !d.Config.IsEmpty() && !value.Equal(d.Config, d.State)
			return d.Origin == Both || d.Origin == Edit || isRespelled
		}
		if f.planned != nil && !f.IsStateOnly && anyOf(f.Differences(), isEdit) && !value.Equal(f.Comparison.State, f.Comparison.Live) {
			addresses = append(addresses, f.Addr)
		}
	}
	return addresses
}
