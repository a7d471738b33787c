package conformance

import (
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/testbed"
	"gcedrift/reconcile"
)

func TestScenariosParseAndFollowFromTheSeed(t *testing.T) {
	for n := range 200 {
		first, err := generate(3, n)
		if err != nil {
			t.Fatal(err)
		}
		if second, _ := generate(3, n); !maps.Equal(first.files, second.files) {
			t.Errorf("%s differs between two runs", first)
		}
		for name, text := range first.files {
			if !strings.Contains(name, first.id) {
				t.Errorf("%s: %s could be another scenario's file", first, name)
			}
			if _, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos); strings.HasSuffix(name, ".tf") && diagnostics.HasErrors() {
				t.Errorf("%s: %v", first, diagnostics)
			}
		}
	}
}

// The suite is worth only as much as its judge, so each fault must miss its figure.
func TestEachFaultMissesItsFigure(t *testing.T) {
	address := "google_compute_disk.s001_data"
	planned := func(action testbed.Action) map[string]testbed.Action {
		return map[string]testbed.Action{address: action}
	}
	finding := reconcile.Finding{Address: &address, Plan: reconcile.ActionUpdateWithStop, Severity: reconcile.SeverityOutage}
	const (
		grave, predicted, alarm = "Creates and replacements predicted", "Every action predicted", "Alarms where the plan is empty"
		empty, refused          = "Empty plan after one adopt", "The rest: refused, with a reason"
		allowed                 = "Empty plan, where the rules allow a fix"
		claimed, damage         = "Claimed fixed while the plan acts", "New creates, replacements or deletes"
	)
	for name, test := range map[string]struct {
		spoil  func(*observation)
		missed []string
	}{
		"no fault": {func(*observation) {}, nil},
		"another's address": {func(o *observation) {
			o.after = map[string]testbed.Action{"google_compute_disk.s0011_data": testbed.Replace}
		}, nil},
		"unseen replacement": {func(o *observation) { o.before = planned(testbed.Replace) }, []string{grave, predicted}},
		"false alarm":        {func(o *observation) { o.before = nil }, []string{predicted, alarm}},
		"false claim":        {func(o *observation) { o.after = planned(testbed.Update) }, []string{empty, refused, claimed, allowed}},
		"proven state-only":  {func(o *observation) { o.after, o.stateOnly = planned(testbed.Update), map[string]bool{address: true} }, nil},
		"silence":            {func(o *observation) { o.after, o.adoption.Fixes = planned(testbed.Update), nil }, []string{empty, refused, allowed}},
		"damage beside a refusal": {func(o *observation) {
			o.after, o.adoption = planned(testbed.Delete), reconcile.Adoption{Refusals: []reconcile.Refusal{{Finding: finding, Reason: "because"}}}
		}, []string{empty, damage, allowed}},
		"bound to a twin": {func(o *observation) {
			o.adoption.Fixes[0].Finding.FormerObject, o.adoption.Fixes[0].Finding.Object = "disks/s001-a", "disks/s001-b-new"
		}, []string{claimed}},
		"move taken for a deletion": {func(o *observation) {
			o.after, o.adoption = o.before, reconcile.Adoption{Refusals: []reconcile.Refusal{{Finding: finding, Reason: "a block is never removed unasked"}}}
		}, []string{empty, allowed}},
	} {
		seen := &observation{
			before: planned(testbed.Update), report: reconcile.Report{Findings: []reconcile.Finding{finding}},
			adoption: reconcile.Adoption{Fixes: []reconcile.Fix{{Finding: finding}}},
		}
		test.spoil(seen)
		var missed []string
		for _, f := range figures {
			if _, met := f.over([]*verdict{judge(&scenario{id: "s001"}, seen)}, ""); !met {
				missed = append(missed, f.name)
			}
		}
		if got, want := strings.Join(missed, "; "), strings.Join(test.missed, "; "); got != want {
			t.Errorf("%s: missed %q, want %q", name, got, want)
		}
	}
}
