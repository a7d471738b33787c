package render

import (
	"fmt"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

func (t terminal) report(report *reconcile.Report) {
	s := sectionsOf(report)
	for _, finding := range s.urgent {
		t.finding(finding)
	}
	t.briefs("Lasting since the baseline", s.lasting)
	t.briefs("Resolved since the baseline", report.Resolved)
	t.briefs("For information", s.info)
	t.groups(fmt.Sprintf("Unmanaged: live, and in no state (%d)", len(s.unmanaged)), unmanagedGroups(s.unmanaged))
	t.groups(fmt.Sprintf("Ignored (%d)", len(report.Ignored)), ignoredGroups(report))
	t.groups("Not checked", notCheckedGroups(report))
	for _, note := range t.options.Notes {
		t.notice("note", markup.Cyan, note)
		t.line()
	}
	t.problems(report.Errors)

	style := markup.Green
	switch {
	case !report.Complete:
		style = markup.Red
	case len(s.urgent) > 0:
		style = severityStyle[s.urgent[0].Severity]
	}
	t.line(t.Paint(verdict(report), markup.Bold, style))
	if commands := adoptCommands(report, t.options); len(commands) > 0 {
		t.line("Next, preview the fix (this changes nothing):")
		t.commands(2, commands...)
	}
}

func (t terminal) finding(finding reconcile.Finding) {
	t.title(string(finding.Severity), severityStyle[finding.Severity], finding)
	t.line(markup.Lines("  ", finding.Summary))
	t.attributes(finding.Attributes)
	t.field("next apply", finding.Effect)
	t.field("because", finding.Causes...)
	t.field("at risk", finding.AtRisk...)
	if finding.Address != nil {
		t.field("object", finding.Object)
	}
	t.field("was", finding.FormerObject)
	t.field("evidence", finding.Evidence...)
	t.field("history", history(finding)...)
	t.advice(finding.Advice)
	t.line()
}

// briefs gives each finding one line.
func (t terminal) briefs(title string, findings []reconcile.Finding) {
	if len(findings) == 0 {
		return
	}
	t.line(t.Paint(fmt.Sprintf("%s (%d)", title, len(findings)), markup.Bold))
	for _, finding := range findings {
		label := string(finding.Kind)
		if needsAttention(finding) {
			label = string(finding.Severity)
		}
		t.line("  ", t.Paint(markup.Line(label)+":", severityStyle[finding.Severity]), " ",
			markup.Line(joinPresent(" at ", subject(finding), origin(finding))), ": ", markup.Line(finding.Summary))
	}
	t.line()
}
