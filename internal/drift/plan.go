package drift

import (
	"maps"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Plan is a real plan of the root. It stands in for the tables where there are
// none, and overrules them where they predict something else.
type Plan struct {
	// Changes has every instance that was planned, also those left alone and the data sources.
	Changes map[addr.Instance]*Planned
	// Deposed are the old objects that the plan deletes.
	Deposed map[addr.Instance]*Planned

	// overruled holds the instances of tabled types that are taken from the plan.
	overruled map[addr.Instance]*Disagreement
	// trials tell more of how the provider plans an instance.
	trials map[addr.Instance][]Trial
}

// Planned is what a real plan does to one instance.
type Planned struct {
	// Type has the fields of the provider's schema, which tells no defaults and no actions.
	Type   *schema.Type
	Action schema.Action
	// Before is the live object. It is null if there is none, and After if there will be none.
	Before, After value.Value
	// Forcing are the attributes that force a replacement.
	Forcing []addr.Path
	// Secrets are the values that the plan marks as sensitive; LikelySecrets, those named like one.
	Secrets, LikelySecrets []string
}

// Trial is a further plan of an instance: of an edit, or without a refresh.
type Trial struct {
	*Planned
	// Config is the edited configuration, or null.
	Config value.Value
}

// Disagreement is a resource for which the tables and the real plan say different things.
type Disagreement struct {
	Addr               addr.Instance
	Predicted, Planned schema.Action
	// Attributes are those that only one of the two changes.
	Attributes []string
}

// With is the plan, and what other plans have shown.
func (p *Plan) With(trials map[addr.Instance]Trial) *Plan {
	more := *p
	more.trials = map[addr.Instance][]Trial{}
	maps.Copy(more.trials, p.trials)
	for address, trial := range trials {
		more.trials[address] = append(slices.Clip(p.trials[address]), trial)
	}
	return &more
}

// planned finds an instance by the address that the plan knows: a refactoring may have given it an index since.
func (p *Plan) planned(address addr.Instance) (addr.Instance, *Planned) {
	if p == nil {
		return address, nil
	}
	if p.Changes[address] == nil && address.Key == addr.IntKey(0) {
		address = address.Resource()
	}
	return address, p.Changes[address]
}

func (p *Plan) secrets() (certain, likely []string) {
	if p == nil {
		return nil, nil
	}
	for _, change := range p.Changes {
		certain, likely = append(certain, change.Secrets...), append(likely, change.LikelySecrets...)
	}
	return certain, likely
}

// AnalyseWith analyses a root again, with a real plan of it.
func (a *Analysis) AnalyseWith(plan *Plan) *Analysis {
	in, own := a.Input(), *plan
	own.overruled = map[addr.Instance]*Disagreement{}
	in.Plan = &own
	for {
		// What is overruled changes what its readers see, so they are judged again.
		known, with := len(own.overruled), Analyse(in)
		if with.overrule(own.overruled); len(own.overruled) == known {
			with.Problems = slices.Clone(a.Problems)
			return with
		}
	}
}

// WithoutTables is the analysis of a gcedrift that has no tables, which tests what a plan alone can do.
func (a *Analysis) WithoutTables() *Analysis {
	in := a.Input()
	in.Google.Catalog, in.GoogleBeta.Catalog, in.Plan = nil, nil, nil
	return Analyse(in)
}

// overrule notes the resources that the tables get wrong. One that they cannot judge is no disagreement.
func (a *Analysis) overrule(overruled map[addr.Instance]*Disagreement) {
	for _, s := range a.Resources {
		address, change := a.input.Plan.planned(s.Addr)
		if change == nil || s.planned != nil || s.Instance == nil || s.IsDeposed() {
			continue
		}
		f := a.planner.withMarks(a.planner.forecast(s.Instance))
		predicted, missed := f.Action, change.undescribed(s.Type.Fields, s.State())
		if predicted == schema.Stop {
			predicted = schema.Update
		}
		isUnsure := s.Action == schema.Undecided || (s.Comparison != nil && len(s.Comparison.Unevaluated) > 0 && predicted != change.Action)
		switch {
		case isUnsure:
			overruled[address] = nil
		case predicted != change.Action || len(missed) > 0:
			if len(missed) == 0 {
				missed = change.changed()
			}
			for _, path := range f.Changes {
				missed = append(missed, dotted(path))
			}
			slices.Sort(missed)
			overruled[address] = &Disagreement{
				Addr: s.Addr, Predicted: f.Action, Planned: change.Action, Attributes: slices.Compact(missed),
			}
		}
	}
}

// Disagreements lists those of the targeted resources, in order.
func (a *Analysis) Disagreements() []Disagreement {
	if a.input.Plan == nil {
		return nil
	}
	var all []Disagreement
	for _, address := range sortedAddresses(a.input.Plan.overruled) {
		if disagreement := a.input.Plan.overruled[address]; disagreement != nil && a.input.isTargeted(address) {
			all = append(all, *disagreement)
		}
	}
	return all
}

// undescribed lists the arguments that the plan changes and a table lacks.
func (c *Planned) undescribed(table []schema.Field, state value.Value) (names []string) {
	var walk func(fields, table []schema.Field, state, before, after value.Value, parent addr.Path)
	walk = func(fields, table []schema.Field, state, before, after value.Value, parent addr.Path) {
		for i := range fields {
			field := &fields[i]
			recorded, live, planned := state.Attr(field.Name), before.Attr(field.Name), after.Attr(field.Name)
			own, path := schema.Find(table, field.Name), parent.Attr(field.Name)
			switch {
			case field.Output || planned.IsUnknown() || isAlike(live, planned):
			case own == nil:
				// A new object lacks much that the old one was given.
				if c.Action == schema.Update || c.forces(path) || (!planned.IsEmpty() && !value.Equal(recorded, live)) {
					names = append(names, path.String())
				}
			case field.Kind == schema.Blocks && live.Len() == planned.Len():
				for n := range live.Items() {
					walk(field.Fields, own.Fields, recorded.Index(n), live.Index(n), planned.Index(n), path)
				}
			}
		}
	}
	if c.Action == schema.Update || c.Action == schema.Replace {
		walk(c.Type.Fields, table, state, c.Before, c.After, nil)
	}
	return names
}

// forces reports whether the plan blames its replacement on a field.
func (c *Planned) forces(path addr.Path) bool {
	return slices.ContainsFunc(c.Forcing, func(forcing addr.Path) bool { return dotted(forcing) == dotted(path) })
}

// changed names the attributes that an update changes, or that force a replacement.
func (c *Planned) changed() (names []string) {
	for _, path := range c.Forcing {
		names = append(names, path[0].Name)
	}
	for _, name := range c.After.Keys() {
		if after := c.After.Attr(name); c.Action == schema.Update && !after.IsUnknown() && !isKept(c.Before.Attr(name), after) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isKept tells a map with a key that holds "" from one without it.
func isKept(before, after value.Value) bool {
	return isAlike(before, after) && before.Len() == after.Len()
}

// Coverage counts the targeted resource instances that were compared, and the others.
func (a *Analysis) Coverage() (compared, others int) {
	isCompared := map[addr.Instance]bool{}
	note := func(address addr.Instance) {
		if !address.Data && a.input.isTargeted(address) {
			_, change := a.input.Plan.planned(address)
			isCompared[address] = change != nil
		}
	}
	for _, instance := range a.Evaluation.Instances {
		note(instance.Addr)
	}
	for address := range a.planner.entries {
		// A plan does not list what is gone from both the cloud and the configuration.
		if _, change := a.input.Plan.planned(address); change != nil || a.input.Plan == nil {
			note(address)
		}
	}
	for _, s := range a.Resources {
		if s.Presence != Unread && a.input.isTargeted(s.Addr) {
			compared++
		}
		delete(isCompared, s.Addr)
	}
	for _, is := range isCompared {
		if is {
			compared++
		} else {
			others++
		}
	}
	return compared, others
}
