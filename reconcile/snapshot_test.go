package reconcile_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

func TestASnapshotHidesWhatASensitiveAttributeBecame(t *testing.T) {
	w := newWorld(t, txtar.Parse([]byte(`-- story --
vm A/instances/db {"metadata": {"items": [{"key": "dsn", "value": "first-secret"}]}}
record google_compute_instance.db A/instances/db
POST A/instances/db/setMetadata {"items": [{"key": "dsn", "value": "second-secret"}]}
-- main.tf --
resource "google_compute_instance" "db" {
  name         = "db"
  machine_type = sensitive("e2-small")
  metadata     = { dsn = sensitive("first-secret") }
  boot_disk {}
  network_interface {
    network = "default"
  }
}
`)))
	var saved strings.Builder
	_, err := reconcile.Snapshot(t.Context(), w.inputs, &saved)
	check(t, err)
	for _, secret := range []string{"second-secret", "e2-small"} {
		if strings.Contains(saved.String(), secret) {
			t.Errorf("the snapshot holds %s", secret)
		}
	}
	w.write("live.json", saved.String())
	w.inputs.Inventory = "live.json"
	report, err := reconcile.Scan(t.Context(), w.inputs, reconcile.ScanOptions{})
	check(t, err)
	if f := report.Findings; len(f) != 1 || len(f[0].Attributes) != 1 || f[0].Attributes[0].Path != `metadata["dsn"]` {
		t.Errorf("want only the metadata to differ: %+v", f)
	}
}
