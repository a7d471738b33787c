package repair

import (
	"fmt"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

func refuse(c Case, code diag.Code, summary string, advice ...diag.Advice) *Refusal {
	return &Refusal{Case: c, Diagnostic: diag.New(code, summary, advice...)}
}

// hopeless refuses what no other fix can change.
func hopeless(c Case, live *cloud.Index, options Options) *Refusal {
	f := c.Finding
	switch {
	case f == nil || options.lossOf(c) != nil:
		return nil
	case f.Group != "":
		return refuse(c, diag.BecameGroup, "no VM block can describe a member of a managed group", f.Advice...)
	case f.Code() == diag.ZoneDown:
		return refuse(c, diag.ZoneDown, "it may be sound, so only you can say that it has been replaced", f.Advice...)
	case f.Type.Stateful && f.Comparison != nil && gce.PassingStatus(f.Comparison.Object) != "":
		return refuse(c, diag.InTransition,
			fmt.Sprintf("the %s is %s for now, so its live values may not last", f.Type.Noun, gce.PassingStatus(f.Comparison.Object)),
			diag.Advice{Text: "scan again once that is over"})
	case f.Action == schema.Delete && !f.IsKnockOn:
		return refuse(c, diag.Undeclared, "the configuration no longer declares it", f.Advice...)
	case !f.NowAt.IsZero():
		return refuse(c, diag.NameTaken,
			fmt.Sprintf("its VM now has the name that %s looks for, so adopting would fit each block to the other's VM", f.NowAt), undoTheTrade)
	case !f.HoldsVMOf.IsZero():
		return refuse(c, diag.NameTaken,
			fmt.Sprintf("the VM of %s has taken its name, so adopting would fit its block to that VM", f.HoldsVMOf), undoTheTrade)
	case f.IsKnockOn && f.Action.Destroys():
		return refuse(c, diag.KnockOn, "whether it should follow that value is your decision", f.Advice...)
	case f.IsKnockOn:
		return refuse(c, diag.KnockOn, "what it should name instead is your decision", f.Advice...)
	case f.Fault != nil:
		return refuse(c, diag.BrokenObject, "only a change in the cloud repairs this, and gcedrift never makes one", f.Advice...)
	case f.Entry != nil && f.Entry.Tainted:
		return refuse(c, diag.Tainted, "a tainted object is replaced whatever the configuration says", f.Advice...)
	case f.Kind == drift.Conflict && f.Comparison == nil:
		return refuse(c, diag.AmbiguousMatch, "no one live object clearly fits", f.Advice...)
	case f.Match == nil && f.Type.Part != nil && f.Type.Part.MayBeEmpty && f.Comparison != nil && f.Comparison.Object.API.Len() == 0:
		return refuse(c, diag.Deleted, "nothing is left of it, and whether it should come back is your decision",
			diag.Advice{Text: "to have it back, " + drift.ApplyLast + "; to let it go, take it out of the configuration"})
	case isGone(f) && f.Type.Part == nil:
		return unremovable(c, f, live, options)
	default:
		return nil
	}
}

// mayBeHeld refuses to import what Terraform has made, while a state that may hold it is unread.
func mayBeHeld(c Case, unreadState string) *Refusal {
	if c.Unmanaged == nil || unreadState == "" || c.Unmanaged.Object.API.Attr("labels").Attr(drift.AttributionLabel).IsNull() {
		return nil
	}
	return refuse(c, diag.HeldTwice, "a label says that Terraform made it, and the state of "+unreadState+" could not be read",
		diag.Advice{Text: "initialise that root, or sign in so that its state can be read"})
}

// NeedsDecision reports whether a plain adopt has no fix for a finding itself.
func NeedsDecision(f *drift.Finding, live *cloud.Index) bool {
	var plain Options
	isAdopted := func(d drift.Difference) bool { return plain.adopts(&d) }
	return f.NeedsAttention() && f.Loss == nil && (hopeless(Case{Finding: f}, live, plain) != nil || f.Kind == drift.Conflict ||
		(f.Match == nil && f.AttachmentConflict == nil && !slices.ContainsFunc(f.Differences(), isAdopted)))
}

// unbindable refuses to bind an address to its match.
func unbindable(c Case, f *drift.Finding, live *cloud.Index, options Options) *Refusal {
	former := cloud.ParseID(f.Type.Owner(f.Match.FormerID))
	switch {
	case f.Match.ID != f.Match.FormerID && !f.Match.IsGiven && !live.CoversAll(former.Project, former.Collection):
		return refuse(c, diag.CloudUnread, "not every zone, snapshot or state could be read, so the match is not certain",
			diag.Advice{Text: "adopt again once the scan is complete"})
	case options.Declarative && f.Type.ImportID(f.Match.ID, f.Defaults()) == "":
		return refuse(c, diag.NotDeclarative, "the provider has no importer for this "+f.Type.Name, withoutDeclarative)
	case f.Entry == nil && f.Type.NoImport:
		return nil
	case (f.Entry == nil || options.Reimport) && f.Type.ImportID(f.Match.ID, f.Defaults()) == "":
		advice := "declare it as another type, or restore its entry from a backup of the state"
		if f.Entry != nil {
			advice = "leave out --reimport, so that its state entry is re-pointed"
		}
		return refuse(c, diag.CannotImport, fmt.Sprintf("the provider cannot import this %s", f.Type.Name), diag.Advice{Text: advice})
	default:
		return nil
	}
}

// unadoptable refuses a finding, as it stands once the other fixes are made,
// that is more than a matter of writing down the live values.
func unadoptable(c Case, f *drift.Finding, options Options) *Refusal {
	for _, d := range f.Differences() {
		switch {
		case d.Action == schema.Undecided:
			return refuse(c, diag.UnknownValue,
				fmt.Sprintf("the configured value of %s cannot be worked out, so no edit to it could be checked", d.Path),
				diag.Advice{Text: "pass the variables that it needs, or make it match the live value by hand"})
		case d.IsOfMove && (options.leavesOut(&d) || options.Choice.Ignores(&d)):
			return refuse(c, diag.LeftOut, fmt.Sprintf("%s belongs to the move, so it can be neither left out nor ignored", d.Path),
				diag.Advice{Text: "take it out of --except or --ignore"})
		case options.leavesOut(&d) && (d.Action > schema.Update || d.Detaches()):
			return refuse(c, diag.LeftOut, fmt.Sprintf("%s is left out, but the next apply cannot put it back without harm", d.Path),
				diag.Advice{Text: "adopt it too, or put it back with gcedrift revert"})
		case options.leavesOut(&d):
		case options.adopts(&d) && d.Field.Passing != nil && d.Field.Passing(d.Change) != "":
			return refuse(c, diag.InTransition, d.Field.Passing(d.Change), diag.Advice{Text: "adopt again once that is over"})
		case options.adopts(&d):
		case d.HidesDrift:
			return refuse(c, diag.UnknownValue,
				fmt.Sprintf("the configured value of %s is not known until the apply, which would overwrite the live one", d.Path),
				diag.Advice{Text: "first settle or apply, with -target, what it waits for; then adopt again"})
		case d.Origin == drift.Both:
			return refuse(c, diag.EditConflict, fmt.Sprintf("%s was changed both outside Terraform and in the configuration", d.Path),
				append(slices.Clone(f.Advice), diag.Advice{Text: "to take the live value, add --prefer-live"})...)
		case d.Origin == drift.Edit && d.Detaches():
			return refuse(c, diag.DestructiveEdit,
				fmt.Sprintf("the plan would detach what is live in %s; "+
					"that may be your edit, or a change by hand that a refresh has recorded", d.Path),
				diag.Advice{Text: "to keep it attached, add --include-pending; to detach it, " + drift.ApplyLast})
		case f.WasAltered && d.Origin == drift.Edit && d.Action >= schema.Stop:
			return refuse(c, diag.DestructiveEdit,
				fmt.Sprintf("%s may be your edit, or a change by hand that a refresh has recorded", d.Path), f.Advice...)
		case (!f.Type.Stateful && !f.IsPlanned()) || !d.Action.Destroys():
		case d.Origin == drift.Upstream:
			return refuse(c, diag.WaitsForOther, fmt.Sprintf("%s refers to something that the plan would still create or replace", d.Path),
				append(slices.Clone(f.Advice), diag.Advice{Text: "settle that resource first"})...)
		default:
			return refuse(c, diag.DestructiveEdit,
				fmt.Sprintf("%s differs only in the configuration, so it may be an edit that you want", d.Path),
				append(slices.Clone(f.Advice), diag.Advice{Text: "if it is not, add --include-pending to put the live value back"})...)
		}
	}
	return nil
}

var undoTheTrade = diag.Advice{Text: "rename the VMs back, as gcedrift revert shows; or, if the trade should stay, " +
	"settle every other finding, record it with terraform apply -refresh-only, and adopt with --include-pending"}
