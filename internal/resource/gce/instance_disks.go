package gce

import (
	"cmp"
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func isBoot(disk value.Value) bool    { return disk.Attr("boot").True() }
func isScratch(disk value.Value) bool { return disk.Attr("type").Text() == "SCRATCH" }
func isData(disk value.Value) bool    { return !isBoot(disk) && !isScratch(disk) }

func bootDisk(v schema.Version) schema.Field {
	return schema.Field{
		Name: "boot_disk", Sticky: true,
		Read: func(s schema.Source) value.Value { return where(s.API.Attr("disks"), isBoot).Index(0) },
		Fields: append([]schema.Field{
			{Name: "source", Same: sameNameOrPath, Link: schema.NameOrPath, Warn: warnOfAutoDelete},
			{Name: "interface", Read: ifInState("interface", "interface"), Endless: bootInterface},
			{Name: "guest_os_features", Unreported: true, Read: guestFeatures},
			{Name: "force_attach", WriteOnly: true},
			initializeParams(v),
		}, attachmentKeys(true)...),
	}
}

// bootInterface spares an edit that only starts or stops the tracking of the interface.
var bootInterface = because(noUpdate, func(c schema.Change) bool { return !c.Rebuilt && !c.Config.IsEmpty() && !c.Live.IsEmpty() })

func guestFeatures(s schema.Source) value.Value { return each(s.API.Attr("guestOsFeatures"), "type") }

func initializeParams(v schema.Version) schema.Field {
	sourceKey := func(name string) schema.Field {
		return schema.Field{Name: name, WriteOnly: true, Fields: []schema.Field{{Name: "kms_key_self_link", Same: sameKey}}}
	}
	return schema.Field{
		Name: "initialize_params", Sticky: true,
		Read:    func(s schema.Source) value.Value { return s.Cloud.Get(s.API.Attr("source").Text()) },
		Instead: sourceForOtherDisk,
		Fields: []schema.Field{
			{Name: "image", API: "sourceImage", Same: sameImage(v), Link: schema.Path,
				Declare: schema.Always, Unwanted: func(c schema.Change) bool { return c.Live.IsEmpty() },
				Endless: misreadImage, Ignore: ignoreMisreadImage},
			{Name: "size", API: "sizeGb", Declare: schema.Unless("10"), Unwanted: shrinks, Remedy: growBootDiskByHand},
			{Name: "type", Convert: cloud.Name, Declare: schema.Unless("pd-standard")},
			{Name: "architecture", Unreported: true},
			{Name: "resource_policies", Same: samePath, Link: schema.URL},
			{Name: "storage_pool", Convert: cloud.Name, Same: sameName},
			{Name: "replica_zones", Convert: cloud.Name, Same: sameNameOrPath, Link: schema.BareName},
			{Name: "snapshot", WriteOnly: true, Same: sameNameOrPath},
			{Name: "resource_manager_tags", WriteOnly: true},
			sourceKey("source_image_encryption_key"),
			sourceKey("source_snapshot_encryption_key"),
		},
	}
}

// sourceForOtherDisk gives up the recipe once the boot disk is not one that
// the recipe could have made.
func sourceForOtherDisk(c schema.Change) string {
	hasNoImage := c.Live.Get("0.image").IsEmpty()
	wantsImage := c.Config.IsEmpty() || !c.Config.Get("0.image").IsEmpty()
	recorded, current := c.Block.State.Attr("source").Text(), c.Block.Live.Attr("source").Text()
	swapped := recorded != "" && cloud.Name(recorded) != cloud.Name(current)
	if (hasNoImage && wantsImage) || swapped {
		return "source"
	}
	return ""
}

func warnOfAutoDelete(c schema.Change) *diag.Advice {
	if !c.Block.Live.Attr("auto_delete").True() {
		return nil
	}
	return &diag.Advice{
		Text: "the VM now boots from an existing disk with auto-delete on, so its next replacement would delete that disk " +
			"and have nothing to boot from. Turn auto-delete off and adopt again, which writes auto_delete = false for this VM. " +
			"Or add --keep-image, which keeps initialize_params",
		Commands: []shell.Command{AutoDeleteCommand(c.ID, c.Block.Live.Attr("device_name").Text(), false)},
	}
}

// AutoDeleteCommand sets whether a VM's disk is deleted with it.
func AutoDeleteCommand(vm, device string, autoDelete bool) shell.Command {
	flag := "--no-auto-delete"
	if autoDelete {
		flag = "--auto-delete"
	}
	return instanceCommand(vm, "set-disk-auto-delete", "--device-name="+device, flag)
}

// StopCommand stops a VM, and keeps what is on its local SSDs.
func StopCommand(vm string, hasLocalSSD bool) shell.Command {
	if hasLocalSSD {
		return instanceCommand(vm, "stop", "--discard-local-ssd=false")
	}
	return instanceCommand(vm, "stop")
}

func growBootDiskByHand(c schema.Change) *diag.Advice {
	disk := cloud.ParseID(c.Resource.Live.Get("boot_disk.0.source").Text())
	if c.Config.Int() <= c.Live.Int() || disk.Scope != "zones" {
		return nil
	}
	return &diag.Advice{
		Text: "before provider 7.22, Terraform replaces a VM to grow its boot disk; gcloud grows it in place",
		Commands: []shell.Command{{
			"gcloud", "compute", "disks", "resize", disk.Name, "--project=" + disk.Project, "--zone=" + disk.Place, "--size=" + c.Config.Text() + "GB",
		}},
	}
}

func attachedDisks() schema.Field {
	return schema.Field{
		Name: "attached_disk", Key: "source", Disrupts: true, ActionOf: shiftsForce(true),
		Read: func(s schema.Source) value.Value { return where(s.API.Attr("disks"), isData) },
		Fields: append([]schema.Field{
			{Name: "source", Same: sameNameOrPath, Link: schema.NameOrPath, Disrupts: true},
			{Name: "device_name", Disrupts: true, Declare: isChosenDeviceName},
			{Name: "mode", Disrupts: true},
			{Name: "force_attach", Read: recordedForce, Unreported: true},
		}, attachmentKeys(false)...),
	}
}

// recordedForce is never read from the API. A refresh gives a disk that the
// state lacks the setting of the first one that it has.
func recordedForce(s schema.Source) value.Value {
	return s.Prior.Or(s.State.Get("attached_disk.0")).Attr("force_attach")
}

// shiftsForce is the action of a disk that came or went. The provider compares
// the blocks by position, so the others' force_attach can seem to change.
func shiftsForce(omittedIsOff bool) func(schema.Change) schema.Action {
	return func(c schema.Change) schema.Action {
		for i, block := range c.Block.Config.Attr("attached_disk").Items() {
			config, live := block.Attr("force_attach"), c.Block.Live.Attr("attached_disk").Index(i).Attr("force_attach")
			if (omittedIsOff || !config.IsNull()) && !config.IsUnknown() && config.True() != live.True() {
				return schema.Replace
			}
		}
		return schema.Update
	}
}

// isChosenDeviceName holds unless Compute made the name up.
func isChosenDeviceName(c schema.Change) bool {
	var position int
	_, err := fmt.Sscanf(c.Live.Text(), "persistent-disk-%d", &position)
	return err != nil
}

const localSSDSize = 375

func scratchDisks() schema.Field {
	return schema.Field{
		Name: "scratch_disk", Endless: bundledDisks,
		Read: func(s schema.Source) value.Value { return where(s.API.Attr("disks"), isScratch) },
		Fields: []schema.Field{
			{Name: "interface", Endless: neverUpdated},
			{Name: "size", API: "diskSizeGb", Endless: bundledDisks},
			{Name: "device_name", Endless: neverUpdated},
		},
	}
}

// missingBootDisk is invisible to a plan, because a refresh leaves boot_disk
// as it was when no disk boots.
func missingBootDisk(c schema.Change, vm cloud.Object) *schema.Fault {
	if where(vm.API.Attr("disks"), isBoot).Len() > 0 {
		return nil
	}
	fault := &schema.Fault{
		Summary: "has no boot disk",
		Effect:  "A plan does not see this, and the VM cannot start.",
	}
	recorded := c.State.Get("boot_disk.0")
	disk := cloud.Relative(recorded.Attr("source").Text())
	if !c.Cloud.Has(disk) {
		fault.Repair.Text = fmt.Sprintf("its boot disk %s is gone too; restore that from a snapshot under the same name, then scan again", cloud.Name(disk))
		return fault
	}
	device := cmp.Or(c.Config.Get("boot_disk.0.device_name").Text(), recorded.Attr("device_name").Text())
	autoDelete := c.Config.Get("boot_disk.0.auto_delete")
	if autoDelete.IsNull() || autoDelete.IsUnknown() {
		autoDelete = recorded.Attr("auto_delete")
	}
	attach := instanceCommand(c.ID, "attach-disk", "--disk="+cloud.Name(disk), "--boot", "--device-name="+device)
	if cloud.ParseID(disk).Scope == "regions" {
		attach = append(attach, "--disk-scope=regional")
	}
	fault.Repair = diag.Advice{
		Text:     "attach the disk again as it was; with another device name or auto-delete setting, Terraform may replace the VM",
		Commands: []shell.Command{attach, AutoDeleteCommand(c.ID, device, autoDelete.True())},
	}
	return fault
}
