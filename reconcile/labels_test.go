package reconcile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

const sensitiveLabel = `-- story --
provider %s
POST A/disks {"name": "data", "sizeGb": 10, "labels": {"release": "first-value", "team": "core"}}
record google_compute_disk.data A/disks/data {"labels": {"release": "first-value", "team": "core"}}
POST A/disks/data/setLabels {"labels": {"release": "second-value", "team": "core"}}
POST A/disks/data/resize {"sizeGb": 20}
--var release=first-value
-- main.tf --
variable "release" { sensitive = true }
resource "google_compute_disk" "data" {
  name   = "data"
  size   = 10
  labels = { release = var.release, team = "core" }
  lifecycle { ignore_changes = [%s] }
}
`

func TestTheLiveValueOfASensitiveLabelReachesNoReport(t *testing.T) {
	for _, provider := range []string{"3.90.0", "4.84.0", "7.33.0"} {
		for _, ignored := range []string{"", "labels"} {
			t.Run(provider+ignored, func(t *testing.T) {
				w := newWorld(t, txtar.Parse(fmt.Appendf(nil, sensitiveLabel, provider, ignored)))
				report, err := reconcile.Scan(t.Context(), w.inputs, reconcile.ScanOptions{})
				check(t, err)
				text, err := json.Marshal(report)
				check(t, err)
				if strings.Contains(string(text), "-value") || report.Findings[0].Labels["team"] != "core" {
					t.Errorf("want only the sensitive label hidden: %s", text)
				}
			})
		}
	}
}
