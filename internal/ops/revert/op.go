package revert

import (
	"maps"
	"slices"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

// phase orders the commands on one object. What needs no stop comes before it,
// to keep the downtime short.
type phase int

const (
	// parking gives a VM a spare name, so that another can have its own back.
	parking phase = iota
	renaming
	freeing
	changing
	freeingStopped
	changingStopped
	// attaching may need what the stopped phases freed or attached.
	attaching
	// stopping leaves the VM stopped; starting sets another status.
	stopping
	starting
	// finishing waits for every VM.
	finishing
)

func (p phase) needsStop() bool {
	return p == parking || p == renaming || p == freeingStopped || p == changingStopped || p == stopping
}

// op is one gcloud command.
type op struct {
	object, address string
	// renamed replaces object in the command, for a VM that has another name now.
	renamed string
	// member is the VM that a command on a group names.
	member string
	verb   string
	flags  []string
	// asks marks a command for which gcloud wants a yes, and takes silence for a no.
	asks bool
	// lists are the flags that gather items from several ops.
	lists map[string][]string
	// input goes to the command's standard input.
	input string
	phase phase
	// shared ops on one object, with one verb and phase, become one command.
	shared    bool
	due, done []gcloud.Fact
	// frees and takes are a disk or an address.
	frees, takes string
	notes        []string
}

func (o *op) in(p phase) *op {
	o.phase = p
	return o
}

func (o *op) unless(done ...gcloud.Fact) *op {
	o.done = append(o.done, done...)
	return o
}

func (o *op) when(due ...gcloud.Fact) *op {
	o.due = append(o.due, due...)
	return o
}

func (o *op) note(text string) { o.notes = append(o.notes, text) }

func (o *op) item(flag string, items ...string) *op {
	if o.lists == nil {
		o.lists = map[string][]string{}
	}
	o.lists[flag] = append(o.lists[flag], items...)
	return o
}

func (o *op) target() string {
	if o.renamed != "" {
		return o.renamed
	}
	return o.object
}

func (o *op) command() shell.Command {
	command := gcloud.On(o.target(), o.verb, o.flags...)
	for _, flag := range slices.Sorted(maps.Keys(o.lists)) {
		command = append(command, gcloud.List(flag, o.lists[flag]...))
	}
	return command
}

func (o *op) line() gcloud.Line {
	text := o.command().String()
	if o.input != "" {
		text = shell.Command{"printf", "%s", o.input}.String() + " | " + text
	}
	line := gcloud.Line{Text: text, Due: o.due, Done: o.done}
	if o.asks {
		line.Scripted = []string{"echo y | CLOUDSDK_CORE_DISABLE_PROMPTS=0 " + text}
	}
	return line
}

// absorb makes another op part of this one, if they can be one command.
func (o *op) absorb(other op) bool {
	if !o.shared || !other.shared || o.verb != other.verb || o.phase != other.phase || o.listSize()+other.listSize() > 2*argumentLimit {
		return false
	}
	o.flags = append(o.flags, without(other.flags, o.flags)...)
	for flag, items := range other.lists {
		o.item(flag, items...)
	}
	// A part with no test of its own must run every time.
	if o.done = append(o.done, other.done...); len(other.done) == 0 || len(o.done) == len(other.done) {
		o.done = nil
	}
	o.notes = append(o.notes, other.notes...)
	return true
}

func (o *op) listSize() int {
	size := 0
	for _, items := range o.lists {
		for _, item := range items {
			size += len(item)
		}
	}
	return size
}
