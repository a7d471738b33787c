package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// outsideChange is a change to a value that --var or TF_VAR_ gives.
type outsideChange struct {
	place eval.Place
	alter valueChange
}

func (s *search) outsideRefusal(place eval.Place) *Refusal {
	return refuse(diag.OutsideInput, fmt.Sprintf("var.%s is set by %s, not in a file", place.Variable, s.files.position(place)),
		"give it the live value wherever Terraform is run, then run gcedrift again")
}

// outsideValue is the value that a variable needs, however many tasks ask for it.
type outsideValue struct {
	*tree
	tasks []*task
	// objection is why no one value would do: the tasks disagree, or it changes something else.
	objection reason
}

func (s *search) outsideValues() map[string]*outsideValue {
	d, values := newDraft(s.files), map[string]*outsideValue{}
	for _, g := range s.goals.all {
		for _, t := range g.tasks {
			if len(t.candidates) == 0 || t.current().strategy != setOutside {
				continue
			}
			o := t.current().outside
			name := o.place.Variable
			value, ok := o.place.Scope.Try(s.files.config.Inputs[name].Expr)
			if !ok || len(o.alter.values) == 0 || o.place.Sensitive || slices.Contains(o.place.VariablePath, addr.Step{}) {
				continue
			}
			if values[name] == nil {
				values[name] = &outsideValue{tree: leaf(value)}
			}
			d.task, values[name].tasks = t, append(values[name].tasks, t)
			d.change(values[name].vacancy(o.place.VariablePath, o.place), o.alter)
			values[name].objection = cmp.Or(values[name].objection, d.rejected[t])
		}
	}
	for name, v := range values {
		v.objection = cmp.Or(v.objection, s.verifier.sideEffect(name+"="+s.asText(name, v.tree), v.tasks))
	}
	return values
}

// exceptOutside lets a task go on to an exception where no value of its variable
// would do for all readers.
func (s *search) exceptOutside() {
	for name, v := range s.outsideValues() {
		for _, t := range v.tasks {
			inFiles := slices.DeleteFunc(slices.Clone(t.candidates), func(c *candidate) bool { return c.strategy == setOutside })
			// An exception to a Drop would destroy in the runs that give another value.
			if !v.objection.given() || len(inFiles) == 0 || t.op == Drop {
				continue
			}
			t.candidates, t.goal.refusal = inFiles, nil
			for _, each := range t.goal.tasks {
				s.settle(each)
			}
			t.exceptedVariable = name
		}
	}
}

// explainOutside gives each refused goal the values to set, and says what else they would change.
func (s *search) explainOutside() {
	values := s.outsideValues()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v := values[name]
		v.maskSecrets()
		text := s.asText(name, v.tree)
		setting := "--var " + shell.Quote(name+"="+text)
		if s.files.config.Inputs[name].Outside == config.FromEnvironment {
			setting = "TF_VAR_" + name + "=" + shell.Quote(text)
		}
		for _, t := range v.tasks {
			if g := t.goal; !slices.Contains(g.outside, setting) {
				if g.outside = append(g.outside, setting); v.objection.given() {
					g.refusal.Summary += "; take care, since " + v.caution()
				}
			}
		}
	}
}

// asText spells a value as --var and TF_VAR_ take it for a variable.
func (s *search) asText(variable string, node *tree) string {
	text, primitive := eval.TextOf(node.value(nil))
	if !primitive || !config.TakesText(s.files.config.Tree.Module.Variable(variable)) {
		return describe(node.value(nil))
	}
	return text
}

func (v *outsideValue) caution() string {
	if v.objection.kind == valuesConflict {
		return v.objection.String()
	}
	return "setting it " + v.objection.effect()
}
