package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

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
	{name: "Creates and replacements predicted", least: 100, count: func(v *verdict) (int, int) { return v.grave - len(v.gravelyMispredicted), v.grave }},
	{name: "Every action predicted", least: 99, count: func(v *verdict) (int, int) { return one(len(v.mispredicted) == 0), 1 }},
	{name: "Alarms where the plan is empty", mustBeZero: true, count: func(v *verdict) (int, int) { return len(v.falseAlarms), 0 }},
	{name: "Empty plan after one adopt, with both flags", least: 98, fullRunOnly: true, count: func(v *verdict) (int, int) { return one(!v.asked.acts), 1 }},
	{name: "Empty plan after one adopt, with neither", count: func(v *verdict) (int, int) { return one(!v.plain.acts), 1 }},
	{name: "The rest: refused, with a reason", least: 100, count: inBoth(func(o *outcome) (int, int) { return one(o.isRefused()), one(o.acts) })},
	{name: "Claimed fixed while the plan acts", mustBeZero: true, count: inBoth(func(o *outcome) (int, int) { return len(o.falseClaims), 0 })},
	{name: "New creates, replacements or deletes", mustBeZero: true, count: inBoth(func(o *outcome) (int, int) { return len(o.newDamage), 0 })},
	{name: "With neither flag, where the rules allow a fix", least: 98, count: func(v *verdict) (int, int) { return one(!v.plain.acts), one(!v.plain.isBoundToRefuse()) }},
	{name: "With both, of those that acted before", count: func(v *verdict) (int, int) { return one(v.acted && !v.asked.acts), one(v.acted) }},
	{name: "Empty but for a state-only update", count: func(v *verdict) (int, int) { return one(v.asked.stateOnly && !v.asked.acts), 1 }},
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

// tableOf prints the figures as Markdown.
func tableOf(verdicts []*verdict, versions []string) string {
	row := func(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := row(slices.Concat([]string{"Figure", "Must be"}, versions, []string{"All"})...) + strings.Repeat("|---", len(versions)+3) + "|\n"
	for _, f := range figures {
		cells := []string{f.name, f.target()}
		for _, provider := range append(slices.Clone(versions), "") {
			cell, _ := f.over(verdicts, provider)
			cells = append(cells, cell)
		}
		text += row(cells...)
	}
	return text
}

var particulars = regexp.MustCompile(`\S*\bs\d{3,}\S*`)

// refusalsOf groups the refused scenarios by reason.
func refusalsOf(verdicts []*verdict, of func(*verdict) *outcome) string {
	byReason := map[string][]string{}
	for _, v := range verdicts {
		for _, refusal := range of(v).refusals {
			reason := fmt.Sprintf("%s %s: %s", refusal.Finding.Kind, refusal.Finding.Type, particulars.ReplaceAllString(refusal.Reason, "…"))
			if of(v).acts && !slices.Contains(byReason[reason], v.id) {
				byReason[reason] = append(byReason[reason], v.id)
			}
		}
	}
	var text string
	for _, reason := range commonestFirst(byReason) {
		text += fmt.Sprintf("%4d  %s (%s)\n", len(byReason[reason]), reason, strings.Join(byReason[reason], ","))
	}
	return text
}

// drawnIn counts how often each name was drawn.
func drawnIn(verdicts []*verdict, names func(*verdict) []string) string {
	byName := map[string][]string{}
	for _, v := range verdicts {
		for _, name := range names(v) {
			name = strings.TrimSuffix(name, onAll)
			byName[name] = append(byName[name], v.id)
		}
	}
	var counts []string
	for _, name := range commonestFirst(byName) {
		counts = append(counts, fmt.Sprintf("%s %d", name, len(byName[name])))
	}
	return strings.Join(counts, ", ")
}

func commonestFirst(groups map[string][]string) []string {
	return slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(a, b)) })
}
