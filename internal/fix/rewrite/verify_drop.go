package rewrite

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// stillNeeded rejects the Drops of what the rest still names, or may read in a
// way that the check cannot see.
func (v *verifier) stillNeeded(tasks []*task, edited *trial) map[*task]reason {
	if len(v.goals.leaving) == 0 || edited.config == nil || edited.config == v.config {
		return nil
	}
	// Only the root's blocks are removed.
	mentions, unseen, triggers := edited.config.Tree.Module.Mentions(), unseenReaders(edited.after), triggersOf(edited.after)
	rejected := map[*task]reason{}
	for _, t := range tasks {
		if t.op != Drop {
			continue
		}
		switch left, address := mentions[t.unit.block.Address()], t.goal.Addr; {
		case t.current().strategy == removeWhole && len(left) > 0:
			rejected[t] = reason{kind: stillMentioned, name: left[0].By.Address(), detail: v.config.Rel(left[0].Name.Filename)}
		case !triggers[address].IsZero():
			rejected[t] = reason{kind: stillTriggers, resource: triggers[address]}
		case unseen[address.Resource()] != "":
			rejected[t] = reason{kind: hasUnseenReader, name: unseen[address.Resource()]}
		}
	}
	return rejected
}

// unseenReaders names, for a resource, a block that depends on it and whose instances or arguments are unknown.
func unseenReaders(result *eval.Result) map[addr.Instance]string {
	readers := map[addr.Instance]string{}
	for _, block := range result.Unexpanded {
		for resource := range block.Dependencies() {
			readers[resource] = block.Target.String()
		}
	}
	seen := map[addr.Instance]bool{}
	for _, instance := range result.Instances {
		if own := instance.Addr.Resource(); !seen[own] && isUnevaluated(cty.ObjectVal(instance.Args)) {
			seen[own] = true
			for resource := range instance.Dependencies() {
				if resource != own {
					readers[resource] = own.String()
				}
			}
		}
	}
	return readers
}

// isUnevaluated holds for a value with an unknown part that a plan would know.
func isUnevaluated(value cty.Value) bool {
	if value.HasMark(eval.AfterApply) || value.IsWhollyKnown() {
		return false
	}
	value, _ = value.Unmark()
	return !value.IsKnown() || slices.ContainsFunc(value.AsValueSlice(), isUnevaluated)
}

// triggersOf maps what replace_triggered_by names to an instance that names it.
func triggersOf(result *eval.Result) map[addr.Instance]addr.Instance {
	triggers := map[addr.Instance]addr.Instance{}
	for _, instance := range result.Instances {
		for _, trigger := range instance.ReplaceTriggeredBy {
			triggers[trigger] = instance.Addr
		}
	}
	return triggers
}

// brokenReaders are the outputs, locals and checks that read an instance which is taken out.
func (v *verifier) brokenReaders(edited *config.Config) []fault {
	if len(v.goals.leaving) == 0 {
		return nil
	}
	var faults []fault
	for _, failure := range eval.FailedValues(edited, v.resolver) {
		if !slices.Contains(v.failedValues(), failure) {
			faults = append(faults, fault{reason: reason{kind: failsCheck, name: failure}, isError: true})
		}
	}
	return faults
}
