package rewrite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/eval"
)

func TestBudgetFor(t *testing.T) {
	for instances, want := range map[int]int{0: 416, 499: 416, 1999: 116, 10_000: 40, 1_000_000: 40} {
		if got := budgetFor(instances).limit; got != want {
			t.Errorf("%d instances: got %d trials, want %d", instances, got, want)
		}
	}
}

// Four disks grow, and disk c may not: a condition fails, which only halving can pin on an edit.
func TestBudget(t *testing.T) {
	const (
		validation = `
variable "c" {
  default = 10
  validation {
    condition     = var.c < 20
    error_message = "Too big."
  }
}`
		precondition = `
variable "c" { default = 10 }
resource "google_compute_instance" "vm" {
  lifecycle {
    precondition {
      condition     = google_compute_disk.c.size < 20
      error_message = "Too big."
    }
  }
}`
		proven   = "no edit changes only size: the edit would fail"
		unproven = "the search used up its 1 trials before it could tell whether this edit or another is at fault: the edit would fail"
	)
	for name, test := range map[string]struct {
		condition string
		limit     int
		// refused are the disks whose reason starts with reason.
		refused, reason string
		warns           bool
		spent           int
	}{
		"the cause is found, and gets an exception": {condition: validation, limit: 100, spent: 5},
		"the cause is found, and is refused":        {condition: precondition, limit: 100, refused: "c", reason: proven, spent: 9},
		"all suspects get an exception":             {condition: validation, limit: 1, warns: true, spent: 2},
		"no suspect is said to be the cause":        {condition: precondition, limit: 1, refused: "abcd", reason: unproven, spent: 3},
	} {
		root, goals := test.condition, ""
		for _, disk := range []string{"a", "b", "c", "d"} {
			size := "10"
			if disk == "c" {
				size = "var.c"
			}
			root += fmt.Sprintf("\nresource \"google_compute_disk\" %q {\n  size = %s\n}\n", disk, size)
			goals += "google_compute_disk." + disk + " set size 20\n"
		}
		request, trials := requestFor(t, map[string]string{"main.tf": root}, goals), &budget{limit: test.limit}
		result, refused := planWithin(request, trials), ""
		for _, g := range request.Goals {
			if refusal := result.Outcomes[g.Addr].Refusal; refusal != nil {
				if refused += g.Addr.Name; !strings.HasPrefix(refusal.Summary, test.reason) {
					t.Errorf("%s: %s is refused since %s", name, g.Addr, refusal.Summary)
				}
			} else if size, _ := eval.TextOf(result.After.Instance(g.Addr).Args["size"]); size != "20" {
				t.Errorf("%s: %s has size %s", name, g.Addr, size)
			}
		}
		warns := slices.ContainsFunc(result.Warnings, func(warning diag.Diagnostic) bool { return warning.Code == diag.SearchLimit })
		if refused != test.refused || warns != test.warns || trials.spent != test.spent {
			t.Errorf("%s: refused %q after %d trials, with warnings %q", name, refused, trials.spent, result.Warnings)
		}
	}
}
