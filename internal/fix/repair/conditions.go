package repair

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/eval"
)

// checkConditions refuses if the live values would fail the plan, as in a
// precondition, or in an output that reads a block which is gone.
func (a *attempt) checkConditions() {
	if a.failed {
		return
	}
	after, suspects := a.final.Evaluation, a.cases
	failure := firstNew(after.FailedChecks(), func() []string { return a.intent().Evaluation().FailedChecks() })
	if failure != "" && a.refuseOverInstances() {
		return
	}
	if len(after.Problems) > len(a.scan.Evaluation.Problems) {
		failure = "on an error: " + after.Problems[len(after.Problems)-1].Summary
	}
	if failure == "" {
		// Outputs may read whole fleets, so they are evaluated only where one can fail.
		if !after.HasOutputConditions() {
			suspects = slices.DeleteFunc(slices.Clone(suspects), func(c Case) bool { return !a.losesAPart(c) && a.bindings[c.Addr].Type == "" })
		}
		if len(suspects) > 0 {
			failure = firstNew(eval.FailedValues(a.rewritten.Config, a.assumed.Resolver()), a.intent().FailedValues)
		}
		if failure != "" {
			trials := maxOutputTrials
			suspects = a.causesOf(failure, suspects, suspects, &trials)
		}
	}
	if failure == "" {
		return
	}
	for _, c := range suspects {
		a.refuseOver(c, failure)
	}
}

// Each trial evaluates the outputs of the whole root.
const maxOutputTrials = 24

// causesOf narrows some suspects down to those whose live values bring the failure about while the others' are unknown.
func (a *attempt) causesOf(failure string, all, some []Case, trials *int) (causes []Case) {
	if *trials -= 2; len(some) == 1 || *trials < 0 {
		return some
	}
	resolver := a.assumed.Resolver()
	for half := range slices.Chunk(some, (len(some)+1)/2) {
		view := hiding{resolver, resolver.(eval.Stateful), map[addr.Instance]bool{}}
		for _, c := range all {
			view.hidden[c.Addr] = true
		}
		for _, c := range half {
			delete(view.hidden, c.Addr)
		}
		if slices.Contains(eval.FailedValues(a.rewritten.Config, view), failure) {
			causes = append(causes, a.causesOf(failure, all, half, trials)...)
		}
	}
	if len(causes) == 0 {
		return some
	}
	return causes
}

// hiding is a resolver that knows nothing of some instances.
type hiding struct {
	eval.Resolver
	eval.Stateful
	hidden map[addr.Instance]bool
}

func (h hiding) Resolve(instance *eval.Instance, attributes []string) (cty.Value, bool) {
	if h.hidden[instance.Addr] {
		return cty.EmptyObjectVal, false
	}
	return h.Resolver.Resolve(instance, attributes)
}

// refuseOverInstances blames a resource's failed condition on itself, or else on what it reads.
func (a *attempt) refuseOverInstances() bool {
	blame := a.newBlame()
	for _, instance := range a.final.Evaluation.Instances {
		failure := firstNew(instance.FailedConditions(), a.intent().Evaluation().FailedChecks)
		if blame.found = nil; failure != "" && a.active[instance.Addr] {
			blame.name(suspect{Addr: instance.Addr})
		} else if failure != "" {
			blame.upstreamOf(instance.Addr)
		}
		for _, address := range blame.addresses() {
			a.refuseOver(a.caseAt(address), failure)
		}
	}
	return a.failed
}

func (a *attempt) refuseOver(c Case, failure string) {
	a.refuse(refuse(c, diag.FailedCondition, "with the live values, the plan would fail "+failure,
		diag.Advice{Text: "mend that first, then adopt again"}))
}

func firstNew(failures []string, earlier func() []string) string {
	earlier = sync.OnceValue(earlier)
	for _, failure := range failures {
		if !slices.Contains(earlier(), failure) {
			return failure
		}
	}
	return ""
}

// losesAPart holds where an adopted object lacks a block, key or element that an index may name.
func (a *attempt) losesAPart(c Case) bool {
	return c.Finding != nil && slices.ContainsFunc(c.Finding.Differences(), func(d drift.Difference) bool {
		return d.Live.IsNull() || d.Live.Len() < d.Config.Len()
	})
}
