package render

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/reconcile"
)

func TestSARIFGoldenFile(t *testing.T) {
	report := sampleReport(t)
	report.Complete, report.Errors = false, []reconcile.Problem{{Root: "infra", Message: "us-east1-b did not answer"}}
	report.Findings[0].Baseline, report.Findings[1].Baseline = "new", "lasting"
	golden(t, "report.sarif", reportAs(t, "sarif", report, sampleOptions))
}

func TestSARIFPathsStartFromTheRepository(t *testing.T) {
	report := sampleReport(t)
	top := t.TempDir()
	write(t, filepath.Join(top, "env", "infra", "main.tf"), "")
	t.Chdir(filepath.Join(top, "env"))
	report.Findings[1].Location.File = "../a b/50%#.tf"
	report.Findings[2].Location.File = "/elsewhere/main.tf"
	report.Findings[3].Location.File = filepath.Join(top, "top.tf")
	got := each(sarifReport(report, Options{RepositoryTop: top}).Runs[0].Results, func(result sarifResult) string {
		return result.Locations[0].Physical.Artifact.URI
	})
	want := []string{"env/infra/main.tf", "a%20b/50%25%23.tf", "file:///elsewhere/main.tf", "top.tf", "env/infra/main.tf"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSARIFMessagesHoldNoLinkOrPlaceholder(t *testing.T) {
	for _, result := range sarifReport(poisoned(sampleReport(t)), Options{}).Runs[0].Results {
		if message := result.Message.Text; strings.Contains(message, "](") || !strings.Contains(message, "{{0}}") {
			t.Errorf("message %q", message)
		}
	}
}

func TestSARIFWithoutFindingsHasAnEmptyList(t *testing.T) {
	wantAll(t, reportAs(t, "sarif", &reconcile.Report{Complete: true}, Options{}), `"results": []`, `"executionSuccessful": true`)
}
