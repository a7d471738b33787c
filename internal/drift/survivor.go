package drift

import (
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

// survivor is the id that the recorded VM has now, if that is another.
func (s *Resource) survivor() string {
	if s.Type.Role != schema.VM || s.Entry == nil || s.binding.ID != "" {
		return ""
	}
	if id := s.cloud.NumberedVM(s.ID, s.State().Attr(s.Type.NumericID).Text()); id != s.ID {
		return id
	}
	return ""
}

// noteTrades finds the VMs that live on under a name that another address looks for.
// However much a third VM resembles one of those, it is not that VM.
func (a *Analysis) noteTrades() {
	a.wentTo, a.cameFrom = map[*Resource]*Resource{}, map[*Resource]*Resource{}
	for _, resource := range a.Resources {
		if resource.Type.Role != schema.VM || (resource.Presence != Missing && !resource.isRemade()) {
			continue
		}
		if owner := a.owners[resource.survivor()]; owner != nil && owner != resource {
			a.wentTo[resource], a.cameFrom[owner] = owner, resource
		}
	}
}

// noteSurvivor corrects "deleted", and "deleted and made again", where a VM was only renamed.
func (a *Analysis) noteSurvivor(f *Finding) {
	isRemade := f.Comparison != nil && f.Comparison.Recreated
	if owner := a.wentTo[f.Resource]; owner != nil && f.Match == nil {
		if f.NowAt = owner.Addr; !isRemade {
			f.Kind, f.MayHaveMoved, f.Advice = Conflict, true, nil
			f.Summary = fmt.Sprintf("%s was renamed to %s, where %s looks for its own VM", f.title(), cloud.Name(owner.ID), owner.Addr)
		}
	}
	if !isRemade {
		return
	}
	if id := f.survivor(); id != "" {
		f.Summary = fmt.Sprintf("%s was renamed to %s, and Terraform now manages the VM that took its name", f.title(), cloud.Name(id))
	} else if former := a.cameFrom[f.Resource]; former != nil {
		f.Summary = fmt.Sprintf("%s is gone, and the VM of %s has taken its name", f.title(), former.Addr)
	}
	if former := a.cameFrom[f.Resource]; former != nil {
		f.HoldsVMOf = former.Addr
	}
}
