package render

import (
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"gcedrift/internal/report/render/markup"
)

func TestPrometheusReadsTheMetrics(t *testing.T) {
	report := poisoned(sampleReport(t))
	report.Findings[0].Baseline = "lasting"
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(reportAs(t, "prometheus", report, sampleOptions)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{
		"findings": 5, "new_findings": 4, "place_findings": 5, "ignored_findings": 1, "compared_resources": 12, "resolved_findings": 1,
		"not_checked": 1, "scan_errors": 1, "scan_complete": 1, "scan_timestamp_seconds": float64(sampleOptions.Now.Unix()), "build_info": 1,
	} {
		total := 0.0
		for _, metric := range families["gcedrift_"+name].GetMetric() {
			total += metric.GetGauge().GetValue()
		}
		if total != want {
			t.Errorf("%s adds up to %v, want %v", name, total, want)
		}
	}
	if got := families["gcedrift_findings"].GetMetric()[0].GetLabel()[0].GetValue(); got != markup.Line(hostile) {
		t.Errorf("the root's label is %q", got)
	}
}

func TestACleanRootHasZeros(t *testing.T) {
	report := sampleReport(t)
	report.Findings, report.Complete = nil, false
	wantAll(t, reportAs(t, "prometheus", report, Options{}),
		`gcedrift_findings{root="infra",workspace="default",severity="data-loss"} 0`+"\n", "gcedrift_scan_complete 0\n")
}
