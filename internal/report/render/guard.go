package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"gcedrift/internal/ops/guard"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// GuardFormats lists the formats that Guard takes.
func GuardFormats() []string { return []string{"text", "json", "markdown"} }

// Guard writes the judgement of a plan.
func Guard(w io.Writer, format string, report *guard.Report, options Options) error {
	var out bytes.Buffer
	var err error
	switch format {
	case "text":
		newTerminal(&out, options).guard(report)
	case "json":
		err = JSON(&out, report)
	case "markdown":
		markdownGuard(&out, report)
	default:
		err = unknownFormat(format, GuardFormats())
	}
	if err == nil {
		_, err = out.WriteTo(w)
	}
	return err
}

const notJudged = "destroyed too, but guard has no rule for the type"

var (
	levelWord  = map[guard.Level]string{guard.Block: "blocked", guard.Allowed: "allowed", guard.Warning: "warning"}
	levelStyle = map[guard.Level]markup.Style{guard.Block: markup.Red, guard.Allowed: markup.Magenta, guard.Warning: markup.Yellow}
)

func (t terminal) guard(report *guard.Report) {
	for _, finding := range report.Findings {
		t.guardFinding(finding)
	}
	t.line(t.Paint("Checks", markup.Bold))
	for _, check := range report.Checks {
		t.field(check.Name, checkText(check))
	}
	t.line()
	if len(report.NotChecked) > 0 {
		t.groups("Not checked", []group{{Heading: notJudged, Names: report.NotChecked}})
	}
	for _, note := range report.Notes {
		t.notice("note", markup.Cyan, note)
		t.line()
	}
	t.problems(each(report.Errors, func(message string) reconcile.Problem { return reconcile.Problem{Message: message} }))
	style := markup.Red
	if report.Verdict == guard.Passed {
		style = markup.Green
	}
	t.line(t.Paint(guardVerdict(report), markup.Bold, style))
}

func (t terminal) guardFinding(finding guard.Finding) {
	t.line(t.Paint(levelWord[finding.Level]+":", markup.Bold, levelStyle[finding.Level]), " ",
		t.Paint(markup.Line(guardSubject(finding)), markup.Bold), " (", string(finding.Rule), ")")
	t.line(markup.Lines("  ", finding.Summary))
	for _, attribute := range finding.Attributes {
		before, after := beforeAndAfter(attribute)
		t.line("  | ", markup.Line(attribute.Path), ": ", before, " -> ", after)
	}
	t.field("cause", finding.Cause)
	t.field("at risk", finding.AtRisk...)
	t.field("object", finding.Object)
	t.field("evidence", finding.Evidence...)
	t.field("allowed by", finding.AllowedBy)
	for i, advice := range finding.WayOut {
		if i == 0 {
			t.field("way out", advice.Text)
		} else {
			t.line(markup.Lines(strings.Repeat(" ", 2+labelWidth), advice.Text))
		}
		t.commands(4+labelWidth, advice.Commands...)
	}
	t.line()
}

func guardSubject(finding guard.Finding) string {
	if finding.Deposed != "" {
		return finding.Address + " (deposed " + finding.Deposed + ")"
	}
	return finding.Address
}

func beforeAndAfter(attribute guard.Attribute) (before, after string) {
	values := threeValues(reconcile.Attribute{State: attribute.Before, Config: attribute.After}, valueWidth)
	return values[1], values[0]
}

func checkText(check guard.Check) string {
	return strings.ReplaceAll(string(check.Status), "-", " ") + ": " + check.Detail
}

func guardVerdict(report *guard.Report) string {
	tally := ""
	if allowed := report.Count(guard.Allowed); allowed > 0 {
		tally += fmt.Sprintf(", %d allowed", allowed)
	}
	if warnings := report.Count(guard.Warning); warnings > 0 {
		tally += ", " + count(warnings, "warning")
	}
	changes := count(report.Changes, "change")
	switch report.Verdict {
	case guard.Blocked:
		return fmt.Sprintf("Blocked: %s in %s%s. Do not apply this plan.", count(report.Count(guard.Block), "danger"), changes, tally)
	case guard.Incomplete:
		return fmt.Sprintf("Incomplete: nothing to block in %s%s, but the live checks failed. To judge the plan alone, use --live off.", changes, tally)
	}
	for _, check := range report.Checks {
		if check.Status == guard.Skipped {
			return fmt.Sprintf("Passed on the plan alone: nothing to block in %s%s.", changes, tally)
		}
	}
	return fmt.Sprintf("Passed: nothing to block in %s%s.", changes, tally)
}
