// Package revert works out the gcloud commands that take back outside changes,
// without recreating anything. It does no I/O.
//
// An object's wanted value is its live value with each outside difference
// undone, so unapplied edits stay unapplied. A table gives, for each type and
// field, the rule that turns that into commands.
package revert

import (
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/masking"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/ops/gcloud"
)

// Plan is a revert. It holds no secret, and its JSON form is what --format json prints.
type Plan struct {
	FormatVersion string `json:"format_version" mask:"-"`
	// Complete is false when something could not be read; Errors says what.
	Complete    bool   `json:"complete"`
	Root        string `json:"root" mask:"-"`
	Workspace   string `json:"workspace" mask:"-"`
	Environment string `json:"environment,omitempty" mask:"-"`
	// Reverted are the changes that the steps take back.
	Reverted []Reverted    `json:"reverted"`
	Steps    []gcloud.Step `json:"steps"`
	// Stops counts the running VMs that the steps stop.
	Stops int `json:"stops"`
	// Left needs attention, and has no command.
	Left []gcloud.Obstacle `json:"left"`
	// Untouched are differences that are not for a revert.
	Untouched []Untouched `json:"untouched"`
	Errors    []Problem   `json:"errors"`
}

// Reverted names the attributes that are put back at an address.
type Reverted struct {
	Address    string   `json:"address" mask:"-"`
	Attributes []string `json:"attributes"`
}

// Untouched is an address with differences that are left alone on purpose.
type Untouched struct {
	Address string    `json:"address" mask:"-"`
	Code    diag.Code `json:"code"`
	Reason  string    `json:"reason"`
}

// Problem is something that could not be read.
type Problem struct {
	Code    diag.Code `json:"code"`
	Message string    `json:"message"`
}

// Input is one root as it was surveyed.
type Input struct {
	Analysis *drift.Analysis
	// Root is the folder as the user gave it.
	Root     string
	Secrets  []string
	Problems []diag.Diagnostic
	Choice   drift.Choice
}

// Make plans the revert of an analysis's findings.
func Make(in Input) *Plan {
	censor := gcloud.Censor{Masker: secret.NewMasker(in.Secrets)}
	renames := findRenames(in.Analysis)
	p := newPlanner(in.Analysis, renames, censor)
	p.choice = in.Choice
	p.planRenames(renames)
	for _, f := range p.scan.Findings {
		p.consider(f)
	}
	slices.SortStableFunc(p.changes, func(a, b *change) int { return addr.Compare(a.finding.Addr, b.finding.Addr) })
	p.settleHolders()
	plan := &Plan{
		FormatVersion: "1", Complete: len(in.Problems) == 0, Root: in.Root, Workspace: in.Analysis.Input().Config.Workspace,
		Environment: in.Analysis.Input().Config.Environment,
		Reverted:    []Reverted{}, Left: []gcloud.Obstacle{}, Untouched: append([]Untouched{}, p.untouched...), Errors: []Problem{},
	}
	var ops []op
	for _, c := range p.changes {
		if c.obstacle != nil {
			plan.Left = append(plan.Left, *c.obstacle)
		} else if len(c.ops) > 0 {
			ops = append(ops, c.ops...)
			plan.noteReverted(c.finding.Addr.String(), c.attributes())
		}
	}
	plan.Steps, plan.Stops = p.schedule(ops)
	for _, problem := range in.Problems {
		plan.Errors = append(plan.Errors, Problem{Code: problem.Code, Message: problem.String()})
	}
	return masking.Apply(plan, censor.Mask)
}

func (p *Plan) noteReverted(address string, attributes []string) {
	if n := len(p.Reverted); n == 0 || p.Reverted[n-1].Address != address {
		p.Reverted = append(p.Reverted, Reverted{Address: address, Attributes: []string{}})
	}
	last := &p.Reverted[len(p.Reverted)-1]
	last.Attributes = append(last.Attributes, attributes...)
	slices.Sort(last.Attributes)
	last.Attributes = slices.Compact(last.Attributes)
}
