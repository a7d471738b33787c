package render

import (
	"fmt"
	"io"
	"strings"

	"gcedrift/internal/ops/guard"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// Guard writes the judgement of a plan.
func Guard(w io.Writer, format string, report *guard.Report, options Options) error {
	return writeAs(w, format, Formats(), report, guardDocument, options)
}

var (
	levelWord  = map[guard.Level]string{guard.Block: "blocked", guard.Allowed: "allowed", guard.Warning: "warning"}
	levelColor = map[guard.Level]markup.Style{guard.Block: markup.Red, guard.Allowed: markup.Magenta, guard.Warning: markup.Yellow}
)

func guardDocument(report *guard.Report, _ Options) document {
	r := review{
		command:      "guard",
		conclusion:   conclusion{guardVerdict(report), markup.Red},
		problems:     report.Errors,
		cards:        each(report.Findings, guardCard),
		overflow:     "More findings",
		halfForCards: true,
		checks: each(report.Checks, func(check guard.Check) field {
			return labelled(check.Name, strings.ReplaceAll(string(check.Status), "-", " ")+": "+check.Detail)
		}),
		listings: []listing{{title: "Not checked"}},
		notes:    report.Notes,
	}
	if report.Verdict == guard.Passed {
		r.conclusion.color = markup.Green
	}
	if len(report.NotChecked) > 0 {
		r.listings[0].groups = []group{{Heading: "destroyed too, but guard has no rule for the type", Names: report.NotChecked}}
	}
	return document{r}
}

func guardCard(finding guard.Finding) card {
	resource := finding.Address
	if finding.Deposed != "" {
		resource += " (deposed " + finding.Deposed + ")"
	}
	return card{
		headline: headline{
			word: levelWord[finding.Level], color: levelColor[finding.Level],
			resource: resource, kind: string(finding.Rule), summary: finding.Summary,
		},
		columns: []string{"before", "after"},
		rows: each(finding.Attributes, func(attribute guard.Attribute) cells {
			both := reconcile.Attribute{Path: attribute.Path, State: attribute.Before, Live: attribute.After}
			values, texts := threeValues(both, valueWidth), threeTexts(both, valueWidth)
			return cells{attribute.Path, values[1:], texts[1:]}
		}),
		fields: []field{
			labelled("cause", finding.Cause),
			labelled("at risk", finding.AtRisk...),
			{label: "object", texts: []string{finding.Object}, isCode: true},
			labelled("evidence", finding.Evidence...),
			labelled("allowed by", finding.AllowedBy),
		},
		wayOut: finding.WayOut,
	}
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
		return fmt.Sprintf("Incomplete: nothing to block in %s%s, but the live checks failed. ", changes, tally) +
			"To judge the plan alone, use --live off."
	}
	for _, check := range report.Checks {
		if check.Status == guard.Skipped {
			return fmt.Sprintf("Passed on the plan alone: nothing to block in %s%s.", changes, tally)
		}
	}
	return fmt.Sprintf("Passed: nothing to block in %s%s.", changes, tally)
}
