package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/repo"
	"gcedrift/reconcile"
)

// checkForbiddenType refuses a misspelt type, with which the rule would let everything pass.
func checkForbiddenType(attribute *hcl.Attribute) error {
	var name string
	if gohcl.DecodeExpression(attribute.Expr, nil, &name).HasErrors() || strings.Contains(name, "*") {
		return nil
	}
	if t := gce.Named(strings.TrimSpace(name)); t == nil || t.Unlisted {
		return repo.ErrorAt(attribute.Range, "no unmanaged object has the type "+name+"; give one such as google_compute_firewall")
	}
	return nil
}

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
