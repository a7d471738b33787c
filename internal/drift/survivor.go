package drift

import (
	"fmt"
	"slices"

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

// markLostLinks finds the recorded links to a renamed VM that the object has lost. The configuration
// differs from the state there only by the new name, and a rename cuts no link, so someone did.
func (p *planner) markLostLinks(s *Resource) {
	if s.Comparison == nil || p.input.Assuming == nil {
		return
	}
	for i := range s.Comparison.Differences {
		d := &s.Comparison.Differences[i]
		if d.Field.Link == schema.NoLink || !d.Live.IsEmpty() || (d.Origin != Edit && d.Origin != Both) {
			continue
		}
		for _, feeder := range s.Instance.Feeders(d.Path) {
			vm := p.forecast(feeder.Instance).Resource
			if vm == nil || vm.Type.Role != schema.VM || vm.Entry == nil || cloud.Relative(d.Config.Text()) != vm.binding.ID {
				continue
			}
			isFormer := func(link string) bool { return cloud.Relative(link) == vm.binding.FormerID }
			if s.cloud.NumberedVM(vm.binding.FormerID, vm.State().Attr(vm.Type.NumericID).Text()) == vm.binding.ID &&
				slices.ContainsFunc(stringsIn(nil, s.State().At(d.Path)), isFormer) {
				d.Origin = Outside
			}
		}
	}
}
