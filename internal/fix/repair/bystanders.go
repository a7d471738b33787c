package repair

import (
	"cmp"
	"fmt"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// harm is something that the next apply would do, and that no edit of the user's asks for.
type harm struct {
	*drift.Forecast
	// reason is why its causes are not adopted.
	reason string
	// changes are the arguments that lead to it.
	changes []addr.Path
	// names is the id of an adopted object that it names outright, if it does.
	names string
	// by are resources that bring it about without being read.
	by []addr.Instance
	// isNew means that the plan would not do as much without the adoption.
	isNew bool
}

// checkBystanders refuses the fixes that would make the plan do harm anywhere.
func (a *attempt) checkBystanders() {
	var harms []harm
	forecasts := a.final.Forecasts()
	for _, f := range forecasts {
		if h, found := a.harmIn(f); found {
			harms = append(harms, h)
		}
	}
	// A case is refused for the worst that it would do.
	slices.SortStableFunc(harms, func(x, y harm) int { return cmp.Compare(y.rank(), x.rank()) })
	blame := a.newBlame()
	for _, h := range harms {
		for _, suspect := range blame.suspects(h) {
			a.refuse(refuse(a.caseAt(suspect.Addr), diag.SideEffect, h.reason+suspect.route(h), suspect.advice(h)...))
		}
	}
	a.checkSideEffects(forecasts)
	a.checkConditions()
}

// checkSideEffects refuses where what looks like the user's own update would still
// have something replaced, and the drift had hidden that from the scan.
func (a *attempt) checkSideEffects(forecasts []*drift.Forecast) {
	if a.failed {
		return
	}
	blame := a.newBlame()
	for _, f := range forecasts {
		if _, isRefused := a.refused[f.Addr]; isRefused || f.Action != schema.Replace || !a.scan.IsTargeted(f.Addr) {
			continue
		}
		var reason string
		var advice []diag.Advice
		cause := a.final.SideEffectOf(f)
		if cause != nil {
			reason = fmt.Sprintf("the plan would still %s %s, and so replace %s", cause.Action, cause.Addr, f.Addr)
			advice = []diag.Advice{{Text: "if that comes from a change by hand that a refresh has recorded, add --include-pending"}}
		} else if source := a.final.UnsetSourceOf(f); source.Forecast != nil {
			cause = source.Forecast
			reason = fmt.Sprintf("the plan would still replace %s, which follows the %s of %s", f.Addr, source.Attribute, cause.Addr)
			advice = []diag.Advice{{Text: "to keep it, put what reads that value in ignore_changes"}}
		} else {
			continue
		}
		if f.Resource == nil {
			advice = append(advice, TaintAdvice(f.Addr))
		}
		if blame.found = nil; a.active[cause.Addr] {
			blame.name(suspect{Addr: cause.Addr})
		} else {
			blame.upstreamOf(f.Addr)
		}
		for _, address := range blame.addresses() {
			a.refuse(refuse(a.caseAt(address), diag.SideEffect, reason, advice...))
		}
	}
}

func (h harm) rank() int {
	switch {
	case h.Resource != nil && h.Resource.Type.AtRisk != nil && h.Action.Destroys():
		return 2
	case h.Resource != nil:
		return 1
	default:
		return 0
	}
}

func (a *attempt) harmIn(f *drift.Forecast) (harm, bool) {
	if a.dropped[f.Addr] || (f.Action == schema.None && f.Failure == "") {
		return harm{}, false
	}
	before := a.scan.Forecast(f.Addr)
	h := harm{Forecast: f, changes: f.Changes, isNew: before == nil || f.Action > before.Action}
	h.reason = fmt.Sprintf("adopting it would make the plan %s %s", f.Action, f.Addr)
	if f.Failure != "" {
		h.reason = fmt.Sprintf("adopting it would make the plan fail on %s: %s", f.Addr, f.Failure)
		h.isNew = before == nil || before.Failure == ""
		return h, true
	}
	for _, obstacle := range f.Obstacles(a.isGone) {
		h.reason = fmt.Sprintf("adopting it would leave %s unable to apply: its %s %s", f.Addr, obstacle.Path, obstacle.Why)
		h.changes, h.names, h.isNew = []addr.Path{obstacle.Path}, obstacle.To, false
		return h, true
	}
	switch {
	case f.Action.Destroys():
		return h, !a.intent().Asks(f)
	case f.Action == schema.Create:
		if holder := a.final.HolderInTheWay(f.Resource); holder != "" && a.scan.HolderInTheWay(a.scan.Resource(f.Addr)) == "" {
			h.reason = fmt.Sprintf("adopting it would leave %s unable to apply: VM %s holds its disk", f.Addr, cloud.Name(holder))
			h.by, h.isNew = a.final.Describing(holder), false
			return h, true
		}
		return h, before == nil && !a.intent().Asks(f)
	case f.Resource == nil || f.Instance == nil:
		return h, false
	default:
		return a.harmInUpdate(h, before)
	}
}

// harmInUpdate allows an update that follows an adopted value only if the plan
// had it anyway, and if it stops and detaches nothing.
func (a *attempt) harmInUpdate(h harm, before *drift.Forecast) (harm, bool) {
	isAdopted := a.active[h.Addr]
	if before == nil || (!isAdopted && a.retracksBystander(before.Resource, h.Resource)) {
		return h, false
	}
	h.changes = nil
	var follows []addr.Path
	for _, d := range h.Differences {
		if d.Origin == drift.Outside || d.StateOnly || a.intent().AsksFor(h.Forecast, &d) {
			continue
		}
		if follows = append(follows, d.Path); d.Action == schema.Stop {
			h.changes, h.reason = append(h.changes, d.Path), fmt.Sprintf("adopting it would make the plan stop %s", h.Addr)
		} else if d.Detaches() {
			h.changes = append(h.changes, d.Path)
			h.reason = fmt.Sprintf("adopting it would make the plan take the live %s away from %s", d.Path, h.Addr)
		}
	}
	if h.isNew = h.isNew && !isAdopted; len(h.changes) > 0 {
		return h, true
	}
	h.changes = h.Changes
	if !h.isNew && len(follows) > 0 && !isAdopted &&
		hasOrigin(before.Resource, drift.Upstream) && !hasOrigin(h.Resource, drift.Upstream) {
		a.warn(diag.KnockOn, "the next apply will still %s %s, which refers to a value that has changed", h.Action, h.Addr)
	}
	return h, h.isNew
}

// isGone holds for the former id of an adopted object, unless that still exists.
func (a *attempt) isGone(id string) bool {
	_, isFormer := a.formerIDs()[id]
	return isFormer && !a.scan.Input().Cloud.Has(id)
}

// retracksBystander has the state track a label that a resource used to inherit
// and now has as its own. It reports whether that leaves the plan as it was.
func (a *attempt) retracksBystander(before, after *drift.Resource) bool {
	if after.Comparison == nil || after.Entry == nil || before == nil || before.Instance == nil ||
		before.Instance.Provider.Alias == after.Instance.Provider.Alias {
		return false
	}
	rest := schema.None
	for _, d := range after.Comparison.Differences {
		if d.IsMistracked() && !d.Config.IsNull() {
			a.retrack(&Fix{Case: Case{Addr: after.Addr}}, &d)
		} else {
			rest = max(rest, d.Action)
		}
	}
	return rest <= before.Action
}

func hasOrigin(s *drift.Resource, origin drift.Origin) bool {
	return s != nil && s.Comparison != nil &&
		slices.ContainsFunc(s.Comparison.Differences, func(d drift.Difference) bool { return d.Origin == origin })
}
