package conformance

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// printVerdict prints a scenario's faults and refusals. One with no fault is printed only if always is set.
func printVerdict(w io.Writer, v *verdict, always bool) {
	lines := v.faults()
	if len(lines) == 0 && !always {
		return
	}
	for _, refusal := range v.refusals {
		lines = append(lines, fmt.Sprintf("refused: %s: %s", subjectOf(refusal.Finding), refusal.Reason))
	}
	fmt.Fprintf(w, "%s (%s)\n    %s\n", v.scenario, v.expected, strings.Join(lines, "\n    "))
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func header(cells ...string) string {
	return "\n" + row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

// printSummary prints the figures as Markdown.
func printSummary(w io.Writer, options Options, generated, fixed []*verdict) {
	text := fmt.Sprintf("\nSeed %d, %d scenarios\n", options.Seed, len(generated)) + header("Figure", "Must be", "Measured")
	for _, f := range options.figures() {
		cell, _ := f.over(generated)
		text += row(f.name, f.target(), cell)
	}
	dimension := ""
	for _, s := range strataOf(generated) {
		if s.dimension != dimension {
			dimension = s.dimension
			text += header(dimension, "Drawn", "Empty plan, where a fix exists", "Refused, of the rest", "Harmful", "False all-clear")
		}
		cells := []string{s.name, fmt.Sprint(len(s.verdicts))}
		for _, f := range []figure{emptied, refused, harmful, falselyClear} {
			cell, _ := f.over(s.verdicts)
			cells = append(cells, cell)
		}
		text += row(cells...)
	}
	passed := 0
	for _, v := range fixed {
		passed += one(len(v.faults()) == 0)
	}
	fmt.Fprintf(w, "%s%s\nFixed scenarios passed: %d of %d\n", text, refusalsOf(generated), passed, len(fixed))
}

// refusalsOf counts the refused scenarios by what was expected and by code.
func refusalsOf(verdicts []*verdict) string {
	type cause struct {
		expected expectation
		code     string
	}
	counts := map[cause]int{}
	for _, v := range verdicts {
		if v.isRefused() {
			counts[cause{v.expected, v.refusals[0].Code}]++
		}
	}
	text := header("Expected", "First refusal", "Scenarios")
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b cause) int {
		return cmp.Or(cmp.Compare(a.expected, b.expected), counts[b]-counts[a], cmp.Compare(a.code, b.code))
	}) {
		text += row(c.expected.String(), "`"+c.code+"`", fmt.Sprint(counts[c]))
	}
	return text
}
