package render

import (
	"fmt"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

var severityColor = map[reconcile.Severity]markup.Style{
	reconcile.SeverityDataLoss: markup.Red,
	reconcile.SeverityOutage:   markup.Magenta,
	reconcile.SeverityChange:   markup.Yellow,
	reconcile.SeverityInfo:     markup.Cyan,
}

func scanDocument(report *reconcile.Report, options Options) document {
	s := sectionsOf(report)
	color := markup.Green
	switch {
	case !report.Complete:
		color = markup.Red
	case len(s.urgent) > 0:
		color = severityColor[s.urgent[0].Severity]
	case len(s.exposed) > 0:
		color = markup.Yellow
	}
	cards := each(s.urgent, cardOf)
	for i := range cards {
		cards[i].advice = s.urgent[i].Advice
	}
	return document{review{
		command:    "scan",
		conclusion: conclusion{verdict(report), color},
		problems:   each(report.Errors, problemText),
		cards:      cards,
		overflow:   "More that need attention",
		next:       adoptCommands(report, options),
		notes:      append(notesOf(report, options), historyNotes(s.urgent)...),
		lastWord:   uncompared(report, options),
		listings: []listing{
			{
				title: "Unmanaged, and exposed to the internet", suffix: fmt.Sprintf(" (%d)", len(s.exposed)),
				headlines: each(s.exposed, exposedHeadline), unfolded: true,
			},
			listingOf("Lasting since the baseline", s.lasting),
			listingOf("Resolved since the baseline", report.Resolved),
			listingOf("For information", s.info),
			{
				title: "Unmanaged", suffix: fmt.Sprintf(": live, and in no state (%d)", len(s.unmanaged)),
				groups: unmanagedGroups(s.unmanaged), names: each(s.unmanaged, resourceName),
			},
			{title: "Ignored", suffix: fmt.Sprintf(" (%d)", len(report.Ignored)), groups: ignoredGroups(report)},
			{title: overruled, groups: disagreementGroups(report.Disagreements)},
			{title: "Not checked", groups: notCheckedGroups(report)},
			{title: "State and variable files read", groups: readGroups(report)},
		},
	}}
}

func notesOf(report *reconcile.Report, options Options) []string {
	return append(each(options.Notes, diag.Diagnostic.String), environmentNotes(report)...)
}

// uncompared tells of the resources that only a real plan compares.
func uncompared(report *reconcile.Report, options Options) string {
	others, canPlan := 0, false
	for _, root := range report.Roots {
		others, canPlan = others+root.NotCompared, canPlan || root.NotCompared > 0 && !root.Legacy
	}
	switch {
	case others == 0:
		return ""
	case !canPlan:
		return "Not compared under Terraform 0.11: " + count(others, "resource") + "."
	case options.Planned:
		return "Not compared, since the plan lacks them: " + count(others, "resource") + "."
	case others == 1:
		return "1 other resource was not compared; --plan would compare it."
	default:
		return fmt.Sprintf("%d other resources were not compared; --plan would compare them.", others)
	}
}

const overruled = "The real plan overruled gcedrift; please paste this into a bug report"

func disagreementGroups(disagreements []reconcile.Disagreement) (groups []group) {
	at := map[string]int{}
	for _, d := range disagreements {
		if _, seen := at[d.Message]; !seen {
			at[d.Message], groups = len(groups), append(groups, group{Heading: d.Message})
		}
		groups[at[d.Message]].Names = append(groups[at[d.Message]].Names, d.Address)
	}
	return groups
}

func listingOf(title string, findings []reconcile.Finding) listing {
	return listing{title: title, suffix: fmt.Sprintf(" (%d)", len(findings)), headlines: each(findings, headlineOf)}
}

func headlineOf(finding reconcile.Finding) headline {
	return headline{
		word: string(finding.Severity), color: severityColor[finding.Severity], minor: !needsAttention(finding),
		resource: resourceName(finding), kind: string(finding.Kind), place: origin(finding), summary: finding.Summary,
	}
}

// exposedHeadline says who last touched the object, since that is whom to ask.
func exposedHeadline(finding reconcile.Finding) headline {
	h := headline{word: "exposed", color: markup.Red, resource: finding.Object, summary: finding.Summary}
	if operations := history(finding); len(operations) > 0 {
		h.summary += "; " + operations[0]
	}
	return h
}

func cardOf(finding reconcile.Finding) card {
	return card{
		headline: headlineOf(finding),
		columns:  valueNames[:],
		rows: each(finding.Attributes, func(attribute reconcile.Attribute) cells {
			values, texts := threeValues(attribute, valueWidth), threeTexts(attribute, valueWidth)
			return cells{attribute.Path, values[:], texts[:]}
		}),
		fields: append(consequences(finding),
			field{label: "where", texts: []string{origin(finding)}, isCode: true, inHeadline: true},
			field{label: "object", texts: []string{finding.Object}, isCode: true, inHeadline: finding.Address == nil},
			field{label: "was", texts: []string{finding.FormerObject}, isCode: true},
			labelled("evidence", finding.Evidence...),
			labelled("history", history(finding)...)),
	}
}

func consequences(finding reconcile.Finding) []field {
	return []field{labelled("next apply", finding.Effect), labelled("because", finding.Causes...), labelled("at risk", finding.AtRisk...)}
}
