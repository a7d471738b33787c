package render

import (
	"io"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/ops/runbook"
)

// MoveFormats lists the formats that Move takes.
func MoveFormats() []string { return []string{"markdown", "text", "json"} }

// Move writes the runbook of a VM's move.
func Move(w io.Writer, format string, move *runbook.Move, options Options) error {
	return writeAs(w, format, MoveFormats(), move, moveDocument, options)
}

func moveDocument(move *runbook.Move, options Options) document {
	d := document{title("Runbook: move " + move.Address + " to " + cloud.ParseID(move.To).Place)}
	d.addList("The move", bullets{"From " + move.From, "To " + move.To})
	d.addList("What cannot move", move.CannotMove)
	if len(move.Refusals) > 0 {
		for _, refusal := range move.Refusals {
			d.add(obstacle{"refused", refusal})
		}
		return append(d, conclusion{sentence: "No move was planned: " + count(len(move.Refusals), "thing") + " to settle first."})
	}
	where := "Run them in the root's folder"
	if !isHere(move.Root) {
		where += ", " + move.Root
	}
	where += ". The old disks are not deleted before the last step, so no step can lose one."
	d.add(heading("Downtime"), paragraph(move.Downtime))
	d.add(heading("Steps"), paragraph(where), steps(move.Steps))
	d.add(heading("Afterwards"), steps(move.Afterwards))
	d.add(heading("Rollback, before the clean-up"), steps(move.Rollback))
	d.addScript(options, "Nothing was changed. The script runs the steps; if it stops, run it again.",
		"Nothing was changed. Add --script FILE for a script that runs the steps, and can be resumed.")
	return d
}
