package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const readersOfOneDisk = `
provider "google" {
  project = "demo-project"
  zone    = "us-central1-a"
}
variable "n" {}
resource "google_compute_instance" "reader" {
  count        = var.n
  name         = "reader-${count.index}"
  machine_type = count.index == 0 ? "e2-medium" : "e2-small"
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  attached_disk {
    source = "projects/demo-project/zones/us-central1-a/disks/atlas"
    mode   = "READ_ONLY"
  }
  network_interface { network = "default" }
}
`

func TestADiskThatManyHoldMatchesNoVM(t *testing.T) {
	t.Parallel()
	const zone = "projects/demo-project/zones/us-central1-a/"
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": readersOfOneDisk})
	bed.Write(map[string]string{"terraform.tfstate": `{"version": 4, "serial": 1, "lineage": "x", "resources": []}`})
	bed.API("POST", zone+"disks", `{"name": "atlas", "sizeGb": 10}`)
	strangers := 0
	scan := func(count int) int {
		t.Helper()
		for ; strangers < count; strangers++ {
			// The first has the shape of the first reader, and no other does.
			machine := map[bool]string{true: "e2-medium", false: "e2-small"}[strangers == 0]
			bed.API("POST", zone+"instances", fmt.Sprintf(`{"name": "stranger-%d", "machineType": "%smachineTypes/%s",
				"networkInterfaces": [{"network": "global/networks/default"}], "disks": [
				{"boot": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}},
				{"source": "%[2]sdisks/atlas", "mode": "READ_ONLY"}]}`, strangers, zone, machine))
		}
		printed := bed.Gcedrift("scan", "--format", "json", "--var", fmt.Sprint("n=", count)).Stdout
		var report reconcile.Report
		if err := json.Unmarshal([]byte(printed), &report); err != nil || len(report.Findings) < count {
			t.Fatalf("%v\n%s", err, printed)
		}
		for _, finding := range report.Findings {
			if finding.Address != nil && strings.Contains(finding.Object, "stranger") {
				t.Errorf("%s is taken for %s", finding.Object, *finding.Address)
			}
		}
		return len(printed)
	}
	scan(2)
	if small, large := scan(10), scan(100); large > 12*small {
		t.Errorf("ten times the fleet makes a report of %d bytes from one of %d", large, small)
	}
	if said := bed.Gcedrift("adopt", "--var", "n=100").Stdout; strings.Contains(said, "terraform import") {
		t.Errorf("adopt binds a stranger:\n%s", said)
	}
	plan := bed.Plan("-var", "n=6")
	bed.Write(map[string]string{"plan.json": plan.JSON()})
	bed.Gcedrift("guard", "plan.json").Expect(0)
}

func TestOneOfManyCopiesIsNeitherTheDiskNorProofThatItIsGone(t *testing.T) {
	t.Parallel()
	const zone = "projects/demo-project/zones/us-central1-a/"
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": `
resource "google_compute_disk" "golden" {
  project = "demo-project"
  zone    = "us-central1-a"
  name    = "golden"
  size    = 10
  labels  = { role = "seed" }
}`})
	bed.Apply()
	bed.API("POST", zone+"disks/golden/createSnapshot", `{"name": "nightly"}`)
	for i := range 8 {
		shape := map[bool]string{true: `"sizeGb": 10, "labels": {"role": "seed"}`, false: `"sizeGb": 20`}[i == 0]
		bed.API("POST", zone+"disks",
			fmt.Sprintf(`{"name": "copy-%d", "sourceSnapshot": "projects/demo-project/global/snapshots/nightly", %s}`, i, shape))
	}
	bed.API("DELETE", zone+"disks/golden", "")
	said := bed.Gcedrift("scan").Expect(2).Stdout
	const match = "google_compute_disk.golden=" + zone + "disks/copy-0"
	expectMentions(t, said, "no longer exists", "true of others too", match)
	bed.Gcedrift("adopt", "--remove-deleted").Expect(2)
	bed.Gcedrift("adopt", "--match", match, "--apply", "--auto-approve").Expect(0)
	bed.Plan().ExpectEmpty()
}
