package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
)

// maxChain bounds how many names may wait for one another's value, since each waits on the stack.
const maxChain = 10_000

// moduleWeight is how many more instances a module instance counts for, since it holds more.
const moduleWeight = 2

// Stateful is a Resolver that has a state. Each of its entries adds to the budget.
type Stateful interface{ StateEntries() int }

func newBudget(cfg *config.Config, resolver Resolver) *budget.Budget {
	entries := 0
	if state, ok := resolver.(Stateful); ok {
		entries = state.StateEntries()
	}
	b := budget.New(entries)
	b.Read(cfg.Size())
	return b
}

// isOverBudget reports whether the evaluation has ended. The first place to ask after that takes the blame.
func (r *run) isOverBudget(where hcl.Range) bool {
	if r.refusal == nil && r.budget.Refusal() != nil {
		r.refuse(&hcl.Diagnostic{
			Severity: hcl.DiagError, Summary: "Too large to evaluate", Subject: where.Ptr(),
			Detail: fmt.Sprintf("The evaluation stopped here: %s.", r.budget.Refusal()),
		})
	}
	return r.refusal != nil
}

func (r *run) refuse(refusal *hcl.Diagnostic) {
	r.refusal, r.result.Problems = refusal, append(r.result.Problems, refusal)
	// Without a resolver, the budget lacks the share of the state.
	if r.resolver != nil {
		r.config.Refuse(refusal)
	}
}

// paid pays for going through all of a value. Past the budget, it is unknown.
func (r *run) paid(value cty.Value, where hcl.Range) cty.Value {
	r.budget.Within(func() { r.budget.Walk(value) })
	if r.isOverBudget(where) {
		return cty.DynamicVal
	}
	return value
}

// abandon leaves no instance of an evaluation that did not end, so that nothing is judged by a part of it.
func (r *run) abandon() {
	r.result.Instances, r.result.Unexpanded = nil, nil
	clear(r.result.byAddr)
	const reason = "the evaluation went past its limit"
	for _, block := range r.root.node.Module.Blocks {
		switch block.Type {
		case "resource":
			r.root.unexpanded(addr.Target{Resource: r.root.addressOf(block)}, reason, block)
		case "module":
			r.root.unexpanded(addr.Target{Calls: []addr.Call{{Name: block.Labels[0]}}}, reason, block)
		}
	}
}
