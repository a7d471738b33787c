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

// verdict is how one scenario went. Each list holds a line for each address at fault.
type verdict struct {
	*scenario
	// acted says whether the real plan does anything before the adoption.
	acted bool
	// isInPlace is set only under Options.PlanOnly.
	isInPlace bool
	// creations counts the addresses that the plan or the scan would create or replace.
	creations                           int
	mispredicted, mispredictedCreations []string
	falseAlarms                         []string
	plain, asked                        *outcome
}

// outcome is how one adoption of a scenario went.
type outcome struct {
	*scenario
	// acts says whether the real plan still does anything.
	acts                   bool
	falseClaims, newDamage []string
	refusals               []reconcile.Refusal
	remaining              []string
	stateOnly              bool
}

func (o *outcome) isRefused() bool { return o.acts && len(o.refusals) > 0 }

func (v *verdict) faults() []string {
	faults := slices.Concat(v.mispredicted, v.falseAlarms)
	for _, o := range []*outcome{v.plain, v.asked} {
		faults = slices.Concat(faults, o.falseClaims, o.newDamage)
		if o.acts && (v.fixed || !o.isRefused()) {
			faults = append(faults, "not fixed: "+strings.Join(o.remaining, ", "))
		}
	}
	return faults
}

func judge(s *scenario, seen *observation) *verdict {
	before := s.own(seen.before)
	v := &verdict{scenario: s, acted: len(before) > 0}
	v.plain, v.asked = s.judgeAdoption(before, seen.plain), s.judgeAdoption(before, seen.asked)
	v.judgeScan(before, seen.report.Findings)
	v.plain.judgeRemovals(seen.plain.Fixes, func(reconcile.Finding) bool { return false })
	v.asked.judgeRemovals(seen.asked.Fixes, s.wasDeleted)
	return v
}

func (s *scenario) judgeAdoption(before map[string]testbed.Action, done adopted) *outcome {
	o, after := &outcome{scenario: s}, s.own(done.after)
	for _, refusal := range done.Refusals {
		if s.owns(refusal.Finding) && refusal.Reason != "" {
			o.refusals = append(o.refusals, refusal)
		}
	}
	for _, fix := range done.Fixes {
		// Ending an attachment conflict leaves attaching a detached disk to the person, and says so.
		if s.owns(fix.Finding) && diag.Code(fix.RemainsCode) == diag.Reattach {
			o.refusals = append(o.refusals, reconcile.Refusal{Finding: fix.Finding, Code: fix.RemainsCode, Reason: fix.Remains})
		}
	}
	o.judgeMatches(done.Fixes)
	for _, address := range slices.Sorted(maps.Keys(after)) {
		action := after[address]
		if done.stateOnly[address] {
			o.stateOnly = true
			continue
		}
		o.acts, o.remaining = true, append(o.remaining, fmt.Sprintf("%s %s", action, address))
		if action != testbed.Update && action != before[address] {
			o.newDamage = append(o.newDamage, fmt.Sprintf("new damage: the plan would now %s %s", action, address))
		}
		// A fix may say what remains, but only beside a refusal is that no claim to be done.
		if slices.ContainsFunc(done.Fixes, func(fix reconcile.Fix) bool {
			return *fix.Finding.Address == address && (fix.Remains == "" || len(o.refusals) == 0)
		}) {
			o.falseClaims = append(o.falseClaims, fmt.Sprintf("false claim: the plan would still %s %s", action, address))
		}
	}
	return o
}

func (v *verdict) judgeScan(planned map[string]testbed.Action, findings []reconcile.Finding) {
	predicted := map[string]testbed.Action{}
	for _, f := range findings {
		if !v.owns(f) {
			continue
		}
		predicted[*f.Address] = testbed.Action(f.Plan)
		if f.Plan == reconcile.ActionUpdateWithStop {
			predicted[*f.Address] = testbed.Update // A plan shows it as any other update.
		}
		if f.Severity != reconcile.SeverityInfo && !v.acted && !v.did("lose boot disk") {
			v.falseAlarms = append(v.falseAlarms, fmt.Sprintf("false alarm: %s: %s", *f.Address, f.Summary))
		}
	}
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

// judgeMatches catches what no plan can: an address bound to a similar object that is not its own.
// Every rename here keeps the old name within the new one.
func (o *outcome) judgeMatches(fixes []reconcile.Fix) {
	for _, fix := range fixes {
		if f := fix.Finding; o.owns(f) && f.FormerObject != "" && !strings.Contains(path.Base(f.Object), path.Base(f.FormerObject)) {
			o.falseClaims = append(o.falseClaims, fmt.Sprintf("false claim: %s is bound to %s", *f.Address, f.Object))
		}
	}
}

// judgeRemovals catches the other way to an empty plan: dropping what was only moved.
func (o *outcome) judgeRemovals(fixes []reconcile.Fix, mayGo func(reconcile.Finding) bool) {
	for _, fix := range fixes {
		if f := fix.Finding; o.owns(f) && fix.Removed && !mayGo(f) {
			o.falseClaims = append(o.falseClaims, fmt.Sprintf("false claim: %s is taken out of the configuration", *f.Address))
		}
	}
}

// isBoundToRefuse holds when every refusal is one that gcedrift's rules demand.
func (o *outcome) isBoundToRefuse() bool {
	return o.isRefused() && !slices.ContainsFunc(o.refusals, func(r reconcile.Refusal) bool {
		isDeletion := isReportedGone(r.Finding) && o.wasDeleted(r.Finding)
		return !isDeletion && !slices.Contains(outOfReach, diag.Code(r.Code))
	})
}

// isReportedGone holds for what is configured and not live. After a refresh, the state lacks it too.
func isReportedGone(f reconcile.Finding) bool {
	return f.Kind == reconcile.KindDeleted || (f.Kind == reconcile.KindPending && f.Plan == reconcile.ActionCreate)
}

// wasDeleted is taken from the scenario, not the report.
func (s *scenario) wasDeleted(f reconcile.Finding) bool {
	return s.did("delete") || s.did(deletedBy[f.Type]...)
}

// deletedBy lists the other changes that delete an object of a type.
var deletedBy = map[string][]string{
	"google_compute_attached_disk":                   {"detach disk"},
	"google_compute_disk_resource_policy_attachment": {"move to another region"},
	"google_compute_instance_group_membership":       {"remove member"},
	"google_compute_project_metadata_item":           {"remove metadata"},
}

func (s *scenario) did(changes ...string) bool {
	return slices.ContainsFunc(s.changes, func(name string) bool { return slices.Contains(changes, strings.TrimSuffix(name, onAll)) })
}

func (s *scenario) owns(f reconcile.Finding) bool {
	return f.Address != nil && scenarioID.FindString(*f.Address) == s.id
}

func (s *scenario) own(actions map[string]testbed.Action) map[string]testbed.Action {
	own := maps.Clone(actions)
	maps.DeleteFunc(own, func(address string, _ testbed.Action) bool { return scenarioID.FindString(address) != s.id })
	return own
}

// outOfReach are the refusals whose fix lies in a downloaded module, the environment or the cloud.
var outOfReach = []diag.Code{diag.DownloadedModule, diag.OutsideInput, diag.BrokenObject}
