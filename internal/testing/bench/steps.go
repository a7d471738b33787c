//go:build unix

package bench

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

func (f *fleet) scan(args ...string) cost {
	spent, _ := f.measure(2, "gcedrift", append([]string{"scan"}, args...)...)
	return spent
}

// adopt starts from the files as they were applied.
func (f *fleet) adopt() cost {
	f.Write(f.layout.files(f.members))
	spent, _ := f.measure(0, "gcedrift", "adopt", "--write")
	return spent
}

var changedOutside = regexp.MustCompile(`(?m)^  # (\S+) has (changed|been deleted)`)

// refresh runs Terraform with its default settings, without the test bed's
// tuning. That it finds the drift and nothing else proves the stamped state.
func (f *fleet) refresh() cost {
	f.Init()
	f.Setenv("TF_DISABLE_PLUGIN_TLS", "")
	terraform := filepath.Join(testbed.Repo(), ".tools", "cli", "bin", "terraform")
	spent, result := f.measure(0, terraform, "plan", "-refresh-only", "-no-color")
	var found []string
	for _, match := range changedOutside.FindAllStringSubmatch(result.Stdout, -1) {
		found = append(found, match[1])
	}
	if len(found) > len(f.drifted) {
		_, report, _ := strings.Cut(result.Stdout, "Note:")
		f.t.Errorf("Terraform found more than was changed:%.4000s", report)
	}
	f.expectSame("Terraform", found, f.drifted)
	return spent
}

// expectEveryZoneCovered hides a disk far from an otherwise clean fleet.
func (f *fleet) expectEveryZoneCovered(unfiltered *fleet) {
	f.API("POST", "zones/asia-east1-c/disks", `{"name": "extra"}`)
	for _, view := range []*fleet{f, unfiltered} {
		view.expectFindings([]string{"projects/" + testbed.Project + "/zones/asia-east1-c/disks/extra"})
	}
}

// expectHistory fails unless a scan tells who made each change.
func (f *fleet) expectHistory() {
	var report reconcile.Report
	testbed.Check(f.t, json.Unmarshal([]byte(f.Gcedrift("scan", "--format", "json").Stdout), &report))
	var told []string
	for _, finding := range report.Findings {
		if slices.ContainsFunc(finding.History, func(operation reconcile.Operation) bool { return operation.Type != "insert" }) {
			told = append(told, *finding.Address)
		}
	}
	f.expectSame("the history", told, f.drifted)
}

// expectZonesWritten fails unless the blocks of a fleet that has moved name each member's new zone.
func (f *fleet) expectZonesWritten() {
	found := regexp.MustCompile(`(?m)^  name += "(vm-\d+)(?:-data)?"\n  zone += "(.*)"$`).FindAllStringSubmatch(f.Files()["main.tf"], -1)
	for i, block := range found {
		if m := f.members[i/2]; block[1] != m.name() || block[2] != (m+1).zone() {
			f.t.Fatalf("%s is written as %s in %s", m.name(), block[1], block[2])
		}
	}
	if len(found) != 2*len(f.members) {
		f.t.Fatalf("%d blocks name a zone, want %d", len(found), 2*len(f.members))
	}
}

// expectFindings fails unless a scan finds these addresses or untracked ids, and
// nothing else but the snapshots that a move leaves behind.
func (f *fleet) expectFindings(want []string, args ...string) {
	f.t.Helper()
	f.expectReported(want, f.Gcedrift(append([]string{"scan", "--format", "json"}, args...)...))
}

func (f *fleet) expectReported(want []string, result testbed.Result) {
	f.t.Helper()
	var report reconcile.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || !report.Complete {
		f.t.Fatalf("the scan is not complete (%v): %s", err, result.Stderr)
	}
	var found []string
	for _, finding := range report.Findings {
		if finding.Address != nil {
			found = append(found, *finding.Address)
		} else if !strings.Contains(finding.Object, "/snapshots/") {
			found = append(found, finding.Object)
		}
	}
	f.expectSame("the scan", found, want)
}

func (f *fleet) expectSame(who string, found, want []string) {
	f.t.Helper()
	if slices.Sort(found); !slices.Equal(found, want) {
		f.t.Fatalf("%s found %d drifted, want %d: %q…, want %q…",
			who, len(found), len(want), found[:min(len(found), 5)], want[:min(len(want), 5)])
	}
}
