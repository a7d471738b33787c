package testbed_test

import (
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const foundingRoot = `
resource "google_compute_instance" "vm" {
  for_each     = toset(["moved", "scheduled"])
  name         = each.key
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "grown" {
  name = "grown"
  size = 10
}
`

func TestGcloudChangesWhatThePlanSees(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{OpenTofu: true})
	bed.Write(map[string]string{"main.tf": foundingRoot})
	bed.Apply()

	const here, there = " --zone=us-central1-a", " --zone=us-central1-b"
	for _, command := range []string{
		"instances stop moved scheduled" + here, // two objects make a batch
		"snapshots create move --source-disk=moved --source-disk-zone=us-central1-a",
		"disks create moved --source-snapshot=move" + there,
		"instances delete moved" + here,
		"instances create moved --machine-type=e2-small --disk=name=moved,boot=yes" + there,
		"disks resize grown --size=60" + here,
		"instances detach-disk scheduled --disk=scheduled" + here,
		"instances attach-disk scheduled --disk=scheduled --boot --device-name=persistent-disk-0" + here,
		"instances set-disk-auto-delete scheduled --disk=scheduled --auto-delete" + here,
		"resource-policies create instance-schedule office --region=us-central1 --vm-start-schedule=@daily --timezone=UTC",
		"instances add-resource-policies scheduled --resource-policies=office" + here,
	} {
		bed.Gcloud(strings.Fields("compute " + command)...)
	}

	bed.Plan().Expect(map[string]testbed.Action{
		`google_compute_instance.vm["moved"]`:     testbed.Create,
		`google_compute_instance.vm["scheduled"]`: testbed.Update,
		"google_compute_disk.grown":               testbed.Replace,
	})
	const format = "--format=value(zone.basename(),sourceSnapshot.basename())"
	listed := strings.Fields(bed.Gcloud("compute", "disks", "list", "--filter=name=moved", format).Stdout)
	if want := []string{"us-central1-b", "move"}; !slices.Equal(listed, want) {
		t.Errorf("the moved disk is listed as %q, want %q", listed, want)
	}
	if len(bed.Sim.Writes(testbed.GcloudToken)) != 12 {
		t.Errorf("gcloud's writes: %v", bed.Sim.Writes(testbed.GcloudToken))
	}
}
