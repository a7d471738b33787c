package repair

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/cloud"
	"gcedrift/internal/drift"
	"gcedrift/internal/schema"
)

// checkBystanders refuses the fixes that would make the plan do more elsewhere.
func (a *attempt) checkBystanders() {
	for _, after := range a.final.Subjects {
		before := a.scan.Subject(after.Addr)
		if a.active[after.Addr] || before == nil || after.Instance == nil {
			continue
		}
		if a.retracksBystander(before, after) {
			continue
		}
		if after.Action <= before.Action {
			a.warnOfKnockOn(before, after)
			continue
		}
		reason := fmt.Sprintf("adopting it would make the plan %s %s", after.Action, after.Addr)
		for _, c := range a.suspects(after) {
			a.refuse(refuse(c, reason, schema.Advice{Text: fmt.Sprintf("first make %s independent of what changed, or adopt both by hand", after.Addr)}))
		}
	}
}

// retracksBystander has the state track a label that a resource used to inherit
// and now has as its own. It reports whether that leaves the plan as it was.
func (a *attempt) retracksBystander(before, after *drift.Subject) bool {
	if after.Comparison == nil || after.Entry == nil || before.Instance == nil || before.Instance.Provider.Alias == after.Instance.Provider.Alias {
		return false
	}
	rest := schema.None
	for _, d := range after.Comparison.Differences {
		if isMistracked(&d) && !d.Config.IsNull() {
			a.retrack(&Fix{Case: Case{Addr: after.Addr}}, &d)
		} else {
			rest = max(rest, d.Action)
		}
	}
	return rest <= before.Action
}

// warnOfKnockOn tells of a resource that has yet to learn an adopted object's
// new value, such as its address.
func (a *attempt) warnOfKnockOn(before, after *drift.Subject) {
	if hasOrigin(before, drift.Upstream) && !hasOrigin(before, drift.Edit) && hasOrigin(after, drift.Edit) {
		a.plan.Warnings = append(a.plan.Warnings, schema.Advice{
			Text: fmt.Sprintf("the next apply will still %s %s, which refers to a value that has changed", after.Action, after.Addr),
		})
	}
}

func hasOrigin(s *drift.Subject, origin drift.Origin) bool {
	return s.Comparison != nil && slices.ContainsFunc(s.Comparison.Differences, func(d drift.Difference) bool { return d.Origin == origin })
}

// suspects are the cases that a subject's differences may come from: those it
// names, else those it refers to, else all.
func (a *attempt) suspects(harmed *drift.Subject) []Case {
	references := harmed.Instance.References()
	referred := slices.DeleteFunc(slices.Clone(a.cases), func(c Case) bool { return !slices.Contains(references, c.Addr.Resource()) })
	named := slices.DeleteFunc(slices.Clone(referred), func(c Case) bool {
		return !strings.Contains(harmed.Config().String(), cloud.Name(a.supposed.Subject(c.Addr).ID)+`"`)
	})
	for _, suspects := range [][]Case{named, referred} {
		if len(suspects) > 0 {
			return suspects
		}
	}
	return a.cases
}
