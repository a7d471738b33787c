package runbook

import (
	"slices"
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

// forever is when a disk was last written if it still may be, or if the cloud does not say.
var forever = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// timeOf is the zero time for a timestamp that is absent.
func timeOf(object value.Value, field string) time.Time {
	parsed, _ := time.Parse(time.RFC3339, object.Attr(field).Text())
	return parsed
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func isStopped(vm value.Value) bool { return vm.Attr("status").Text() == "TERMINATED" }

// writtenUntil is the time after which nothing can have written to a disk: its last attachment, or
// if later, the time when it was detached or its VM last ran. The VM is null if there is none.
func writtenUntil(disk, vm value.Value) time.Time {
	attached, detached := timeOf(disk, "lastAttachTimestamp"), timeOf(disk, "lastDetachTimestamp")
	if len(usersOf(disk)) > 0 || detached.Before(attached) {
		detached = forever
	}
	ran := latest(timeOf(vm, "lastStartTimestamp"), timeOf(vm, "lastStopTimestamp"))
	if !isStopped(vm) || ran.IsZero() {
		ran = forever
	}
	return latest(attached, slices.MinFunc([]time.Time{ran, detached}, time.Time.Compare))
}

// lastWrite is writtenUntil for a disk of a VM that moves. A deleted VM takes its times with it. But a
// script gives a copy to a VM only after it has checked those times, and has taken the boot disk from
// the old VM or deleted that. So a copy that was attached after that is as good as it was then.
func (r *reviewer) lastWrite(j Job, c Copy, old value.Value) time.Time {
	disk := r.get(c.From)
	for _, witness := range j.Disks {
		original, handedOver := r.get(witness.From), timeOf(r.get(witness.To), "lastAttachTimestamp")
		isWitness := witness == c || slotOf(j.VM.Slots, witness.From).Boot
		if old.IsNull() && isWitness && !original.IsNull() && !handedOver.Before(writtenUntil(original, old)) {
			return latest(timeOf(disk, "lastAttachTimestamp"), timeOf(original, "lastAttachTimestamp"))
		}
	}
	return writtenUntil(disk, old)
}

func isSnapshotOf(snapshot, disk value.Value, written time.Time) bool {
	return snapshot.Attr("status").Text() == "READY" && snapshot.Attr("sourceDiskId").Text() == disk.Attr("id").Text() &&
		!timeOf(snapshot, "creationTimestamp").Before(written)
}

// freshness goes by numeric ids, since a snapshot that is taken again keeps its name.
func (r *reviewer) freshness(c Copy, written time.Time) (isSnapshotted, isCopied bool) {
	snapshot, made := r.get(c.Snapshot), r.get(c.To)
	isSnapshotted = isSnapshotOf(snapshot, r.get(c.From), written)
	isRestored := made.Attr("status").Text() == "READY" && made.Attr("sourceSnapshotId").Text() == snapshot.Attr("id").Text()
	return isSnapshotted, isSnapshotted && isRestored
}

// checkOurs tells a copy from another disk of its name. One whose snapshot is gone may no longer name it.
func (r *reviewer) checkOurs(c Copy, made value.Value) {
	source := cloud.Relative(made.Attr("sourceSnapshot").Text())
	if isInUse := len(usersOf(made)) > 0; source != c.Snapshot && (source != "" || !isInUse || made.Attr("sourceSnapshotId").IsEmpty()) {
		r.block("%s exists, and this runbook did not make it. Delete or rename it, and run this again.", c.To)
	}
}

// copyDisk lists what it takes to have a copy with all that was written, and reports whether there is one.
func (r *reviewer) copyDisk(c Copy, vm string, written time.Time) bool {
	disk, snapshot, made := r.get(c.From), r.get(c.Snapshot), r.get(c.To)
	r.hasBegun, r.hasOriginals = r.hasBegun || !snapshot.IsNull(), true
	switch {
	case disk.Attr("id").Text() != c.Number:
		r.block("%s was deleted or made anew since the runbook was written. Its snapshots and its copy are left as they are.", c.From)
	case diskDigest(disk) != c.Settings:
		r.block("The settings of %s have changed since the runbook was written. %s", c.From, planAgain)
	case otherUser(disk, vm) != "":
		r.block("%s is attached to %s. %s", c.From, otherUser(disk, vm), planAgain)
	}
	isSnapshotted, isCopied := r.freshness(c, written)
	if !made.IsNull() && !isCopied {
		r.checkOurs(c, made)
		if len(usersOf(made)) > 0 || !made.Attr("lastAttachTimestamp").IsEmpty() {
			r.block("Both %s and its copy %s may have been written to. If the copy holds nothing that you need, delete it and run this again.",
				c.From, c.To)
		}
		r.due(true, discard.of(c.To))
	}
	r.due(!snapshot.IsNull() && !isSnapshotted, discard.of(c.Snapshot))
	r.due(!isSnapshotted, create.of(c.Snapshot))
	r.due(!isCopied, create.of(c.To))
	r.due(!isCopied, outdated)
	return isCopied
}
