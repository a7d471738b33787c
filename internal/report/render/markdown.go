package render

import (
	"fmt"
	"strings"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// markdownFinding describes a finding below a heading of the third level.
func markdownFinding(finding reconcile.Finding) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s: %s (%s)\n\n", markup.Markdown(string(finding.Severity)), markup.Code(subject(finding)), markup.Markdown(string(finding.Kind)))
	out.WriteString(markup.Markdown(finding.Summary) + "\n\n")
	if len(finding.Attributes) > 0 {
		out.WriteString("| Attribute | Configuration | State | Live |\n|---|---|---|---|\n")
		for _, attribute := range finding.Attributes {
			values := threeValues(attribute, valueWidth)
			fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", markup.CellCode(attribute.Path),
				markup.CellCode(values[0]), markup.CellCode(values[1]), markup.CellCode(values[2]))
		}
		out.WriteString("\n")
	}
	out.WriteString(bullet("Next apply", markup.Markdown, finding.Effect) +
		bullet("Because", markup.Markdown, finding.Causes...) +
		bullet("At risk", markup.Markdown, finding.AtRisk...) +
		bullet("Where", markup.Code, origin(finding)) +
		bullet("Object", markup.Code, finding.Object) +
		bullet("Was", markup.Code, finding.FormerObject) +
		bullet("Evidence", markup.Markdown, finding.Evidence...) +
		bullet("History", markup.Markdown, history(finding)...) + "\n")
	return out.String()
}

// bullet is a labelled list item, with a list of its own for several texts.
func bullet(label string, escape func(string) string, texts ...string) string {
	switch {
	case len(texts) == 0 || (len(texts) == 1 && texts[0] == ""):
		return ""
	case len(texts) == 1:
		return "- **" + label + ":** " + escape(texts[0]) + "\n"
	}
	var out strings.Builder
	out.WriteString("- **" + label + ":**\n")
	for _, text := range texts {
		out.WriteString("  - " + escape(text) + "\n")
	}
	return out.String()
}

func markdownAdvice(advice ...reconcile.Advice) string {
	var out strings.Builder
	for _, item := range advice {
		out.WriteString(markup.Markdown(item.Text) + "\n\n")
		if len(item.Commands) > 0 {
			out.WriteString(markup.ShellFence(item.Commands...) + "\n")
		}
	}
	return out.String()
}
