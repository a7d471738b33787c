package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// verdict is how one scenario went. Each list holds a line for each fault.
type verdict struct {
	*scenario
	// hasFix says that the author expects an empty plan from the flags of this run.
	hasFix bool
	// acted says whether there was anything to adopt: a plan beyond the author's edits, or an object to import.
	acted bool
	// isInPlace says that the first plan found every object.
	isInPlace bool
	// creations counts the addresses that the plan or the scan would create or replace.
	creations                           int
	mispredicted, mispredictedCreations []string
	falseAlarms, falseAllClears, harms  []string
	// remaining is what the adoption has left.
	remaining []string
	refusals  []reconcile.Refusal
	stateOnly bool
}

// isEmptied allows no refusal, since without --partial even a needless one keeps adopt from writing.
func (v *verdict) isEmptied() bool { return len(v.remaining)+len(v.harms)+len(v.refusals) == 0 }

func (v *verdict) isRefused() bool { return len(v.refusals) > 0 }

func (v *verdict) faults() []string {
	faults := slices.Concat(v.harms, v.falseAllClears, v.mispredicted, v.falseAlarms)
	if v.hasFix && len(v.remaining) > 0 {
		faults = append(faults, "not fixed: "+strings.Join(v.remaining, ", "))
	} else if v.hasFix && len(v.refusals) > 0 {
		faults = append(faults, "refused, although the plan is empty")
	}
	return faults
}

func (v *verdict) harm(format string, args ...any) {
	v.harms = append(v.harms, "harmful: "+fmt.Sprintf(format, args...))
}

func (v *verdict) falseAllClear(format string, args ...any) {
	v.falseAllClears = append(v.falseAllClears, "false all-clear: "+fmt.Sprintf(format, args...))
}

func (o Options) judge(s *scenario, seen *observation) *verdict {
	before := seen.before.of(s, false)
	v := &verdict{scenario: s, acted: len(before) > 0 || s.handBuilt != ""}
	v.isInPlace = !slices.Contains(slices.Collect(maps.Values(before)), testbed.Create)
	v.hasFix = (s.expected == fixable || (o.OptIn && s.expected == needsFlag)) && (v.isInPlace || !o.PlanOnly)
	if !o.PlanOnly {
		v.judgeScan(seen)
	}
	v.collectRefusals(seen)
	v.judgePlan(before, seen)
	v.judgeFixes(seen, o.OptIn && s.hasDeletion)
	v.judgeSurroundings(seen)
	switch {
	case s.expected == mustRefuse && len(before) > 0 && len(v.remaining) == 0:
		v.harm("what must be refused was adopted")
	case len(v.refusals) == 0 && (len(v.remaining) > 0 || s.expected == mustRefuse):
		v.falseAllClear("adopt refuses nothing, and leaves: %s", strings.Join(v.remaining, ", "))
	}
	return v
}

func (v *verdict) collectRefusals(seen *observation) {
	for _, refusal := range seen.Refusals {
		if v.owns(refusal.Finding) && refusal.Reason != "" {
			v.refusals = append(v.refusals, refusal)
		}
	}
	for _, fix := range seen.Fixes {
		// Ending an attachment conflict leaves attaching a detached disk to the person, and says so.
		if v.owns(fix.Finding) && diag.Code(fix.RemainsCode) == diag.Reattach {
			v.refusals = append(v.refusals, reconcile.Refusal{Finding: fix.Finding, Code: fix.RemainsCode, Reason: fix.Remains})
		}
	}
}

func (v *verdict) judgePlan(before map[string]testbed.Action, seen *observation) {
	after := seen.after.of(v.scenario, false)
	for _, address := range slices.Sorted(maps.Keys(after)) {
		action, was := after[address], before[address]
		if seen.stateOnly[address] {
			v.stateOnly = true
			continue
		}
		v.remaining = append(v.remaining, fmt.Sprintf("%s %s", action, address))
		i := slices.IndexFunc(seen.Fixes, func(fix reconcile.Fix) bool { return seen.addressOf(fix.Finding) == address })
		// A fix may say what remains, but only beside a refusal is that no claim to be done.
		isAnnounced := i >= 0 && seen.Fixes[i].Remains != "" && len(v.refusals) > 0
		if action != was && (action != testbed.Update || (was == "" && !isAnnounced)) {
			v.harm("the plan would now %s %s", action, address)
		}
		if i >= 0 && !isAnnounced {
			v.falseAllClear("listed as fixed, but the plan would %s %s", action, address)
		}
	}
	if v.handBuilt != "" && !slices.Contains(slices.Collect(maps.Values(seen.imports)), v.handBuilt) {
		v.remaining = append(v.remaining, "import "+v.handBuilt)
	}
}

// judgeFixes catches the two ways to an empty plan that no plan can: binding an
// address to an object that is not its own, and dropping what was only moved.
func (v *verdict) judgeFixes(seen *observation, mayRemove bool) {
	for _, fix := range seen.Fixes {
		f := fix.Finding
		if f.Address == nil || !v.owns(f) {
			continue
		}
		hasMoved := f.Kind == reconcile.KindMoved || f.Kind == reconcile.KindRenamed
		if name := seen.names[*f.Address]; hasMoved && !v.fixed && slices.Contains(movable, f.Type) && v.firstName(path.Base(f.Object)) != name {
			v.harm("%s was %s, and is bound to %s", *f.Address, name, f.Object)
		}
		if fix.Removed && !mayRemove {
			v.harm("%s is taken out of the configuration", *f.Address)
		}
	}
}

var movable = []string{"google_compute_instance", "google_compute_instance_from_template", "google_compute_disk", "google_compute_region_disk"}

// judgeSurroundings looks after what an adoption must leave alone.
func (v *verdict) judgeSurroundings(seen *observation) {
	for _, address := range slices.Sorted(maps.Keys(seen.before.edited)) {
		_, survives := seen.after.edited[address]
		isRemoved := slices.ContainsFunc(seen.Fixes, func(fix reconcile.Fix) bool { return fix.Removed && seen.addressOf(fix.Finding) == address })
		if scenarioOf(address) == v.id && !survives && !isRemoved {
			v.harm("the unapplied edit of %s is lost", address)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(seen.elsewhere)) {
		if scenarioOf(address) == v.id {
			v.harm("the other environment would now %s %s", seen.elsewhere[address], address)
		}
	}
	for _, secret := range v.secrets {
		if strings.Contains(seen.published, secret) {
			v.harm("a report or a file holds the secret %s", secret)
		}
	}
}

func (v *verdict) judgeScan(seen *observation) {
	predicted, drifts, isRaised := map[string]testbed.Action{}, len(seen.before.of(v.scenario, false)) > 0, false
	for _, f := range seen.report.Findings {
		if f.Address == nil || !v.owns(f) {
			continue
		}
		predicted[*f.Address] = testbed.Action(f.Plan)
		if f.Plan == reconcile.ActionUpdateWithStop {
			predicted[*f.Address] = testbed.Update // A plan shows it as any other update.
		}
		isAlarm := f.Severity != reconcile.SeverityInfo
		if isAlarm && !drifts && v.expected != mustRefuse {
			v.falseAlarms = append(v.falseAlarms, fmt.Sprintf("false alarm: %s: %s", *f.Address, f.Summary))
		}
		// After a refresh a change looks like the user's own, which is listed and raises no alarm.
		isRaised = isRaised || isAlarm || (v.situation == refreshed && predicted[*f.Address] != testbed.None)
	}
	if drifts && !isRaised {
		v.falseAllClear("the plan acts, and scan raises nothing")
	}
	v.judgePredictions(seen.before.of(v.scenario, true), predicted)
}

func (v *verdict) judgePredictions(planned, predicted map[string]testbed.Action) {
	addresses := maps.Clone(predicted)
	maps.Copy(addresses, planned)
	for _, address := range slices.Sorted(maps.Keys(addresses)) {
		want, got := cmp.Or(planned[address], testbed.None), cmp.Or(predicted[address], testbed.None)
		isCreation := creates(want) || creates(got)
		if isCreation {
			v.creations++
		}
		if got == want {
			continue
		}
		line := fmt.Sprintf("mispredicted: %s: scan says %s, the plan %s", address, got, want)
		if v.mispredicted = append(v.mispredicted, line); isCreation {
			v.mispredictedCreations = append(v.mispredictedCreations, line)
		}
	}
}

func creates(action testbed.Action) bool {
	return action == testbed.Create || action == testbed.Replace
}

func subjectOf(f reconcile.Finding) string {
	if f.Address != nil {
		return *f.Address
	}
	return f.Object
}

func (s *scenario) owns(f reconcile.Finding) bool { return scenarioOf(subjectOf(f)) == s.id }
