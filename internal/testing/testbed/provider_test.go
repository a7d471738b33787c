package testbed_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

func applyEveryType(t *testing.T, version string) *testbed.Bed {
	t.Helper()
	bed := testbed.New(t, testbed.Options{Provider: version})
	archive, err := os.ReadFile("testdata/every-type.txtar")
	if err != nil {
		t.Fatal(err)
	}
	bed.WriteTxtar(string(archive))
	want := 29
	if version == "3.51.0" {
		bed.Write(map[string]string{"rest.tf": ""})
		want = 4
	}
	bed.Apply()
	plan := bed.Plan()
	plan.ExpectEmpty()
	if len(plan.Actions) != want {
		t.Fatalf("the plan covers %d resources, want %d", len(plan.Actions), want)
	}
	return bed
}

func TestEveryTypeOnOlderProviders(t *testing.T) {
	t.Parallel()
	for _, version := range testbed.Providers[:len(testbed.Providers)-1] {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			applyEveryType(t, version)
		})
	}
}

func TestEveryTypeThroughItsLife(t *testing.T) {
	t.Parallel()
	bed := applyEveryType(t, "")

	bed.Setenv("TF_VAR_changed", "true")
	bed.Apply()
	bed.Terraform("state", "rm", "google_compute_firewall.ssh", "google_compute_disk.boot", "google_compute_instance.db")
	var imports strings.Builder
	for address, id := range map[string]string{"firewall.ssh": "ssh", "disk.boot": "boot", "instance.db": "db"} {
		fmt.Fprintf(&imports, "import {\n  to = google_compute_%s\n  id = %q\n}\n", address, id)
	}
	bed.Write(map[string]string{"imports.tf": imports.String()})
	plan := bed.Plan()
	// An import cannot read back the attribution label or where the startup script was written.
	plan.Expect(map[string]testbed.Action{"google_compute_disk.boot": testbed.Update, "google_compute_instance.db": testbed.Update})
	if shown := plan.Parsed().ResourceChanges; len(shown) != len(plan.Actions) {
		t.Errorf("terraform show has %d resources, and Actions %d", len(shown), len(plan.Actions))
	}

	bed.Terraform("apply", plan.Path)
	bed.Apply("-destroy")
	for _, collection := range []string{"instances", "disks", "instanceGroups"} {
		left, _ := bed.Sim.Do("GET", "projects/"+testbed.Project+"/aggregated/"+collection, "")
		if strings.Contains(string(left), "creationTimestamp") {
			t.Errorf("%s are left after a destroy:\n%s", collection, left)
		}
	}
}
