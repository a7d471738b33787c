package e2e

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const fleetWithDisks = `
-- main.tf --
variable "zones" {
  default = { a = "us-central1-a", b = "us-central1-a", c = "us-central1-a" }
}

resource "google_compute_disk" "data" {
  for_each = var.zones
  name     = "node-${each.key}-data"
  zone     = each.value
  size     = 10
}

resource "google_compute_instance" "node" {
  for_each     = var.zones
  name         = "node-${each.key}"
  machine_type = "e2-small"
  zone         = each.value

  metadata_startup_script = "echo started"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  attached_disk {
    source      = google_compute_disk.data[each.key].id
    device_name = "data"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_instance" "db" {
  name         = "db"
  machine_type = "e2-small"
  zone         = "us-central1-a"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

output "names" {
  value = concat([for vm in google_compute_instance.node : vm.name], [google_compute_instance.db.name])
}
`

// rebuildInZoneB moves a VM with all its disks, through snapshots.
func rebuildInZoneB(bed *testbed.Bed, name string) {
	vm := bed.API("GET", homeZone+"instances/"+name, "")
	var disks, slots []string
	for _, slot := range vm["disks"].([]any) {
		slot := slot.(map[string]any)
		disk := path.Base(slot["source"].(string))
		disks = append(disks, disk)
		slots = append(slots, fmt.Sprintf(`{"source": "%sdisks/%s", "boot": %t, "deviceName": %q}`, awayZone, disk, slot["boot"] == true, slot["deviceName"]))
		bed.API("POST", homeZone+"instances/"+name+"/setDiskAutoDelete?autoDelete=false&deviceName="+slot["deviceName"].(string), "")
	}
	bed.API("DELETE", homeZone+"instances/"+name, "")
	moveDisks(bed, disks...)
	labels, _ := json.Marshal(vm["labels"])
	items, _ := json.Marshal(vm["metadata"].(map[string]any)["items"])
	bed.API("POST", awayZone+"instances", fmt.Sprintf(`{"name": %q, "machineType": "e2-small", "labels": %s, "metadata": {"items": %s},
		"networkInterfaces": [{"network": "global/networks/default"}], "disks": [%s]}`, name, labels, items, strings.Join(slots, ", ")))
}

func TestADeclarativeMoveCreatesAndDestroysNothing(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]testbed.Options{
		"5.42.0": {Provider: "5.42.0"}, "7.33.0": {Provider: "7.33.0"}, "opentofu": {Provider: "6.49.2", OpenTofu: true},
	} {
		t.Run(name, func(t *testing.T) {
			bed := applied(t, options, fleetWithDisks)
			for _, vm := range []string{"db", "node-b"} {
				rebuildInZoneB(bed, vm)
				state, writes := bed.Read("terraform.tfstate"), len(bed.Sim.Writes(testbed.TerraformToken))
				adopted := bed.Gcedrift("adopt", "--declarative", "--write").Expect(0)
				bed.Golden("testdata/declarative/"+name+"-"+vm+".txt", adopted.Stdout)
				if bed.Read("terraform.tfstate") != state {
					t.Error("adopt has changed the state")
				}
				// Until the apply, the blocks count as the adoption.
				bed.Gcedrift("scan").Expect(0)
				script := func() string {
					return fmt.Sprint(bed.API("GET", awayZone+"instances/"+vm, "")["metadata"].(map[string]any)["items"])
				}
				before := script()
				if expectMentions(t, bed.Apply().Stdout, " 0 added", " 0 destroyed"); script() != before {
					t.Errorf("the metadata was %s, and is %s", before, script())
				}
				for _, write := range bed.Sim.Writes(testbed.TerraformToken)[writes:] {
					if verb := path.Base(write.Path); verb != "setLabels" && verb != "setMetadata" {
						t.Errorf("the apply called %s %s", write.Method, write.Path)
					}
				}
			}
			expectSettled(t, bed)
		})
	}
}

func TestDeclarativeRefusesWhereThereIsNoWay(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, `
-- main.tf --
module "a" {
  source = "./disk"
  name   = "a"
  zone   = "us-central1-a"
}

module "b" {
  source = "./disk"
  name   = "b"
  zone   = "us-central1-a"
}

resource "google_compute_disk" "own" {
  name = "own"
  size = 10
}
-- disk/main.tf --
variable "name" {}
variable "zone" {}

resource "google_compute_disk" "this" {
  name = var.name
  zone = var.zone
  size = 10
}
`)
	for _, flag := range []string{"--apply", "--reimport", "--script=adopt.sh"} {
		expectMentions(t, bed.Gcedrift("adopt", "--declarative", flag).Expect(1).Stderr, "--declarative changes no state")
	}
	moveDisks(bed, "a", "own")
	editJSON(t, bed, "terraform.tfstate", "old.tfstate", func(state map[string]any) { state["terraform_version"] = "1.6.6" })
	const shared, own = "module.a.google_compute_disk.this", "google_compute_disk.own"
	expectMentions(t, reasonsOf(previewed(t, bed, 2, "--declarative", "--state=old.tfstate"))[own], "Terraform 1.7 or later", "1.6.6")
	adoption := previewed(t, bed, 2, "--declarative")
	expectMentions(t, reasonsOf(adoption)[shared], "is renamed, but")
	if len(adoption.Fixes) != 1 || len(adoption.Commands) > 0 || !adoption.Rehearsal.Passed {
		t.Errorf("want one rehearsed fix and no command: %+v", adoption)
	}
}
