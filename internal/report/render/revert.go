package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/revert"
)

// RevertFormats lists the formats that Revert takes.
func RevertFormats() []string { return []string{"text", "json", "markdown"} }

// Revert writes the commands that put the cloud back.
func Revert(w io.Writer, format string, plan *revert.Plan, options Options) error {
	var out bytes.Buffer
	switch format {
	case "json":
		return JSON(w, plan)
	case "text", "markdown":
		revertPage(newManual(&out, format, joinPresent(" in ", "Runbook: revert drift", rootName(plan.Root, plan.Workspace)), options), plan, options)
	default:
		return unknownFormat(format, RevertFormats())
	}
	_, err := out.WriteTo(w)
	return err
}

func revertPage(p manual, plan *revert.Plan, options Options) {
	listUnder(p, "To put back", plan.Reverted, func(r revert.Reverted) string {
		return joinPresent(": ", r.Address, strings.Join(r.Attributes, ", "))
	})
	if len(plan.Steps) > 0 {
		p.heading("Commands, in this order")
		p.steps(plan.Steps)
	}
	p.obstacles("left for you", plan.Left)
	listUnder(p, "Left alone", plan.Untouched, func(u revert.Untouched) string { return u.Address + ": " + u.Reason })
	listUnder(p, "Could not be read", plan.Errors, func(problem revert.Problem) string { return problem.Message })
	p.verdict(revertVerdict(plan))
	switch {
	case len(plan.Steps) == 0:
	case options.Script == "":
		p.verdict("Next, run the commands, or add --script FILE for a script that is safe to run twice. Then check the plan.")
	default:
		p.verdict("Next, run the script. Then check the plan.")
		p.commands(shell.Command{"sh", operand(options.Script)}.String())
	}
}

func listUnder[T any](p manual, heading string, items []T, text func(T) string) {
	if len(items) == 0 {
		return
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	p.heading(heading)
	p.items(texts...)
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
