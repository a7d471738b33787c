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
	sideEffect := p.sideEffect(values, needs)
	for g, names := range needs {
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			values[name].maskSecrets()
			if text := p.asText(name, values[name]); strings.HasPrefix(p.Config.Inputs[name].Outside, "TF_VAR_") {
				g.outside = append(g.outside, "TF_VAR_"+name+"="+shell.Quote(text))
			} else {
				g.outside = append(g.outside, "--var "+shell.Quote(name+"="+text))
			}
		}
		g.refusal.Reason += sideEffect
	}
}

// asText spells a value as --var and TF_VAR_ take it for a variable.
func (p *planner) asText(variable string, node *tree) string {
	text, primitive := textOf(node.value(nil))
	if !primitive || !config.TakesText(p.Config.Tree.Module.Variable(variable)) {
		return describe(node.value(nil))
	}
	return text
}

func (p *planner) sideEffect(values map[string]*tree, needs map[*goal][]string) string {
	var vars []config.Var
	for _, name := range slices.Sorted(maps.Keys(values)) {
		vars = append(vars, config.Var{Assignment: name + "=" + p.asText(name, values[name])})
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
