package render

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// gauge maps a series' printed labels to its value.
type gauge map[string]int64

func prometheusReport(out *bytes.Buffer, report *reconcile.Report, options Options) {
	findings, fresh, byPlace, ignored, compared := gauge{}, gauge{}, gauge{}, gauge{}, gauge{}
	// A zero, unlike a missing series, tells an alert that the root was scanned.
	for _, root := range report.Roots {
		compared[rootSite(root).labels()] += int64(root.Compared)
		for _, severity := range worstFirst {
			series := rootSite(root).labels("severity", string(severity))
			findings[series], fresh[series], ignored[series] = 0, 0, 0
		}
	}
	for _, finding := range report.Findings {
		findings[rootSeries(finding)]++
		if finding.Baseline != "lasting" {
			fresh[rootSeries(finding)]++
		}
		kind, severity := string(finding.Kind), string(finding.Severity)
		byPlace[labels("project", finding.Project, "place", finding.Place, "kind", kind, "severity", severity)]++
	}
	for _, finding := range report.Ignored {
		ignored[rootSeries(finding)]++
	}
	complete := 0
	if report.Complete {
		complete = 1
	}

	findings.write(out, "findings", "Findings that no rule ignores.")
	fresh.write(out, "new_findings", "Findings that the baseline does not have; without a baseline, all.")
	byPlace.write(out, "place_findings", "Findings by project, zone or region, and kind.")
	ignored.write(out, "ignored_findings", "Findings that a rule set aside.")
	compared.write(out, "compared_resources", "Resource instances that were compared.")
	single(len(report.Resolved)).write(out, "resolved_findings", "Findings of the baseline that are gone.")
	single(len(report.NotChecked)).write(out, "not_checked", "Types, attributes and addresses that were not compared.")
	single(len(report.Errors)).write(out, "scan_errors", "Things that could not be read.")
	single(complete).write(out, "scan_complete", "1 if everything was read, else 0.")
	if !options.Now.IsZero() {
		gauge{"": options.Now.Unix()}.write(out, "scan_timestamp_seconds", "When the scan ran, in Unix time.")
	}
	gauge{labels("version", options.Version): 1}.write(out, "build_info", "The version of gcedrift.")
}

func single(value int) gauge { return gauge{"": int64(value)} }

func rootSeries(finding reconcile.Finding) string {
	return siteOf(finding).labels("severity", string(finding.Severity))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func labels(namesAndValues ...string) string {
	var pairs []string
	for pair := range slices.Chunk(namesAndValues, 2) {
		pairs = append(pairs, pair[0]+`="`+labelEscapes.Replace(markup.Line(pair[1]))+`"`)
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

func (g gauge) write(out *bytes.Buffer, name, help string) {
	fmt.Fprintf(out, "# HELP gcedrift_%s %s\n# TYPE gcedrift_%[1]s gauge\n", name, help)
	for _, series := range slices.Sorted(maps.Keys(g)) {
		fmt.Fprintf(out, "gcedrift_%s%s %d\n", name, series, g[series])
	}
}
