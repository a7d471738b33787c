package reconcile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/reconcile"
)

// codesPage is read before any test changes the working directory.
var codesPage, _ = os.ReadFile(filepath.Join("..", "docs", "codes.md"))

// expectCodes fails unless every message of a scenario has a code that the docs explain.
func expectCodes(t *testing.T, report *reconcile.Report, adoption *reconcile.Adoption) {
	t.Helper()
	expect := func(code, text string) {
		if !strings.Contains(string(codesPage), "\n| `"+code+"` |") {
			t.Errorf("the code %q is not in docs/codes.md: %s", code, text)
		}
	}
	for _, f := range report.Findings {
		expect(f.Code, f.Summary)
	}
	for _, item := range report.NotChecked {
		expect(item.Code, item.Reason)
	}
	for _, problem := range append(report.Errors, adoption.Errors...) {
		expect(problem.Code, problem.Message)
	}
	for _, fix := range adoption.Fixes {
		if expect(fix.Finding.Code, fix.Finding.Summary); fix.Remains != "" {
			expect(fix.RemainsCode, fix.Remains)
		}
	}
	for _, refusal := range adoption.Refusals {
		expect(refusal.Finding.Code, refusal.Finding.Summary)
		expect(refusal.Code, refusal.Reason)
	}
	for _, warning := range adoption.Warnings {
		expect(warning.Code, warning.Text)
	}
}

func (w *world) results() (*reconcile.Report, *reconcile.Adoption) {
	report, err := reconcile.Scan(w.t.Context(), w.inputs, reconcile.ScanOptions{Diffs: true})
	check(w.t, err)
	adoption, err := reconcile.Adopt(w.t.Context(), w.inputs, w.options)
	check(w.t, err)
	return report, adoption
}

func TestCodesNameTheCause(t *testing.T) {
	var story, blocks strings.Builder
	for name, size := range map[string]string{"grown": "10", "both": "30", "hidden": "sensitive(10)", "flag": "var.size", "edited": "5"} {
		story.WriteString(strings.ReplaceAll("POST A/disks {\"name\": \"@\", \"sizeGb\": 10}\nrecord google_compute_disk.@ A/disks/@\n",
			"@", name))
		if name != "edited" {
			story.WriteString("POST A/disks/" + name + "/resize {\"sizeGb\": 20}\n")
		}
		blocks.WriteString("resource \"google_compute_disk\" \"" + name + "\" {\n  name = \"" + name + "\"\n  size = " + size + "\n}\n")
	}
	_, adoption := newWorld(t, txtar.Parse([]byte("-- story --\n"+story.String()+`POST A/disks {"name": "left", "sizeGb": 10}
record google_compute_disk.left A/disks/left
--var size=10
-- main.tf --
variable "size" { type = number }
`+blocks.String()))).results()
	got := map[string]string{}
	for _, fix := range adoption.Fixes {
		got[filepath.Base(fix.Finding.Object)] = fix.Finding.Code
	}
	for _, refusal := range adoption.Refusals {
		got[filepath.Base(refusal.Finding.Object)] = refusal.Finding.Code + ", refused as " + refusal.Code
	}
	want := map[string]string{
		"grown": "changed", "both": "edit-conflict, refused as edit-conflict", "hidden": "changed, refused as secret",
		"flag": "changed, refused as outside-input", "edited": "destructive-edit",
		"left": "undeclared, refused as undeclared",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFindingHasItsDiffWhateverItsFileIsCalled(t *testing.T) {
	for _, file := range []string{"main.tf", "my disks.tf", "a:1 <- b.tf"} {
		report, _ := newWorld(t, txtar.Parse([]byte(`-- story --
POST A/disks {"name": "data", "sizeGb": 10}
record google_compute_disk.data A/disks/data
POST A/disks/data/resize {"sizeGb": 20}
-- `+file+` --
resource "google_compute_disk" "data" {
  name = "data"
  size = 10
}
`))).results()
		if len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Diff, "+  size = 20") {
			t.Errorf("%s: %+v", file, report.Findings)
		}
	}
}

func TestTheKeysOfASensitiveMapAreMasked(t *testing.T) {
	report, adoption := newWorld(t, txtar.Parse([]byte(`-- story --
vm A/instances/web {"labels": {"acme-merger": "one", "zq": "two"}, "metadata": {"items": [{"key": "plain", "value": "a"}]}}
record google_compute_instance.web A/instances/web {"metadata": {"plain": "a"}, "labels": {"acme-merger": "one", "zq": "two"}}
POST A/instances/web/setLabels {"labels": {"acme-merger": "uno", "zq": "dos"}}
POST A/instances/web/setMetadata {"items": [{"key": "plain", "value": "b"}]}
-- main.tf --
variable "labels" {
  sensitive = true
  default   = { acme-merger = "one", zq = "two" }
}
resource "google_compute_instance" "web" {
  name         = "web"
  machine_type = "e2-small"
  labels       = var.labels
  metadata     = { plain = sensitive("a") }
  boot_disk {}
  network_interface {}
}
`))).results()
	all, err := json.Marshal([]any{report, adoption})
	check(t, err)
	for text, isShown := range map[string]bool{
		"acme-merger": false, "zq": false, `"uno"`: false, `"dos"`: false, `labels[\"(sensitive)\"]`: true, `metadata[\"plain\"]`: true,
	} {
		if strings.Contains(string(all), text) != isShown {
			t.Errorf("%s: want shown %t in %s", text, isShown, all)
		}
	}
}
