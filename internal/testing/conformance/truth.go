package conformance

import (
	"fmt"
	"slices"
	"strings"
)

// expectation is what a scenario's author knows to be possible. It follows from
// what was written and what was done, and is settled before gcedrift runs.
type expectation int

// A later expectation overrules an earlier one.
const (
	// fixable means that an edit and a re-pointed state can empty the plan.
	fixable expectation = iota
	// needsFlag means that a block must go, or a downloaded module be copied.
	needsFlag
	// needsPerson means that the value is outside the files, or that only --match can name the object.
	needsPerson
	// mustRefuse means that any fix would be a guess, leak a secret or lose an edit.
	mustRefuse
)

func (e expectation) String() string {
	return [...]string{"a fix exists", "needs a flag", "needs a person", "must be refused"}[e]
}

// truth is what the author and the operator know of a scenario, and gcedrift does not.
type truth struct {
	expected expectation
	// formerNames maps the name of each renamed object or copy to the one before.
	formerNames map[string]string
	// lostLineage means that the cloud no longer tells where some disk came from.
	lostLineage bool
	// isRemade means that a VM or a lone disk was made anew, so that its numeric id is no evidence.
	isRemade bool
	// copies holds the ids of the disks that were made from snapshots.
	copies      []string
	hasDeletion bool
	// handBuilt is the id of an object to import.
	handBuilt string
	// secrets are the values of a sensitive variable.
	secrets []string
}

func (t *truth) expect(e expectation) { t.expected = max(t.expected, e) }

func (t *truth) expectDeletion() {
	t.hasDeletion = true
	t.expect(needsFlag)
}

// firstName is the name that Terraform gave the object.
func (t *truth) firstName(name string) string {
	for t.formerNames[name] != "" {
		name = t.formerNames[name]
	}
	return name
}

func (a *author) isDownloaded() bool { return len(a.packages) > 0 }

func (a *author) hasAttachment() bool { return a.choices["pick disks"] == "attachment" }

// written is the first of the fields that the template has written.
func (a *author) written(fields ...string) string {
	return fields[max(0, slices.IndexFunc(fields, func(field string) bool { return a.uses[field] > 0 }))]
}

// expectOfFields takes account of one change. A downloaded module can follow it
// only if each field is an input that reaches one argument.
func (a *author) expectOfFields(touched []string) {
	if a.isDownloaded() && (len(touched) == 0 || slices.ContainsFunc(touched, func(field string) bool { return a.uses[field] != 1 })) {
		a.expect(needsFlag)
	}
	for _, field := range touched {
		if a.has("TF_VAR " + field) {
			a.expect(needsPerson)
		}
		if field == "description" && a.kind.slot == field && a.hasSlot() {
			a.expectOfSlot()
		}
	}
}

// expectOfSlot takes account of an outside change to the slot. After a refresh the
// edit is no conflict, and --include-pending asks for the live value.
func (a *author) expectOfSlot() {
	if a.has("secret") || a.situation != refreshed {
		a.expect(mustRefuse)
	}
}

// expectOfShape takes account of what no single change decides.
func (a *author) expectOfShape() {
	if a.isDownloaded() && a.hasAttachment() && !a.has("ignores attachments") {
		a.expect(needsFlag)
	}
	for name, former := range a.formerNames {
		if a.lostLineage && a.isRemade && !strings.Contains(name, former) {
			a.expect(needsPerson)
		}
	}
}

// The slot is a place in a kind for a variable that is sensitive, or that is
// edited after the apply, or both: an entry of a map, or the description.
const (
	slotKey                   = "release"
	slotFile                  = "_release.auto.tfvars"
	appliedValue, editedValue = "alpha", "omega"
)

const plannedBlock = `resource "google_compute_global_address" "%[1]s_planned" {
  name = "%[1]s-planned"
}
`

func (s *scenario) slotValue(which string) string { return "v" + s.id[1:] + which }

func (a *author) hasSlot() bool { return a.kind.slot != "" && (a.has("secret") || a.has("edit")) }

func (a *author) declareSlot() {
	if a.source.name == sensitiveSource && a.kind.slot != "" {
		a.require("secret")
		a.strata[bySource] = sensitiveSource
	}
	if a.situation == unappliedEdit {
		a.require("edit")
	}
	if !a.hasSlot() {
		return
	}
	a.require("!ignores," + a.kind.slot)
	name, file := a.id+"_release", a.id+slotFile
	a.add(".tf", "variable %q {\ntype = string\nsensitive = %t\n}", name, a.has("secret"))
	a.files[file] = fmt.Sprintf("%s = %q\n", name, a.slotValue(appliedValue))
	if a.has("edit") {
		a.edits[file] = fmt.Sprintf("%s = %q\n", name, a.slotValue(editedValue))
	}
	if a.has("secret") {
		a.secrets = []string{a.slotValue(appliedValue), a.slotValue(editedValue), a.slotValue("live")}
	}
}

// slot is the expression for the slot, if field is its place.
func (a *author) slot(p *place, field string) string {
	if field != a.kind.slot || !a.hasSlot() {
		return ""
	}
	return p.value(slotKey, expression("var."+a.id+"_release"))
}

func changeSlot(o *object) bool {
	o.author.expectOfSlot()
	o.sets(slotKey)
	o.author.uses[slotKey] = 1
	value := o.author.slotValue("live")
	set := func(_ *object, entries map[string]string) bool {
		entries[slotKey] = value
		return true
	}
	switch o.author.kind.slot {
	case "metadata":
		return editMetadata(set)(o)
	case "labels":
		return editLabels(set)(o)
	}
	return o.patch(fields{"description": value})
}
