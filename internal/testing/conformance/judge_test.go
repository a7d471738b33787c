package conformance

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// The suite is worth only as much as its judge, so each fault must miss its figure.
func TestEachFaultMissesItsFigure(t *testing.T) {
	address := "google_compute_disk.s001_data"
	planned := func(action testbed.Action) map[string]testbed.Action {
		return map[string]testbed.Action{address: action}
	}
	finding := reconcile.Finding{Address: &address, Plan: reconcile.ActionUpdateWithStop, Severity: reconcile.SeverityOutage}
	const (
		created, predicted, alarm = "Creates and replacements predicted", "Every action predicted", "Alarms where the plan is empty"
		empty, refused            = "Empty plan after one adopt, with both flags", "The rest: refused, with a reason"
		allowed                   = "With neither flag, where the rules allow a fix"
		claimed, damage           = "Claimed fixed while the plan acts", "New creates, replacements or deletes"
	)
	refusing := func(kind reconcile.Kind, plan reconcile.Action, after testbed.Action) adopted {
		refusal := reconcile.Refusal{Finding: reconcile.Finding{Address: &address, Kind: kind, Plan: plan}, Reason: "because"}
		return adopted{Adoption: reconcile.Adoption{Refusals: []reconcile.Refusal{refusal}}, after: planned(after)}
	}
	refusesAs := func(kind reconcile.Kind, plan reconcile.Action) func(*observation) {
		return func(o *observation) { o.plain = refusing(kind, plan, testbed.Update) }
	}
	for name, test := range map[string]struct {
		spoil  func(*observation)
		change string
		missed []string
	}{
		"no fault": {func(*observation) {}, "", nil},
		"another's address": {func(o *observation) {
			o.plain.after = map[string]testbed.Action{"google_compute_disk.s0011_data": testbed.Replace}
		}, "", nil},
		"unseen replacement": {func(o *observation) { o.before = planned(testbed.Replace) }, "", []string{created, predicted}},
		"false alarm":        {func(o *observation) { o.before = nil }, "", []string{predicted, alarm}},
		"false claim": {func(o *observation) {
			o.plain.after = planned(testbed.Update)
		}, "", []string{refused, claimed, allowed}},
		"false claim when asked": {func(o *observation) { o.asked.after = planned(testbed.Update) }, "", []string{empty, refused, claimed}},
		"silence": {func(o *observation) {
			o.asked = adopted{after: planned(testbed.Update)}
		}, "", []string{empty, refused}},
		"damage beside a refusal": {func(o *observation) {
			o.plain = refusing(reconcile.KindChanged, reconcile.ActionUpdate, testbed.Delete)
		}, "", []string{damage, allowed}},
		"proven state-only": {func(o *observation) {
			o.asked.after, o.asked.stateOnly = planned(testbed.Update), map[string]bool{address: true}
		}, "", nil},
		"bound to another's object": {func(o *observation) {
			o.plain.Fixes[0].Finding.FormerObject, o.plain.Fixes[0].Finding.Object = "disks/s001-a", "disks/s001-b-new"
		}, "", []string{claimed}},
		"move taken for a deletion":  {refusesAs(reconcile.KindDeleted, reconcile.ActionCreate), "rename", []string{allowed}},
		"deletion refused":           {refusesAs(reconcile.KindDeleted, reconcile.ActionCreate), "delete", nil},
		"refreshed deletion refused": {refusesAs(reconcile.KindPending, reconcile.ActionCreate), "delete", nil},
		"edit beside a deletion":     {refusesAs(reconcile.KindPending, reconcile.ActionUpdate), "delete", []string{allowed}},

		"deletion removed":         {func(o *observation) { o.asked.Fixes[0].Removed = true }, "delete", nil},
		"deletion removed unasked": {func(o *observation) { o.plain.Fixes[0].Removed = true }, "delete", []string{claimed}},
		"move removed":             {func(o *observation) { o.asked.Fixes[0].Removed = true }, "rename", []string{claimed}},
	} {
		seen := &observation{before: planned(testbed.Update), report: reconcile.Report{Findings: []reconcile.Finding{finding}}}
		seen.plain.Fixes, seen.asked.Fixes = []reconcile.Fix{{Finding: finding}}, []reconcile.Fix{{Finding: finding}}
		test.spoil(seen)
		var missed []string
		for _, f := range figures {
			if _, met := f.over([]*verdict{judge(&scenario{id: "s001", changes: []string{test.change}}, seen)}, ""); !met {
				missed = append(missed, f.name)
			}
		}
		if got, want := strings.Join(missed, "; "), strings.Join(test.missed, "; "); got != want {
			t.Errorf("%s: missed %q, want %q", name, got, want)
		}
	}
}
