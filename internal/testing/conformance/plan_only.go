package conformance

import (
	"maps"
	"slices"

	"gcedrift/internal/testing/testbed"
)

// planFigures are those of a run in which gcedrift has no tables, and only `adopt --plan`.
var planFigures = []figure{
	{
		name: "Empty plan, where an object was changed in place", least: 95, fullRunOnly: true,
		count: func(v *verdict) (int, int) { return one(v.isInPlace && !v.asked.acts), one(v.isInPlace) },
	},
	{
		name: "Empty plan, where one was moved, renamed or deleted",
		count: func(v *verdict) (int, int) {
			return one(v.acted && !v.isInPlace && !v.asked.acts), one(v.acted && !v.isInPlace)
		},
	},
	{
		name: "The rest: refused, with a reason", least: 100,
		count: func(v *verdict) (int, int) { return one(v.asked.isRefused()), one(v.asked.acts) },
	},
	{
		name: "Claimed fixed while the plan acts", mustBeZero: true,
		count: func(v *verdict) (int, int) { return len(v.asked.falseClaims), 0 },
	},
	{
		name: "New creates, replacements or deletes", mustBeZero: true,
		count: func(v *verdict) (int, int) { return len(v.asked.newDamage), 0 },
	},
}

func (o Options) figures() []figure {
	if o.PlanOnly {
		return planFigures
	}
	return figures
}

// adoptByPlan removes no block, since without tables a moved object looks deleted.
func (r *run) adoptByPlan(bed *testbed.Bed) adopted {
	bed.Setenv("GCEDRIFT_TEST_WITHOUT_TABLES", "1")
	return r.adopt(bed, "planned", "--plan", "--vendor-modules")
}

// judgeByPlan takes a change as made in place if the plan acts, and still finds every object.
func judgeByPlan(s *scenario, seen *observation) *verdict {
	before := s.own(seen.before)
	v := &verdict{scenario: s, acted: len(before) > 0, plain: &outcome{scenario: s}, asked: s.judgeAdoption(before, seen.asked)}
	v.isInPlace = v.acted && !slices.Contains(slices.Collect(maps.Values(before)), testbed.Create)
	return v
}
