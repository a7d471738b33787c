package repair

import (
	"fmt"
	"slices"
	"sync"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// verify compares the edited configuration with the rebound state, and writes
// down the fixes if every adopted address is settled and no other got worse.
func (a *attempt) verify() {
	a.final = a.assumed.Again(a.rewritten.After)
	before, after, awaiting := findingsByAddress(a.assumed), findingsByAddress(a.final), a.awaitingApply()
	a.unsettled = sync.OnceValue(a.unsettledResources)
	for _, c := range a.cases {
		outcome := a.rewritten.Outcomes[c.Addr]
		fix := Fix{Case: c, Traces: outcome.Traces}
		if outcome.Unverified != "" {
			a.warn(diag.Unproven, "the fix of %s is unverified: %s; adopt --verify tries it with a real plan", c.Addr, outcome.Unverified)
		}
		if loss := a.options.lossOf(c); loss != nil {
			a.settleLoss(&fix, loss)
			a.plan.Fixes = append(a.plan.Fixes, fix)
			continue
		}
		a.rebind(&fix)
		if c.Finding != nil {
			a.plan.Warnings = append(a.plan.Warnings, c.Finding.Cautions...)
		}
		switch {
		case a.dropped[c.Addr]:
			a.forget(&fix)
		case awaiting[c.Addr]:
			fix.Remains = diag.New(diag.Reattach, "one apply remains, which attaches it again")
		default:
			a.settle(&fix, before[c.Addr], after[c.Addr])
			a.markCollections(before[c.Addr])
		}
		awaits := func(attachment *drift.Resource) bool { return awaiting[attachment.Addr] }
		if f := before[c.Addr]; f != nil && f.AttachmentConflict != nil && slices.ContainsFunc(f.AttachmentConflict.Attachments, awaits) {
			fix.Remains = diag.New(diag.Reattach, "one apply remains, which attaches what is now detached")
		}
		a.plan.Fixes = append(a.plan.Fixes, fix)
	}
	if len(a.dropped) > 0 && a.scan.Input().Config.Environment == "" {
		a.warn(diag.SharedConfig, "if these files also serve a state that gcedrift cannot see, as through -backend-config, "+
			"its next apply destroys what is taken out")
	}
	a.checkBystanders()
	a.plan.Files = layered(a.declared, a.rewritten.Files)
}

// markCollections lets a later adoption tell a set that this one has written from an edit of the user's.
func (a *attempt) markCollections(f *drift.Finding) {
	if f == nil || a.final.Resource(f.Addr) == nil {
		return
	}
	isKept := func(d drift.Difference) bool { return !a.options.adopts(&d) || d.Secret }
	for _, d := range f.Differences() {
		if !slices.ContainsFunc(f.Differences(), func(other drift.Difference) bool { return other.Path[0] == d.Path[0] && isKept(other) }) {
			a.plan.Written.NoteCollection(&d, a.final.Resource(f.Addr))
		}
	}
}

// settle accounts for every difference that is left at an adopted address.
func (a *attempt) settle(fix *Fix, before, after *drift.Finding) {
	if after == nil {
		return
	}
	imported := after.Entry == nil || a.bindings[fix.Addr].Reimports
	var left []string
	for _, d := range after.Differences() {
		switch {
		case a.options.leavesOut(&d) && d.Accident != "":
			fix.Remains = diag.Newf(diag.Accident, "one apply remains, which puts back %s", d.Path)
			a.warn(diag.Accident, "%s; it stays configured, and the next apply puts it right. To leave it out, add --prefer-live", d.Accident)
		case a.options.leavesOut(&d):
			left = slices.Compact(append(left, d.Path.String()))
			fix.Remains = diag.Newf(diag.LeftOut, "the next apply puts back %s", diag.List(left))
		case d.Origin == drift.Upstream && a.unsettledUpstream(after) != nil:
			a.refuse(refuse(fix.Case, diag.WaitsForOther, fmt.Sprintf("%s refers to %s, which is not adopted", d.Path,
				a.unsettledUpstream(after).Addr), diag.Advice{Text: "adopt the two together"}))
			return
		case imported && d.StateOnly:
		case imported && d.Inherited && d.Live.IsNull() && fix.Unmanaged != nil:
			fix.Remains, fix.StateOnly = diag.New(diag.DefaultLabels, "the next apply adds the provider's default labels"), true
		case d.IsMistracked() && a.options.IncludePending:
			a.retrack(fix, &d)
		case a.isOwnEdit(before, &d):
			fix.Remains = diag.Newf(diag.Pending, "your own unapplied edit of %s stays", d.Path)
		case d.IsMistracked(), isOverruled(after, &d):
			a.retrack(fix, &d)
		default:
			a.refuse(refuse(fix.Case, diag.NoEdit, fmt.Sprintf("no edit was found after which the plan leaves %s alone", d.Path),
				diag.Advice{Text: "make it match the live value by hand"}))
			return
		}
	}
	if after.AttachmentConflict != nil || after.Action == schema.Create || (after.Action.Destroys() && after.NeedsAttention()) {
		a.refuse(refuse(fix.Case, diag.NoEdit, "even after the edits, the next apply "+after.Effect, after.Advice...))
	}
}

// isOwnEdit holds for a difference in a field where the scan found one that is not to be adopted.
func (a *attempt) isOwnEdit(before *drift.Finding, d *drift.Difference) bool {
	if before == nil || d.Origin == drift.Both || (d.Origin == drift.Outside && d.StateOnly) {
		return false
	}
	isAdopted := func(earlier drift.Difference) bool { return a.options.adopts(&earlier) && earlier.Overlaps(d) }
	if d.IsMistracked() && slices.ContainsFunc(before.Differences(), isAdopted) {
		return false
	}
	return slices.ContainsFunc(before.Differences(), func(earlier drift.Difference) bool {
		return !a.options.adopts(&earlier) && earlier.Field == d.Field
	})
}

// unsettledUpstream finds a resource that f refers to and that the plan would
// rebuild against the user's will, unlike one that is simply new.
func (a *attempt) unsettledUpstream(f *drift.Finding) *drift.Finding {
	for _, referred := range f.Instance.References() {
		if other := a.unsettled()[referred]; other != nil {
			return other
		}
	}
	return nil
}

// unsettledResources holds the first such finding of each resource.
func (a *attempt) unsettledResources() map[addr.Instance]*drift.Finding {
	unsettled := map[addr.Instance]*drift.Finding{}
	for _, f := range slices.Backward(a.final.Findings) {
		if f.NeedsAttention() && f.Action >= schema.Create {
			unsettled[f.Addr.Resource()] = f
		}
	}
	return unsettled
}

// isOverruled holds for a label whose live value is configured, but ignored in
// favour of the provider's own. Once tracked, it is ignored at its live value.
func isOverruled(f *drift.Finding, d *drift.Difference) bool {
	return d.Inherited && !d.Live.IsNull() && value.Equal(f.Config().At(d.Path), d.Live)
}

// retrack corrects which labels the provider tracks. That alone differs, and
// would otherwise cost an update that changes nothing live.
func (a *attempt) retrack(fix *Fix, d *drift.Difference) {
	if a.options.Declarative {
		fix.Remains, fix.StateOnly = diag.Newf(diag.ImportUpdate, "the next apply records %s in the state", d.Path), true
		return
	}
	step, note := stateop.Step{Kind: stateop.Track, Address: a.stateAddress(fix.Addr), Path: d.Path.String()}, "the state starts tracking "
	if d.Config.IsNull() {
		step.Kind, note = stateop.Untrack, "the state stops tracking "
	}
	a.plan.Steps, fix.Notes = append(a.plan.Steps, step), append(fix.Notes, note+step.Path)
}

// stateAddress is where the state has an entry, before any moved block.
func (a *attempt) stateAddress(address addr.Instance) string {
	if entry := a.final.Resource(address).Entry; entry != nil {
		return entry.Addr.String()
	}
	return address.String()
}
