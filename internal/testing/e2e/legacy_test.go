package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
	"gcedrift/reconcile"
)

// expectLegacyPredicted compares a scan with the real plan, which gives the only instance of a count no index.
func expectLegacyPredicted(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	planned := bed.Plan().Changes()
	for address, finding := range scanned(t, bed, 2) {
		if _, found := planned[address]; !found {
			address = strings.TrimSuffix(address, "[0]")
		}
		predicted := testbed.Action(strings.TrimSuffix(string(finding.Plan), "-with-stop"))
		if finding.Plan != reconcile.ActionNone && predicted != planned[address] {
			t.Errorf("%s: predicted %q, planned %q", address, predicted, planned[address])
		}
		if finding.Plan != reconcile.ActionNone {
			delete(planned, address)
		}
	}
	if len(planned) > 0 {
		t.Errorf("not predicted: %v", planned)
	}
}

func TestTerraform011(t *testing.T) {
	t.Parallel()
	bed, files := testbed.New(t, testbed.Options{Legacy: true}), filesOf(t, "terraform-0.11.txtar")
	story := files["story"]
	delete(files, "story")
	bed.Write(files)
	bed.Apply()
	conflict := "hazard update outage"
	fresh := expectVerdicts(t, bed, map[string]string{
		"module.db.google_compute_instance.node[0]": conflict, "module.db.google_compute_instance.node[1]": conflict,
	})
	if len(fresh) != 2 {
		t.Fatalf("a fresh apply has further findings:\n%s", bed.Gcedrift("scan").Stdout)
	}
	storyteller{t, bed}.tell(story)
	expectLegacyPredicted(t, bed)
	expectMentions(t, bed.Gcedrift("scan").Stdout, "google_compute_firewall")

	before, plan := bed.Files(), bed.Plan().Changes()
	expectUndone := func() {
		t.Helper()
		bed.Gcedrift("undo", "--auto-approve").Expect(0)
		for name, text := range files {
			if bed.Read(name) != before[name] {
				t.Errorf("undo has left %s other than\n%s", name, text)
			}
		}
		if now := bed.Plan().Changes(); !maps.Equal(now, plan) {
			t.Errorf("after undo the plan is %v, want %v", now, plan)
		}
	}
	bed.Gcedrift("adopt", "--apply", "--auto-approve").Expect(0)
	bed.Plan().ExpectEmpty()
	expectUndone()
	adoptAndProve(t, bed, "terraform-0.11")
	expectMentions(t, bed.Read("terraform.tfstate"), `"version": 3`)

	storyteller{t, bed}.tell("DELETE global/snapshots/copy-of-apn2\nDELETE global/snapshots/copy-of-east-1\nDELETE global/snapshots/copy-of-queue-data")
	bed.Apply()
	storyteller{t, bed}.tell("move apn2 us-central1-c\nmove apn1 us-central1-b\nmove east-1 us-central1-c\nmove west-1 us-central1-b\nmove east-0 us-central1-f")
	adoptAndProve(t, bed, "terraform-0.11-again")
}

const legacyFleet = `
resource "google_compute_instance" "vm" {
  count        = 11
  name         = "vm${count.index}"
  machine_type = "n1-standard-1"
  tags         = ["a"]

  metadata_startup_script = "echo hello"

  labels { env = "prod" }
  boot_disk { initialize_params { image = "debian-cloud/debian-12", size = 20 } }
  network_interface { network = "default", access_config {} }
}

resource "google_compute_disk" "data" {
  count = 3
  name  = "data${count.index}"
}
`

func TestTerraform011PlansArePredicted(t *testing.T) {
	bed := applied(t, testbed.Options{Legacy: true}, "-- main.tf --"+legacyFleet+`
resource "google_compute_instance" "fast" {
  name         = "fast"
  machine_type = "n1-standard-1"
  boot_disk { initialize_params { image = "debian-cloud/debian-12" } }
  network_interface { network = "default" }
  scratch_disk {}
  scheduling { preemptible = true, automatic_restart = false }
}`)
	storyteller{t, bed}.tell(`
		tag vm0 b
		label vm1 team=db -env
		metadata vm2 startup-script "echo changed"
		grow vm3 50
		attach vm4 data0
		restore vm5 restored
		POST zones/us-central1-a/instances/vm6/deleteAccessConfig?accessConfig=external-nat&networkInterface=nic0
		POST zones/us-central1-a/instances/vm7/stop
		POST zones/us-central1-a/instances/vm7/setMinCpuPlatform {"minCpuPlatform": "Intel Skylake"}
		POST zones/us-central1-a/instances/vm8/setDeletionProtection?deletionProtection=true
		POST zones/us-central1-a/instances/vm9/setDiskAutoDelete?autoDelete=false&deviceName=persistent-disk-0
		POST zones/us-central1-a/instances/vm10/stop
		DELETE zones/us-central1-a/instances/fast
		grow data1 900
		DELETE zones/us-central1-a/disks/data2`)
	expectLegacyPredicted(t, bed)

	adoption := previewed(t, bed, 2, "--verify")
	if !adoption.Rehearsal.Passed {
		t.Errorf("the real plan speaks against the fixes: %+v", adoption.Rehearsal)
	}
	outcome := adoption.Files[0].Diff
	for _, refusal := range adoption.Refusals {
		outcome += fmt.Sprintln(*refusal.Finding.Address, refusal.Code, refusal.Advice)
	}
	bed.Golden("testdata/terraform-0.11-fleet.txt", outcome)
	expectMentions(t, bed.Gcedrift("revert").Stdout, "remove-tags vm0")
	for _, args := range []string{
		"adopt --declarative", "adopt --unmanaged", "adopt --keep-image", "scan --plan", "tidy",
		"runbook move google_compute_instance.vm[0] --to-zone us-central1-b",
	} {
		result := bed.Gcedrift(strings.Fields(args)...)
		expectMentions(t, result.Stdout+result.Stderr, "the state is from Terraform 0.11")
	}
}

// A refresh drops a moved VM from the state, so it is imported.
func TestTerraform011AfterARefresh(t *testing.T) {
	t.Parallel()
	top, backend := testbed.New(t, testbed.Options{Legacy: true}), remote.NewHTTP(t)
	files := filesOf(t, "terraform-0.11.txtar")
	byLink := strings.NewReplacer(`.id}"`+"\n  zone     = \"${var.zone}\"", `.self_link}"`, `.id}"`, `.self_link}"`)
	top.Write(map[string]string{"modules/node/main.tf": byLink.Replace(files["modules/node/main.tf"])})
	bed := top.In("live")
	bed.Write(map[string]string{"main.tf": backend.Block() + `
module "queue" { source = "../modules/node", name = "queue", zone = "us-central1-a" }
` + strings.NewReplacer("11\n", "1\n", ", access_config {}", "", "= 3", "= 0").Replace(legacyFleet)})
	bed.Apply()
	storyteller{t, bed}.tell("move vm0 us-central1-b\nmove queue us-central1-b")
	bed.Terraform("refresh", "-no-color")
	before := bed.Plan().Changes()

	bed.Gcedrift("adopt", "--apply", "--auto-approve").Expect(0)
	bed.Plan().ExpectEmpty()
	bed.Gcedrift("undo", "--auto-approve").Expect(0)
	bed.Plan().Expect(before)

	advice := top.Gcedrift("adopt", "live", "--write", "--script", "adopt.sh").Expect(0).Stdout
	top.Sh("sh adopt.sh && sh adopt.sh").Expect(0)
	expectMentions(t, advice, "cd live && terraform plan")
	expectSettled(t, bed)
	expectMentions(t, backend.State(), `"version": 3`)
}
