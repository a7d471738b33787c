package triage

import (
	"fmt"
	"strings"
	"testing"

	"gcedrift/reconcile"
)

func stray(typeName, exposure string) reconcile.Finding {
	return reconcile.Finding{
		ID: "1", Type: "google_compute_" + typeName, Object: "projects/p/stray", Exposure: exposure,
		Kind: reconcile.KindUnmanaged, Plan: reconcile.ActionNone, Severity: reconcile.SeverityInfo,
	}
}

func TestARuleFailsAScanForNewUnmanagedObjects(t *testing.T) {
	t.Chdir(t.TempDir())
	forbidding := func(selector string) string { return "forbid_unmanaged {\nreason = \"why\"\n" + selector + "\n}\n" }
	vm, open := stray("instance", ""), stray("firewall", "opens tcp:443")
	for name, c := range map[string]struct {
		settings string
		earlier  []reconcile.Finding
		now      reconcile.Finding
		exit     int
	}{
		"no rule":                {"", nil, open, 0},
		"new":                    {forbidding(""), nil, vm, 2},
		"older than the rule":    {forbidding(""), []reconcile.Finding{vm}, vm, 0},
		"another type":           {forbidding(`type = "*_firewall"`), nil, vm, 0},
		"its type":               {forbidding(`type = "google_compute_instance"`), nil, vm, 2},
		"not exposed":            {forbidding("only_exposed = true"), nil, vm, 0},
		"exposed":                {forbidding("only_exposed = true"), nil, open, 2},
		"exposed since":          {forbidding("only_exposed = true"), []reconcile.Finding{vm}, stray("instance", "has 192.0.2.1"), 2},
		"another address":        {forbidding(""), []reconcile.Finding{stray("instance", "has 192.0.2.2")}, stray("instance", "has 192.0.2.1"), 0},
		"another port":           {forbidding(""), []reconcile.Finding{open}, stray("firewall", "opens tcp:22"), 2},
		"ignored":                {forbidding("") + ignoring(`object = "projects/p"`), nil, vm, 0},
		"expired":                {forbidding(`expires = "2020-01-01"`), nil, vm, 0},
		"managed, and unchanged": {forbidding(""), nil, with(vm, func(f *reconcile.Finding) { f.Address = new("a.b") }), 0},
	} {
		// The rule is one root's, and the object no root's.
		write(t, "b/.gcedrift.hcl", c.settings)
		report := reportOf(c.now)
		report.Roots = []reconcile.Root{{Dir: "a"}, {Dir: "b"}}
		if strings.Contains(c.settings, "ignore") {
			report.Roots, report.Findings[0].Root = report.Roots[1:], "b"
		}
		_, err := ApplyRules(report, "", today)
		(&Baseline{*reportOf(c.earlier...)}).Compare(report, nil)
		if got := ExitCode(report, reconcile.SeverityChange); err != nil || got != c.exit {
			t.Errorf("%s: exit %d (%v), want %d", name, got, err, c.exit)
		}
	}
	for _, mistake := range []string{`only_exposed = "very"`, `type = "firewall"`, `address = "a.b"`} {
		if _, err := ApplyRules(reportOf(), write(t, "bad.hcl", forbidding(mistake)), today); !strings.Contains(fmt.Sprint(err), "bad.hcl:3") {
			t.Errorf("%s: the error does not name the line: %v", mistake, err)
		}
	}
}
