package harm

import (
	"fmt"
	"slices"
	"strings"
)

// figure is something that is counted.
type figure string

const (
	scans          figure = "Scans"
	failedPlans    figure = "- beside a plan that fails"
	destructions   figure = "VMs and disks that the plan destroys"
	predicted      figure = "- predicted"
	understated    figure = "- flagged, with another action"
	onlyNamed      figure = "- only named as not checked"
	unread         figure = "- in an incomplete scan"
	falseAlarms    figure = "False alarms"
	adoptions      figure = "Adoptions"
	adopted        figure = "- exit 0, with fixes"
	nothingToAdopt figure = "- exit 0, nothing to adopt"
	refused        figure = "- refused, in whole or part"
	incomplete     figure = "- exit 1, with a denied read"
	failed         figure = "- exit 1 otherwise"
	applies        figure = "Applies"
	editsFail      figure = "- failed on the user's edits alone"
)

var (
	figures = []figure{
		scans, failedPlans, destructions, predicted, understated, onlyNamed, unread, falseAlarms,
		adoptions, adopted, nothingToAdopt, refused, incomplete, failed, applies, editsFail, sharedEdits, otherPlans,
	}
	harmfulFixes = []Kind{
		destroysData, destroysOther, rerunsHelper, detaches, duplicates, wrongObject, scriptFails, planFails, applyFails, writesAnyway,
		reachesOther,
	}
)

func (r *run) count(f figure) { r.counts[f]++ }

func (r *run) remark(f figure, detail string) {
	r.count(f)
	r.Remarks = append(r.Remarks, strings.TrimPrefix(string(f), "- ")+": "+detail)
}

// Table returns the figures of a hunt as Markdown.
func Table(results []Result) string {
	var table strings.Builder
	row := func(name string, of func(Result) int) {
		total := 0
		for _, r := range results {
			total += of(r)
		}
		fmt.Fprintf(&table, "| %s | %d |\n", name, total)
	}
	scenarios := func(name string, test func(Result) bool) {
		row(name, func(r Result) int {
			if test(r) {
				return 1
			}
			return 0
		})
	}
	having := func(kinds ...Kind) func(Result) bool {
		return func(r Result) bool {
			return slices.ContainsFunc(r.Faults, func(f Fault) bool { return slices.Contains(kinds, f.Kind) })
		}
	}
	table.WriteString("| Figure | Count |\n|---|---|\n")
	scenarios("Scenarios played", func(r Result) bool { return r.counts[adoptions] > 0 })
	scenarios("**With a false all-clear**", having(falseAllClear))
	scenarios("**With a harmful fix**", having(harmfulFixes...))
	for _, kind := range harmfulFixes {
		scenarios("- "+string(kind), having(kind))
	}
	scenarios("With a crash", having(crash))
	for _, f := range figures {
		row(string(f), func(r Result) int { return r.counts[f] })
	}
	return table.String()
}
