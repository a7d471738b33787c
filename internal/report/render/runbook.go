package render

import (
	"bytes"
	"io"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	runbooks "gcedrift/internal/ops/runbook"
)

// MoveFormats lists the formats that Move takes.
func MoveFormats() []string { return []string{"markdown", "text", "json"} }

// Move writes the runbook of a VM's move.
func Move(w io.Writer, format string, move *runbooks.Move, options Options) error {
	var out bytes.Buffer
	switch format {
	case "json":
		return JSON(w, move)
	case "text", "markdown":
		movePage(newManual(&out, format, "Runbook: move "+move.Address+" to "+cloud.ParseID(move.To).Place, options), move, options)
	default:
		return unknownFormat(format, MoveFormats())
	}
	_, err := out.WriteTo(w)
	return err
}

func movePage(p manual, move *runbooks.Move, options Options) {
	p.heading("The move")
	p.items("From "+move.From, "To "+move.To)
	listUnder(p, "What cannot move", move.CannotMove, strings.Clone)
	if len(move.Refusals) > 0 {
		p.obstacles("refused", move.Refusals)
		p.verdict("No move was planned: " + count(len(move.Refusals), "thing") + " to settle first.")
		return
	}
	p.heading("Downtime")
	p.paragraph(move.Downtime)
	p.heading("Steps")
	where := "Run them in the root's folder"
	if !isHere(move.Root) {
		where += ", " + move.Root
	}
	p.paragraph(where + ". The old disks are not deleted before the last step, so no step can lose one.")
	p.steps(move.Steps)
	p.heading("Afterwards")
	p.steps(move.Afterwards)
	p.heading("Rollback, before the clean-up")
	p.steps(move.Rollback)
	if options.Script == "" {
		p.verdict("Nothing was changed. Add --script FILE for a script that runs the steps, and can be resumed.")
		return
	}
	p.verdict("Nothing was changed. The script runs the steps; if it stops, run it again.")
	p.commands(shell.Command{"sh", operand(options.Script)}.String())
}
