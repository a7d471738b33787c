package runbook

import (
	"strings"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

// task is a line that Progress prints, and that a script tests for before it runs a command.
type task string

// These say how the whole runbook stands.
const (
	// preflight is due until the first change to the cloud.
	preflight task = "preflight"
	// outdated means that a snapshot or a copy is missing, or lacks later writes.
	outdated task = "outdated"
	// recorded means that the state names the copies.
	recorded task = "recorded"
	// retyped means that the files have the addresses that the adoption gives.
	retyped  task = "retyped"
	finished task = "finished"
	// A sentence follows each of these.
	wait    task = "wait"
	blocked task = "blocked"
)

// These are followed by what they act on.
const (
	create task = "create"
	// discard deletes what an earlier run made, and remove an original.
	discard task = "discard"
	remove  task = "delete"
	stop    task = "stop"
	start   task = "start"
	attach  task = "attach"
	detach  task = "detach"
	join    task = "join"
	leave   task = "leave"

	forget     task = "forget"
	keep       task = "keep-disk"
	autoDelete task = "auto-delete"
	unschedule task = "unschedule"
	save       task = "save-metadata"
	release    task = "release-address"
	point      task = "set-ptr"
	namePorts  task = "name-ports"
)

func (t task) of(operands ...string) task {
	for _, operand := range operands {
		t += " " + task(strings.TrimPrefix(operand, "projects/"))
	}
	return t
}

// ifDue is a command that a script runs only if its task is due.
func ifDue(t task, command shell.Command) gcloud.Line {
	line := gcloud.Run(command)
	line.Scripted = []string{"if due " + shell.Quote(string(t)) + "; then", "  " + line.Text, "fi"}
	return line
}

// onlyIf is ifDue for several lines.
func onlyIf(t task, lines ...gcloud.Line) []gcloud.Line {
	block := []gcloud.Line{{Scripted: []string{"if due " + shell.Quote(string(t)) + "; then"}}}
	for _, line := range lines {
		indented := gcloud.Line{Text: line.Text}
		for _, command := range line.InScript() {
			indented.Scripted = append(indented.Scripted, "  "+command)
		}
		block = append(block, indented)
	}
	return append(block, gcloud.Line{Scripted: []string{"fi"}})
}

// scripted hides from a person what only a second run needs.
func scripted(line gcloud.Line) gcloud.Line { return gcloud.Line{Scripted: line.InScript()} }

// review has a script ask the cloud what is due, for one address or for all.
func review(address ...string) gcloud.Line {
	return gcloud.Line{Scripted: []string{append(shell.Command{"review"}, address...).String()}}
}

// confirm is a review that ends the script unless the copies hold all that was written.
func confirm(address string) gcloud.Line {
	return gcloud.Line{Scripted: []string{shell.Command{"confirm", address}.String()}}
}
