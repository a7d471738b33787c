package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/eval"
)

// circular rejects the tasks whose references close a cycle, so that their
// values are written out instead.
func (v *verifier) circular(tasks []*task, after *eval.Result) map[*task]reason {
	if !slices.ContainsFunc(tasks, func(t *task) bool { return t.current().references }) {
		return nil
	}
	onCycle, rejected := after.Cycle(), map[*task]reason{}
	for _, t := range tasks {
		if onCycle == nil || !t.current().references {
			continue
		}
		eachString(cty.TupleVal(t.values), func(text string) {
			if reference, ok := t.goal.references[text]; ok && onCycle(v.before.Instance(reference.Addr)) {
				rejected[t] = reason{kind: makesCycle, resource: reference.Addr}
			}
		})
	}
	return rejected
}

// doubts blames the edits that bear on a value which cannot be evaluated, so
// that an exception, which provably does not, gets its turn.
func (v *verifier) doubts(tasks []*task) map[*task]reason {
	index, seen := indexSites(tasks), map[*eval.Sources]bool{}
	blamed := map[*task]reason{}
	if len(index.exact) == 0 {
		return nil
	}
	doubt := func(sources *eval.Sources, why reason) {
		for _, t := range index.behind(sources, seen) {
			if !t.unverified {
				blamed[t] = cmp.Or(blamed[t], why)
			}
		}
	}
	for _, instance := range v.before.Instances {
		for _, name := range slices.Sorted(maps.Keys(instance.Args)) {
			eachUnknown(instance.Args[name], addr.Path{{Name: name}}, func(path addr.Path) {
				if len(v.goals.tasksAt(fault{instance: instance, path: path})) == 0 {
					doubt(instance.Body().Sources(path), reason{kind: reachesUnknown, resource: instance.Addr, path: path.String()})
				}
			})
		}
	}
	for _, block := range v.before.Unexpanded {
		doubt(block.Sources(), reason{kind: reachesUnknown, name: block.Target.String()})
	}
	return blamed
}

// changedOutputs warns of the outputs that follow the edited text. That is
// usually right, but other roots may read them from the state.
func changedOutputs(earlier, after *eval.Result) []diag.Diagnostic {
	var warnings []diag.Diagnostic
	before, now := earlier.Outputs(), after.Outputs()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if before[name].IsKnown() && now[name].IsKnown() && !equal(before[name], now[name]) {
			warnings = append(warnings,
				diag.Newf(diag.OutputChanges, "the next apply changes output %s; plan any root that reads it", name))
		}
	}
	return warnings
}
