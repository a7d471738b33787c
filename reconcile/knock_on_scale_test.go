package reconcile_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

// Every source disk is grown by hand. Each but the first has a reader that its
// new size would replace. # stands for a disk's number, and N for how many there are.
var readerShapes = map[string]struct{ source, reader, once, each, module string }{
	"count": {
		source: "google_compute_disk.source[#]", reader: "google_compute_disk.reader[#]",
		once: `resource "google_compute_disk" "source" {
  count = N
  name  = "source-${count.index}"
  size  = 10
}
resource "google_compute_disk" "reader" {
  count       = N
  name        = "reader-${count.index}"
  description = count.index == 0 ? "10" : google_compute_disk.source[count.index].size
}`,
	},
	"blocks": {
		source: "google_compute_disk.source#", reader: "google_compute_disk.reader#",
		each: `resource "google_compute_disk" "source#" {
  name = "source-#"
  size = 10
}
resource "google_compute_disk" "reader#" {
  name        = "reader-#"
  description = # == 0 ? "10" : "${google_compute_disk.source#.size}"
}
`,
	},
	"modules": {
		source: "module.pair[#].google_compute_disk.source", reader: "module.pair[#].google_compute_disk.reader",
		once: `module "pair" {
  source = "./pair"
  count  = N
  number = count.index
}`,
		module: `variable "number" {}
resource "google_compute_disk" "source" {
  name = "source-${var.number}"
  size = 10
}
resource "google_compute_disk" "reader" {
  name        = "reader-${var.number}"
  description = var.number == 0 ? "10" : google_compute_disk.source.size
}`,
	},
}

func TestRefusalsBlameEachOwnReaderAtLinearCost(t *testing.T) {
	if testing.Short() {
		t.Skip("adopts thousands of disks")
	}
	for name, shape := range readerShapes {
		t.Run(name, func(t *testing.T) {
			allocations := func(n int) uint64 {
				config, story := strings.ReplaceAll(shape.once, "= N", fmt.Sprint("= ", n)), ""
				for i := range n {
					number := strings.NewReplacer("#", fmt.Sprint(i))
					config += number.Replace(shape.each)
					story += number.Replace(`POST A/disks {"name": "source-#", "sizeGb": 10}
POST A/disks {"name": "reader-#", "description": "10"}
record ` + shape.source + ` A/disks/source-#
record ` + shape.reader + ` A/disks/reader-#
POST A/disks/source-#/resize {"sizeGb": 20}
`)
				}
				w := newWorld(t, &txtar.Archive{Files: []txtar.File{
					{Name: "story", Data: []byte(story)}, {Name: "main.tf", Data: []byte(config)}, {Name: "pair/main.tf", Data: []byte(shape.module)},
				}})
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				adoption, err := reconcile.Adopt(t.Context(), w.inputs, w.options)
				runtime.ReadMemStats(&after)
				check(t, err)
				if len(adoption.Fixes) != 1 || len(adoption.Refusals) != n-1 {
					t.Fatalf("%d fixes and %d refusals of %d", len(adoption.Fixes), len(adoption.Refusals), n)
				}
				for _, refusal := range adoption.Refusals {
					reader := strings.Replace(*refusal.Finding.Address, "disk.source", "disk.reader", 1)
					if want := "adopting it would make the plan replace " + reader; refusal.Reason != want {
						t.Fatalf("%s: %s", *refusal.Finding.Address, refusal.Reason)
					}
				}
				return after.TotalAlloc - before.TotalAlloc
			}
			if small, large := allocations(20), allocations(200); large > 15*small {
				t.Errorf("ten times the disks take %d times the memory", large/small)
			}
		})
	}
}
