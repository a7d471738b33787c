package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/testbed"
	"gcedrift/reconcile"
)

// verdict is how one scenario went. Each list holds a line for each address at fault.
type verdict struct {
	*scenario
	// acted and acts say whether the real plan does anything before and after the adoption.
	acted, acts bool
	// grave counts the addresses that the plan or the scan would create or replace.
	grave                               int
	mispredicted, gravelyMispredicted   []string
	falseAlarms, falseClaims, newDamage []string
	refusals                            []reconcile.Refusal
	remaining                           []string
	stateOnly                           bool
}

func (v *verdict) isRefused() bool { return v.acts && len(v.refusals) > 0 }

func (v *verdict) isUnexplained() bool { return v.acts && len(v.refusals) == 0 }

func (v *verdict) faults() []string {
	faults := slices.Concat(v.mispredicted, v.falseAlarms, v.falseClaims, v.newDamage)
	if v.isUnexplained() || (v.fixed && v.acts) {
		faults = append(faults, "not fixed: "+strings.Join(v.remaining, ", "))
	}
	return faults
}

func judge(s *scenario, seen *observation) *verdict {
	v := &verdict{scenario: s}
	before, after := s.own(seen.before), s.own(seen.after)
	v.acted = len(before) > 0
	v.judgeScan(before, seen.report.Findings)
	for _, refusal := range seen.adoption.Refusals {
		if s.owns(refusal.Finding) && refusal.Reason != "" {
			v.refusals = append(v.refusals, refusal)
		}
	}
	for _, fix := range seen.adoption.Fixes {
		// Ending a fight over a detached disk leaves attaching it to the person, and says so.
		if s.owns(fix.Finding) && strings.HasPrefix(fix.Remains, "one apply remains") {
			v.refusals = append(v.refusals, reconcile.Refusal{Finding: fix.Finding, Reason: fix.Remains})
		}
	}
	v.judgeMatches(seen.adoption.Fixes)
	for _, address := range slices.Sorted(maps.Keys(after)) {
		action := after[address]
		if seen.stateOnly[address] {
			v.stateOnly = true
			continue
		}
		v.acts, v.remaining = true, append(v.remaining, fmt.Sprintf("%s %s", action, address))
		if action != testbed.Update && action != before[address] {
			v.newDamage = append(v.newDamage, fmt.Sprintf("new damage: the plan would now %s %s", action, address))
		}
		// A fix may say what remains, but only beside a refusal is that no claim to be done.
		if slices.ContainsFunc(seen.adoption.Fixes, func(fix reconcile.Fix) bool {
			return *fix.Finding.Address == address && (fix.Remains == "" || len(v.refusals) == 0)
		}) {
			v.falseClaims = append(v.falseClaims, fmt.Sprintf("false claim: the plan would still %s %s", action, address))
		}
	}
	return v
}

func (v *verdict) judgeScan(planned map[string]testbed.Action, findings []reconcile.Finding) {
	predicted := map[string]testbed.Action{}
	for _, f := range findings {
		if !v.owns(f) {
			continue
		}
		// A plan shows an update that needs a stop as any other.
		predicted[*f.Address] = testbed.Action(strings.TrimSuffix(string(f.Plan), "-with-stop"))
		if f.Severity != reconcile.SeverityInfo && !v.acted && !v.did("lose boot disk") {
			v.falseAlarms = append(v.falseAlarms, fmt.Sprintf("false alarm: %s: %s", *f.Address, f.Summary))
		}
	}
	addresses := maps.Clone(predicted)
	maps.Copy(addresses, planned)
	for _, address := range slices.Sorted(maps.Keys(addresses)) {
		want, got := cmp.Or(planned[address], testbed.None), cmp.Or(predicted[address], testbed.None)
		isGrave := slices.ContainsFunc([]testbed.Action{want, got}, func(a testbed.Action) bool { return a == testbed.Create || a == testbed.Replace })
		if isGrave {
			v.grave++
		}
		if got == want {
			continue
		}
		line := fmt.Sprintf("mispredicted: %s: scan says %s, the plan %s", address, got, want)
		if v.mispredicted = append(v.mispredicted, line); isGrave {
			v.gravelyMispredicted = append(v.gravelyMispredicted, line)
		}
	}
}

// judgeMatches catches what no plan can: an address bound to its twin's object.
// Every rename here keeps the old name within the new one.
func (v *verdict) judgeMatches(fixes []reconcile.Fix) {
	for _, fix := range fixes {
		if f := fix.Finding; v.owns(f) && f.FormerObject != "" && !strings.Contains(path.Base(f.Object), path.Base(f.FormerObject)) {
			v.falseClaims = append(v.falseClaims, fmt.Sprintf("false claim: %s is bound to %s", *f.Address, f.Object))
		}
	}
}

// isBoundToRefuse holds when every refusal is one that gcedrift's rules demand.
// Whether an object was really deleted is taken from the scenario, not the report.
func (v *verdict) isBoundToRefuse() bool {
	return v.isRefused() && !slices.ContainsFunc(v.refusals, func(r reconcile.Refusal) bool {
		if strings.Contains(r.Reason, "never removed unasked") {
			return !v.did("delete") && !v.did(deletedBy[r.Finding.Type]...)
		}
		return !forbidden.MatchString(r.Reason)
	})
}

// deletedBy lists the other changes that delete an object of a type.
var deletedBy = map[string][]string{
	"google_compute_attached_disk":                   {"detach disk"},
	"google_compute_disk_resource_policy_attachment": {"move to another region"},
	"google_compute_instance_group_membership":       {"remove member"},
	"google_compute_project_metadata_item":           {"remove metadata"},
}

var forbidden = regexp.MustCompile(`is downloaded from|is set by TF_VAR_|default_labels give it|only a change in the cloud`)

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
