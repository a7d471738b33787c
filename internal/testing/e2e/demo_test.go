package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/demo"
	"gcedrift/internal/testing/testbed"
)

// TestDemoIsTrue acts the demo's story out with the real tools. With -update
// it saves the resulting state and inventory as the sample.
func TestDemoIsTrue(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	if err := demo.Unpack(bed.Dir); err != nil {
		t.Fatal(err)
	}
	bed.Sh("rm -f terraform.tfstate inventory.json .terraform.lock.hcl").Expect(0)
	editMain(t, bed, "name  = \"batch-boot\"\n  image = \"debian-cloud/debian-12\"", "name  = \"batch-boot\"\n  image = \"debian-cloud/debian-11\"")
	bed.Apply()

	const zone = "zones/" + testbed.Zone
	bed.API("POST", zone+"/instances/batch/stop", "")
	editMain(t, bed, "debian-11", "debian-12")
	bed.Apply("-target=google_compute_disk.batch_boot")
	bed.Apply("-refresh-only", "-target=google_compute_instance.batch")
	bed.Sim.ExpireOperations()
	bed.Gcloud("compute", "disks", "resize", "uploads", "--size=60", inZone)
	bed.Gcloud("compute", "instances", "add-resource-policies", "build", inZone, "--resource-policies=office-hours")
	moveVM(bed, "web-2", "--labels=role=web,goog-terraform-provisioned=true")
	bed.Gcloud("compute", "snapshots", "delete", "backup")
	bed.Gcedrift("snapshot", "--output", demo.Inventory).Expect(0)
	if testbed.Updating() {
		for _, name := range []string{"terraform.tfstate", demo.Inventory} {
			if err := os.WriteFile(filepath.Join(testbed.Repo(), "internal/demo/sample", name), []byte(bed.Read(name)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}

	want := map[string]string{
		"google_compute_disk.uploads":          "changed replace data-loss",
		"google_compute_instance.batch":        "hazard none outage",
		"module.db.google_compute_instance.db": "hazard update outage",
		"google_compute_instance.build":        "changed update change",
		"google_compute_instance.web[2]":       "moved create outage",
	}
	repair := expectVerdicts(t, bed, want)["google_compute_instance.batch"].Advice[0].Commands
	shown := bed.Gcedrift("demo", filepath.Join(t.TempDir(), "sample")).Expect(0).Stdout
	for _, file := range previewed(t, bed, 2).Files {
		expectMentions(t, shown, file.Diff)
	}
	bed.Sh(strings.Join(repair, "\n")).Expect(0)
	adoptAndProve(t, bed, "demo")
}
