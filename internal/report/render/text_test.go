package render

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/report/render/markup"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/reconcile"
)

func TestGoldenFiles(t *testing.T) {
	golden(t, "report.txt", reportAs(t, "text", sampleReport(t), sampleOptions))
	golden(t, "report.md", reportAs(t, "markdown", sampleReport(t), sampleOptions))
	golden(t, "adoption.txt", adoptionAs(t, "text", sampleAdoption(t), sampleOptions))
	golden(t, "adoption.md", adoptionAs(t, "markdown", sampleAdoption(t), sampleOptions))
}

func TestUnknownFormatNamesTheKnownOnes(t *testing.T) {
	wantAll(t, fmt.Sprint(Report(io.Discard, "xml", sampleReport(t), Options{})), `"xml"`, "prometheus")
	wantAll(t, fmt.Sprint(Adoption(io.Discard, "html", sampleAdoption(t), Options{})), `"html"`, "text, json, markdown")
}

func TestNotesReachEveryFormatThatHasProse(t *testing.T) {
	for _, format := range []string{"text", "json", "markdown", "html", "sarif"} {
		wantAll(t, reportAs(t, format, sampleReport(t), Options{Notes: []diag.Diagnostic{diag.New(diag.ExpiredRule, "A rule expired.")}}),
			"A rule expired.")
	}
}

func TestColorOnlyAddsEscapes(t *testing.T) {
	sgr := regexp.MustCompile("\x1b\\[[0-9]+m")
	both := func(options Options) string {
		return reportAs(t, "text", sampleReport(t), options) + adoptionAs(t, "text", sampleAdoption(t), options)
	}
	plain, colored := both(Options{}), both(Options{Color: true})
	if colored == plain || sgr.ReplaceAllString(colored, "") != plain {
		t.Errorf("coloured:\n%q\nplain:\n%q", colored, plain)
	}
}

func TestNoFormatPassesControlCharacters(t *testing.T) {
	outputs := map[string]string{}
	for _, format := range ReportFormats() {
		outputs["report "+format] = reportAs(t, format, poisoned(sampleReport(t)),
			Options{Notes: []diag.Diagnostic{diag.New(diag.ExpiredRule, hostile)}, Version: hostile})
	}
	for _, format := range Formats() {
		outputs["adoption "+format] = adoptionAs(t, format, poisoned(sampleAdoption(t)), Options{Script: hostile, Outcome: Written})
	}
	for name, output := range outputs {
		wantAll(t, output, "evil")
		if at := strings.IndexFunc(output, func(r rune) bool { return r != '\n' && markup.Unsafe(r) }); at >= 0 {
			t.Errorf("%s has a control character: %.40q", name, output[at:])
		}
		if !utf8.ValidString(output) {
			t.Errorf("%s is not UTF-8", name)
		}
	}
}

// GitHub's runner obeys a line that starts with "::" after any indent.
func TestHostileTextStartsNoLine(t *testing.T) {
	adoption := poisoned(sampleAdoption(t))
	adoption.Files = nil
	output := reportAs(t, "text", poisoned(sampleReport(t)), Options{}) + adoptionAs(t, "text", adoption, Options{})
	if line := regexp.MustCompile(`(?m)^(\s*::|--- |\+\+\+ |@@|diff ).*`).FindString(output); line != "" {
		t.Errorf("line %q", line)
	}
}

func TestVerdict(t *testing.T) {
	lasting := sampleReport(t)
	for i := range lasting.Findings {
		lasting.Findings[i].Baseline = "lasting"
	}
	oneNew := sampleReport(t)
	oneNew.Findings = []reconcile.Finding{oneNew.Findings[0]}
	oneNew.Findings[0].Baseline, oneNew.Resolved = "new", lasting.Findings[1:2]
	for want, report := range map[string]*reconcile.Report{
		"Nothing needs attention. Compared 0 resources.\n":              {Complete: true},
		"Incomplete: 1 error. Nothing needs attention in what was read": {Errors: []reconcile.Problem{{Message: "denied"}}},
		"Nothing new needs attention; 3 lasting;":                       lasting,
		"1 new finding needs attention (1 data-loss); 1 resolved;":      oneNew,
	} {
		wantAll(t, reportAs(t, "text", report, Options{}), want)
	}
}

func TestNextCommandForEachRootWithWork(t *testing.T) {
	report := sampleReport(t)
	report.Findings[1].Root, report.Findings[1].Workspace, report.Findings[3].Root = "my infra", "blue", "quiet"
	got := reportAs(t, "text", report, Options{})
	if want := ":\n  gcedrift adopt infra\n  gcedrift adopt 'my infra' --workspace blue\n"; !strings.HasSuffix(got, want) {
		t.Errorf("does not end in %q:\n%s", want, got)
	}
}

func TestManyUnmanagedObjectsAreListedInFewLines(t *testing.T) {
	report := sampleReport(t)
	before := strings.Count(reportAs(t, "text", report, Options{}), "\n")
	var names []string
	for i := range 500 {
		finding := report.Findings[4]
		finding.Object += fmt.Sprintf("-%03d", i)
		report.Findings, names = append(report.Findings, finding), append(names, fmt.Sprintf("scratch-%03d", i))
	}
	got := reportAs(t, "text", report, Options{})
	wantAll(t, got, names...)
	if added := strings.Count(got, "\n") - before; added > 80 {
		t.Errorf("500 objects took %d lines", added)
	}
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	raw := func(middle string) json.RawMessage {
		return json.RawMessage(`"` + strings.Repeat("é", 300) + middle + strings.Repeat("z", 300) + `"`)
	}
	got := threeValues(reconcile.Attribute{Config: raw("OLD"), Live: raw("NEW")}, 30)
	want := [3]string{"...ééééééééééOLDzzzzzzzzzzzzzzzzz... (605 characters)", "(not set)", "...ééééééééééNEWzzzzzzzzzzzzzzzzz... (605 characters)"}
	if got != want {
		t.Errorf("got %q", got)
	}
}

func TestValuesKeepTheirType(t *testing.T) {
	for raw, want := range map[string]string{
		`"10"`: `"10"`, `""`: `""`, `9007199254740993`: `9007199254740993`, `{ "a": [ "\u003e" ] }`: `{ a = [">"] }`, `"(unknown)"`: `(unknown)`,
	} {
		if got := showValue(json.RawMessage(raw)); got != want {
			t.Errorf("%s is shown as %s", raw, got)
		}
	}
}

func TestAdoptionSaysWhatIsNext(t *testing.T) {
	whole := sampleAdoption(t)
	whole.Refusals, whole.Workspace, whole.DiffBase = nil, "blue", ".."
	whole.Files[0].Masked = true
	wantAll(t, adoptionAs(t, "text", whole, Options{}), "Nothing was changed.", "start from ..;", "will not apply as a patch",
		"gcedrift adopt infra --workspace blue --write --script adopt.sh && sh adopt.sh\n")
	written := Options{Outcome: Written, Script: "my fix.sh", Terraform: byhand.Terraform{Program: "tofu"}, PlanArguments: []string{"-var-file=a.tfvars"}}
	for _, format := range []string{"text", "markdown"} {
		wantAll(t, adoptionAs(t, format, whole, written), "The files are edited.", "sh 'my fix.sh'\n", "TF_WORKSPACE=blue tofu -chdir=infra plan -var-file=a.tfvars\n")
	}
	wantAll(t, adoptionAs(t, "text", sampleAdoption(t), written), "do not apply it")
	wantAll(t, adoptionAs(t, "text", sampleAdoption(t), Options{Outcome: Refused}), "Nothing was written", "--target", "--partial")
	if got := adoptionAs(t, "text", &reconcile.Adoption{Complete: true}, Options{}); got != "Nothing to adopt.\n" {
		t.Errorf("empty adoption: %q", got)
	}
}

func TestAdoptionTextIsAPatch(t *testing.T) {
	if testing.Short() {
		t.Skip("needs git")
	}
	for name, c := range map[string]struct {
		before, after string
		refused       bool
	}{
		"plain":             {before: "a = 1\n\nb = 2 \n", after: "a = 1\n\nb = 3 \n"},
		"CRLF, BOM and tab": {before: "\ufeffa = 1\r\n\tb = 2\r\n", after: "\ufeffa = 1\r\n\tb = 3\r\n"},
		"no final newline":  {before: "a = 1", after: "a = 2"},
		"control character": {before: "a = 1\n", after: "a = 1\n# \x1b[2J\n", refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			adoption := poisoned(sampleAdoption(t))
			adoption.Files = nil
			for _, file := range []string{"a.tf", "b.tf"} {
				write(t, filepath.Join(dir, file), c.before)
				adoption.Files = append(adoption.Files, reconcile.FileDiff{Path: file, Diff: udiff.Unified("a/"+file, "b/"+file, c.before, c.after)})
			}
			git := exec.Command("git", "apply")
			git.Dir, git.Stdin = dir, strings.NewReader(adoptionAs(t, "text", adoption, Options{}))
			if output, err := git.CombinedOutput(); (err != nil) != c.refused {
				t.Fatalf("git apply: %v\n%s", err, output)
			}
			want := c.after
			if c.refused {
				want = c.before
			}
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if got, _ := os.ReadFile(filepath.Join(dir, entry.Name())); string(got) != want {
					t.Errorf("%s is %q", entry.Name(), got)
				}
			}
		})
	}
}
