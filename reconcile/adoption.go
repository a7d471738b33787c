package reconcile

import "gcedrift/internal/apply/journal"

// Adoption is the edits and state commands that make Terraform accept the live
// objects. Making one changes nothing. Its JSON form is what adopt prints.
type Adoption struct {
	FormatVersion string `json:"format_version" mask:"-"`
	Root          string `json:"root" mask:"-"`
	Workspace     string `json:"workspace" mask:"-"`
	Environment   string `json:"environment,omitempty" mask:"-"`
	// Complete is false when something could not be read; Errors says what.
	Complete bool `json:"complete"`
	// Legacy means that the state is from Terraform 0.11.
	Legacy bool  `json:"-"`
	Fixes  []Fix `json:"fixes"`
	// Refusals are left for a person.
	Refusals []Refusal  `json:"refusals"`
	Files    []FileDiff `json:"files"`
	// DiffBase is the folder, relative to the working directory, that the
	// paths in the diffs start from.
	DiffBase string `json:"diff_base" mask:"-"`
	// Commands are shell lines to run, in order, once the files are edited.
	Commands []string  `json:"commands"`
	Warnings []Advice  `json:"warnings"`
	Errors   []Problem `json:"errors"`
	// Rehearsal is the last real plan that Adopt, Verify or Apply ran, if any.
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`

	change journal.Change
	mask   func(string) string
	// isUnproven means that the adoption needs a real plan, and Adopt has not run one.
	isUnproven bool
}

// Fix is a finding that the adoption settles.
type Fix struct {
	Finding Finding `json:"finding"`
	// Steps explain each edit, as a trace from the argument to its text, and
	// each change to the state.
	Steps []string `json:"steps"`
	// Remains says what the next plan will still do, if anything.
	Remains string `json:"remains,omitempty"`
	// RemainsCode is the code of Remains.
	RemainsCode string `json:"remains_code,omitempty" mask:"-"`
	// Removed means that the resource is taken out of the configuration.
	Removed bool `json:"removed,omitempty"`
}

// Refusal is a finding that the adoption leaves alone.
type Refusal struct {
	Finding Finding `json:"finding"`
	// Code names the cause; docs/codes.md lists the codes.
	Code   string   `json:"code,omitempty" mask:"-"`
	Reason string   `json:"reason"`
	Advice []Advice `json:"advice"`
}

// FileDiff is the edit of one file as a unified diff.
type FileDiff struct {
	Path string `json:"path" mask:"-"`
	Diff string `json:"diff" mask:"-"`
	// Masked means that secrets are hidden, so that Diff is no valid patch.
	Masked bool `json:"masked"`
}
