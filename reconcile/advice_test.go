package reconcile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

func TestAdviceOffersNoApplyThatDestroys(t *testing.T) {
	for size, want := range map[string]string{
		"sensitive(10)": "; an apply would destroy the disk", "30": "; to overwrite it, apply once nothing else needs attention",
	} {
		w := newWorld(t, txtar.Parse(fmt.Appendf(nil, `-- story --
POST A/disks {"name": "data", "sizeGb": 10}
record google_compute_disk.data A/disks/data
POST A/disks/data/resize {"sizeGb": 20}
-- main.tf --
resource "google_compute_disk" "data" {
  name = "data"
  size = %s
}
`, size)))
		adoption, err := reconcile.Adopt(t.Context(), w.inputs, w.options)
		check(t, err)
		if len(adoption.Refusals) != 1 || !strings.Contains(fmt.Sprint(adoption.Refusals[0].Advice), want) {
			t.Errorf("size %s: want %q in %+v", size, want, adoption.Refusals)
		}
	}
}
