package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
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

// outsideValue is the value that a variable needs, however many tasks ask for it.
type outsideValue struct {
	*tree
	tasks []*task
	// sideEffect says what else it would change.
	sideEffect string
}

func (p *planner) outsideValues() map[string]*outsideValue {
	d, values := newDraft(p), map[string]*outsideValue{}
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
				values[name] = &outsideValue{tree: leaf(value)}
			}
			d.task, values[name].tasks = t, append(values[name].tasks, t)
			o.alter(d, values[name].vacancy(o.place.VariablePath, o.place))
			values[name].sideEffect = cmp.Or(values[name].sideEffect, d.rejected[t])
		}
	}
	for name, v := range values {
		v.sideEffect = cmp.Or(v.sideEffect, p.sideEffect(name, v))
	}
	return values
}

// exceptOutside lets a task go on to an exception where no value of its variable
// would do for all readers.
func (p *planner) exceptOutside() {
	for name, v := range p.outsideValues() {
		for _, t := range v.tasks {
			inFiles := slices.DeleteFunc(slices.Clone(t.options), func(o *option) bool { return o.outside != nil })
			// An exception to a Drop would destroy in the runs that give another value.
			if v.sideEffect == "" || len(inFiles) == 0 || t.op == Drop {
				continue
			}
			t.options, t.goal.refusal = inFiles, nil
			for _, each := range t.goal.tasks {
				p.settle(each)
			}
			t.warning = fmt.Sprintf("the exception to var.%s applies in every run of this root, whatever value that run gives it", name)
		}
	}
}

// explainOutside gives each refused goal the values to set, and says what else they would change.
func (p *planner) explainOutside() {
	values := p.outsideValues()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v := values[name]
		v.maskSecrets()
		text := p.asText(name, v.tree)
		setting := "--var " + shell.Quote(name+"="+text)
		if strings.HasPrefix(p.Config.Inputs[name].Outside, "TF_VAR_") {
			setting = "TF_VAR_" + name + "=" + shell.Quote(text)
		}
		for _, t := range v.tasks {
			if g := t.goal; !slices.Contains(g.outside, setting) {
				if g.outside = append(g.outside, setting); v.sideEffect != "" {
					g.refusal.Reason += "; take care, since " + v.sideEffect
				}
			}
		}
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

func (p *planner) sideEffect(name string, v *outsideValue) string {
	changed, err := p.Config.WithVars([]config.Var{{Assignment: name + "=" + p.asText(name, v.tree)}})
	if err != nil {
		return ""
	}
	asking := map[*eval.Instance]bool{}
	for _, t := range v.tasks {
		asking[t.goal.instance] = true
	}
	for _, f := range p.faults(eval.Evaluate(changed, p.Resolver), func(g *goal) bool { return isDrop(g.Goal) && asking[g.instance] }) {
		if !asking[f.instance] {
			return "setting it " + strings.TrimPrefix(f.reason, "the edit ")
		}
	}
	return ""
}
