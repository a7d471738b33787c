package conformance

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// printVerdict prints a scenario's faults and refusals. One with neither is printed only if always is set.
func printVerdict(w io.Writer, v *verdict, always bool) {
	lines := v.faults()
	refusals, how := v.asked.refusals, "refused"
	if len(refusals) == 0 {
		refusals, how = v.plain.refusals, "refused unless asked"
	}
	for _, refusal := range refusals {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", how, *refusal.Finding.Address, refusal.Reason))
	}
	if len(lines) > 0 || always {
		fmt.Fprintf(w, "%s\n    %s\n", v.scenario, strings.Join(lines, "\n    "))
	}
}

func printSummary(w io.Writer, options Options, generated, fixed []*verdict) {
	passed := 0
	for _, v := range fixed {
		passed += one(len(v.faults()) == 0)
	}
	fmt.Fprintf(w, "\nSeed %d, %d scenarios\n\n%s\n", options.Seed, len(generated), tableOf(options.figures(), generated, options.Providers))
	if options.PlanOnly {
		inPlace := slices.DeleteFunc(slices.Clone(generated), func(v *verdict) bool { return !v.isInPlace })
		fmt.Fprintf(w, "Refusals of changes in place:\n%s\n", refusalsOf(inPlace, func(v *verdict) *outcome { return v.asked }))
		return
	}
	fmt.Fprintf(w, "Fixed scenarios passed: %d of %d\n\n", passed, len(fixed))
	fmt.Fprintf(w, "Refusals with both flags:\n%s\n", refusalsOf(generated, func(v *verdict) *outcome { return v.asked }))
	fmt.Fprintf(w, "Refusals with neither:\n%s\n", refusalsOf(generated, func(v *verdict) *outcome { return v.plain }))
	fmt.Fprintf(w, "Shapes: %s\n\n", drawnIn(generated, func(v *verdict) []string { return v.shape }))
	fmt.Fprintf(w, "Changes: %s\n\n", drawnIn(generated, func(v *verdict) []string { return v.changes }))
}

// tableOf prints the figures as Markdown.
func tableOf(figures []figure, verdicts []*verdict, versions []string) string {
	row := func(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	header := slices.Concat([]string{"Figure", "Must be"}, versions, []string{"All"})
	text := row(header...) + strings.Repeat("|---", len(header)) + "|\n"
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

// refusalsOf groups the refused scenarios by cause.
func refusalsOf(verdicts []*verdict, of func(*verdict) *outcome) string {
	byReason := map[string][]string{}
	for _, v := range verdicts {
		for _, refusal := range of(v).refusals {
			reason := fmt.Sprintf("%s %s: %s", refusal.Finding.Kind, refusal.Finding.Type, refusal.Code)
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
