package e2e

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const editedFleet = `
-- main.tf --
resource "google_compute_instance" "vm" {
  for_each     = var.vms
  name         = each.key
  machine_type = each.value.machine
  boot_disk {
    initialize_params {
      image = each.value.image
    }
  }
  scratch_disk {
    interface = each.value.scratch
  }
  network_interface {
    subnetwork = "default"
    network_ip = each.value.ip
  }
  allow_stopping_for_update = true
}

resource "google_compute_instance_template" "pool" {
  name         = "pool"
  machine_type = "e2-small"
  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_group_manager" "scaled" {
  name               = "scaled"
  base_instance_name = "scaled"
  target_size        = 1
  version {
    instance_template = google_compute_instance_template.pool.id
  }
}

resource "google_compute_autoscaler" "scaled" {
  name   = "scaled"
  target = google_compute_instance_group_manager.scaled.id
  autoscaling_policy {
    min_replicas = 1
    max_replicas = 5
    mode         = "ON"
  }
}

resource "google_compute_firewall" "six" {
  name               = "six"
  network            = "default"
  direction          = "EGRESS"
  destination_ranges = ["2001:db8:0:0::/64", "2001:db8:1::/64"]
  allow {
    protocol = "tcp"
  }
}

variable "vms" {
  type = map(object({ machine = string, image = string, scratch = string, ip = string }))
}
-- terraform.tfvars --
vms = {
  resized = { machine = "n2-standard-2", image = "debian-cloud/debian-12", scratch = "SCSI", ip = "10.128.1.1" }
  stuck   = { machine = "n2-standard-2", image = "debian-cloud/debian-12", scratch = "SCSI", ip = "10.128.1.2" }
  rebuilt = { machine = "n2-standard-2", image = "debian-cloud/debian-11", scratch = "SCSI", ip = "10.128.1.3" }
  moved   = { machine = "n2-standard-2", image = "debian-cloud/debian-12", scratch = "SCSI", ip = "10.128.1.4" }
}
`

const editedVariables = `vms = {
  resized = { machine = "n2-custom-2-4096", image = "debian-cloud/debian-12", scratch = "SCSI", ip = "10.128.1.1" }
  stuck   = { machine = "n2-standard-2", image = "debian-cloud/debian-12", scratch = "NVME", ip = "10.128.1.2" }
  rebuilt = { machine = "n2-standard-2", image = "debian-cloud/debian-12", scratch = "NVME", ip = "10.128.1.3" }
  moved   = { machine = "n2-standard-2", image = "debian-cloud/debian-12", scratch = "SCSI", ip = "10.128.1.9" }
}
`

// The judge is what an apply leaves: an edit that it ends was pending, and any other was endless.
func TestEditsThatCanLandStayPending(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, editedFleet)
	const vm, group = "google_compute_instance.vm", "google_compute_instance_group_manager.scaled"
	replayCalls(bed, `POST zones/us-central1-a/instanceGroupManagers/scaled/resize?size=3
		PATCH global/firewalls/six {"destinationRanges": ["2001:db8::/64", "2001:db8:1::/64"]}`)
	bed.Apply("-refresh-only")
	bed.Write(map[string]string{"terraform.tfvars": editedVariables})

	findings := scanned(t, bed, 2)
	for address, isEndless := range map[string]bool{
		vm + `["resized"]`: false, vm + `["rebuilt"]`: false, vm + `["stuck"]`: true, vm + `["moved"]`: true,
		group: true, "google_compute_firewall.six": true,
	} {
		if summary := findings[address].Summary; summary == "" || strings.Contains(summary, "never settles") != isEndless {
			t.Errorf("%s is endless: %t, but scan says: %s", address, isEndless, summary)
		}
	}

	original := bed.Read("main.tf")
	editMain(t, bed, `"ON"`, `"OFF"`)
	if f := scanned(t, bed, 2)[group]; f.Kind != reconcile.KindPending {
		t.Errorf("a size set while its autoscaler is switched off is an edit, but scan says: %s", f.Summary)
	}
	bed.Write(map[string]string{"main.tf": original})

	bed.Apply("-target", vm)
	bed.Plan().Expect(actions{
		vm + `["stuck"]`: testbed.Update, vm + `["moved"]`: testbed.Update, group: testbed.Update, "google_compute_firewall.six": testbed.Update,
	})
	bed.Gcedrift("adopt", "--write").Expect(0)
	expectMentions(t, bed.Read("main.tf"), "ignore_changes = [target_size]", `["2001:db8:1::/64", "2001:db8::/64"]`)
	expectSettled(t, bed)
}

const oldAndBusy = `
-- main.tf --
resource "google_compute_instance" "ml" {
  name           = "ml"
  machine_type   = "n1-standard-4"
  desired_status = "RUNNING"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
  scheduling {
    on_host_maintenance = "TERMINATE"
  }
  guest_accelerator {
    type  = "nvidia-tesla-t4"
    count = 0
  }
}

resource "google_compute_instance_template" "pool" {
  name         = "pool"
  machine_type = "e2-small"
  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_group_manager" "old" {
  name               = "old"
  base_instance_name = "old"
  version {
    instance_template = google_compute_instance_template.pool.id
  }
}
`

func TestStatesThatTheServiceReachesByItself(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "5.42.0"}, oldAndBusy)
	const zone = "projects/" + testbed.Project + "/zones/" + testbed.Zone
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	before := bed.Read("main.tf")
	for _, status := range []string{"PROVISIONING", "STAGING", "STOPPING", "SUSPENDING", "REPAIRING"} {
		must(bed.Sim.Hold(zone+"/instances/ml", status))
		expectMentions(t, bed.Gcedrift("adopt", "--write", "--include-pending").Expect(2).Stdout, "the VM is "+status+" for now")
	}
	if bed.Read("main.tf") != before {
		t.Fatal("a passing status was written down")
	}
	must(bed.Sim.Hold(zone+"/instances/ml", "RUNNING"))

	replayCalls(bed, `POST zones/us-central1-a/instanceGroupManagers {"name": "stray", "instanceTemplate": "global/instanceTemplates/pool"}
		POST zones/us-central1-a/instances {"name": "busy", "machineType": "e2-small", "networkInterfaces": [{}], "disks": [{"boot": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}
		POST zones/us-central1-a/instances/ml/stop
		POST zones/us-central1-a/instances/ml/setMachineResources {"guestAccelerators": [{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": 1}]}
		POST zones/us-central1-a/instances/ml/start`)
	must(bed.Sim.Hold(zone+"/instances/busy", "STAGING"))
	for _, group := range []string{"old", "stray"} {
		must(bed.Sim.Age(zone+"/instanceGroupManagers/"+group, "listManagedInstancesResults"))
	}
	bed.Apply("-refresh-only")
	expectHazards(t, bed)
	bed.Gcedrift("adopt", "--unmanaged", "--write", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	expectSettled(t, bed)

	// No 8.x binary is pinned; its rule comes from the provider's source.
	for _, name := range []string{"testbed.tf", ".terraform.lock.hcl"} {
		bed.Write(map[string]string{name: strings.ReplaceAll(bed.Read(name), "5.42.0", "8.0.0")})
	}
	if f := scanned(t, bed, 2)["google_compute_instance.ml"]; f.Severity != reconcile.SeverityDataLoss {
		t.Errorf("from 8.0 a count of 0 replaces a VM that has a GPU, but scan says %q: %s", f.Severity, f.Summary)
	}
}
