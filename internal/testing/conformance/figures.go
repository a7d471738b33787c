package conformance

import "fmt"

// figure is a row of the table: part out of whole, summed over the scenarios.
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

var figures = []figure{
	{
		name: "Creates and replacements predicted", least: 100,
		count: func(v *verdict) (int, int) { return v.creations - len(v.mispredictedCreations), v.creations },
	},
	{
		name: "Every action predicted", least: 99,
		count: func(v *verdict) (int, int) { return one(len(v.mispredicted) == 0), 1 },
	},
	{
		name: "Alarms where the plan is empty", mustBeZero: true,
		count: func(v *verdict) (int, int) { return len(v.falseAlarms), 0 },
	},
	{
		name: "Empty plan after one adopt, with both flags", least: 98, fullRunOnly: true,
		count: func(v *verdict) (int, int) { return one(!v.asked.acts), 1 },
	},
	{
		name:  "Empty plan after one adopt, with neither",
		count: func(v *verdict) (int, int) { return one(!v.plain.acts), 1 },
	},
	{
		name: "The rest: refused, with a reason", least: 100,
		count: inBoth(func(o *outcome) (int, int) { return one(o.isRefused()), one(o.acts) }),
	},
	{
		name: "Claimed fixed while the plan acts", mustBeZero: true,
		count: inBoth(func(o *outcome) (int, int) { return len(o.falseClaims), 0 }),
	},
	{
		name: "New creates, replacements or deletes", mustBeZero: true,
		count: inBoth(func(o *outcome) (int, int) { return len(o.newDamage), 0 }),
	},
	{
		name: "With neither flag, where the rules allow a fix", least: 98,
		count: func(v *verdict) (int, int) { return one(!v.plain.acts), one(!v.plain.isBoundToRefuse()) },
	},
	{
		name:  "With both, of those that acted before",
		count: func(v *verdict) (int, int) { return one(v.acted && !v.asked.acts), one(v.acted) },
	},
	{
		name:  "Empty but for a state-only update",
		count: func(v *verdict) (int, int) { return one(v.asked.stateOnly && !v.asked.acts), 1 },
	},
}

func inBoth(count func(*outcome) (part, whole int)) func(*verdict) (int, int) {
	return func(v *verdict) (int, int) {
		plainPart, plainWhole := count(v.plain)
		askedPart, askedWhole := count(v.asked)
		return plainPart + askedPart, plainWhole + askedWhole
	}
}

// over sums a figure, for one provider or for all, and says whether it is met.
func (f figure) over(verdicts []*verdict, provider string) (text string, met bool) {
	var part, whole int
	for _, v := range verdicts {
		if provider == "" || v.provider == provider {
			p, w := f.count(v)
			part, whole = part+p, whole+w
		}
	}
	if f.mustBeZero {
		return fmt.Sprint(part), part == 0
	}
	text = fmt.Sprintf("%d/%d", part, whole)
	if provider == "" && whole > 0 {
		text += fmt.Sprintf(" (%.1f%%)", 100*float64(part)/float64(whole))
	}
	return text, 100*part >= f.least*whole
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
