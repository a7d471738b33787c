// Package repair chooses the edits and state commands that adopt the live
// objects, and checks them by comparing everything again. It does no I/O.
package repair

import (
	"maps"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/repo"
)

// Options widen what is adopted, and choose how.
type Options struct {
	// IncludePending also overwrites edits that are not applied yet.
	IncludePending bool
	// PreferLive settles a conflict in favour of the live value.
	PreferLive bool
	// KeepImage keeps the initialize_params of a VM that has another boot disk.
	KeepImage bool
	Choice    drift.Choice
	// Reimport removes and imports a moved object instead of re-pointing it.
	Reimport     bool
	ImportBlocks bool
	// RemoveDeleted takes what no longer exists out of the configuration.
	RemoveDeleted bool
	// VendorModules copies a downloaded module into the root, if a fix must edit it.
	VendorModules bool
	// Declarative has blocks do the work of every state step. It goes with Reimport.
	Declarative bool
	// TerraformVersion is the one that last wrote the state.
	TerraformVersion string
	// Others are the other readers of the root's files.
	Others *repo.Others
	// Earlier gives the edits of the root's last adoptions, newest first.
	Earlier func() [][]rewrite.File
	// FromSnapshot means that the cloud was read earlier.
	FromSnapshot bool
	// Declare are untracked objects to write blocks for and import.
	Declare []drift.UnmanagedObject
	// Refused are the cases that a real plan has spoken against.
	Refused []Refusal

	gate gate
}

// Plan is a checked adoption.
type Plan struct {
	Fixes    []Fix
	Refusals []Refusal
	Files    []rewrite.File
	Steps    []stateop.Step
	Warnings []diag.Diagnostic
	// Copies are, for a Terragrunt unit, the same edits in its working copy.
	Copies []rewrite.File
	// Renamed holds the addresses that a declarative plan changes.
	Renamed map[addr.Instance]addr.Instance
	// Written is the live values that Files write down.
	Written drift.Marks
	// Installs means that a module's source changes, which Terraform must be told of.
	Installs bool
	// Unforeseen is what only a real plan can vouch for, and Reaching the fixes that lead there.
	Unforeseen []Unforeseen
	Reaching   []addr.Instance
	// Suspects lists the fixes that may make the plan act at an address, as it was before any rename.
	// It is nil if nothing is Unforeseen.
	Suspects func(addr.Instance) []addr.Instance
	// Edited is nil unless the analysis had a real plan. It holds the fixes that were made from that.
	Edited map[addr.Instance]Edited
}

// Case is a finding, or else an untracked object and the address that it gets.
type Case struct {
	Addr      addr.Instance
	Finding   *drift.Finding
	Unmanaged *drift.UnmanagedObject
}

// Fix is a case that the plan settles.
type Fix struct {
	Case
	// Refactorings tell what made the edits possible.
	Refactorings []string
	// Traces lead to the edits.
	Traces []rewrite.Trace
	// Notes tell of the changes to the state.
	Notes []string
	// Remains says what the next plan will still do here. It has no code if that is nothing.
	Remains diag.Diagnostic
	// Removed means that the instance is taken out of the configuration.
	Removed bool
	// StateOnly means that this is the update which follows an import.
	StateOnly bool
	// ImportBlock means that an import block, not a command, imports the object.
	ImportBlock bool
}

// Refusal is a case that is left for a person.
type Refusal struct {
	Case
	diag.Diagnostic
	// edit is set if no edit was found.
	edit *rewrite.Refusal
}

// Make adopts all that it safely can.
func Make(scan *drift.Analysis, options Options) *Plan {
	kinds := []refactoring{splitting, makingOptional}
	if options.VendorModules {
		kinds = []refactoring{vendoring, splitting, makingOptional}
	}
	if scan.Input().Config.Legacy {
		// Each needs syntax that Terraform 0.11 lacks.
		kinds = nil
	}
	options.gate = gateFor(scan, options)
	plan := withRefactorings(scan, options, kinds)
	if options.Declarative {
		// A refactoring's moved blocks do its steps.
		plan.Steps = nil
	}
	return plan
}

// adoptAll refuses a case that fails any check and tries the rest again, so the
// result has passed as a whole.
func adoptAll(scan *drift.Analysis, options Options) *Plan {
	cases := casesOf(scan, options)
	refused := map[addr.Instance]Refusal{}
	var plan Plan
	for _, c := range cases {
		if refusal := mayBeHeld(c, scan.Input().UnreadState); refusal != nil {
			refused[c.Addr] = *refusal
		} else if refusal := hopeless(c, scan.Input().Cloud, options); refusal != nil && c.Finding.IsDeposed() {
			// A deposed object shares its address with the current one.
			plan.Refusals = append(plan.Refusals, *refusal)
		} else if refusal != nil {
			refused[c.Addr] = *refusal
		}
	}
	for _, refusal := range options.Refused {
		// A refactoring may have given it an address that this analysis lacks.
		if refusal.Unmanaged != nil || scan.Resource(refusal.Addr) != nil {
			refused[refusal.Addr] = refusal
		}
	}
	cases = slices.DeleteFunc(cases, func(c Case) bool { return c.Finding != nil && c.Finding.IsDeposed() })
	for {
		try := newAttempt(scan, options, cases, refused)
		if try.run() {
			maps.DeleteFunc(refused, func(_ addr.Instance, r Refusal) bool { return try.hasEnded(r) })
			try.plan.Refusals = slices.AppendSeq(plan.Refusals, maps.Values(refused))
			slices.SortStableFunc(try.plan.Refusals, func(a, b Refusal) int { return addr.Compare(a.Addr, b.Addr) })
			return &try.plan
		}
	}
}

// hasEnded holds for a knock-on that came by way of a resource that is now fixed.
func (a *attempt) hasEnded(r Refusal) bool {
	if r.Code != diag.KnockOn || a.final == nil {
		return false
	}
	f := a.final.Forecast(r.Addr)
	return f != nil && f.IsForeseen() && f.Action == schema.None && f.Failure == ""
}

func casesOf(scan *drift.Analysis, options Options) []Case {
	var cases []Case
	for _, f := range scan.Findings {
		if options.takesUp(f) {
			cases = append(cases, Case{Addr: f.Addr, Finding: f})
		}
	}
	return append(cases, nameUnmanaged(scan, options)...)
}

// takesUp reports whether a finding is one to fix or refuse.
func (o Options) takesUp(f *drift.Finding) bool {
	hasEdit := slices.ContainsFunc(f.Differences(), func(d drift.Difference) bool {
		return d.Origin == drift.Edit && (!d.StateOnly || (d.IsMistracked() && f.Entry != nil))
	})
	if f.IsStateOnly || (f.FollowsEdit && o.IncludePending) {
		// It ends with the edit that it follows.
		return false
	}
	return f.NeedsAttention() || (o.IncludePending && (hasEdit || (isUnborn(f) && f.ID != "")))
}

// adopts reports whether a difference is one that gets edited away.
func (o Options) adopts(d *drift.Difference) bool { return o.couldAdopt(d) && !o.leavesOut(d) }

// leavesOut reports whether a difference is one for the next apply to put back: an accident, or the user's choice.
func (o Options) leavesOut(d *drift.Difference) bool {
	return o.couldAdopt(d) && (o.Choice.LeavesOut(d) || (d.Accident != "" && !o.PreferLive && !o.Choice.Ignores(d)))
}

func (o Options) couldAdopt(d *drift.Difference) bool {
	if d.Origin == drift.Both && (o.PreferLive || o.Choice.Ignores(d)) {
		return true
	}
	return d.Origin == drift.Outside || d.Unwanted || d.InConflict || (o.IncludePending && d.Origin == drift.Edit && !d.StateOnly)
}
