package gce

import (
	"slices"
	"sort"
	"strings"
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

var lastSnapshots = cloud.Derived[map[string]cloud.Object]{Build: func(live *cloud.Index) map[string]cloud.Object {
	byDisk := map[string]cloud.Object{}
	for _, id := range live.IDs("snapshots") {
		snapshot := cloud.Object{ID: id, API: live.Get(id)}
		if disk := cloud.Relative(snapshot.API.Attr("sourceDisk").Text()); isUsable(snapshot) && !Creation(snapshot).Before(Creation(byDisk[disk])) {
			byDisk[disk] = snapshot
		}
	}
	return byDisk
}}

func isUsable(snapshot cloud.Object) bool {
	return !slices.Contains([]string{"FAILED", "DELETING"}, snapshot.API.Attr("status").Text())
}

// NewestSnapshot is the newest snapshot of a disk. Its ID is "" if there is none.
func NewestSnapshot(disk string, live *cloud.Index) cloud.Object { return lastSnapshots.Of(live)[disk] }

// LastSnapshotOf names the newest snapshot of a disk, or of the boot disk named after a VM. It is "" if there is none.
func LastSnapshotOf(id string, live *cloud.Index) (name string, taken time.Time) {
	snapshot := lastSnapshots.Of(live)[strings.Replace(id, "/instances/", "/disks/", 1)]
	return cloud.Name(snapshot.ID), Creation(snapshot)
}

// copiedDisks are the disks that were restored from a snapshot or cloned, oldest first.
var copiedDisks = cloud.Derived[[]cloud.Object]{Build: func(live *cloud.Index) []cloud.Object {
	var copies []cloud.Object
	for _, id := range live.IDs("disks") {
		if disk := live.Get(id); !disk.Attr("sourceSnapshotId").Or(disk.Attr("sourceSnapshot")).Or(disk.Attr("sourceDisk")).IsEmpty() {
			copies = append(copies, cloud.Object{ID: id, API: disk})
		}
	}
	slices.SortStableFunc(copies, func(a, b cloud.Object) int { return Creation(a).Compare(Creation(b)) })
	return copies
}}

// CopiesSince lists, in the project of an id, the first disks that were copied after a time, or the VMs that boot from them.
func CopiesSince(t *schema.Type, id string, since time.Time, live *cloud.Index) []cloud.Object {
	// Every missing resource asks, so the work for each is bounded.
	const most = 50
	copies := copiedDisks.Of(live)
	copies = copies[sort.Search(len(copies), func(i int) bool { return !Creation(copies[i]).Before(since) }):]
	var found []cloud.Object
	for _, object := range copies[:min(len(copies), most)] {
		if t.Collection != "disks" {
			disk := object.ID
			if object = t.Find(cloud.Relative(object.API.Get("users.0").Text()), live); bootDiskOf(object) != disk {
				continue
			}
		}
		if at := cloud.ParseID(object.ID); at.Project == cloud.ProjectOf(id) && at.Scope == t.Scope && (t.Foreign == nil || !t.Foreign(object, live)) {
			found = append(found, object)
		}
	}
	return found
}
