package guard

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/tfplan"
)

var (
	diskSize = addr.Path{}.Attr("size")
	bootSize = addr.Path{}.Attr("boot_disk").Index(0).Attr("initialize_params").Index(0).Attr("size")
)

func shrinks(c *change, size addr.Path) bool {
	planned := c.after.At(size).Int()
	return planned > 0 && planned < c.before.At(size).Int()
}

func (j *judge) explainShrinking(f *Finding, size addr.Path) {
	c := f.about
	now := c.before.At(size).Text()
	f.Cause = fmt.Sprintf("it has %s GB and the configuration asks for %s, but a disk cannot shrink", now, c.after.At(size).Text())
	if c.drifted(size) {
		f.Cause += "; it was grown outside Terraform"
	}
	f.advise(fmt.Sprintf("set size = %s, or have that edit written for you:", now), j.adoptCommand())
}

// bootDiskSize is for providers that plan a smaller boot disk as an update.
func (j *judge) bootDiskSize(c *change) {
	if !shrinks(c, bootSize) {
		return
	}
	finding := j.report(c, Block, DiskShrunk, "the plan shrinks the boot disk of "+c.title())
	finding.show(bootSize)
	j.explainShrinking(finding, bootSize)
	finding.AtRisk = []string{"the apply, which Compute Engine fails part-way by refusing the size"}
}

func (j *judge) diskDestruction(c *change) {
	finding := j.destroyed(c, Block, DiskDestroyed)
	finding.AtRisk = c.t.AtRisk(c.object())
	for _, vm := range j.usersOf(c) {
		j.strand(finding, vm)
	}
	if c.action == tfplan.Replace && shrinks(c, diskSize) {
		finding.Rule, finding.Code = DiskShrunk, DiskShrunk
	}
	if c.before.Attr("create_snapshot_before_destroy").True() {
		finding.AtRisk[0] += ", apart from the snapshot that create_snapshot_before_destroy takes"
	} else if id := cloud.ParseID(c.id); id.Name != "" {
		finding.advise("if the disk has to go, snapshot it first:", shell.Command{
			"gcloud", "compute", "disks", "snapshot", id.Name, "--project=" + id.Project, "--" + c.t.ScopeAttribute() + "=" + id.Place,
		})
	}
}

// usersOf are the ids of the VMs that any source says hold a disk.
func (j *judge) usersOf(disk *change) []string {
	users := slices.Clone(j.holders[disk.id])
	for _, listed := range []value.Value{disk.before.Attr("users"), j.live.Get(disk.id).Attr("users")} {
		users = append(users, listed.MapStrings(cloud.Relative).Texts()...)
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// strand adds what becomes of a VM when the provider pulls a disk from it.
func (j *judge) strand(f *Finding, vmID string) {
	disk, vm := f.about, j.held[vmID]
	if vm != nil && vm.destroys() {
		return
	}
	name, boots := "VM "+cloud.Name(vmID), false
	if vm != nil {
		name += " (" + vm.address.String() + ")"
		boots = slices.Contains(sources(vm.before, "boot_disk"), disk.id)
	} else {
		name += " in " + cloud.ParseID(vmID).Place + ", which is not in this state,"
	}
	boots = boots || slices.ContainsFunc(j.live.Get(vmID).Attr("disks").Items(), func(held value.Value) bool {
		return held.Attr("boot").True() && cloud.Relative(held.Attr("source").Text()) == disk.id
	})
	switch {
	case boots:
		f.AtRisk = append(f.AtRisk, name+" is not rebuilt: it is left with no boot disk, and no later plan shows that")
		if vm != nil && disk.action == tfplan.Replace {
			f.advise("if a new boot disk is wanted, rebuild the VM with it:", j.terraformCommand("plan", "-replace="+vm.address.String()))
		}
	case j.rewires(vmID, disk):
		f.AtRisk = append(f.AtRisk, name+" is not rebuilt: the disk is detached from it, mounted or not")
	default:
		f.AtRisk = append(f.AtRisk, name+" is not rebuilt: the disk is detached from it, and this plan attaches none in its place")
	}
	if disk.action == tfplan.Replace {
		f.Rule, f.Code = DiskUnderVM, DiskUnderVM
	}
}

// rewires reports whether the plan also changes how a VM holds a disk.
func (j *judge) rewires(vmID string, disk *change) bool {
	if attachment := j.attachments[vmID+"/"+cloud.Name(disk.id)]; attachment != nil && attachment.action != tfplan.Keep {
		return true
	}
	vm := j.held[vmID]
	return vm != nil && slices.Contains(sources(vm.after, "attached_disk"), "")
}

func names(links []string) []string {
	short := make([]string, len(links))
	for i, link := range links {
		short[i] = cloud.Name(link)
	}
	return short
}

// detachments judges the disks that an update takes from a VM.
func (j *judge) detachments(vm *change) {
	if vm.after.Attr("attached_disk").IsUnknown() {
		return
	}
	planned, swapped := names(sources(vm.after, "attached_disk")), j.emptySwaps(vm)
	var conflicting, attachers, detached []string
	for i, disk := range sources(vm.before, "attached_disk") {
		name := cloud.Name(disk)
		attacher, held := j.attachments[vm.id+"/"+name], j.held[disk]
		switch {
		case staysAttached(vm, disk), slices.Contains(swapped, disk):
		case attacher != nil:
			conflicting, attachers = append(conflicting, name), append(attachers, attacher.address.String())
		case held != nil && held.destroys(), i < len(planned) && planned[i] == "":
			// The disk's own finding tells of it, or it may well be the same disk.
		default:
			detached = append(detached, name)
		}
	}
	if len(conflicting) > 0 {
		finding := j.report(vm, Block, AttachmentFlap, fmt.Sprintf(
			"the plan detaches disk %s from %s; the next plan attaches it again, and so on forever", diag.List(conflicting), vm.title()))
		finding.Cause = fmt.Sprintf("%s attaches it, and the VM's own block does not ignore attached_disk", diag.List(attachers))
		finding.AtRisk = []string{"unflushed writes to disk " + strings.Join(conflicting, ", ") + ", and whatever has it mounted"}
		finding.advise(ignoreAttachments+", or have that edit written for you:", j.adoptCommand())
	}
	if len(detached) > 0 {
		finding := j.report(vm, Warning, DiskDetached,
			fmt.Sprintf("the plan detaches disk %s from %s, and keeps the disk", diag.List(detached), vm.title()))
		finding.Cause = "no attached_disk block lists it"
		if vm.drifted(addr.Path{}.Attr("attached_disk")) {
			finding.Cause += "; the VM's disks were changed outside this resource"
			finding.advise("to keep it attached:", j.adoptCommand())
		}
		finding.advise("otherwise unmount it before the apply")
	}
}

const ignoreAttachments = "add lifecycle { ignore_changes = [attached_disk] } to the VM"

// attachment judges a google_compute_attached_disk.
func (j *judge) attachment(c *change) {
	attrs := c.before.Or(c.recorded)
	disk, vmID := cloud.Relative(attrs.Attr("disk").Text()), c.t.Owner(c.t.ID(attrs, c.provider.place(j.environment)))
	vm, held := j.held[vmID], j.held[disk]
	switch {
	case (vm != nil && vm.destroys()) || (held != nil && held.destroys()) || j.swapsByAttachment(c, vmID, disk):
	case c.destroys():
		j.explain(j.report(c, Warning, DiskDetached,
			fmt.Sprintf("the plan detaches disk %s from VM %s, and keeps the disk", cloud.Name(disk), cloud.Name(vmID))))
	case c.action == tfplan.Create && vm != nil && !slices.Contains(sources(vm.recorded, "attached_disk"), disk):
		// A plan does not hold ignore_changes, and attaching does no harm, so
		// only the other half of an attachment conflict blocks.
		finding := j.report(c, Warning, AttachmentFlap,
			fmt.Sprintf("the plan attaches disk %s to VM %s again", cloud.Name(disk), cloud.Name(vmID)))
		finding.Cause = fmt.Sprintf("it was detached, perhaps by the last apply of %s", vm.address)
		finding.advise("unless it is there already, " + ignoreAttachments)
	}
}
