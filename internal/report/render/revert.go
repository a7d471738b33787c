package render

import (
	"fmt"
	"io"
	"strings"

	"gcedrift/internal/ops/revert"
)

// Revert writes the commands that put the cloud back.
func Revert(w io.Writer, format string, plan *revert.Plan, options Options) error {
	return writeAs(w, format, Formats(), plan, revertDocument, options)
}

func revertDocument(plan *revert.Plan, options Options) document {
	d := document{title(joinPresent(" in ", "Runbook: revert drift", Site{plan.Root, plan.Workspace, plan.Environment}.name()))}
	d.addList("To put back", each(plan.Reverted, func(r revert.Reverted) string {
		return joinPresent(": ", r.Address, strings.Join(r.Attributes, ", "))
	}))
	if len(plan.Steps) > 0 {
		d.add(heading("Commands, in this order"), steps(plan.Steps))
	}
	for _, left := range plan.Left {
		d.add(obstacle{"left for you", left})
	}
	d.addList("Left alone", each(plan.Untouched, func(u revert.Untouched) string { return u.Address + ": " + u.Reason }))
	d.addList(couldNotBeRead, each(plan.Errors, func(problem revert.Problem) string { return problem.Message }))
	d.add(conclusion{sentence: revertVerdict(plan)})
	if len(plan.Steps) > 0 {
		d.addScript(options, "Next, run the script. Then check the plan.",
			"Next, run the commands, or add --script FILE for a script that is safe to run twice. Then check the plan.")
	}
	return d
}

func revertVerdict(plan *revert.Plan) string {
	var parts []string
	if !plan.Complete {
		parts = append(parts, "Incomplete: "+count(len(plan.Errors), "error")+".")
	}
	commands := 0
	for _, step := range plan.Steps {
		commands += len(step.Commands())
	}
	if commands == 0 {
		parts = append(parts, "Nothing to revert.")
	} else {
		parts = append(parts, fmt.Sprintf("%s to put back, with %s and %s.",
			count(len(plan.Reverted), "resource"), count(commands, "command"), count(plan.Stops, "VM stop")))
	}
	if len(plan.Left) > 0 {
		parts = append(parts, count(len(plan.Left), "difference")+" left for you.")
	}
	if commands > 0 {
		parts = append(parts, "Nothing was changed.")
	}
	return strings.Join(parts, " ")
}
