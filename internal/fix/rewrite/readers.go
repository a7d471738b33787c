package rewrite

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/eval"
)

// circular rejects the tasks whose references close a cycle, so that their
// values are written out instead.
func (p *planner) circular(tasks []*task, after *eval.Result) map[*task]string {
	if !slices.ContainsFunc(tasks, func(t *task) bool { return t.current().references }) {
		return nil
	}
	onCycle, rejected := after.Cycle(), map[*task]string{}
	for _, t := range tasks {
		if onCycle == nil || !t.current().references {
			continue
		}
		eachString(cty.TupleVal(t.values), func(text string) {
			if reference, ok := t.goal.references[text]; ok && onCycle(p.Before.Instance(reference.Addr)) {
				rejected[t] = "a reference to " + reference.Addr.String() + " would make a cycle"
			}
		})
	}
	return rejected
}

// changedOutputs warns of the outputs that follow the edited text. That is
// usually right, but other roots may read them from the state.
func (p *planner) changedOutputs(after *eval.Result) []string {
	var warnings []string
	before, now := p.Before.Outputs(), after.Outputs()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if before[name].IsKnown() && now[name].IsKnown() && !equal(before[name], now[name]) {
			warnings = append(warnings, fmt.Sprintf("the next apply changes output %s; plan any root that reads it", name))
		}
	}
	return warnings
}
