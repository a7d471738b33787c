package runbook

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/resource/schema"
)

// rehearse has adopt look at the cloud as the steps would leave it, so that no
// VM is stopped for a change that could not be adopted.
func (p *planner) rehearse(after *cloud.Index) {
	in := p.Analysis.Input()
	in.Cloud = after
	in.Targets, in.Matches = nil, map[addr.Instance]string{}
	for _, f := range p.followers {
		target, _ := addr.ParseTarget(f.Addr.String()) // An address is a target.
		if in.Targets = append(in.Targets, target); f.isMatched() {
			in.Matches[f.Addr] = f.to
		}
	}
	moved, cannot := drift.Analyse(in), "adopt could not follow the "+p.noun+": "
	for _, problem := range moved.Problems {
		p.refuseAt(p.followers[0].Addr, problem.Code, cannot+problem.Summary, diag.Advice{Text: "make the " + p.noun + " by hand"})
	}
	plan := repair.Make(moved, repair.Options{Others: p.Others, KeepImage: p.KeepImage, PreferLive: p.isEdited})
	for _, refusal := range plan.Refusals {
		var advice []diag.Advice
		for _, item := range refusal.Advice {
			advice = append(advice, diag.Advice{Text: item.Text})
		}
		p.refuseAt(refusal.Addr, refusal.Code, cannot+refusal.Summary, advice...)
	}
	if len(p.refusals) > 0 {
		return
	}
	bindings := map[addr.Instance]drift.Binding{}
	for _, f := range moved.Findings {
		if f.Match != nil {
			bindings[f.Addr] = *f.Match
		}
	}
	for _, step := range plan.Steps {
		if step.Kind == stateop.Track && len(plan.Renamed) > 0 {
			p.tracks = append(p.tracks, step)
		}
	}
	p.retyped, in.Targets, in.Matches = plan.Renamed, nil, nil
	in.Assuming = &drift.Assumption{Bindings: bindings, Earlier: moved, Adopts: func(address addr.Instance, d *drift.Difference) bool {
		return p.involved[address] && d.Origin == drift.Outside
	}}
	p.checkDependants(drift.Analyse(in))
}

// checkDependants tells of the resources that refer to what the steps change.
func (p *planner) checkDependants(after *drift.Analysis) {
	for _, instance := range after.Evaluation.Instances {
		before, resource := p.Analysis.Evaluation.Instance(instance.Addr), after.Resource(instance.Addr)
		switch {
		case instance.Addr.Data || before == nil || p.involved[instance.Addr]:
		case maps.EqualFunc(before.Args, instance.Args, cty.Value.RawEquals):
		case resource != nil && resource.Action == schema.None:
		case resource != nil && resource.Action.Destroys() && resource.Type.AtRisk != nil:
			p.refuseAt(instance.Addr, diag.SideEffect, "it refers to something that the "+p.noun+" changes, and the next apply would replace it",
				diag.Advice{Text: "put that argument in its ignore_changes first"})
		default:
			p.warn(diag.KnockOn, "%s refers to something that the %s changes. It needs a terraform apply afterwards.", instance.Addr, p.noun)
		}
	}
}
