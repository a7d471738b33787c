package drift

import (
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// Code names a finding's cause. That is its kind, except for hazards and conflicts, which have several.
func (f *Finding) Code() diag.Code {
	switch {
	case f.Group != "":
		return diag.BecameGroup
	case f.Kind == Conflict && f.Presence == Unread && f.Match == nil:
		return diag.ZoneDown
	case f.Kind == Conflict && (f.Comparison == nil || !f.NowAt.IsZero()):
		return diag.AmbiguousMatch
	case f.Kind == Conflict:
		return diag.EditConflict
	case f.Kind != Hazard:
		return diag.Code(f.Kind)
	case f.IsKnockOn:
		return diag.KnockOn
	case f.Action == schema.Delete:
		return diag.Undeclared
	case f.Fault != nil:
		return diag.BrokenObject
	case f.AttachmentConflict != nil:
		return diag.AttachmentConflict
	case f.Entry != nil && f.Entry.Tainted:
		return diag.Tainted
	case len(f.Differences()) == 0 ||
		anyOf(f.Differences(), func(d *Difference) bool { return d.Origin == Upstream && d.Action.Destroys() }):
		return diag.KnockOn
	default:
		return diag.DestructiveEdit
	}
}
