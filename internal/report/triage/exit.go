// Package triage decides which findings of a scan deserve an alarm: it applies
// the rules of .gcedrift.hcl, compares with a baseline, and gives the exit code.
//
//	baseline, err := triage.ReadBaseline("last-night.json")
//	notes, err := triage.ApplyRules(report, "", time.Now())
//	baseline.Compare(report, nil)
//	os.Exit(triage.ExitCode(report, reconcile.SeverityChange))
package triage

import "gcedrift/reconcile"

// ExitCode is 1 for an incomplete report, 2 for one with a finding of at
// least failOn that the baseline did not have, and otherwise 0.
func ExitCode(report *reconcile.Report, failOn reconcile.Severity) int {
	if !report.Complete {
		return 1
	}
	for _, finding := range report.Findings {
		if finding.Baseline != lasting && finding.Severity.Rank() >= failOn.Rank() {
			return 2
		}
	}
	return 0
}
