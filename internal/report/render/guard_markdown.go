package render

import (
	"bytes"
	"fmt"
	"strings"

	"gcedrift/internal/ops/guard"
	"gcedrift/internal/report/render/markup"
)

// markdownGuard fits a comment on a pull request.
func markdownGuard(out *bytes.Buffer, report *guard.Report) {
	fmt.Fprintf(out, "## gcedrift guard\n\n**%s**\n\n", markup.Markdown(guardVerdict(report)))
	section{title: "Could not be read", items: each(report.Errors, listItem)}.write(out, 2*sectionReserve)

	// Half of the room is for the findings that get only a line.
	findings := report.Findings
	for ; len(findings) > 0; findings = findings[1:] {
		detail := markdownGuardFinding(findings[0])
		if out.Len()+len(detail) > commentLimit/2 {
			break
		}
		out.WriteString(detail)
	}
	rest := []section{
		{title: "More findings", items: each(findings, func(finding guard.Finding) string {
			return fmt.Sprintf("- **%s** %s: %s\n", levelWord[finding.Level], markup.Code(guardSubject(finding)), clipped(finding.Summary))
		})},
		{title: "Checks", items: each(report.Checks, func(check guard.Check) string {
			return bullet(check.Name, markup.Markdown, strings.ReplaceAll(checkText(check), "\n", "; "))
		})},
		{title: "Notes", items: each(report.Notes, listItem)},
		{"Not checked", true, groupItems([]group{{Heading: notJudged, Names: report.NotChecked}})},
	}
	for i, part := range rest {
		part.write(out, commentLimit-out.Len()-reserve(rest[i+1:]))
	}
}

func markdownGuardFinding(finding guard.Finding) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s: %s (%s)\n\n%s\n\n", levelWord[finding.Level], markup.Code(guardSubject(finding)), finding.Rule, markup.Markdown(finding.Summary))
	if len(finding.Attributes) > 0 {
		out.WriteString("| Attribute | Before | After |\n|---|---|---|\n")
		for _, attribute := range finding.Attributes {
			before, after := beforeAndAfter(attribute)
			fmt.Fprintf(&out, "| %s | %s | %s |\n", markup.CellCode(attribute.Path), markup.CellCode(before), markup.CellCode(after))
		}
		out.WriteString("\n")
	}
	out.WriteString(bullet("Cause", markup.Markdown, finding.Cause) +
		bullet("At risk", markup.Markdown, finding.AtRisk...) +
		bullet("Object", markup.Code, finding.Object) +
		bullet("Evidence", markup.Markdown, finding.Evidence...) +
		bullet("Allowed by", markup.Markdown, finding.AllowedBy) + "\n")
	if len(finding.WayOut) > 0 {
		out.WriteString("**Way out:** " + markdownAdvice(finding.WayOut...))
	}
	return out.String()
}
