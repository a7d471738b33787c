package e2e

import (
	"testing"

	"gcedrift/internal/testing/testbed"
)

const workersFromTemplate = `
-- main.tf --
resource "google_compute_instance_template" "worker" {
  name         = "worker"
  machine_type = "e2-small"
  labels       = { tier = "worker" }

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_from_template" "worker" {
  for_each                  = toset(["a", "b"])
  name                      = "worker-${each.key}"
  source_instance_template  = google_compute_instance_template.worker.id
  labels                    = { env = "prod" }
  metadata_startup_script   = "echo started"
  allow_stopping_for_update = true
  desired_status            = "RUNNING"
}
`

// The type has no importer, so adopt writes the entry that an import would start from.
func TestVMFromTemplateComesBackAfterARefresh(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]testbed.Options{"3.90.0": {Provider: "3.90.0"}, "tofu": {OpenTofu: true}} {
		t.Run(name, func(t *testing.T) {
			bed := applied(t, options, workersFromTemplate)
			replayCalls(bed, `POST zones/us-central1-a/instances/worker-b/stop
				POST zones/us-central1-a/instances/worker-b/setName {"name": "worker-b-old"}
				POST zones/us-central1-a/instances/worker-b-old/start`)
			bed.Apply("-refresh-only")
			dropped := actions{`google_compute_instance_from_template.worker["b"]`: testbed.Create}

			bed.Gcedrift("adopt", "--apply", "--auto-approve").Expect(0)
			bed.Gcedrift("undo", "--auto-approve").Expect(0)
			bed.Plan().Expect(dropped)

			bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
			bed.Sh("sh adopt.sh; sh adopt.sh").Expect(0)
			expectSettled(t, bed)
			bed.Apply()
			expectSettled(t, bed)
		})
	}
}
