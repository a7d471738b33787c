package triage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gcedrift/internal/terraform/repo"
	"gcedrift/reconcile"
)

var today = time.Date(2026, 3, 2, 23, 59, 0, 0, time.UTC)

// drifted is a changed VM whose attributes are given as path=plan.
func drifted(attributes ...string) reconcile.Finding {
	finding := reconcile.Finding{
		ID: "1", Root: ".", Workspace: "default", Address: new(`module.db["a"].google_compute_instance.vm[0]`),
		Type: "google_compute_instance", Object: "projects/p/zones/z/instances/vm", Labels: map[string]string{"env": "dev"},
		Kind: reconcile.KindChanged, Plan: reconcile.ActionUpdate, Severity: reconcile.SeverityChange,
	}
	for _, attribute := range attributes {
		path, plan, _ := strings.Cut(attribute, "=")
		finding.Attributes = append(finding.Attributes, reconcile.Attribute{Path: path, Plan: reconcile.Action(plan)})
	}
	return finding
}

func with(finding reconcile.Finding, change func(*reconcile.Finding)) reconcile.Finding {
	change(&finding)
	return finding
}

func reportOf(findings ...reconcile.Finding) *reconcile.Report {
	return &reconcile.Report{FormatVersion: "1", Complete: true, Roots: []reconcile.Root{{Dir: ".", Workspace: "default"}}, Findings: findings}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// ignoring has a block for each selector, where "; " stands for a new line.
func ignoring(selectors ...string) string {
	var text string
	for _, selector := range selectors {
		text += fmt.Sprintf("ignore {\n%s\nreason = \"why\"\n}\n", strings.ReplaceAll(selector, "; ", "\n"))
	}
	return text
}

func TestWhatARuleSetsAside(t *testing.T) {
	t.Chdir(t.TempDir())
	label := drifted(`labels["owner"]=update`)
	unmanaged := with(drifted(), func(f *reconcile.Finding) { f.Address, f.Root, f.Kind = nil, "", reconcile.KindUnmanaged })
	kind := func(kind reconcile.Kind) reconcile.Finding {
		return with(label, func(f *reconcile.Finding) { f.Kind = kind })
	}
	planned := func(plan reconcile.Action, severity reconcile.Severity, attribute string) reconcile.Finding {
		return with(drifted(attribute), func(f *reconcile.Finding) { f.Plan, f.Severity = plan, severity })
	}
	for _, c := range []struct {
		settings string
		finding  reconcile.Finding
		ignored  bool
	}{
		{ignoring(`address = "module.db"`), label, true},
		{ignoring(`address = "module.d"`), label, false},
		{ignoring(`address = "module.db[\"b\"]"`), label, false},
		{ignoring(`address = "module.db[ \"a\" ].google_compute_instance.vm"`), label, true},
		{ignoring(`address = "*.vm[0]"`), label, true},
		{ignoring(`address = "*"`), unmanaged, false},
		{ignoring(`object = "projects/p"`), unmanaged, true},
		{ignoring(`object = "*/instances/v"`), unmanaged, false},
		{ignoring(`type = "google_compute_*"`), kind(reconcile.KindDeleted), true},
		{ignoring(`type = "google_compute_instance"; labels = { env = "prod" }`), label, false},
		{ignoring(`labels = { env = "d*" }`), label, true},
		{ignoring(`labels = { team = "*" }`), label, false},
		{ignoring(`workspace = "blue"`), label, false},
		{ignoring(`type = "*"; expires = "2026-03-02"`), label, true},
		{ignoring(`type = "*"; expires = "2026-03-01"`), label, false},
		{ignoring(`attribute = "labels"`), label, true},
		{ignoring(`attribute = "labels.owner"`), label, true},
		{ignoring(`attribute = "labels[\"own*\"]"`), label, true},
		{ignoring(`attribute = "label"`), label, false},
		{ignoring(`attribute = "metadata.a"`), drifted(`metadata["a.b"]=update`), false},
		{ignoring(`attribute = "labels.owner"`), drifted("labels=update"), false},
		{ignoring(`attribute = "labels"`), drifted("labels=update", "tags=update"), false},
		{ignoring(`attribute = "labels"`, `attribute = "tags"`), drifted("labels=update", "tags=update"), true},
		{ignoring(`attribute = "labels"`), drifted("labels=update", "tags=none"), true},
		{ignoring(`attribute = "labels"`), drifted("labels=update", "tags=unknown"), false},
		{ignoring(`attribute = "*"`), drifted(), false},
		{ignoring(`attribute = "*"`), kind(reconcile.KindMoved), false},
		{ignoring(`attribute = "*"`), kind(reconcile.KindRenamed), false},
		{ignoring(`attribute = "*"`), kind(reconcile.KindDeleted), false},
		{ignoring(`attribute = "*"`), kind(reconcile.KindRecreated), false},
		{ignoring(`attribute = "tags"`), planned("replace", "data-loss", "tags=update"), false},
		{ignoring(`attribute = "tags"`), planned("none", "outage", "tags=none"), false},
		{ignoring(`attribute = "tags"`), planned("none", "info", "tags=none"), true},
	} {
		write(t, repo.SettingsName, c.settings)
		report := reportOf(c.finding)
		if _, err := ApplyRules(report, "", today); err != nil {
			t.Fatal(err)
		}
		ignored := len(report.Ignored) == 1 && report.Ignored[0].IgnoredBecause == "why"
		if ignored != c.ignored || len(report.Findings)+len(report.Ignored) != 1 {
			t.Errorf("ignored = %v for %+v by\n%s", ignored, c.finding, c.settings)
		}
	}
}

func TestSettingsReachFromTheRepositoryTopDown(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, repo.SettingsName, "above the repository, so never read")
	write(t, "repo/.git", "")
	write(t, "repo/"+repo.SettingsName, ignoring(`root = "./envs/dev/"`, `type = "*"; expires = "2020-01-01"`))
	write(t, "repo/envs/prod/"+repo.SettingsName, ignoring(`attribute = "tags"`))
	t.Chdir("repo/envs")
	report := &reconcile.Report{}
	for _, root := range []string{"dev", "prod", "test"} {
		report.Roots = append(report.Roots, reconcile.Root{Dir: root})
		for _, path := range []string{"tags", "labels"} {
			report.Findings = append(report.Findings, with(drifted(path+"=update"), func(f *reconcile.Finding) { f.Root, f.ID = root, root+":"+path }))
		}
	}
	notes, err := ApplyRules(report, "", today)
	if err != nil {
		t.Fatal(err)
	}
	if got := ids(report.Ignored); got != "dev:tags dev:labels prod:tags" {
		t.Errorf("ignored %s", got)
	}
	want := filepath.Join("..", repo.SettingsName) + ":5: this ignore rule expired on 2020-01-01 and no longer applies: why"
	if len(notes) != 1 || notes[0].Summary != want {
		t.Errorf("notes %v", notes)
	}
}

func TestOutsideARepositoryTheSearchEndsAtTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	want := fmt.Sprint([]string{filepath.Join("a", repo.SettingsName), repo.SettingsName})
	if got := fmt.Sprint(candidates("a")); got != want {
		t.Errorf("got %s", got)
	}
	if got := candidates("../b"); len(got) != 1 {
		t.Errorf("got %s", got)
	}
}

func ids(findings []reconcile.Finding) string {
	var all []string
	for _, finding := range findings {
		all = append(all, finding.ID)
	}
	return strings.Join(all, " ")
}
