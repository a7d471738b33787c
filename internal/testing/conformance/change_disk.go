package conformance

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

func (o *object) disk() *compute.Disk { return read[compute.Disk](o.operator, o.id) }

// onDisk makes a change to one of a VM's disks.
func onDisk(do func(*object) bool) func(*object) bool {
	return func(o *object) bool { return do(o.at(oneOf(o.dice, o.vm().Disks...).Source)) }
}

func growDisk(o *object) bool {
	switch name := o.author.firstName(o.name()); {
	case o.author.kind.name == "disk" || o.author.kind.name == "region_disk":
		o.sets("size")
	case strings.HasSuffix(name, "-data"), strings.HasSuffix(name, "-logs"):
		o.sets(name[len(name)-4:] + "_size")
	case !strings.Contains(name, "-extra"):
		o.sets("boot_size")
	}
	return o.post("resize", fields{"sizeGb": o.disk().SizeGb + oneOf[int64](o.dice, 10, 50, 500)})
}

func addSnapshotSchedule(o *object) bool {
	if len(o.disk().ResourcePolicies) > 0 {
		return false
	}
	policy := o.create(o.region()+"/resourcePolicies", o.name()+"-hourly", fields{
		"snapshotSchedulePolicy": fields{"schedule": fields{"hourlySchedule": fields{"hoursInCycle": 4, "startTime": "00:00"}}},
	})
	return o.post("addResourcePolicies", fields{"resourcePolicies": []string{policy}})
}

// backup is a snapshot of a disk, and what is needed to make the disk again.
type backup struct {
	*object
	was      *compute.Disk
	snapshot string
}

func (o *object) backUp() *backup {
	name := oneOf(o.dice, o.name()+"-snapshot", "backup-"+o.name(), fmt.Sprintf("%s-snapshot-%d", o.author.id, o.IntN(1000)))
	return &backup{o, o.disk(), o.create(inProject+"global/snapshots", name, fields{"sourceDisk": o.id})}
}

// restore makes a disk from the snapshot. Half the time it deletes the
// snapshot, which the disk then may or may not go on naming.
func (b *backup) restore(id, diskType string) {
	if diskType == "" {
		diskType = path.Base(b.was.Type)
	}
	restored := b.at(id)
	body := fields{
		"name": restored.name(), "sourceSnapshot": b.snapshot, "type": restored.scope() + "/diskTypes/" + diskType,
		"labels": b.was.Labels, "description": b.was.Description, "replicaZones": b.was.ReplicaZones,
	}
	if restored.region() == b.region() {
		body["resourcePolicies"] = b.was.ResourcePolicies
	}
	b.call(http.MethodPost, path.Dir(id), body)
	// A snapshot names its disk, but a disk that is gone no longer names its own source.
	if slices.Contains(b.author.copies, b.id) {
		b.author.lostLineage = true
	}
	if id != b.id {
		b.author.copies = append(b.author.copies, id)
	}
	if b.chance(50) {
		isForgotten := b.chance(30)
		b.Sim.ForgetDeletedSnapshots(isForgotten)
		b.call(http.MethodDelete, b.snapshot, nil)
		if isForgotten || !strings.Contains(path.Base(b.snapshot), b.name()) {
			b.author.lostLineage = true
		}
	}
}

// copyDisk replaces a disk that nothing holds with a copy.
func copyDisk(o *object, id, diskType string) bool {
	if id != o.id && o.exists(id) {
		return false
	}
	b := o.backUp()
	o.call(http.MethodDelete, o.id, nil)
	b.restore(id, diskType)
	o.author.isRemade = o.author.isRemade || id != o.id
	o.id = id
	return true
}

func restoreDisk(o *object) bool { return copyDisk(o, o.id, oneOf(o.dice, "", "", "pd-balanced")) }

func renameDisk(isUnrelated bool) func(*object) bool {
	return func(o *object) bool { return copyDisk(o, path.Dir(o.id)+"/"+o.newName(isUnrelated), "") }
}

func (o *object) inZone(zone string) string {
	return inProject + "zones/" + zone + "/disks/" + o.name()
}

func moveDisk(o *object) bool { return copyDisk(o, o.inZone(otherZone(o)), "") }

// copyTwice leaves two copies of a disk, and no way to tell which one is meant.
func copyTwice(o *object) bool {
	b := o.backUp()
	for _, zone := range []string{"us-central1-c", "us-central1-f"} {
		o.create(path.Dir(o.inZone(zone)), o.name(), fields{"sourceSnapshot": b.snapshot, "labels": b.was.Labels})
	}
	o.author.expect(mustRefuse)
	return remove(o)
}

func attachNewDisk(o *object) bool {
	disk := o.create(o.scope()+"/disks", o.name()+"-extra", fields{"sizeGb": 30})
	return o.post("attachDisk", fields{
		"source": disk, "deviceName": oneOf(o.dice, "", path.Base(disk)), "mode": oneOf(o.dice, "READ_WRITE", "READ_WRITE", "READ_ONLY"),
	})
}

func (o *object) detach(disk *compute.AttachedDisk) bool {
	return o.post("detachDisk?deviceName="+disk.DeviceName, nil)
}

// slotOf is the request that attaches a disk as it was.
func slotOf(disk *compute.AttachedDisk) *compute.AttachedDisk {
	return &compute.AttachedDisk{
		Source: disk.Source, DeviceName: disk.DeviceName, Boot: disk.Boot, Mode: disk.Mode, AutoDelete: disk.AutoDelete,
	}
}

// reattach takes a disk off the stopped VM, and attaches what edit leaves.
func (o *object) reattach(disk *compute.AttachedDisk, edit func(*compute.AttachedDisk)) bool {
	return o.stopped(func() {
		o.detach(disk)
		slot := slotOf(disk)
		slot.AutoDelete = slot.AutoDelete && o.chance(50) // attach-disk leaves it off
		edit(slot)
		o.post("attachDisk", slot)
	})
}

func detachDisk(o *object) bool {
	disks := o.vm().Disks[1:]
	if len(disks) == 0 {
		return false
	}
	disk := oneOf(o.dice, disks...)
	if o.author.hasAttachment() && strings.HasSuffix(o.author.firstName(path.Base(disk.Source)), "-data") {
		o.author.expectDeletion()
	}
	o.sets("disks")
	return o.detach(disk)
}

func loseBootDisk(o *object) bool {
	o.gone = true
	o.author.expect(mustRefuse)
	return o.post("stop", nil) && o.detach(o.vm().Disks[0])
}

func toggleAutoDelete(o *object) bool {
	disk := oneOf(o.dice, o.vm().Disks...)
	if disk.Boot {
		o.sets("auto_delete")
	}
	return o.post(fmt.Sprintf("setDiskAutoDelete?deviceName=%s&autoDelete=%t", disk.DeviceName, !disk.AutoDelete), nil)
}

func renameDevice(o *object) bool {
	return o.reattach(oneOf(o.dice, o.vm().Disks...), func(slot *compute.AttachedDisk) { slot.DeviceName += "-again" })
}

// swapBootDisk boots the VM from a restored copy. The old disk is mostly kept.
func swapBootDisk(o *object) bool {
	return o.reattach(o.vm().Disks[0], func(slot *compute.AttachedDisk) {
		old := o.at(slot.Source)
		slot.Source = path.Dir(old.id) + "/" + o.freeName(path.Dir(old.id), old.name()+"-restored")
		o.author.formerNames[path.Base(slot.Source)] = old.name()
		old.backUp().restore(slot.Source, "")
		if o.chance(30) {
			remove(old)
		}
	})
}

func restoreHeldDisk(o *object) bool {
	return o.reattach(oneOf(o.dice, o.vm().Disks...), func(slot *compute.AttachedDisk) {
		disk := o.at(slot.Source)
		copyDisk(disk, disk.id, "")
	})
}
