package revert

import (
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// considerMove leaves the move itself, and puts back the rest of a VM or a disk where that is now.
func (p *planner) considerMove(f *drift.Finding) {
	if p.passesOverMove(f) {
		p.leaveAlone(f, diag.LeftOut)
	} else {
		p.begin(f).leave(f.Code(), f.Summary+"; gcloud cannot put that back without recreating it", adviseAdopt)
	}
	if f.Entry != nil && !f.Entry.Tainted && f.Comparison != nil && (f.Type.Role == schema.VM || f.Type.Role == schema.Disk) {
		p.considerDifferences(f)
	}
}

// passesOverMove reports whether the user's choice leaves out all that says where the object is.
func (p *planner) passesOverMove(f *drift.Finding) bool {
	place, _ := split(f.Differences(), "project region zone name")
	return len(place) > 0 && !slices.ContainsFunc(place, func(d drift.Difference) bool {
		d.IsOfMove = false
		return !p.choice.LeavesOut(&d)
	})
}

// cameWithMove holds for what cannot be put back at the new place, since its former value stays at the old one.
func cameWithMove(f *drift.Finding, d *drift.Difference) bool {
	if f.Match == nil {
		return false
	}
	from, to, field := cloud.ParseID(f.ID), cloud.ParseID(f.Match.ID), fieldOf(d)
	if d.IsOfMove || strings.HasPrefix(field, "attached_disk") || field == "boot_disk.source" {
		return true
	}
	isRegional := strings.HasPrefix(field, "network_interface") || strings.HasSuffix(field, "resource_policies")
	return isRegional && (from.Project != to.Project || from.Region() != to.Region())
}
