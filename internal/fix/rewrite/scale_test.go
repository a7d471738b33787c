package rewrite

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

const fleet = `
variable "vms" {
  type = map(object({
    type = string
    size = optional(number, 10)
    tags = optional(list(string), [])
  }))
}

locals {
  zone = "z-a"
}

resource "google_compute_disk" "data" {
  for_each = { for name, vm in var.vms : name => vm }
  size     = each.value.size
}

resource "google_compute_instance" "vm" {
  for_each     = var.vms
  machine_type = lookup(var.vms, each.key).type
  zone         = local.zone
  tags         = concat(["base"], each.value.tags)
  attached_disk {
    source = google_compute_disk.data[each.key].id
  }
}
`

// newFleet writes size VMs and size disks. One in ten has drifted: in a value
// of its own, in a missing one and in a shared one.
func newFleet(t testing.TB, size int) (config.Options, []Goal) {
	var vms strings.Builder
	var goals []Goal
	for i := range size {
		key := fmt.Sprintf("vm%05d", i)
		fmt.Fprintf(&vms, "  %s = { type = \"e2-small\", tags = [\"t\"] }\n", key)
		if i%10 == 0 {
			goals = append(goals,
				Goal{Addr: addr.Instance{Type: "google_compute_disk", Name: "data", Key: addr.StringKey(key)}, Changes: []Change{
					{Set, addr.Path{}.Attr("size"), cty.NumberIntVal(20)},
				}},
				Goal{Addr: addr.Instance{Type: "google_compute_instance", Name: "vm", Key: addr.StringKey(key)}, Changes: []Change{
					{Set, addr.Path{}.Attr("machine_type"), cty.StringVal("e2-medium")},
					{Set, addr.Path{}.Attr("zone"), cty.StringVal("z-b")},
				}})
		}
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "main.tf"), fleet)
	writeFile(t, filepath.Join(dir, "terraform.tfvars"), "vms = {\n"+vms.String()+"}\n")
	return config.Options{Dir: dir}, goals
}

// Allocation stands in for time, which a busy machine would blur.
func TestWorkGrowsWithTheFleet(t *testing.T) {
	cost := func(size int) float64 {
		options, goals := newFleet(t, size)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result := plan(t, options, goals, nil)
		runtime.ReadMemStats(&after)
		for address, outcome := range result.Outcomes {
			if outcome.Refusal != nil {
				t.Fatalf("%s: %+v", address, outcome.Refusal)
			}
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := cost(1600) / cost(200); ratio > 11 {
		t.Errorf("8 times the fleet costs %.1f times as much", ratio)
	}
}

func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		options, goals := newFleet(b, size)
		cfg, before := evaluate(b, options)
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"load", func() { _, _ = config.Load(options) }},
			{"evaluate", func() { eval.Evaluate(cfg, applied{}) }},
			{"rewrite", func() {
				Plan(Request{Config: cfg, Others: othersThan(cfg), Before: before, Resolver: applied{}, Goals: goals})
			}},
		} {
			b.Run(fmt.Sprint(step.name, "/", size), func(b *testing.B) {
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}
