package repair

import (
	"fmt"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func refuse(c Case, reason string, advice ...schema.Advice) *Refusal {
	return &Refusal{Case: c, Reason: reason, Advice: advice}
}

// hopeless refuses what no other fix can change.
func hopeless(c Case, live *cloud.Index, options Options) *Refusal {
	f := c.Finding
	switch {
	case f == nil:
		return nil
	case f.Action == schema.Delete && !f.IsKnockOn:
		return refuse(c, "the configuration no longer declares it", f.Advice...)
	case !f.NowAt.IsZero():
		return refuse(c, fmt.Sprintf("its VM now has the name that %s looks for, so adopting would fit each block to the other's VM", f.NowAt),
			schema.Advice{Text: "rename the VMs back, as gcedrift revert shows; or, if the trade should stay, " +
				"record it with terraform apply -refresh-only, and adopt with --include-pending"})
	case f.IsKnockOn && f.Action.Destroys():
		return refuse(c, "whether it should follow that value is your decision", f.Advice...)
	case f.IsKnockOn:
		return refuse(c, "what it should name instead is your decision", f.Advice...)
	case f.Fault != nil:
		return refuse(c, "only a change in the cloud repairs this, and gcedrift never makes one", f.Advice...)
	case f.Entry != nil && f.Entry.Tainted:
		return refuse(c, "a tainted object is replaced whatever the configuration says", f.Advice...)
	case f.Kind == drift.Conflict && f.Comparison == nil:
		return refuse(c, "no one live object clearly fits", f.Advice...)
	case isGone(f) && f.Type.Part == nil:
		return unremovable(c, f, live, options)
	default:
		return nil
	}
}

// NeedsDecision reports whether a plain adopt has no fix for a finding itself.
func NeedsDecision(f *drift.Finding, live *cloud.Index) bool {
	var plain Options
	isAdopted := func(d drift.Difference) bool { return plain.adopts(&d) }
	return f.NeedsAttention() && (hopeless(Case{Finding: f}, live, plain) != nil || f.Kind == drift.Conflict ||
		(f.Match == nil && f.AttachmentConflict == nil && !slices.ContainsFunc(f.Differences(), isAdopted)))
}

// unbindable refuses to bind an address to its match.
func unbindable(c Case, f *drift.Finding, live *cloud.Index, options Options) *Refusal {
	former := cloud.ParseID(f.Type.Owner(f.Match.FormerID))
	switch {
	case f.Match.ID != f.Match.FormerID && !live.CoversAll(former.Project, former.Collection):
		return refuse(c, "not every zone, snapshot or state could be read, so the match is not certain", schema.Advice{Text: "adopt again once the scan is complete"})
	case f.Entry == nil && f.Type.NoImport:
		return nil
	case (f.Entry == nil || options.Reimport) && f.Type.ImportID(f.Match.ID, f.Defaults()) == "":
		advice := "declare it as another type, or restore its entry from a backup of the state"
		if f.Entry != nil {
			advice = "leave out --reimport, so that its state entry is re-pointed"
		}
		return refuse(c, fmt.Sprintf("the provider cannot import this %s", f.Type.Name), schema.Advice{Text: advice})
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
			return refuse(c, fmt.Sprintf("the configured value of %s cannot be worked out, so no edit to it could be checked", d.Path),
				schema.Advice{Text: "pass the variables that it needs, or make it match the live value by hand"})
		case options.adopts(&d) && d.Field.Passing != nil && d.Field.Passing(d.Change) != "":
			return refuse(c, d.Field.Passing(d.Change), schema.Advice{Text: "adopt again once that is over"})
		case options.adopts(&d):
		case d.HidesDrift:
			return refuse(c, fmt.Sprintf("the configured value of %s is not known until the apply, which would overwrite the live one", d.Path),
				schema.Advice{Text: "first settle or apply, with -target, what it waits for; then adopt again"})
		case d.Origin == drift.Both:
			return refuse(c, fmt.Sprintf("%s was changed both outside Terraform and in the configuration", d.Path), f.Advice...)
		case d.Origin == drift.Edit && d.Detaches():
			return refuse(c, fmt.Sprintf("the plan would detach what is live in %s; that may be your edit, or a change by hand that a refresh has recorded", d.Path),
				schema.Advice{Text: "to keep it attached, add --include-pending; to detach it, apply"})
		case !f.Type.Stateful || !d.Action.Destroys():
		case d.Origin == drift.Upstream:
			return refuse(c, fmt.Sprintf("%s refers to something that the plan would still create or replace", d.Path),
				append(slices.Clone(f.Advice), schema.Advice{Text: "settle that resource first"})...)
		default:
			return refuse(c, fmt.Sprintf("%s differs only in the configuration, so it may be an edit that you want", d.Path),
				append(slices.Clone(f.Advice), schema.Advice{Text: "if it is not, add --include-pending to put the live value back"})...)
		}
	}
	return nil
}
