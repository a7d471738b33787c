package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Forecast is what the next plan does to one resource or data source, of any type.
// Under an assumption, it is what the plan does once the adoption is made.
type Forecast struct {
	Addr addr.Instance
	// Instance is nil for an entry that the configuration no longer has.
	Instance *eval.Instance
	// Resource is nil for a type that is not compared.
	Resource *Resource
	Action   schema.Action
	// Changes are the arguments that lead to Action.
	Changes []addr.Path
	// Differences are all that the plan acts on, for a compared type.
	Differences []Difference
	Tainted     bool
	// Trigger is the change that replaces it through replace_triggered_by.
	Trigger *Forecast
	// Deferred marks a data source that is read only during the apply, and Awaits
	// the pending change that it waits for, unless an unknown argument is the reason.
	Deferred bool
	Awaits   *Forecast
	// Failure says why reading a data source would fail the plan.
	Failure string
	// Doubt, if set, says why the plan may do more, or give its readers other values.
	Doubt string

	// before and after are the attributes of a type that is not compared.
	before, after value.Value
	// isPartial means that after lacks attributes, which are then unknown.
	isPartial bool
	// isRemarked means that the update only records what is sensitive.
	isRemarked bool
	// fresh are the attributes of a lookup that were worked out from the cloud.
	fresh value.Value
	// movedOn holds the attributes of a lookup that can change while its
	// arguments do not, and whether each has since the last reading.
	movedOn map[string]bool
}

// IsPending reports whether the plan is sure to change the resource.
func (f *Forecast) IsPending() bool { return f.Action != schema.None && f.Action != schema.Undecided }

// Only an update or a replacement sets off replace_triggered_by.
func (f *Forecast) triggers() bool {
	return f.Action == schema.Update || f.Action == schema.Stop || f.Action == schema.Replace
}

func (f *Forecast) isUnborn() bool { return f.Action == schema.Create || f.Action == schema.Replace }

// Forecast is nil for an address that neither configuration nor state has.
func (a *Analysis) Forecast(address addr.Instance) *Forecast {
	if s := a.byAddress[address]; s != nil && s.Instance == nil {
		return &Forecast{Addr: address, Resource: s, Action: s.Action}
	}
	return a.planner.forecastAt(a.Evaluation, address)
}

// Forecasts lists those of every instance and of every entry that is left over.
func (a *Analysis) Forecasts() []*Forecast {
	var all []*Forecast
	for _, instance := range a.Evaluation.Instances {
		all = append(all, a.planner.forecast(instance))
	}
	for _, address := range sortedAddresses(a.planner.entries) {
		if !address.Data && a.Evaluation.Instance(address) == nil {
			all = append(all, a.Forecast(address))
		}
	}
	return all
}

func (p *planner) forecastAt(evaluation *eval.Result, address addr.Instance) *Forecast {
	switch instance := evaluation.Instance(address); {
	case instance != nil:
		return p.forecast(instance)
	case p.entries[address] == nil:
		return nil
	case address.Data || evaluation.Forgotten(address):
		return &Forecast{Addr: address, Action: schema.None}
	case isUnexpanded(evaluation, address):
		return &Forecast{Addr: address, Action: schema.Undecided}
	default:
		return &Forecast{Addr: address, Action: schema.Delete}
	}
}

// forecast may evaluate more of the configuration, so it is not safe for concurrent use.
func (p *planner) forecast(instance *eval.Instance) *Forecast {
	if p.typeOf(instance) != nil {
		done, _ := p.examine(instance)
		return p.foresee(done)
	}
	if f := p.others[instance.Addr]; f != nil && f.Instance == instance {
		return f
	}
	f := &Forecast{Addr: instance.Addr, Instance: instance, Action: schema.None}
	// It is noted first, so that a circle of triggers ends.
	if p.others[instance.Addr] = f; instance.Addr.Data {
		p.foreseeLookup(f)
	} else {
		p.foreseeOther(f)
	}
	return f
}

// foresee adds to a resource's own comparison what other resources do to it.
func (p *planner) foresee(done *examination) *Forecast {
	if done.forecast != nil {
		return done.forecast
	}
	s := done.resource
	f := &Forecast{Addr: s.Addr, Instance: s.Instance, Resource: s, Action: s.Action, Tainted: s.Entry != nil && s.Entry.Tainted}
	done.forecast = f
	if s.Presence != Present || !s.IsTracked() {
		if p.input.isWithoutDrift() && (s.Entry != nil || p.input.isAdopted(s.Addr)) {
			f.Action = schema.None
		}
		return f
	}
	p.markMovedOn(s, s.Comparison)
	p.markLostLinks(s)
	f.Differences = p.remaining(s, s.Comparison)
	f.Action = worst(f.Differences)
	for _, d := range f.Differences {
		if d.Action == f.Action {
			f.Changes = append(f.Changes, d.Path)
		}
	}
	if f.Action == schema.None && s.isImported() && !p.input.isWithoutDrift() {
		f.Action = min(schema.Update, worst(s.Plan(s.Refresh(value.Null, s.Object()))))
	}
	if f.Tainted {
		f.Action = schema.Replace
	}
	if p.pullTriggers(f) {
		s.Action = schema.Replace
		done.forgetObject()
	}
	p.holdToPlan(f)
	return f
}

// remaining are the differences that the plan acts on, given what is assumed.
func (p *planner) remaining(s *Resource, c *Comparison) []Difference {
	if c == nil {
		return nil
	}
	assuming := p.input.Assuming
	if assuming == nil {
		return c.Differences
	}
	return slices.DeleteFunc(slices.Clone(c.Differences), func(d Difference) bool {
		// An adoption corrects which labels the state tracks.
		return (assuming.Adopts != nil && assuming.Adopts(s.Addr, &d)) || (assuming.Adopted[s.Addr] && d.IsMistracked()) ||
			(assuming.withoutDrift && (d.Origin == Outside || d.Unwanted))
	})
}

// pullTriggers reports whether replace_triggered_by replaces a resource.
func (p *planner) pullTriggers(f *Forecast) bool {
	if f.Action == schema.Replace {
		return false
	}
	for _, trigger := range f.Instance.Triggers() {
		var cause *Forecast
		if trigger.Instance == nil {
			cause = p.outlookOf(trigger.Group).triggering
		} else {
			cause = p.withMarks(p.forecast(trigger.Instance))
			if !cause.triggers() || (len(trigger.Path) > 0 && !p.changesAt(cause, trigger.Path)) {
				continue
			}
		}
		if cause != nil {
			f.Action, f.Trigger, f.Changes = schema.Replace, cause, nil
			return true
		}
	}
	return false
}

func (p *planner) changesAt(f *Forecast, path addr.Path) bool {
	before, after := p.attributes(f)
	now := after.At(path)
	// A new object has null where a refreshed one has "", 0 or an empty collection.
	if f.isUnborn() && (lacks(after, path[0].Name) || (now.IsNull() && !before.At(path).IsNull())) {
		return true
	}
	return !isUnevaluated(now) && !isAlike(before.At(path), now)
}

func lacks(attrs value.Value, name string) bool {
	_, has := attrs.Attrs()[name]
	return !has
}

// outlook is what the plan does to a group of instances as a whole.
type outlook struct {
	group eval.Group
	// pending is its first change of any kind, triggering the first that sets off
	// a trigger, and unborn the first whose values only the apply tells.
	pending, triggering, unborn *Forecast
}

func (p *planner) outlookOf(group eval.Group) *outlook {
	if o := p.outlooks[group.Addr()]; o != nil && o.group == group {
		return o
	}
	o := &outlook{group: group}
	instances, known := group.Instances()
	configured := make(map[addr.Instance]bool, len(instances))
	for _, instance := range instances {
		f := p.withMarks(p.forecast(instance))
		if configured[f.Addr] = true; f.IsPending() && o.pending == nil {
			o.pending = f
		}
		if f.triggers() && o.triggering == nil {
			o.triggering = f
		}
		if (f.isUnborn() || f.Deferred) && o.unborn == nil {
			o.unborn = f
		}
	}
	for _, address := range p.recordedIn(group) {
		if known && o.pending == nil && (!configured[address] || p.deposed()[address]) {
			o.pending = &Forecast{Addr: address, Action: schema.Delete}
		}
	}
	p.outlooks[group.Addr()] = o
	return o
}

// recordedIn lists the addresses that the state has for a group.
func (p *planner) recordedIn(group eval.Group) []addr.Instance {
	if p.recorded == nil {
		p.recorded = map[addr.Instance][]addr.Instance{}
		for _, address := range sortedAddresses(p.entries) {
			p.recorded[address.Resource()] = append(p.recorded[address.Resource()], address)
			if block := address.Block(); block != address.Resource() {
				p.recorded[block] = append(p.recorded[block], address)
			}
		}
	}
	return p.recorded[group.Addr()]
}
