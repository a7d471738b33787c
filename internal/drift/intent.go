package drift

import (
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// Intent is what the plan would do if nothing had been changed outside Terraform:
// what the user's own edits ask for.
type Intent struct {
	planner    *planner
	evaluation *eval.Result
}

// Intent evaluates the configuration again. What the adoption takes up, if there
// is one, counts as drift even where a refresh has made it look like an edit.
func (a *Analysis) Intent(adoption *Assumption) *Intent {
	in := *a.input
	assuming := Assumption{}
	if adoption != nil {
		assuming = *adoption
	}
	assuming.Earlier, assuming.withoutDrift, in.Assuming = a, true, &assuming
	p := newPlanner(&in, a.planner.entries, a.planner.imports)
	return &Intent{p, eval.Evaluate(in.Config, p)}
}

// Forecast is nil for an address that neither configuration nor state has.
func (i *Intent) Forecast(address addr.Instance) *Forecast {
	return i.planner.forecastAt(i.evaluation, address)
}

// Asks reports whether the user's own edits do as much to a resource as a forecast does.
func (i *Intent) Asks(f *Forecast) bool {
	asked := i.Forecast(f.Addr)
	return asked != nil && asked.Action == f.Action
}

// AsksFor reports whether a difference is one that the user's own edits make.
func (i *Intent) AsksFor(f *Forecast, d *Difference) bool {
	asked := i.Forecast(f.Addr)
	return asked != nil && d.overlapping(asked.Differences) != nil
}

// Evaluation is the configuration as it evaluates without the drift.
func (i *Intent) Evaluation() *eval.Result { return i.evaluation }

// FailedValues is eval.FailedValues without the drift.
func (i *Intent) FailedValues() []string { return eval.FailedValues(i.planner.input.Config, i.planner) }
