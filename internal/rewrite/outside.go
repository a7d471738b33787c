package rewrite

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/addr"
	"gcedrift/internal/config"
	"gcedrift/internal/eval"
	"gcedrift/internal/shell"
)

// outsideChange is a change to a value that --var or TF_VAR_ gives.
type outsideChange struct {
	place eval.Place
	alter change
}

func (p *planner) outsideInput(place eval.Place) *config.Input {
	if input := p.Config.Inputs[place.Variable]; input != nil && input.Outside != "" {
		return input
	}
	return nil
}

func (o *outsideChange) refusal(p *planner) *Refusal {
	refusal := &Refusal{
		Reason:    fmt.Sprintf("var.%s is set by %s, not in a file", o.place.Variable, p.outsideInput(o.place).Outside),
		ManualFix: "give it the live value wherever Terraform is run, then run gcedrift again",
	}
	if _, err := os.Stat(filepath.Join(p.Config.Dir, "terragrunt.hcl")); err == nil {
		refusal.ManualFix = "give it the live value in the inputs of this unit's terragrunt.hcl, then run gcedrift again"
	}
	return refusal
}

// explainOutside works out the values to set, one for each variable however
// many goals need it, and warns of whatever else they would change.
func (p *planner) explainOutside() {
	d, values, needs := newDraft(p), map[string]*tree{}, map[*goal][]string{}
	for _, g := range p.goals {
		for _, t := range g.tasks {
			if len(t.options) == 0 || t.current().outside == nil {
				continue
			}
			o := t.current().outside
			name := o.place.Variable
			value, ok := o.place.Scope.Try(p.Config.Inputs[name].Expr)
			if !ok || o.alter == nil || o.place.Sensitive || slices.Contains(o.place.VariablePath, addr.Step{}) {
				continue
			}
			if values[name] == nil {
				values[name] = leaf(value)
			}
			d.task, needs[g] = t, append(needs[g], name)
			o.alter(d, values[name].vacancy(o.place.VariablePath, o.place))
		}
	}
	if len(values) == 0 {
		return
	}
	assignments := map[string]string{}
	for name, node := range values {
		text, primitive := textOf(node.value(nil))
		if !primitive || !config.TakesText(p.Config.Tree.Module.Variable(name)) {
			text = describe(node.value(nil))
		}
		assignments[name] = name + "=" + text
	}
	sideEffect := p.sideEffect(assignments, needs)
	for g, names := range needs {
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if strings.HasPrefix(p.Config.Inputs[name].Outside, "TF_VAR_") {
				g.outside = append(g.outside, "TF_VAR_"+name+"="+shell.Quote(strings.TrimPrefix(assignments[name], name+"=")))
			} else {
				g.outside = append(g.outside, "--var "+shell.Quote(assignments[name]))
			}
		}
		g.refusal.Reason += sideEffect
	}
}

func (p *planner) sideEffect(assignments map[string]string, needs map[*goal][]string) string {
	var vars []config.Var
	for _, name := range slices.Sorted(maps.Keys(assignments)) {
		vars = append(vars, config.Var{Assignment: assignments[name]})
	}
	changed, err := p.Config.WithVars(vars)
	if err != nil {
		return ""
	}
	for _, f := range p.faults(eval.Evaluate(changed, p.Resolver), func(*goal) bool { return false }) {
		if f.instance == nil || needs[p.byAddr[f.instance.Addr]] == nil {
			return "; take care, since setting it " + strings.TrimPrefix(f.reason, "the edit ")
		}
	}
	return ""
}
