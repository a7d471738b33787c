package e2e

import (
	"strings"
	"testing"

	"gcedrift/internal/ops/guard"
	"gcedrift/internal/testing/testbed"
)

const lossRoot = `
resource "google_compute_network" "lab" {
  name                    = "lab"
  auto_create_subnetworks = false
}
resource "google_compute_subnetwork" "net" {
  for_each      = { used = "10.1.0.0/24", idle = "10.2.0.0/24" }
  name          = each.key
  network       = google_compute_network.lab.id
  ip_cidr_range = each.value
}
resource "google_compute_instance" "cache" {
  for_each = {
    resized = { type = "n2-standard-2", status = "RUNNING" }
    parked  = { type = "n2-standard-8", status = "RUNNING" } # parked
  }
  name                      = each.key
  machine_type              = each.value.type
  desired_status            = each.value.status
  allow_stopping_for_update = true
  scratch_disk { interface = "NVME" }
  network_interface { subnetwork = "used" }
  depends_on = [google_compute_subnetwork.net]
` + debianBoot + `}
resource "google_compute_instance_template" "shard" {
  name         = "shard"
  machine_type = "e2-small"
  disk {
    source_image = "debian-cloud/debian-12"
    device_name  = "root"
  }
` + defaultNIC + `}
resource "google_compute_region_instance_group_manager" "shards" {
  name               = "shards"
  base_instance_name = "shard"
  target_size        = 4
  version { instance_template = google_compute_instance_template.shard.id }
  stateful_disk {
    device_name = "root"
    delete_rule = "ON_PERMANENT_INSTANCE_DELETION"
  }
}
resource "google_compute_instance_group_manager" "grown" {
  name               = "grown"
  base_instance_name = "grown"
  target_size        = 1
  version { instance_template = google_compute_instance_template.shard.id }
  stateful_disk {
    device_name = "root"
    delete_rule = "ON_PERMANENT_INSTANCE_DELETION"
  }
}
resource "google_compute_disk" "origin" {
  name = "origin"
  size = 20
}
resource "google_compute_snapshot" "seed" {
  name        = "seed-one"
  source_disk = "origin"
  depends_on  = [google_compute_disk.origin]
}
resource "google_compute_disk" "copy" {
  name     = "copy"
  snapshot = google_compute_snapshot.seed.id
}
`

func TestGuardBlocksQuietLossesAndItsAdviceWorks(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "5.42.0"})
	bed.Write(map[string]string{"main.tf": lossRoot})
	bed.Apply()
	changeByHand(bed, "POST A/instanceGroupManagers/grown/resize?size=3")
	bed.Write(map[string]string{"main.tf": strings.NewReplacer(
		"n2-standard-2", "n2-standard-4", `"RUNNING" } # parked`, `"TERMINATED" }`, "= 4", "= 2",
		"10.1.0", "10.3.0", "10.2.0", "10.4.0", "seed-one", "seed-two", "size = 20", "size = 15",
	).Replace(lossRoot)})
	report := expectGuard(t, bed, 2, map[string]guard.Level{
		`instance.cache["resized"] vm-stopped`:              guard.Block,
		`instance.cache["parked"] vm-stopped`:               guard.Block,
		`subnetwork.net["used"] network-destroyed`:          guard.Block,
		"region_instance_group_manager.shards group-shrunk": guard.Block,
		"instance_group_manager.grown group-shrunk":         guard.Block,
		"snapshot.seed backup-destroyed":                    guard.Block,
		"disk.origin disk-shrunk":                           guard.Block,
		"disk.copy disk-destroyed":                          guard.Block,
	}, bed.Plan().Path)

	ran := 0
	for _, finding := range report.Findings {
		for _, advice := range finding.WayOut {
			for _, command := range advice.Commands {
				if !strings.HasPrefix(command, "gcedrift ") {
					continue
				}
				// Plain adopt would also tell of the other findings.
				if ran++; !strings.Contains(command, "--target") {
					command += " --target '" + finding.Address + "'"
				}
				expectMentions(t, bed.Sh(command).Expect(0).Stdout, "1 finding to adopt")
			}
		}
	}
	if ran != 4 {
		t.Errorf("guard advised adopt %d times, not 4", ran)
	}
}
