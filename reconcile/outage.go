package reconcile

import (
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/model/diag"
)

// excuseOutage turns the errors about a zone that is down into warnings, if the
// operator's matches lead out of it. What the state still has there stays an error.
func (p *presenter) excuseOutage(adoption *Adoption, plan *repair.Plan) {
	var left []string
	for _, fix := range plan.Fixes {
		if f := fix.Finding; f != nil && f.Match != nil && f.Presence == drift.Unread {
			left = append(left, f.Type.Owner(f.ID))
		}
	}
	if len(left) == 0 || !p.survey.LacksOnly(left) {
		return
	}
	for _, gap := range p.survey.Gaps {
		adoption.Warnings = append(adoption.Warnings, Advice{Code: string(diag.CloudUnread), Text: gap})
	}
	adoption.Errors = slices.DeleteFunc(adoption.Errors, func(e Problem) bool { return slices.Contains(p.survey.Gaps, e.Message) })
	adoption.Complete = len(adoption.Errors) == 0
}

// twins are the findings for the VMs that moves have left behind.
func (p *presenter) twins() (findings []Finding) {
	for _, root := range p.survey.Roots {
		for _, twin := range root.Analysis.Twins(p.survey.Unmanaged) {
			finding := p.aboutResource(root, twin.Of, twin.ID, twin.ID)
			finding.Kind, finding.Code, finding.Severity = KindConflict, string(diag.LeftoverTwin), Severity(twin.Severity)
			finding.Plan, finding.Effect = Action(twin.Of.Action.String()), "leaves the twin as it is, since no state has it"
			finding.Summary, finding.Evidence, finding.Advice = twin.Summary, twin.Evidence, p.advice(root, twin.Advice)
			finding.History, finding.NeedsDecision = p.operations(twin.ID), twin.Severity != drift.Info
			findings = append(findings, finding)
		}
	}
	return findings
}
