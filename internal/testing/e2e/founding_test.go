package e2e

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const inZone = "--zone=" + testbed.Zone

func TestVMLeftWithoutBootDisk(t *testing.T) {
	t.Parallel()
	const vm, disk = "google_compute_instance.app", "google_compute_disk.boot"
	for _, provider := range []string{"5.42.0", "7.33.0"} {
		t.Run(provider, func(t *testing.T) {
			bed := applied(t, testbed.Options{Provider: provider}, `
-- main.tf --
resource "google_compute_disk" "boot" {
  name  = "app-boot"
  image = "debian-cloud/debian-11"
}

resource "google_compute_instance" "app" {
  name         = "app"
  machine_type = "e2-small"
  boot_disk {
    source      = google_compute_disk.boot.name
    device_name = "root"
  }
  network_interface {
    network = "default"
  }
}
`)
			bed.Gcloud("compute", "instances", "stop", "app", inZone)
			editMain(t, bed, "debian-11", "debian-12")
			before := expectVerdicts(t, bed, map[string]string{disk: "hazard replace data-loss"})
			expectMentions(t, before[disk].AtRisk[0], "detaches it from VM app")

			bed.Apply()
			bed.Plan().ExpectEmpty()
			repair := expectVerdicts(t, bed, map[string]string{vm: "hazard none outage"})[vm].Advice[0].Commands
			expectMentions(t, strings.Join(repair, "\n"), "attach-disk app", "--boot", "--device-name=root", "--auto-delete")
			if refusal := previewed(t, bed, 2).Refusals[0]; refusal.Advice[0].Commands[0] != repair[0] {
				t.Errorf("adopt does not give the repair: %v", refusal)
			}
			bed.Sh(strings.Join(repair, "\n")).Expect(0)
			expectSettled(t, bed)
		})
	}
}

func TestDiskLargerThanConfigured(t *testing.T) {
	const grown, refreshed, mistyped = "google_compute_disk.grown", "google_compute_disk.refreshed", "google_compute_disk.mistyped"
	bed := applied(t, testbed.Options{}, `
-- main.tf --
resource "google_compute_disk" "grown" {
  name = "grown"
  size = 10 # GB
}

resource "google_compute_disk" "refreshed" {
  name = "refreshed"
  size = 10
}

resource "google_compute_disk" "mistyped" {
  name = "mistyped"
  size = 100
}
`)
	ids := func() (all string) {
		for _, name := range []string{"grown", "refreshed", "mistyped"} {
			all += bed.API("GET", "zones/"+testbed.Zone+"/disks/"+name, "")["id"].(string) + " "
		}
		return all
	}
	original := ids()
	bed.Gcloud("compute", "disks", "resize", "refreshed", "--size=60", inZone)
	bed.Apply("-refresh-only")
	bed.Gcloud("compute", "disks", "resize", "grown", "--size=60", inZone)
	editMain(t, bed, "size = 100", "size = 10")

	bed.Plan().Expect(actions{grown: testbed.Replace, refreshed: testbed.Replace, mistyped: testbed.Replace})
	findings := expectVerdicts(t, bed, map[string]string{
		grown: "changed replace data-loss", refreshed: "hazard replace data-loss", mistyped: "hazard replace data-loss",
	})
	size, at := findings[grown].Attributes[0], findings[grown].Location
	if got := strings.Join([]string{size.Path, string(size.Config), string(size.State), string(size.Live)}, " "); got != "size 10 10 60" || at.File != "main.tf" || at.Line != 3 {
		t.Errorf("got %s at %v, want size 10 10 60 at main.tf:3", got, at)
	}
	adoptAndProve(t, bed, "disk_sizes")
	if bed.Apply(); ids() != original {
		t.Error("a disk was recreated")
	}
}

const flappingModule = `
-- main.tf --
module "db" {
  source = "./modules/db"
}
-- modules/db/main.tf --
resource "google_compute_instance" "vm" {
  name         = "db"
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
LIFECYCLE}

resource "google_compute_disk" "data" {
  count = 2
  name  = "db-data-${count.index}"
  size  = 10
}

resource "google_compute_attached_disk" "data" {
  count    = 2
  instance = google_compute_instance.vm.id
  disk     = google_compute_disk.data[count.index].id
}
`

func flappingBed(t *testing.T, lifecycle string) *testbed.Bed {
	t.Helper()
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.WriteTxtar(strings.Replace(flappingModule, "LIFECYCLE", lifecycle, 1))
	bed.Apply()
	return bed
}

func TestAttachmentFlap(t *testing.T) {
	t.Parallel()
	const vm, first, second = "module.db.google_compute_instance.vm", "module.db.google_compute_attached_disk.data[0]", "module.db.google_compute_attached_disk.data[1]"
	t.Run("attached, with a lifecycle block", func(t *testing.T) {
		bed := flappingBed(t, "  lifecycle {\n    ignore_changes = [tags]\n  }\n")
		bed.Plan().Expect(actions{vm: testbed.Update})
		expectVerdicts(t, bed, map[string]string{vm: "hazard update outage"})
		adoptAndProve(t, bed, "flap_merged")
		writes := len(bed.Sim.Writes(testbed.TerraformToken))
		for range 3 {
			expectMentions(t, bed.Apply().Stdout, "0 added, 0 changed, 0 destroyed")
		}
		if now := len(bed.Sim.Writes(testbed.TerraformToken)); now != writes {
			t.Errorf("three applies made %d writes", now-writes)
		}
	})
	t.Run("detached", func(t *testing.T) {
		bed := flappingBed(t, "")
		bed.Apply()
		bed.Plan().Expect(actions{first: testbed.Create, second: testbed.Create})
		expectVerdicts(t, bed, map[string]string{vm: "hazard none outage", first: "deleted create change", second: "deleted create change"})
		bed.Golden("testdata/flap_detached.diff", previewed(t, bed, 0).Files[0].Diff)
		expectMentions(t, bed.Gcedrift("adopt", "--write").Expect(0).Stdout, "one apply remains")
		bed.Apply()
		expectSettled(t, bed)
	})
	t.Run("ignored in the old quoted form", func(t *testing.T) {
		expectSettled(t, flappingBed(t, "  lifecycle {\n    ignore_changes = [\"attached_disk\"]\n  }\n"))
	})
}

const scheduledVMs = `
-- main.tf --
resource "google_compute_instance" "batch" {
  name         = "batch"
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
`

func createSchedule(bed *testbed.Bed, name string) {
	bed.Gcloud("compute", "resource-policies", "create", "instance-schedule", name, "--region="+testbed.Region,
		"--vm-start-schedule=0 8 * * *", "--vm-stop-schedule=0 18 * * *", "--timezone=UTC")
}

func TestScheduleAttachedByGcloud(t *testing.T) {
	t.Parallel()
	const vm = "google_compute_instance.batch"
	attach := func(bed *testbed.Bed) {
		bed.Gcloud("compute", "instances", "add-resource-policies", "batch", inZone, "--resource-policies=office-hours")
	}
	for provider, want := range map[string]struct {
		plan    testbed.Action
		verdict string
	}{"3.51.0": {testbed.Replace, "changed replace data-loss"}, "7.33.0": {testbed.Update, "changed update change"}} {
		t.Run(provider, func(t *testing.T) {
			bed := applied(t, testbed.Options{Provider: provider}, scheduledVMs)
			createSchedule(bed, "office-hours")
			attach(bed)
			bed.Plan().Expect(actions{vm: want.plan})
			expectVerdicts(t, bed, map[string]string{vm: want.verdict})
			adoptAndProve(t, bed, "schedule_link")
		})
	}
	t.Run("the policy is managed", func(t *testing.T) {
		bed := applied(t, testbed.Options{}, scheduledVMs+`
resource "google_compute_resource_policy" "office_hours" {
  name = "office-hours"
  instance_schedule_policy {
    time_zone = "UTC"
    vm_stop_schedule {
      schedule = "0 18 * * *"
    }
  }
}
`)
		attach(bed)
		bed.Plan().Expect(actions{vm: testbed.Update})
		expectVerdicts(t, bed, map[string]string{vm: "changed update change"})
		adoptAndProve(t, bed, "schedule_reference")
	})
	t.Run("added in HCL before 3.87", func(t *testing.T) {
		bed := applied(t, testbed.Options{Provider: "3.51.0"}, scheduledVMs)
		createSchedule(bed, "office-hours")
		editMain(t, bed, "  boot_disk {", `  resource_policies = ["projects/demo-project/regions/us-central1/resourcePolicies/office-hours"]`+"\n  boot_disk {")
		bed.Plan().Expect(actions{vm: testbed.Replace})
		harmless := expectVerdicts(t, bed, map[string]string{vm: "hazard replace data-loss"})[vm].Advice[0].Commands
		previewed(t, bed, 2)
		bed.Sh(strings.Join(harmless, "\n")).Expect(0)
		expectSettled(t, bed)
	})
}
