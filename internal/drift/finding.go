package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// Kind is what happened to an object.
type Kind string

// The kinds, spelled as reports give them.
const (
	Changed   Kind = "changed"
	Recreated Kind = "recreated"
	Moved     Kind = "moved"
	Renamed   Kind = "renamed"
	Deleted   Kind = "deleted"
	Pending   Kind = "pending"
	Hazard    Kind = "hazard"
	Conflict  Kind = "conflict"
	Unmanaged Kind = "unmanaged"
)

// Severity is the harm that the next apply would do, spelled as reports give it.
type Severity string

// Only Info needs no attention.
const (
	Info     Severity = "info"
	Change   Severity = "change"
	Outage   Severity = "outage"
	DataLoss Severity = "data-loss"
)

// Finding is one resource whose three values disagree.
type Finding struct {
	*Resource
	Kind     Kind
	Severity Severity
	// Action is the resource's, unless another resource's change replaces it.
	Action schema.Action
	// Comparison is with the live object, wherever that is now. It may be nil.
	Comparison *Comparison
	// Match is set when the state should be bound to another live object.
	Match              *Binding
	AttachmentConflict *AttachmentConflict
	Fault              *schema.Fault
	// Loss is set for a part that the next apply is to make again.
	Loss *Loss
	// Group is the id of the managed group that a VM has become a member of.
	Group string
	// Awaits are the addresses whose matches account for it, and without which it is not adopted.
	Awaits []addr.Instance
	// Cautions are for whoever adopts it.
	Cautions []diag.Diagnostic
	// MayHaveMoved means that it is gone, and some live object resembles it.
	MayHaveMoved bool
	// NowAt is the address that holds the recorded VM, once two VMs have traded names.
	NowAt addr.Instance
	// HoldsVMOf is the address whose recorded VM now has this one's name.
	HoldsVMOf addr.Instance
	// IsKnockOn means that nothing is amiss with the resource itself, only with what it reads.
	IsKnockOn bool
	// FollowsEdit means that what sets it off is an update which looks like the user's own edit.
	FollowsEdit bool
	// IsStateOnly means that only a real plan tells of it, and that it has no live object to adopt.
	IsStateOnly bool
	// WasAltered means that an edit which replaces the object may be a change by hand, since Compute has logged one.
	WasAltered bool

	Summary, Effect string
	// Causes lead from the resource, through others, to the change that sets it off.
	AtRisk, Evidence, Causes []string
	Advice                   []diag.Advice
}

// NeedsAttention reports whether the finding makes a scan exit 2.
func (f *Finding) NeedsAttention() bool { return f.Severity != Info }

// Differences are what a plan would act on, once bound to the live object.
func (f *Finding) Differences() []Difference {
	if f.Comparison == nil {
		return nil
	}
	return f.Comparison.Differences
}

// judge applies the three-way table to a resource; it returns nil if all is well.
func (a *Analysis) judge(s *Resource, became *searchResult, conflict *AttachmentConflict) *Finding {
	f := &Finding{Resource: s, Action: s.Action, Comparison: s.Comparison, AttachmentConflict: conflict}
	switch {
	case s.Entry != nil && s.ID == "":
		a.Problems = append(a.Problems,
			diag.Newf(diag.StateIncomplete, "%s is not compared, since its state entry lacks a name or a place; "+
				"once nothing else needs attention, `terraform apply -refresh-only` may fill them in", s.Addr))
		return nil
	case became != nil && became.loss != nil:
		f.judgeLoss(became.loss)
	case s.Presence == Unread && s.ID != "" && (became == nil || became.matched == nil):
		a.noteUnread(s)
		return f.judgeOutage(became)
	case s.Action == schema.Delete:
		a.judgeLeftover(f)
	case became != nil && became.matched != nil:
		a.judgeMatch(f, became)
	case a.judgeHandover(f):
	case became != nil && len(became.ties) > 0:
		f.judgeTies(became.ties)
	case s.Action == schema.Create:
		if !a.judgeAbsence(f, became) {
			return nil
		}
		a.noteSurvivor(f)
	default:
		if !a.judgeComparison(f) {
			return nil
		}
	}
	return f
}

func (a *Analysis) judgeMatch(f *Finding, became *searchResult) {
	s, id := f.Resource, became.matched.id
	f.Match = &Binding{ID: id, FormerID: s.ID, Follows: became.follows, IsGiven: became.isGiven}
	as := *s
	if t := became.matched.typeOf(); t != s.Type {
		f.Match.Type, as.Type, as.binding.Type = t.Name, t, t.Name
	}
	f.Comparison = as.compare(as.Config(), s.State(), as.Type.Find(id, s.cloud), s.ID)
	a.planner.markMovedOn(s, f.Comparison)
	f.Evidence = became.matched.evidence
	former, current := cloud.ParseID(s.Type.Owner(s.ID)), cloud.ParseID(as.Type.Owner(id))
	switch {
	case anyOf(f.Differences(), func(d *Difference) bool { return d.Origin == Both }):
		f.Kind = Conflict
		f.Advice = append(f.Advice, f.conflictAdvice())
	case id == s.ID && s.Entry != nil:
		f.Kind = Recreated
	case id == s.ID:
		f.Kind = Unmanaged
	case former.Project == current.Project && former.Place == current.Place:
		f.Kind = Renamed
	default:
		f.Kind = Moved
	}
	f.Severity = f.severityOfCreation(f.ConfiguredID() != id)
	if f.Action.Destroys() {
		f.assess()
	}
	f.describeMatch(former, current)
	if s.Presence == Unread {
		f.cautionOfReturn()
	}
}

// severityOfCreation is Outage where the apply would build a second VM or disk
// beside the real one, or an empty one in its place.
func (f *Finding) severityOfCreation(canBeBuilt bool) Severity {
	if f.Type.Stateful && f.Action == schema.Create && canBeBuilt {
		return Outage
	}
	return Change
}

func (f *Finding) judgeTies(ties []*candidate) {
	f.Kind, f.Severity = Conflict, f.severityOfCreation(true)
	f.Summary = fmt.Sprintf("%s is gone from its place, and what it became is not certain", f.title())
	f.Effect = f.effect()
	choices := diag.Advice{Text: "say which object it is by adding one of these to scan and adopt"}
	for _, c := range ties {
		f.Evidence = append(f.Evidence, c.describe())
		choices.Commands = append(choices.Commands, matchFlag(f.Addr, c.id))
	}
	f.Advice = append(f.Advice, choices)
}

// judgeAbsence handles an object that the plan would create.
func (a *Analysis) judgeAbsence(f *Finding, became *searchResult) bool {
	var misses []*candidate
	if became != nil {
		misses = became.nearMisses
	}
	mayBeLive := slices.ContainsFunc(misses, f.mayBe)
	if !mayBeLive {
		if copies := a.laterCopies(f); len(copies) > 0 {
			misses, mayBeLive = copies, true
		}
	}
	f.noteNearMisses(misses)
	f.Effect = f.effect()
	if !f.IsTracked() && mayBeLive {
		// A refresh drops the entry of an object that has moved.
		f.Kind, f.Severity = Conflict, f.severityOfCreation(true)
		f.Summary = fmt.Sprintf("%s is not in the state, and an unmanaged %s like it may be the real one", f.title(), f.Type.Noun)
		f.Advice = append(f.Advice, diag.Advice{Text: "if it is a new one, " + ApplyLast})
		return true
	}
	if !f.IsTracked() {
		f.Kind, f.Severity = Pending, Info
		f.Summary = f.title() + " is configured and not yet created"
		return true
	}
	// An object that can move may be in a zone that was not read, as may its parts.
	owner := cloud.ParseID(f.Type.Owner(f.ID))
	if !f.HasNoTable() && a.input.identityOf(owner.Collection) != nil &&
		!a.input.Cloud.Has(owner.String()) && !a.input.Cloud.CoversAll(owner.Project, owner.Collection) {
		a.noteUnread(f.Resource)
		return false
	}
	f.Kind, f.Severity = Deleted, f.severityOfCreation(true)
	if f.Instance == nil && f.Type.Identity != nil {
		f.MayHaveMoved, f.Summary = true, f.title()+" is gone from its place, and was not looked for, since its block's instances cannot be worked out"
		f.Advice = []diag.Advice{{Text: "it may have moved; before any apply, settle what is listed as not checked, and scan again"}}
		return true
	}
	if f.describeDeletion(); slices.ContainsFunc(misses, f.isLikely) {
		f.doubtDeletion()
	}
	return true
}

// mayBe holds for a near miss in the same project that has the name, or two marks of likeness.
func (f *Finding) mayBe(c *candidate) bool {
	own, other := cloud.ParseID(f.ID), cloud.ParseID(c.id)
	return own.Project == other.Project && (own.Name == other.Name || c.weight >= schema.Strong)
}

// isLikely holds for a near miss that has more for it than a freed address and a common shape.
func (f *Finding) isLikely(c *candidate) bool {
	return f.mayBe(c) && c.weight > 0 && (c.weight != schema.Strong || c.isTraced || cloud.Name(c.id) == cloud.Name(f.ID))
}

func (a *Analysis) noteUnread(s *Resource) {
	a.Seeking, a.Unread = true, append(a.Unread, s.Addr)
}

// judgeLeftover handles an object that the plan would delete.
func (a *Analysis) judgeLeftover(f *Finding) {
	f.Kind, f.Severity = Pending, Info
	if f.Type.Stateful {
		f.Kind = Hazard
		f.assess()
	}
	f.describeLeftover(a.newAddressOf(f.Resource))
}

// newAddressOf finds a new address that describes a leftover's object, as after a
// block was renamed without a moved block.
func (a *Analysis) newAddressOf(leftover *Resource) addr.Instance {
	if a.untracked == nil {
		a.untracked = map[string]addr.Instance{}
		for _, s := range a.Resources {
			if !s.IsTracked() {
				a.untracked[s.ID] = s.Addr
			}
		}
	}
	return a.untracked[leftover.ID]
}

// judgeComparison handles an object that is where Terraform looks for it.
func (a *Analysis) judgeComparison(f *Finding) bool {
	forecast, trigger := &Forecast{}, addr.Instance{}
	if f.Instance != nil {
		forecast = a.planner.forecast(f.Instance)
	}
	if forecast.Trigger != nil {
		trigger = forecast.Trigger.Addr
	}
	f.Fault = f.fault(f.Comparison)
	f.markConflicts()
	a.releaseOwned(f)
	a.dropOwnWork(f)
	a.markDropouts(f)
	has := func(origin Origin) bool {
		return anyOf(f.Differences(), func(d *Difference) bool {
			return (d.Origin == origin || (origin == Outside && d.HidesDrift)) && !d.InConflict
		})
	}
	tainted := f.Entry != nil && f.Entry.Tainted
	holdsData := f.Type.Stateful || f.Type.AtRisk != nil
	f.WasAltered = a.wasAltered(f)
	endangered := f.WasAltered || (f.Type.Stateful && tainted) || (holdsData && !trigger.IsZero())
	endangered = endangered || anyOf(f.Differences(), func(d *Difference) bool {
		// After a refresh, what was attached by hand looks like an edit that detaches it.
		isDetached := d.Origin == Edit && !d.InConflict && d.Detaches()
		return d.Origin != Outside && (d.Unwanted || isDetached || (d.Action.Destroys() && (f.Type.Stateful || (holdsData && d.Origin == Upstream))))
	})
	imported := f.Entry == nil && !anyOf(f.Differences(), func(d *Difference) bool { return !d.StateOnly })
	switch {
	case f.Fault != nil:
		f.Kind = Hazard
	case has(Both):
		f.Kind = Conflict
	case f.AttachmentConflict != nil || (endangered && !has(Outside)):
		f.Kind = Hazard
	case has(Outside) && !imported:
		f.Kind = f.changedOrRecreated()
	case f.Action != schema.None:
		f.Kind, f.Severity = Pending, Info
	case f.Comparison != nil && (f.Comparison.Recreated || len(f.Comparison.Quiet) > 0):
		f.Kind, f.Severity = f.changedOrRecreated(), Info
	default:
		return false
	}
	if f.Severity != Info {
		f.assess()
	}
	if f.Action.Destroys() && a.input.Assuming == nil {
		f.Causes = a.chain(forecast)
	}
	f.describeComparison(trigger)
	a.noteSurvivor(f)
	return true
}

func (f *Finding) changedOrRecreated() Kind {
	if f.Comparison.Recreated {
		return Recreated
	}
	return Changed
}

// markInConflict works on a copy, since a later analysis may reuse the resource.
func (f *Finding) markConflicts() {
	if f.AttachmentConflict == nil || f.Comparison == nil {
		return
	}
	marked := *f.Comparison
	marked.Differences = slices.Clone(marked.Differences)
	for i := range marked.Differences {
		marked.Differences[i].InConflict = marked.Differences[i].Path[0].Name == f.AttachmentConflict.Field.Name
	}
	f.Comparison = &marked
}

// assess sets the severity of a finding that needs attention.
func (f *Finding) assess() {
	if f.Action.Destroys() && f.Type.AtRisk != nil {
		f.AtRisk = f.Type.AtRisk(f.Object())
	}
	disrupts := anyOf(f.Differences(), func(d *Difference) bool { return d.Field.Disrupts && !d.Live.IsEmpty() })
	switch {
	case len(f.AtRisk) > 0:
		f.Severity = DataLoss
	case f.Action.Destroys() || f.Action == schema.Stop || disrupts || f.Fault != nil || f.AttachmentConflict != nil:
		f.Severity = Outage
	default:
		f.Severity = Change
	}
}
