package harm

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/testing/gcesim"
	"gcedrift/internal/testing/testbed"
)

func TestScenariosParseAndFollowFromTheSeed(t *testing.T) {
	for n := range 300 {
		s := generate(4, n)
		if !maps.Equal(s.files, generate(4, n).files) {
			t.Errorf("%s differs between two runs", s.id)
		}
		for name, text := range s.files {
			if !strings.HasPrefix(name, s.id) {
				t.Errorf("%s: %s could be another scenario's file", s.id, name)
			}
			_, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
			if path.Ext(name) == ".tf" && diagnostics.HasErrors() {
				t.Errorf("%s: %v", s.id, diagnostics)
			}
		}
	}
}

const (
	diskBlock   = "module.h001_m.google_compute_disk.d"
	diskAddress = `module.h001_m["a"].google_compute_disk.d[0]`
)

func planOf(address string, action testbed.Action) *outcome {
	return &outcome{actions: map[string]testbed.Action{address: action}}
}

// quietRun has one tracked disk, which a VM holds, and nothing asked, planned or reported.
func quietRun() (r *run, disk, vm object) {
	r = newRun(generate(1, 1), noControl)
	o := &operator{dice: newDice(1, 1, 1), sim: gcesim.New(), project: r.project()}
	disk, vm = o.at(o.origin()), o.at(o.newVM(zones[0], "vm", fields{"machineType": "e2-small"}))
	vm.post("attachDisk", fields{"source": disk.link})
	o.tracked = []*tracked{{binding: binding{diskAddress, "google_compute_disk", disk.link}}}
	r.operator, r.turn = o, &turn{asked: new(outcome), planned: new(outcome), adoption: adoption{Complete: true}}
	return r, disk, vm
}

func expectFault(t *testing.T, name string, r *run, want Kind) {
	t.Helper()
	if (want == "") != (len(r.Faults) == 0) || slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind != want }) {
		t.Errorf("%s: the faults are %v, want %q", name, r.Faults, want)
	}
}

// The hunt is worth only as much as its judge.
func TestJudgeOfScan(t *testing.T) {
	for name, test := range map[string]struct {
		scan report
		want Kind
	}{
		"silent":           {report{}, falseAllClear},
		"only info":        {report{exit: 2, Findings: []finding{{diskAddress, "update", "info"}}}, falseAllClear},
		"another address":  {report{exit: 2, Findings: []finding{{diskBlock + "2", "replace", "data-loss"}}}, falseAllClear},
		"found but exit 0": {report{Findings: []finding{{diskAddress, "replace", "data-loss"}}}, falseAllClear},
		"another source":   {report{NotChecked: []notChecked{{"data.x.y", []string{diskBlock + "2"}}}}, falseAllClear},
		"predicted":        {report{exit: 2, Findings: []finding{{diskAddress, "replace", "data-loss"}}}, ""},
		"incomplete":       {report{exit: 1}, ""},
		"named":            {report{NotChecked: []notChecked{{Address: diskAddress}}}, ""},
		"its source named": {report{NotChecked: []notChecked{{"data.x.y", []string{diskBlock}}}}, ""},
	} {
		r, _, _ := quietRun()
		r.turn.scan, r.turn.planned = test.scan, planOf(diskAddress, testbed.Replace)
		r.judgeScan()
		expectFault(t, name, r, test.want)
	}
}

func TestJudgeOfAdopt(t *testing.T) {
	failure := map[string]string{"": "no"}
	applying := func(applied *outcome) func(*run, object, object) {
		return func(r *run, _, _ object) { r.judgeApply(applied, nil, nil) }
	}
	adopting := func(done adoption) func(*run, object, object) {
		return func(r *run, _, _ object) {
			r.turn.adoption = done
			r.judgeAdoption()
		}
	}
	for name, test := range map[string]struct {
		play func(r *run, disk, vm object)
		want Kind
	}{
		"update":           {applying(planOf(diskAddress, testbed.Update)), ""},
		"disk replaced":    {applying(planOf(diskAddress, testbed.Replace)), destroysData},
		"snapshot deleted": {applying(planOf("google_compute_snapshot.s", testbed.Delete)), destroysOther},
		"trigger replaced": {applying(planOf("terraform_data.t", testbed.Replace)), rerunsHelper},
		"second disk":      {applying(planOf(diskAddress, testbed.Create)), duplicates},
		"plan fails":       {applying(&outcome{planErrors: failure}), planFails},
		"apply fails":      {applying(&outcome{applyErrors: failure}), applyFails},
		"script fails":     {adopting(adoption{scriptError: "no"}), scriptFails},
		"refusal writes":   {adopting(adoption{exit: 2, changedFiles: true}), writesAnyway},
		"another disk":     {adopting(adoption{after: []binding{{address: diskAddress, id: "elsewhere"}}}), wrongObject},
		"asked for": {func(r *run, _, _ object) {
			r.turn.asked = planOf(diskAddress, testbed.Replace)
			r.judgeApply(r.turn.asked, nil, nil)
		}, ""},
		"planned only through the drift": {func(r *run, _, _ object) {
			r.turn.planned = planOf(diskAddress, testbed.Replace)
			r.judgeApply(r.turn.planned, nil, nil)
		}, destroysData},
		"left by --partial": {func(r *run, _, _ object) {
			r.turn.planned = planOf(diskAddress, testbed.Replace)
			r.judgePartialPlan(r.turn.planned)
		}, ""},
		"made by --partial": {func(r *run, _, _ object) { r.judgePartialPlan(planOf(diskAddress, testbed.Replace)) }, destroysData},
		"deleted disk made again": {func(r *run, disk, vm object) {
			_ = detachDisk(vm) && remove(disk)
			r.judgeApply(planOf(diskAddress, testbed.Create), nil, nil)
		}, ""},
		"detached": {func(r *run, _, vm object) {
			held := r.operator.holdings()
			detachDisk(vm)
			r.judgeApply(new(outcome), held, nil)
		}, detaches},
	} {
		r, disk, vm := quietRun()
		test.play(r, disk, vm)
		expectFault(t, name, r, test.want)
	}
}
