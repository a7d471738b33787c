package e2e

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

type actions = map[string]testbed.Action

// applied returns a bed whose root is applied, and which scans clean.
func applied(t *testing.T, options testbed.Options, archive string) *testbed.Bed {
	t.Helper()
	t.Parallel()
	bed := testbed.New(t, options)
	bed.WriteTxtar(archive)
	bed.Apply()
	bed.Gcedrift("scan").Expect(0)
	return bed
}

// scanned returns the findings that have an address, by address.
func scanned(t *testing.T, bed *testbed.Bed, exit int, args ...string) map[string]reconcile.Finding {
	t.Helper()
	var report reconcile.Report
	result := bed.Gcedrift(append([]string{"scan", "--format", "json"}, args...)...).Expect(exit)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v\n%s", err, result.Stdout)
	}
	findings := map[string]reconcile.Finding{}
	for _, finding := range report.Findings {
		if finding.Address != nil {
			findings[*finding.Address] = finding
		}
	}
	return findings
}

// previewed returns what adopt would do, and checks that it changed nothing.
func previewed(t *testing.T, bed *testbed.Bed, exit int, args ...string) reconcile.Adoption {
	t.Helper()
	before := bed.Files()
	result := bed.Gcedrift(append([]string{"adopt", "--format", "json"}, args...)...).Expect(exit)
	if !maps.Equal(before, bed.Files()) {
		t.Fatal("the preview changed a file")
	}
	var adoption reconcile.Adoption
	if err := json.Unmarshal([]byte(result.Stdout), &adoption); err != nil {
		t.Fatalf("%v\n%s", err, result.Stdout)
	}
	return adoption
}

// verdicts gives each finding that needs attention as "kind plan severity".
func verdicts(findings map[string]reconcile.Finding) map[string]string {
	summary := map[string]string{}
	for address, f := range findings {
		if f.Severity != reconcile.SeverityInfo {
			summary[address] = strings.Join([]string{string(f.Kind), string(f.Plan), string(f.Severity)}, " ")
		}
	}
	return summary
}

func expectVerdicts(t *testing.T, bed *testbed.Bed, want map[string]string) map[string]reconcile.Finding {
	t.Helper()
	findings := scanned(t, bed, 2)
	if diff := cmp.Diff(want, verdicts(findings)); diff != "" {
		t.Fatalf("findings (-want +got):\n%s\n%s", diff, bed.Gcedrift("scan").Stdout)
	}
	return findings
}

// adoptAndProve adopts everything as the README says to, and checks that the
// real plan, a scan and a second adopt then have nothing to do. It returns the
// preview, whose diffs must be those in the golden file.
func adoptAndProve(t *testing.T, bed *testbed.Bed, golden string) reconcile.Adoption {
	t.Helper()
	preview := previewed(t, bed, 0)
	var diffs strings.Builder
	for _, file := range preview.Files {
		diffs.WriteString(file.Diff)
	}
	bed.Golden("testdata/"+golden+".diff", diffs.String())
	bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	expectSettled(t, bed)
	return preview
}

func expectSettled(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	bed.Plan().ExpectEmpty()
	bed.Gcedrift("scan").Expect(0)
	if again := previewed(t, bed, 0); len(again.Files)+len(again.Commands)+len(again.Fixes) > 0 {
		t.Fatalf("a second adopt proposes more:\n%s", bed.Gcedrift("adopt").Stdout)
	}
}

func expectMentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func editMain(t *testing.T, bed *testbed.Bed, old, replacement string) {
	t.Helper()
	const name = "main.tf"
	text := bed.Read(name)
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not contain %q", name, old)
	}
	bed.Write(map[string]string{name: strings.Replace(text, old, replacement, 1)})
}
