package repair

import (
	"fmt"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// isGone holds for what is configured and not live, whether or not the state still has it.
func isGone(f *drift.Finding) bool { return f.Kind == drift.Deleted || isUnborn(f) }

// isUnborn holds for what is configured, and neither in the state nor live.
func isUnborn(f *drift.Finding) bool { return f.Kind == drift.Pending && f.Action == schema.Create }

// unremovable refuses to take an object that is gone out of the configuration.
func unremovable(c Case, f *drift.Finding, live *cloud.Index, options Options) *Refusal {
	owner := cloud.ParseID(f.Type.Owner(f.ID))
	switch {
	case !options.RemoveDeleted && isUnborn(f):
		return refuse(c, diag.Pending, "it is not created yet, or was deleted before the last refresh; a block is never removed unasked",
			f.Advice...)
	case !options.RemoveDeleted:
		return refuse(c, diag.Deleted, "whether it should come back is your decision; a block is never removed unasked", f.Advice...)
	case isUnborn(f) && !options.IncludePending:
		return refuse(c, diag.Pending, "the state does not have it, so it may be a new block of yours",
			diag.Advice{Text: "if it is not, add --include-pending"})
	case options.FromSnapshot:
		return refuse(c, diag.StaleInventory, "it may be newer than the snapshot, so it is not removed",
			diag.Advice{Text: "leave out --inventory"})
	case f.MayHaveMoved:
		return refuse(c, diag.AmbiguousMatch, "it may have been moved or renamed, so it is not removed", f.Advice...)
	case f.Instance.PreventDestroy:
		return refuse(c, diag.PreventDestroy, "its block has prevent_destroy, so it is not removed", f.Advice...)
	case f.Type.Part == nil &&
		(f.Presence != drift.Missing || (f.Type.Identity != nil && !live.CoversAll(owner.Project, owner.Collection))):
		return refuse(c, diag.CloudUnread, "not every place where it may be could be read, so it is not removed",
			diag.Advice{Text: "adopt again once the scan is complete"})
	default:
		return nil
	}
}

// drop is the goal that takes a case out. An attachment stays while what it
// joins is unsettled, since it may only seem to be gone.
func (a *attempt) drop(c Case, f *drift.Finding) (rewrite.Goal, *Refusal) {
	if refusal := unremovable(c, f, a.scan.Input().Cloud, a.options); refusal != nil {
		return rewrite.Goal{}, refusal
	}
	joinsDropped := false
	for _, referred := range f.Instance.References() {
		if absent, found := a.absent()[referred]; found && f.Type.Part != nil {
			if joinsDropped = true; !a.active[absent] {
				return rewrite.Goal{}, refuse(c, diag.WaitsForOther, fmt.Sprintf("it refers to %s, which is not adopted", absent),
					diag.Advice{Text: "settle that first"})
			}
		}
	}
	if f.Presence != drift.Missing && !joinsDropped {
		return rewrite.Goal{}, refuse(c, diag.UnknownValue, "what it joins cannot be worked out, so it is not removed",
			diag.Advice{Text: "pass the variables that it needs"})
	}
	a.dropped[c.Addr] = true
	return rewrite.Goal{Addr: c.Addr, Changes: []rewrite.Change{{Op: rewrite.Drop}}}, nil
}

// absentInstances prefers, for each resource, the first that is not adopted.
func (a *attempt) absentInstances() map[addr.Instance]addr.Instance {
	absent := map[addr.Instance]addr.Instance{}
	for _, s := range a.assumed.Resources {
		if earlier, found := absent[s.Addr.Resource()]; s.Action == schema.Create && (!found || a.active[earlier]) {
			absent[s.Addr.Resource()] = s.Addr
		}
	}
	return absent
}

// forget drops the state entry too. Left there, it would have the next apply
// destroy whatever took the object's name meanwhile.
func (a *attempt) forget(fix *Fix) {
	fix.Removed, fix.Notes = true, append(fix.Notes, "it is taken out of the configuration")
	if resource := a.assumed.Resource(fix.Addr); resource.Entry != nil && a.options.Declarative {
		fix.Notes = append(fix.Notes, "the next apply drops its state entry, unless an object has taken its name by then")
	} else if resource.Entry != nil {
		a.removeEntry(fix, resource.Entry, resource.AsRecorded(resource.ID))
		fix.Notes = append(fix.Notes, "its state entry is removed")
	}
}

// makingOptional gives a count to a block that others share, so that one of its uses can go.
var makingOptional = refactoring{
	blockFor: func(refusal Refusal) *config.Block {
		if refusal.edit == nil || !refusal.edit.Optional {
			return nil
		}
		return refusal.Finding.Instance.Body().Block
	},
	edit:   rewrite.MakeOptional,
	failed: "giving it one does not help",
	note: func(instance *eval.Instance) string {
		return instance.Body().Block.Address() + " gets a count, which a new variable switches off"
	},
	warning: func(instance *eval.Instance) string {
		return fmt.Sprintf("any other state that has %s plans once to move it to index 0, and an import block there needs that index",
			instance.Body().Block.Address())
	},
}
