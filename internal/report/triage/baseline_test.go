package triage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gcedrift/reconcile"
)

func TestTheSampleBaselineOpensHoweverItIsSaved(t *testing.T) {
	sample, err := os.ReadFile("../../../testdata/formats/baseline-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(sample))
	for _, source := range []string{string(sample), "\ufeff" + strings.ReplaceAll(string(sample), "\n", "\r\n"), powerShell} {
		baseline, err := ReadBaseline(write(t, filepath.Join(t.TempDir(), "b.json"), source))
		if err != nil {
			t.Fatal(err)
		}
		report := &reconcile.Report{Complete: true, Roots: []reconcile.Root{{Dir: "./infra", Workspace: "default"}}}
		if baseline.Compare(report, nil); ids(report.Resolved) != "a1 e5" {
			t.Errorf("resolved %q", ids(report.Resolved))
		}
	}
}

func TestBadBaselinesNameTheFileAndTheCause(t *testing.T) {
	for source, want := range map[string]string{
		``:                                       "is not a JSON report",
		`{"format_version":"1","findings":[`:     "is not a JSON report",
		`{"format_version":"1","fixes":[]}`:      "is not the report of a scan",
		`{"format_version":"1","findings":[{}]}`: "is not the report of a scan",
		`{"format_version":"2","findings":[]}`:   `has format_version "2"`,
	} {
		if _, err := ReadBaseline(write(t, filepath.Join(t.TempDir(), "b.json"), source)); !strings.Contains(fmt.Sprint(err), "b.json "+want) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestNewOrLasting(t *testing.T) {
	before := drifted("tags=update", "labels=none")
	for name, c := range map[string]struct {
		now  reconcile.Finding
		want string
	}{
		"the same":              {before, lasting},
		"better":                {drifted("tags=update"), lasting},
		"another id":            {with(before, func(f *reconcile.Finding) { f.ID = "2" }), fresh},
		"more severe":           {with(before, func(f *reconcile.Finding) { f.Severity = reconcile.SeverityOutage }), fresh},
		"a worse plan":          {with(before, func(f *reconcile.Finding) { f.Plan = reconcile.ActionReplace }), fresh},
		"moved on":              {with(before, func(f *reconcile.Finding) { f.Object += "2" }), fresh},
		"another attribute":     {drifted("tags=update", "size=update"), fresh},
		"an attribute now acts": {drifted("tags=update", "labels=update"), fresh},
	} {
		report := reportOf(c.now)
		(&Baseline{*reportOf(before)}).Compare(report, nil)
		failed := ExitCode(report, reconcile.SeverityChange) == 2
		if got := report.Findings[0].Baseline; got != c.want || failed != (c.want == fresh) || len(report.Resolved) > 0 {
			t.Errorf("%s: %s, failed %v, resolved %q", name, got, failed, ids(report.Resolved))
		}
	}
}

func TestAMaskedKeyLastsWhileItsMapHasNoMoreKeysThanBefore(t *testing.T) {
	const masked = `labels["(sensitive)"]=update`
	for name, c := range map[string]struct {
		before, now reconcile.Finding
		want        string
	}{
		"spelled out before": {drifted(`labels["a"]=update`, `labels["b"]=update`), drifted(masked, `labels["b"]=update`), lasting},
		"masked before":      {drifted(masked, masked), drifted(masked, masked), lasting},
		"one more":           {drifted(masked), drifted(masked, masked), fresh},
		"beside a plain key": {drifted(`labels["b"]=update`), drifted(masked, `labels["b"]=update`), fresh},
		"another map":        {drifted(`metadata["a"]=update`), drifted(masked), fresh},
	} {
		report := reportOf(c.now)
		if (&Baseline{*reportOf(c.before)}).Compare(report, nil); report.Findings[0].Baseline != c.want {
			t.Errorf("%s: want %s", name, c.want)
		}
	}
}

func TestAFindingThatWasIgnoredIsNew(t *testing.T) {
	report := reportOf(drifted())
	(&Baseline{reconcile.Report{Ignored: []reconcile.Finding{drifted()}}}).Compare(report, nil)
	if got := report.Findings[0].Baseline; got != fresh {
		t.Errorf("it is %s", got)
	}
}

func TestOnlyWhatWasReadIsResolved(t *testing.T) {
	managed := with(drifted(), func(f *reconcile.Finding) { f.ID = "managed" })
	loose := with(drifted(), func(f *reconcile.Finding) { f.ID, f.Address = "loose", nil })
	failed := func(problem reconcile.Problem) func(*reconcile.Report) {
		return func(r *reconcile.Report) { r.Complete, r.Errors = false, []reconcile.Problem{problem} }
	}
	unchecked := func(item reconcile.NotChecked) func(*reconcile.Report) {
		item.Root, item.Workspace = ".", "default"
		return func(r *reconcile.Report) { r.NotChecked = []reconcile.NotChecked{item} }
	}
	for name, c := range map[string]struct {
		change  func(*reconcile.Report)
		targets []string
		want    string
	}{
		"all read":             {want: "managed loose"},
		"its root failed":      {change: failed(reconcile.Problem{Root: "."})},
		"a project failed":     {change: failed(reconcile.Problem{})},
		"another root failed":  {change: failed(reconcile.Problem{Root: "other"}), want: "managed"},
		"another workspace":    {change: func(r *reconcile.Report) { r.Roots[0].Workspace = "blue" }},
		"now ignored":          {change: func(r *reconcile.Report) { r.Ignored = []reconcile.Finding{managed} }, want: "loose"},
		"address not compared": {change: unchecked(reconcile.NotChecked{Address: *managed.Address}), want: "loose"},
		"type not compared":    {change: unchecked(reconcile.NotChecked{Type: managed.Type})},
		"inside the target":    {targets: []string{"module.db"}, want: "managed"},
		"outside the target":   {targets: []string{"module.web"}},
	} {
		report := reportOf()
		if c.change != nil {
			c.change(report)
		}
		if (&Baseline{*reportOf(managed, loose)}).Compare(report, c.targets); ids(report.Resolved) != c.want {
			t.Errorf("%s: resolved %q, want %q", name, ids(report.Resolved), c.want)
		}
	}
}

func TestExitCode(t *testing.T) {
	report := reportOf(drifted())
	for failOn, want := range map[reconcile.Severity]int{"info": 2, "change": 2, "outage": 0, "data-loss": 0} {
		if got := ExitCode(report, failOn); got != want {
			t.Errorf("--fail-on %s exits %d", failOn, got)
		}
	}
	if report.Complete = false; ExitCode(report, reconcile.SeverityChange) != 1 {
		t.Error("an incomplete report does not exit 1")
	}
}
