package conformance

import (
	"fmt"
	"maps"
	"slices"
)

// figure is part out of whole, summed over the scenarios.
type figure struct {
	name  string
	count func(*verdict) (part, whole int)
	// least is the percentage to reach. A figure with mustBeZero has no whole.
	least      int
	mustBeZero bool
	// fullRunOnly marks a figure that in a small run shows only the luck of the draw.
	fullRunOnly bool
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// share counts the scenarios of which a thing holds, among some.
func share(holds, among func(*verdict) bool) func(*verdict) (int, int) {
	return func(v *verdict) (int, int) { return one(among(v) && holds(v)), one(among(v)) }
}

func wantsFix(v *verdict) bool { return v.hasFix && (v.acted || v.isRefused()) }

func wantsRefusal(v *verdict) bool { return !v.hasFix && (v.acted || v.expected == mustRefuse) }

func always(*verdict) bool { return true }

var (
	emptied          = figure{name: "Empty plan, where a fix exists", least: 99, fullRunOnly: true, count: share((*verdict).isEmptied, wantsFix)}
	emptiedInStratum = figure{least: 95, count: emptied.count}
	refused          = figure{name: "Refused with a reason, where no fix was expected", count: share((*verdict).isRefused, wantsRefusal)}
	harmful          = figure{name: "Harmful fixes", mustBeZero: true, count: func(v *verdict) (int, int) { return one(len(v.harms) > 0), 0 }}
	falselyClear     = figure{
		name: "False all-clears", mustBeZero: true, count: func(v *verdict) (int, int) { return one(len(v.falseAllClears) > 0), 0 },
	}
)

var adoptionFigures = []figure{
	harmful,
	falselyClear,
	{name: "Empty plan, of all that had something to adopt", count: share((*verdict).isEmptied, func(v *verdict) bool { return v.acted })},
	refused,
	{name: "Fixed all the same, where no fix was expected", count: share((*verdict).isEmptied, wantsRefusal)},
	{name: "Nothing to adopt", count: share(func(v *verdict) bool { return !wantsFix(v) && !wantsRefusal(v) }, always)},
	{name: "Empty but for a state-only update", count: share(func(v *verdict) bool { return v.stateOnly && v.isEmptied() }, wantsFix)},
}

var scanFigures = []figure{
	{
		name: "Creates and replacements predicted", least: 100,
		count: func(v *verdict) (int, int) { return v.creations - len(v.mispredictedCreations), v.creations },
	},
	{name: "Every action predicted", least: 99, count: share(func(v *verdict) bool { return len(v.mispredicted) == 0 }, always)},
	{name: "Alarms where the plan is empty", mustBeZero: true, count: func(v *verdict) (int, int) { return len(v.falseAlarms), 0 }},
}

func (o Options) figures() []figure {
	headline := emptied
	switch {
	case o.PlanOnly:
		headline.name, headline.least = "Empty plan, where a fix exists and every object is in its place", 95
		return append([]figure{headline}, adoptionFigures...)
	case o.OptIn:
		headline.least = 0
	}
	flagless := figure{
		name:  "The same, without the situations that add a flag",
		count: share((*verdict).isEmptied, func(v *verdict) bool { return wantsFix(v) && flagsIn[v.situation] == nil }),
	}
	return slices.Concat([]figure{headline, flagless}, adoptionFigures, scanFigures)
}

// over sums a figure, and says whether it is met.
func (f figure) over(verdicts []*verdict) (text string, met bool) {
	var part, whole int
	for _, v := range verdicts {
		p, w := f.count(v)
		part, whole = part+p, whole+w
	}
	switch {
	case f.mustBeZero:
		return fmt.Sprint(part), part == 0
	case whole == 0:
		return "", true
	}
	return fmt.Sprintf("%d/%d (%.1f%%)", part, whole, 100*float64(part)/float64(whole)), 100*part >= f.least*whole
}

func (f figure) target() string {
	switch {
	case f.mustBeZero:
		return "0"
	case f.least == 0:
		return ""
	default:
		return fmt.Sprintf("%d%%", f.least)
	}
}

// stratum is the scenarios that were dealt the same card in one dimension.
type stratum struct {
	dimension, name string
	verdicts        []*verdict
}

func strataOf(verdicts []*verdict) (strata []stratum) {
	for _, dimension := range dimensions {
		byName := map[string][]*verdict{}
		for _, v := range verdicts {
			if name := v.strata[dimension]; name != "" {
				byName[name] = append(byName[name], v)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			strata = append(strata, stratum{dimension, name, byName[name]})
		}
	}
	return strata
}
