package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/ops/guard"
	"gcedrift/internal/testing/testbed"
)

// guardBed applies a root, and makes the archive's changes by hand.
func guardBed(t *testing.T, archive string, options testbed.Options) (*testbed.Bed, map[string]string) {
	t.Helper()
	files := filesOf(t, archive)
	bed := testbed.New(t, options)
	bed.Write(map[string]string{"main.tf": files["main.tf"], "db/main.tf": files["db/main.tf"]})
	bed.Apply("-parallelism=50")
	replayCalls(bed, files["by-hand"])
	return bed, files
}

// expectGuard runs guard, and compares "address rule" with each finding's level.
func expectGuard(t *testing.T, bed *testbed.Bed, exit int, want map[string]guard.Level, args ...string) guard.Report {
	t.Helper()
	result := bed.Gcedrift(append([]string{"guard", "--format=json"}, args...)...).Expect(exit)
	var report guard.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatal(err)
	}
	got := map[string]guard.Level{}
	for _, finding := range report.Findings {
		got[fmt.Sprintf("%s %s", strings.TrimPrefix(finding.Address, "google_compute_"), finding.Rule)] = finding.Level
		if finding.Level == guard.Block && (finding.Cause == "" || len(finding.AtRisk) == 0 || len(finding.WayOut) < 2) {
			t.Errorf("a block lacks its cause, its risk or its way out: %+v", finding)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("guard %s (-want +got):\n%s\n%s", args, diff, result.Stdout)
	}
	return report
}

func TestGuardBlocksEveryHarm(t *testing.T) {
	t.Parallel()
	bed, files := guardBed(t, "guard/harms.txtar", testbed.Options{})
	// This refresh drops one moved VM from the state; the other moves after it.
	bed.Apply("-refresh-only")
	replayCalls(bed, files["after-refresh"])
	plan := bed.Plan("-var=edited=true", "-replace=google_compute_instance_from_template.worker")
	bed.Write(map[string]string{"plan.json": "\ufeff" + plan.JSON() + "\r\n"})

	fromPlan := map[string]guard.Level{
		"disk.grown_by_hand disk-shrunk":                           guard.Block,
		"disk.typo disk-shrunk":                                    guard.Block,
		"region_disk.mirrored disk-destroyed":                      guard.Block,
		"module.db.google_compute_disk.data[\"b\"] disk-destroyed": guard.Block,
		"disk.boot disk-under-vm":                                  guard.Block,
		"disk.abandoned[0] abandoned":                              guard.Warning,
		"instance.vm[\"scripted\"] vm-destroyed":                   guard.Block,
		"instance.vm[\"retired\"] vm-destroyed":                    guard.Block,
		"instance.vm[\"ssd\"] vm-destroyed":                        guard.Block,
		"instance.vm[\"flapping\"] attachment-flap":                guard.Block,
		"instance.vm[\"public\"] address-lost":                     guard.Block,
		"instance.vm[\"resized\"] vm-stopped":                      guard.Warning,
		"instance.vm[\"small-boot\"] disk-shrunk":                  guard.Block,
		"instance_from_template.worker vm-destroyed":               guard.Block,
		"address.renamed address-lost":                             guard.Block,
	}
	alone := withLevels(fromPlan, map[string]guard.Level{
		"instance.vm[\"hoarder\"] vm-destroyed": guard.Warning,
		"instance.vm[\"moved\"] vanished":       guard.Warning,
	})
	live := withLevels(fromPlan, map[string]guard.Level{
		"instance.vm[\"hoarder\"] vm-destroyed": guard.Block,
		"instance.vm[\"moved\"] live-twin":      guard.Block,
		"instance.vm[\"dropped\"] live-twin":    guard.Block,
	})

	expectGuard(t, bed, 2, live, plan.Path)
	text := bed.Gcedrift("guard", "plan.json").Expect(2).Stdout
	bed.Golden("testdata/guard/harms.golden", text)
	bed.Golden("testdata/guard/harms.md", bed.Gcedrift("guard", "plan.json", "--format=markdown").Expect(2).Stdout)
	if strings.Contains(text+bed.Gcedrift("guard", "plan.json", "--format=json").Stdout, "hunter2") {
		t.Error("a sensitive value reached the report")
	}

	// The way out of a change to the configuration works as printed.
	bed.Setenv("TF_VAR_edited", "true")
	bed.Sh(regexp.MustCompile(`gcedrift adopt .*region_disk.*`).FindString(text) + " | grep pd-balanced").Expect(0)

	bed.Gcedrift("snapshot", "--output", "live.json").Expect(0)
	bed.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
	expectGuard(t, bed, 2, live, "plan.json", "--inventory", "live.json")
	if check := expectGuard(t, bed, 2, alone, "plan.json").Checks[1]; check.Status != guard.Skipped || !strings.Contains(check.Detail, "no credentials") {
		t.Errorf("without credentials, the live checks say %+v", check)
	}

	// Each block can be lifted by the very flag that it prints.
	flags := regexp.MustCompile(`--allow .*`).FindAllString(text, -1)
	bed.Sh("gcedrift guard - --inventory live.json " + strings.Join(flags, " ") + " <plan.json").Expect(0)
}

func withLevels(common, more map[string]guard.Level) map[string]guard.Level {
	maps.Copy(more, common)
	return more
}

// This runs OpenTofu with an old provider, which leaves a new VM's project unknown.
func TestGuardPassesHarmlessPlans(t *testing.T) {
	t.Parallel()
	bed, _ := guardBed(t, "guard/harmless.txtar", testbed.Options{Provider: "4.84.0", OpenTofu: true})
	bed.Write(map[string]string{"db/main.tf": "removed {\n  from = google_compute_disk.kept\n}\n"})
	plan := bed.Plan("-var=edited=true")
	plan.Expect(map[string]testbed.Action{
		"google_compute_disk.data": testbed.Update, "google_compute_instance.vm[0]": testbed.Update, "google_compute_instance.vm[1]": testbed.Create,
		"google_compute_firewall.ssh": testbed.Replace, "module.db.google_compute_disk.kept": testbed.Forget,
	})
	want := map[string]guard.Level{"instance.vm[0] vm-stopped": guard.Warning, "module.db.google_compute_disk.kept abandoned": guard.Warning}
	bed.Setenv("PLAN", plan.Path)
	bed.Golden("testdata/guard/harmless.golden", bed.Sh(`gcedrift guard - <"$PLAN"`).Expect(0).Stdout)

	bed.Write(map[string]string{"plan.json": plan.JSON()})
	expectGuard(t, bed, 0, want, "plan.json")
	expectMentions(t, bed.Gcedrift("guard", "terraform.tfstate").Expect(1).Stderr, "a state, not a plan")
	expectMentions(t, bed.Sh(`head -c 900 "$PLAN" | gcedrift guard -`).Expect(1).Stderr, "plan again")

	// A twin could be hiding in a zone that cannot be read.
	bed.Sim.Unreachable("us-central1-c")
	if report := expectGuard(t, bed, 1, want, "plan.json"); report.Verdict != guard.Incomplete || report.Checks[1].Status != guard.Failed {
		t.Errorf("with a zone down: %+v", report)
	}
	expectGuard(t, bed, 0, want, "plan.json", "--live=off")
}
