package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

var (
	//go:embed page/report.html
	pageTemplate string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

// page is the data of the HTML template.
type page struct {
	Report                *reconcile.Report
	Policy                string
	Style                 template.CSS
	Script                template.JS
	Verdict               string
	Version, Made         string
	Totals                []share
	Map                   driftMap
	Filters               []filter
	Rows                  []row
	Next, Notes, Problems []string
	Exposed, NoHistory    []string
	NotChecked, Overruled []group
	Read                  []group
	Ignored, Settled      []group
}

// row is a finding with the values that the filters go by.
type row struct {
	reconcile.Finding
	RootName string
	Open     bool
}

type filter struct {
	Name, Label string
	Choices     []string
}

type valueRow struct {
	Path   string
	Plan   reconcile.Action
	Values [3]string
}

type diffLine struct{ Class, Text string }

func htmlReport(w io.Writer, report *reconcile.Report, options Options) error {
	parsed, err := template.New("report").Funcs(template.FuncMap{
		"text":         markup.Line,
		"lines":        func(text string) string { return markup.Lines("", text) },
		"command":      markup.Command,
		"resourceName": resourceName,
		"origin":       origin,
		"object":       whereabouts,
		"history":      history,
		"values":       valueRows,
		"diff":         diffLines,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(w, newPage(report, options))
}

func newPage(report *reconcile.Report, options Options) page {
	// A browser reads CRLF as LF before it hashes, and a checkout may have either.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	p := page{
		Report: report,
		Policy: fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'",
			digest(style), digest(script)),
		Style: template.CSS(style), Script: template.JS(script),
		Verdict: verdict(report), Version: options.Version, Notes: notesOf(report, options),
		Totals: shares(report.Findings), Map: mapOf(report.Findings),
		Next: adoptCommands(report, options), Problems: each(report.Errors, problemText),
		Read:       readGroups(report),
		NotChecked: notCheckedGroups(report), Ignored: ignoredGroups(report), Overruled: disagreementGroups(report.Disagreements),
		Settled: groupBy(report.Resolved, func(finding reconcile.Finding) (string, string) {
			return joinPresent(" at ", resourceName(finding), origin(finding)), finding.Summary
		}),
	}
	if text := uncompared(report, options); text != "" {
		p.Notes = append(slices.Clip(p.Notes), text)
	}
	if !options.Now.IsZero() {
		p.Made = timestamp(options.Now)
	}
	const mostOpen = 10
	s := sectionsOf(report)
	p.Exposed, p.NoHistory = each(s.exposed, func(finding reconcile.Finding) string {
		return finding.Object + " " + finding.Exposure
	}), historyNotes(report.Findings)
	for i, finding := range slices.Concat(s.urgent, s.exposed, s.lasting, s.info, s.unmanaged) {
		name := finding.Root
		if siteOf(finding).state() != "" {
			name = siteOf(finding).name()
		}
		p.Rows = append(p.Rows, row{finding, name, i < len(s.urgent) && len(s.urgent) <= mostOpen})
	}
	p.Filters = []filter{
		{"kind", "Kind", choices(p.Rows, func(r row) string { return string(r.Kind) })},
		{"project", "Project", choices(p.Rows, func(r row) string { return r.Project })},
		{"place", "Zone or region", choices(p.Rows, func(r row) string { return r.Place })},
		{"root", "Root", choices(p.Rows, func(r row) string { return r.RootName })},
		{"baseline", "Since the baseline", choices(p.Rows, func(r row) string { return r.Baseline })},
	}
	return p
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func choices[T any](items []T, value func(T) string) []string {
	seen := map[string]bool{}
	for _, item := range items {
		seen[value(item)] = true
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}

func valueRows(attributes []reconcile.Attribute) []valueRow {
	const pageValueWidth = 400
	return each(attributes, func(attribute reconcile.Attribute) valueRow {
		return valueRow{attribute.Path, attribute.Plan, threeTexts(attribute, pageValueWidth)}
	})
}

func diffLines(diff string) []diffLine {
	shown, _ := markup.Diff(diff)
	return each(slices.Collect(strings.Lines(shown)), func(line string) diffLine { return diffLine{diffStyleOf(line).class, line} })
}
