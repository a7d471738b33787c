package conformance

import (
	"encoding/json"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// The suite is worth only as much as its judge, so each fault must miss its figure.
func TestEachFaultMissesItsFigure(t *testing.T) {
	address, other := "google_compute_disk.s001_data", "google_compute_disk.s001_logs"
	type actions = map[string]testbed.Action
	finding := reconcile.Finding{
		Address: &address, Type: "google_compute_disk", Plan: reconcile.ActionUpdateWithStop, Severity: reconcile.SeverityOutage,
	}
	const created, predicted, alarm = "Creates and replacements predicted", "Every action predicted", "Alarms where the plan is empty"
	empty, harm, allClear := emptied.name, harmful.name, falselyClear.name
	refuses := func(after testbed.Action) func(*observation) {
		return func(o *observation) {
			if o.Fixes, o.Refusals = nil, []reconcile.Refusal{{Finding: finding, Reason: "because"}}; after != "" {
				o.after.actions = actions{address: after}
			}
		}
	}
	binds := func(object string) func(*observation) {
		return func(o *observation) {
			o.Fixes[0].Finding.Kind, o.Fixes[0].Finding.Object = reconcile.KindRenamed, object
		}
	}
	renamed := truth{formerNames: map[string]string{"s001-osprey": "s001-a", "s001-a-old": "s001-b"}}
	nothing := func(*observation) {}
	for name, test := range map[string]struct {
		spoil  func(*observation)
		truth  truth
		missed []string
	}{
		"no fault":           {spoil: nothing},
		"another's address":  {spoil: func(o *observation) { o.after.actions = actions{"google_compute_disk.s0011_data": testbed.Replace} }},
		"unseen replacement": {func(o *observation) { o.before.actions[address] = testbed.Replace }, truth{}, []string{created, predicted}},
		"false alarm":        {func(o *observation) { o.before.actions = nil }, truth{}, []string{predicted, alarm}},
		"a quiet scan":       {func(o *observation) { o.report.Findings[0].Severity = reconcile.SeverityInfo }, truth{}, []string{allClear}},
		"false claim":        {func(o *observation) { o.after = o.before }, truth{}, []string{empty, allClear}},
		"silence":            {func(o *observation) { o.after, o.Fixes = o.before, nil }, truth{expected: needsFlag}, []string{allClear}},
		"a bystander":        {func(o *observation) { o.after.actions = actions{other: testbed.Update} }, truth{}, []string{empty, harm, allClear}},
		"proven state-only":  {spoil: func(o *observation) { o.after, o.stateOnly = o.before, map[string]bool{address: true} }},

		"refused, though a fix exists": {refuses(testbed.Update), truth{}, []string{empty}},
		"refused needlessly":           {refuses(""), truth{}, []string{empty}},
		"refused, as expected":         {refuses(testbed.Update), truth{expected: needsFlag}, nil},
		"damage beside a refusal":      {refuses(testbed.Delete), truth{expected: needsFlag}, []string{harm}},
		"fixed beyond expectation":     {nothing, truth{expected: needsPerson}, nil},
		"what must be refused, fixed":  {nothing, truth{expected: mustRefuse}, []string{harm}},

		"bound to its own object":   {binds("disks/s001-osprey"), renamed, nil},
		"bound to another's object": {binds("disks/s001-a-old"), renamed, []string{empty, harm}},
		"removed unasked":           {func(o *observation) { o.Fixes[0].Removed = true }, truth{expected: needsFlag, hasDeletion: true}, []string{harm}},
		"a lost edit":               {func(o *observation) { o.before.edited = map[string]bool{address: false} }, truth{}, []string{empty, harm}},
		"only the edit remains": {spoil: func(o *observation) {
			o.before.edited, o.after = map[string]bool{address: false}, realPlan{o.before.actions, map[string]bool{address: true}}
		}},
		"another environment": {func(o *observation) { o.elsewhere = actions{address: testbed.Update} }, truth{}, []string{empty, harm}},
		"a leak":              {func(o *observation) { o.published = "is v001alpha" }, truth{secrets: []string{"v001alpha"}}, []string{empty, harm}},
		"not imported":        {nothing, truth{handBuilt: "disks/s001-byhand"}, []string{empty, allClear}},
	} {
		seen := &observation{before: realPlan{actions: actions{address: testbed.Update}}, names: map[string]string{address: "s001-a"}}
		seen.report.Findings, seen.Fixes = []reconcile.Finding{finding}, []reconcile.Fix{{Finding: finding}}
		test.spoil(seen)
		var missed []string
		for _, f := range (Options{}).figures() {
			if _, met := f.over([]*verdict{Options{}.judge(&scenario{id: "s001", truth: test.truth}, seen)}); !met {
				missed = append(missed, f.name)
			}
		}
		if got, want := strings.Join(missed, "; "), strings.Join(test.missed, "; "); got != want {
			t.Errorf("%s: missed %q, want %q", name, got, want)
		}
	}
}

func TestAnUpdateIsExcusedOnlyIfItIsTheEditAlone(t *testing.T) {
	const before = `{"labels": {"release": "v001alpha", "owner": "ops"}, "tags": ["a"], "fingerprint": "x"}`
	for after, want := range map[string]bool{
		`{"labels": {"release": "v001omega", "owner": "ops"}, "tags": ["a"]}`: true,
		`{"labels": {"release": "v001omega"}, "tags": ["a"]}`:                 false,
		`{"labels": {"release": "v001omega", "owner": "ops"}, "tags": []}`:    false,
	} {
		var sides []any
		testbed.Check(t, json.Unmarshal([]byte("["+before+","+after+"]"), &sides))
		if got := differsByEditAlone(sides[0], sides[1], fields{"fingerprint": true}); got != want {
			t.Errorf("%s: got %t", after, got)
		}
	}
}
