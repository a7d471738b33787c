package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

// findFailover looks for a missing attachment on the VM that now holds its disk.
func (s *search) findFailover(resource *Resource) bool {
	if resource.Type.Role != schema.DiskAttachment || resource.Presence == Present || (resource.Presence == Unread && !resource.isInDownZone()) {
		return false
	}
	part, attrs := resource.Type.Part, resource.State().Or(resource.Config())
	holders := slices.DeleteFunc(part.InTheWay(resource.ID, attrs, s.input.Cloud), func(vm string) bool { return !s.input.Cloud.Has(vm) })
	if len(holders) != 1 {
		return false
	}
	id, vm := holders[0]+"/"+cloud.Name(resource.ID), s.owners[holders[0]]
	isManaged := vm != nil && vm.Instance != nil
	switch {
	case !s.isFree(id) || s.declared[id] || s.taken[holders[0]] != nil:
		return false
	case isManaged && slices.ContainsFunc(s.configuredSlots(vm), func(disk string) bool { return cloud.Name(disk) == cloud.Name(id) }):
		return false
	case cloud.ParseID(attrs.Attr("disk").Text()).Scope != "regions" &&
		(!isManaged || resource.Entry == nil || !ignores(vm.Instance, addr.Path{}.Attr(part.ListedIn))):
		// A zonal disk is also lent out for a repair. Only a VM that is set up for attachments is taken for its new home.
		return false
	}
	c := &candidate{resource: resource, id: id, evidence: []string{fmt.Sprintf("VM %s now holds the disk", cloud.Name(holders[0]))}}
	switch {
	case resource.Presence == Unread:
		s.found[resource] = &searchResult{nearMisses: []*candidate{c}}
	case resource.Entry == nil:
		// It may be a new block, which is to take the disk from there.
		s.found[resource] = &searchResult{ties: []*candidate{c}}
	default:
		s.accept(c)
	}
	return true
}

func (f *Finding) describeFailover(former, current cloud.ID) {
	f.Summary = fmt.Sprintf("disk %s failed over from VM %s to VM %s", cloud.Name(f.ID), former.Name, current.Name)
	f.Effect = fmt.Sprintf("tries to attach it to %s again, and fails because %s holds it", former.Name, current.Name)
}
