package budget_test

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

// readers has count disks, and as many readers, each of which must find the disk of its own index.
func readers(count int, expr string) map[string]string {
	return map[string]string{
		"main.tf": fmt.Sprintf(`
module "disk" {
  source = "./disk"
  count  = %d
  name   = "d${count.index}"
}
resource "x" "reader" {
  count = %[1]d
  disk  = %s
}`, count, expr),
		"disk/main.tf": "variable \"name\" {}\noutput \"id\" { value = var.name }",
	}
}

func TestWhatNoRepetitionChangesRunsOnce(t *testing.T) {
	// With a fiftieth of the budget, 500 instances stand for 25,000.
	shrink(t)
	for _, expr := range []string{
		`element(module.disk[*].id, count.index)`,
		`module.disk.*.id[count.index]`,
		`"${element(concat(module.disk.*.id, [""]), count.index % length(module.disk.*.id))}"`,
		`[for disk in module.disk : disk.id][count.index]`,
		`element(split(",", join(",", module.disk[*].id)), count.index)`,
		`lookup(zipmap(module.disk[*].id, module.disk[*].id), "d${count.index}")`,
		`try(flatten([module.disk[*].id])[count.index], "")`,
		`contains(module.disk[*].id, "d${count.index}") ? "d${count.index}" : ""`,
		`one([for i in [count.index] : element(module.disk[*].id, i)])`,
	} {
		allocations := func(count int) float64 {
			return testing.AllocsPerRun(1, func() {
				result := evaluate(t, readers(count, expr))
				if len(result.Instances) != count || len(result.Problems) > 0 {
					t.Fatalf("%s: %d instances: %v", expr, len(result.Instances), result.Problems)
				}
				for i, reader := range result.Instances {
					if got := reader.Args["disk"]; !got.RawEquals(cty.StringVal(fmt.Sprint("d", i))) {
						t.Fatalf("%s: reader %d has %#v", expr, i, got)
					}
				}
			})
		}
		if few, many := allocations(50), allocations(500); many > 12*few {
			t.Errorf("%s: ten times the instances took %.0f times the allocations", expr, many/few)
		}
	}
}

func TestKeepingAPartChangesNoValue(t *testing.T) {
	files := map[string]string{
		"main.tf": `
module "m" {
  source   = "./m"
  for_each = { a = ["p", "q", "r"], b = ["s", "t", "u"], c = ["v", "w", sensitive("x")] }
  names    = each.value
}`,
		"m/row": `%{for n in names}${upper(first)}${upper(n)}%{endfor}`,
		"m/main.tf": `
variable "names" {}
locals { rows = [for n in var.names : { cells = [{ v = upper(n) }, { v = n }] }] }
resource "x" "y" {
  count    = 3
  module   = element(concat(var.names, []), count.index)
  splats   = local.rows[*].cells[*].v
  keyed    = local.rows[*].cells[min(count.index, 1)].v
  loops    = [for a in var.names : [for b in range(3) : [upper(a), abs(b), abs(count.index), length(var.names)]]]
  shadowed = [for a in var.names : [upper(a), [for a in ["y", "z"] : upper(a)], [for count in [{ index = 7 }] : abs(count.index)]]]
  key      = [for a in ["k", "l", "m"] : lookup({ (a) = 1 }, "l", 0)]
  failing  = try(tonumber(var.names[0]), ["e", "f"][count.index], "g")
  template = templatefile("${path.module}/row", { names = var.names, first = var.names[count.index] })
  dynamic "d" {
    for_each = range(3)
    content { v = [abs(d.value), abs(count.index), upper(var.names[0])] }
  }
}`,
	}
	kept := evaluate(t, files)
	budget.KeepNothing(t)
	afresh := evaluate(t, files)
	if len(kept.Instances) != 9 || len(afresh.Instances) != 9 || len(kept.Problems) > 0 {
		t.Fatalf("%d instances: %v", len(kept.Instances), kept.Problems)
	}
	for i, instance := range kept.Instances {
		if got, want := cty.ObjectVal(instance.Args), cty.ObjectVal(afresh.Instances[i].Args); !got.RawEquals(want) {
			t.Errorf("%s has\n%#v, want\n%#v", instance.Addr, got, want)
		}
	}
}

func TestAKeptPartIsStillBounded(t *testing.T) {
	shrink(t)
	for _, expr := range []string{
		nested(3, "[for a in range(1000) : @]", "1"),
		`"` + nested(3, "%{for a in range(1000)}@%{endfor}", "x") + `"`,
		"[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 1 if a + b + c < 0]]]",
	} {
		expectRefusal(t, map[string]string{"main.tf": "resource \"x\" \"y\" {\n  a = length(" + expr + ") + length(jsonencode(" + expr + "))\n}"})
	}
}
