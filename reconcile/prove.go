package reconcile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
)

// prover has a real plan vouch for the fixes that reach what gcedrift cannot foresee.
type prover struct {
	options repair.Options
	make    func(repair.Options) *repair.Plan
	change  func(*repair.Plan) journal.Change
	// learn has make go by what a rehearsal has shown of the failed fixes; retried are those of all rounds.
	learn   func(plan *repair.Plan, rehearsal *journal.Rehearsal, failed []addr.Instance)
	retried []addr.Instance
	// rehearsal is of the last plan, if that needed one and it could be run.
	rehearsal *journal.Rehearsal
	// unexplained are the actions that it does not allow, and that no fix leads to.
	unexplained []journal.Action
}

// prove refuses the fixes that fail, and goes again with the rest.
func (p *prover) prove(ctx context.Context, progress func(string)) (*repair.Plan, error) {
	for {
		plan := p.make(p.options)
		if p.rehearsal, p.unexplained = nil, nil; !needsProof(plan) {
			return plan, nil
		}
		if progress != nil && plan.Edited != nil {
			progress("proving the fixes with a real plan")
		} else if progress != nil {
			progress("rehearsing with a real plan, since the adoption reaches " + plan.Unforeseen[0].Address)
		}
		rehearsal, err := journal.Rehearse(ctx, p.change(plan))
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, err
		}
		refused := len(p.options.Refused)
		if err != nil {
			p.refuseUnproven(plan, err)
		} else if holdToAdopted(plan, rehearsal); p.retries(plan, rehearsal) {
			continue
		} else {
			p.refuseFailed(plan, rehearsal)
		}
		if len(p.options.Refused) == refused {
			p.rehearsal = rehearsal
			return plan, nil
		}
	}
}

func needsProof(plan *repair.Plan) bool {
	return len(plan.Unforeseen) > 0 && (len(plan.Files)+len(plan.Steps) > 0 || plan.Edited != nil)
}

func (p *prover) refuseUnproven(plan *repair.Plan, err error) {
	if plan.Edited != nil {
		p.refuseInvalid(plan, err)
		return
	}
	first := plan.Unforeseen[0]
	summary := fmt.Sprintf("%s %s, so only a real plan can vouch for this fix; but %v", first.Address, first.Why, err)
	advice := diag.Advice{Text: "make `terraform plan` work in this root, then adopt again"}
	p.refuse(plan, plan.Reaching, diag.New(diag.Unproven, summary, advice))
}

func (p *prover) refuseFailed(plan *repair.Plan, rehearsal *journal.Rehearsal) {
	for _, action := range rehearsal.Actions {
		if action.Allowed {
			continue
		}
		address := action.Resource()
		for old, renamed := range plan.Renamed {
			if renamed == address {
				address = old
			}
		}
		suspects := plan.Suspects(address)
		if len(suspects) == 0 {
			p.unexplained = append(p.unexplained, action)
		}
		advice := []diag.Advice{{Text: fmt.Sprintf("to keep %s as it is, put what it reads in its ignore_changes", action.Address)}}
		if slices.Contains(suspects, address) {
			advice = []diag.Advice{{Text: "make it match the live object by hand"}}
		} else if action.Plan == "replace" && !strings.HasPrefix(address.Type, "google_") {
			advice = append(advice, repair.TaintAdvice(address))
		}
		summary := fmt.Sprintf("with it adopted, the real plan would %s %s%s", action.Plan, action.Address, remainder(plan, action))
		p.refuse(plan, suspects, diag.New(diag.SideEffect, summary, advice...))
	}
}

func (p *prover) refuse(plan *repair.Plan, addresses []addr.Instance, why diag.Diagnostic) {
	isSuspect := map[addr.Instance]bool{}
	for _, address := range addresses {
		isSuspect[address] = true
	}
	for _, earlier := range p.options.Refused {
		delete(isSuspect, earlier.Addr)
	}
	for _, fix := range plan.Fixes {
		if isSuspect[fix.Addr] {
			p.options.Refused = append(p.options.Refused, repair.Refusal{Case: fix.Case, Diagnostic: why})
		}
	}
}

// unprovenWarnings name what an adoption reaches that no real plan has vouched for.
func unprovenWarnings(plan *repair.Plan) []diag.Diagnostic {
	const most = 5
	var warnings []diag.Diagnostic
	for _, u := range plan.Unforeseen[:min(len(plan.Unforeseen), most)] {
		warnings = append(warnings, diag.Newf(diag.Unproven, "%s %s; only a real plan can tell what happens to it", u.Address, u.Why))
	}
	if more := len(plan.Unforeseen) - most; more > 0 {
		warnings = append(warnings, diag.Newf(diag.Unproven, "the same holds for %d more", more))
	}
	return warnings
}

// refusalOf leaves to a person what a real plan would do, and no finding tells of.
func (a *Adoption) refusalOf(action journal.Action) Refusal {
	address, _ := addr.Parse(action.Address)
	sum := sha256.Sum256([]byte(a.change.Lineage + a.Workspace + action.Address))
	finding := Finding{
		ID: hex.EncodeToString(sum[:8]), Root: a.Root, Workspace: a.Workspace, Environment: a.Environment,
		Address: &action.Address, Type: address.Type, Place: "global", Attributes: []Attribute{},
		Kind: KindHazard, Code: string(diag.UnexplainedAction), Plan: ActionUnknown, Severity: SeverityOutage,
		Summary: "a real plan acts on this resource, and no edit of yours asks for that", Effect: action.Plan + "s it",
	}
	if slices.Contains([]Action{ActionCreate, ActionUpdate, ActionReplace, ActionDelete}, Action(action.Plan)) {
		finding.Plan = Action(action.Plan)
	}
	return Refusal{
		Finding: finding, Code: finding.Code, Reason: action.Reason,
		Advice: []Advice{{Text: "read `terraform plan`, and settle it by hand"}},
	}
}
