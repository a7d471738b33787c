package triage

import (
	"cmp"
	"slices"

	"gcedrift/reconcile"
)

// forbid makes the unmanaged objects that a rule selects need attention, and keeps the findings worst first.
func forbid(findings []reconcile.Finding, rules []rule) {
	for i := range findings {
		finding := &findings[i]
		at := slices.IndexFunc(rules, func(r rule) bool { return r.selects(*finding) })
		if finding.Address != nil || at < 0 {
			continue
		}
		finding.Severity, finding.NeedsDecision = reconcile.SeverityChange, true
		finding.Advice = append(finding.Advice,
			reconcile.Advice{Text: rules[at].source + " forbids this: " + rules[at].reason},
			reconcile.Advice{Text: "delete it, declare it with adopt --unmanaged, or add an ignore rule for it"})
	}
	slices.SortStableFunc(findings, func(a, b reconcile.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
}
