package guard

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/tfplan"
)

// newDisksFor lists the disks that the plan creates and that a source may stand for. An unknown source is "".
func (j *judge) newDisksFor(vmID, source string) (empty, copies []*change) {
	vm := cloud.ParseID(vmID)
	for _, c := range j.newDisks {
		at := cloud.ParseID(j.plannedID(c))
		if (at.Place != "" && at.Place != vm.Place && at.Place != vm.Region()) || (source != "" && cloud.Name(source) != c.after.Attr("name").Text()) {
			continue
		}
		isFrom := func(origin string) bool { return c.after.Attr(origin).IsUnknown() || !c.after.Attr(origin).IsEmpty() }
		if slices.ContainsFunc([]string{"snapshot", "source_disk", "source_instant_snapshot", "source_storage_object"}, isFrom) {
			copies = append(copies, c)
		} else {
			empty = append(empty, c)
		}
	}
	return empty, copies
}

// emptySwap reports whether a change takes a disk off a VM and may put a new, empty one in its place.
func (j *judge) emptySwap(c *change, vmID, disk, planned string) bool {
	empty, copies := j.newDisksFor(vmID, planned)
	if held := j.held[disk]; len(empty) == 0 || (held != nil && held.destroys()) {
		// A disk that is destroyed has its own finding.
		return false
	}
	// The plan does not say which of several new disks an unknown source is. One that has vanished is the likely one.
	vanished := slices.IndexFunc(empty, func(c *change) bool { return !c.recorded.IsNull() })
	verb, successor := "puts", empty[max(vanished, 0)]
	if len(copies) > 0 && vanished < 0 {
		verb = "may put"
	}
	finding := j.report(c, blockIf(verb == "puts"), DiskSwapped,
		fmt.Sprintf("the plan takes disk %s off VM %s, and %s a new, empty disk in its place", cloud.Name(disk), cloud.Name(vmID), verb))
	finding.Cause = fmt.Sprintf("%s is created from no snapshot and no disk", successor.address)
	finding.AtRisk = []string{fmt.Sprintf("the VM's use of the data on %s, which stays on the detached disk", disk)}
	if j.held[disk] == nil {
		finding.Cause += ", and the disk that the VM holds is not in this state"
		finding.advise("if that disk took the place of the configured one, have its block follow:", j.adoptCommand())
	}
	finding.advise(fmt.Sprintf("to carry the data over, give %s a snapshot or a source_disk", successor.address))
	return true
}

// emptySwaps judges the slots of a VM, and returns the disks that it has told of.
func (j *judge) emptySwaps(vm *change) (told []string) {
	before, after := vm.before.Attr("attached_disk").Items(), vm.after.Attr("attached_disk").Items()
	sourceOf := func(block value.Value) string { return cloud.Relative(block.Attr("source").Text()) }
	for i, block := range before {
		slot := slices.IndexFunc(after, func(planned value.Value) bool {
			return block.Attr("device_name").Text() != "" && value.Equal(planned.Attr("device_name"), block.Attr("device_name"))
		})
		if slot < 0 {
			slot = i
		}
		if slot < len(after) && !staysAttached(vm, sourceOf(block)) && j.emptySwap(vm, vm.id, sourceOf(block), sourceOf(after[slot])) {
			told = append(told, sourceOf(block))
		}
	}
	return told
}

// staysAttached tells a regional disk from a zonal one of its name, where the plan has a link.
func staysAttached(vm *change, disk string) bool {
	return slices.ContainsFunc(sources(vm.after, "attached_disk"), func(planned string) bool {
		isLink := cloud.ParseID(planned).Name != ""
		return cloud.Name(planned) == cloud.Name(disk) && (!isLink || cloud.ParseID(planned).Scope == cloud.ParseID(disk).Scope)
	})
}

// swapsByAttachment is emptySwap for a google_compute_attached_disk that is replaced.
func (j *judge) swapsByAttachment(c *change, vmID, disk string) bool {
	planned := cloud.Relative(c.after.Attr("disk").Text())
	return c.action == tfplan.Replace && planned != disk && j.emptySwap(c, vmID, disk, planned)
}
