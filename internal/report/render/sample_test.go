package render

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gcedrift/reconcile"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var sampleOptions = Options{Version: "1.2.3", Now: time.Date(2026, 3, 2, 4, 0, 0, 0, time.UTC)}

func sampleReport(t *testing.T) *reconcile.Report {
	t.Helper()
	data, err := os.ReadFile("testdata/report.json")
	var report reconcile.Report
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &report
}

func sampleAdoption(t *testing.T) *reconcile.Adoption {
	findings := sampleReport(t).Findings
	return &reconcile.Adoption{
		FormatVersion: "1", Root: "infra", Workspace: "default", Complete: true, DiffBase: ".",
		Fixes: []reconcile.Fix{
			{Finding: findings[0], Steps: []string{`size <- each.value.size <- var.disks["db"] <- infra/prod.tfvars:2`}},
			{Finding: findings[1], Steps: []string{"re-point the state entry"}, Remains: "One apply updates only the state."},
		},
		Refusals: []reconcile.Refusal{{Finding: findings[2], Reason: "The value comes from a downloaded module."}},
		Files:    []reconcile.FileDiff{{Path: "infra/prod.tfvars", Diff: findings[0].Diff}},
		Commands: []string{"gcedrift state repoint 'google_compute_instance.web[1]' --from old --to new"},
		Warnings: []reconcile.Advice{{Text: "web-1 would lose its boot disk at its next replacement.", Commands: []string{"gcloud compute instances set-disk-auto-delete web-1 --no-auto-delete"}}},
	}
}

// largeReport spreads copies of the sample's findings over 12 projects and 7 zones.
func largeReport(t *testing.T, n int) *reconcile.Report {
	report := sampleReport(t)
	kinds := report.Findings
	report.Findings = nil
	zones := []string{"asia-east1-a", "europe-west1-b", "europe-west4-a", "us-central1-a", "us-central1-b", "us-east1-c", "us-west1-a"}
	for i := range n {
		finding := kinds[i%len(kinds)]
		finding.ID, finding.Project, finding.Place = fmt.Sprint(i), fmt.Sprintf("shop-%02d", i*i/7%12), zones[i*i/11%len(zones)]
		finding.Object = fmt.Sprintf("projects/%s/zones/%s/disks/item-%d-x", finding.Project, finding.Place, i)
		if finding.Address != nil {
			finding.Address = new(fmt.Sprintf("%s.item[%d]", finding.Type, i))
		}
		report.Findings = append(report.Findings, finding)
	}
	return report
}

// hostile tries to break out of every format at once.
const hostile = "\x1b[2J\x1b]0;x\a\u009b1m\u202e\r\xff\n--- a/evil\n+++ b/evil\n@@ -0,0 +1 @@\n+evil\ndiff --git a/evil b/evil\n" +
	"::error::evil\n# evil\n```\n````\n</script></pre></details><script>window.evil=1</script><img src=/evil onerror=\"window.evil=1\">" +
	"\"' onfocus='window.evil=1 [evil](/evil) ![evil](/evil) https://evil.example www.evil.example evil@evil.example | \\| `a` *evil* ~~evil~~ {0} &amp; \\"

// poison puts hostile text into every string and fills every list, so that a
// field added later is covered too.
func poison(value reflect.Value) {
	switch target := value.Addr().Interface().(type) {
	case *json.RawMessage:
		*target, _ = json.Marshal(hostile)
	case *string:
		*target = hostile
	case *map[string]string:
		*target = map[string]string{hostile: hostile}
	case *time.Time, *reconcile.Kind, *reconcile.Action, *reconcile.Severity:
	default:
		poisonWithin(value)
	}
}

func poisonWithin(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			poison(value.Elem())
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			if field.IsExported() && field.Name != "Baseline" {
				poison(member)
			}
		}
	case reflect.Slice:
		if value.Len() == 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		for i := range value.Len() {
			poison(value.Index(i))
		}
	}
}

func poisoned[T any](document *T) *T {
	poison(reflect.ValueOf(document).Elem())
	return document
}

func reportAs(t *testing.T, format string, report *reconcile.Report, options Options) string {
	t.Helper()
	var out strings.Builder
	if err := Report(&out, format, report, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func adoptionAs(t *testing.T, format string, adoption *reconcile.Adoption, options Options) string {
	t.Helper()
	var out strings.Builder
	if err := Adoption(&out, format, adoption, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		write(t, path, got)
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it):\n%s", name, diff)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%.3000s", part, got)
		}
	}
}
