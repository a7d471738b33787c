package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gcedrift/reconcile"
)

// driftMap is the picture of findings by project and by zone or region.
type driftMap struct {
	Places []string
	Rows   []mapRow
}

type mapRow struct {
	Project string
	Cells   []mapCell
}

type mapCell struct {
	Place, Description string
	Count              int
	Worst              reconcile.Severity
	Shares             []share
}

// share is one severity's part of a stacked bar that is 100 wide at its longest.
type share struct {
	Severity     reconcile.Severity
	Meaning      string
	Count        int
	Start, Width float32
}

var severityMeanings = map[reconcile.Severity]string{
	reconcile.SeverityDataLoss: "an apply would destroy data",
	reconcile.SeverityOutage:   "service would be interrupted",
	reconcile.SeverityChange:   "an apply would change something",
	reconcile.SeverityInfo:     "needs no attention",
}

func shares(findings []reconcile.Finding) []share {
	totals := countBySeverity(findings)
	return each(worstFirst, func(severity reconcile.Severity) share {
		return share{Severity: severity, Meaning: severityMeanings[severity], Count: totals[severity]}
	})
}

// mapOf puts the projects with the worst findings first.
func mapOf(findings []reconcile.Finding) driftMap {
	picture := driftMap{Places: choices(findings, func(finding reconcile.Finding) string { return finding.Place })}
	cells, worst, fullest := map[[2]string][]reconcile.Finding{}, map[string]int{}, 0
	for _, finding := range findings {
		key := [2]string{finding.Project, finding.Place}
		cells[key] = append(cells[key], finding)
		fullest = max(fullest, len(cells[key]))
		worst[finding.Project] = max(worst[finding.Project], finding.Severity.Rank())
	}
	projects := choices(findings, func(finding reconcile.Finding) string { return finding.Project })
	slices.SortStableFunc(projects, func(a, b string) int { return cmp.Compare(worst[b], worst[a]) })
	for _, project := range projects {
		picture.Rows = append(picture.Rows, mapRow{project, each(picture.Places, func(place string) mapCell {
			return cellOf(place, cells[[2]string{project, place}], fullest)
		})})
	}
	return picture
}

func cellOf(place string, findings []reconcile.Finding, fullest int) mapCell {
	cell := mapCell{Place: place, Count: len(findings)}
	var start float32
	var parts []string
	for _, part := range shares(findings) {
		if part.Count == 0 {
			continue
		}
		part.Start, part.Width = start, 100*float32(part.Count)/float32(fullest)
		start += part.Width
		cell.Worst, cell.Shares = cmp.Or(cell.Worst, part.Severity), append(cell.Shares, part)
		parts = append(parts, fmt.Sprintf("%d %s", part.Count, part.Severity))
	}
	cell.Description = strings.Join(parts, ", ")
	return cell
}
