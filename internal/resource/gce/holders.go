package gce

import (
	"path"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// HoldersInTheWay lists the VMs that keep a new google_compute_attached_disk, with
// this id and these arguments, from being made. A disk has readers only, or one writer.
func HoldersInTheWay(resourceType, id string, config value.Value, live *cloud.Index) []string {
	if resourceType != "google_compute_attached_disk" || id == "" {
		return nil
	}
	vm := cloud.ParseID(path.Dir(id))
	diskID := schema.Place{Project: vm.Project, Zone: vm.Place}.ID(value.Null, "zones", "disks", config.Attr("disk"))
	disk := live.Get(diskID)
	if disk.Attr("multiWriter").True() || disk.Attr("accessMode").Text() == "READ_WRITE_MANY" {
		return nil
	}
	return slices.DeleteFunc(disk.Attr("users").MapStrings(cloud.Relative).Texts(), func(user string) bool {
		isReadOnly := slices.ContainsFunc(live.Get(user).Attr("disks").Items(), func(held value.Value) bool {
			return cloud.Relative(held.Attr("source").Text()) == diskID && held.Attr("mode").Text() == "READ_ONLY"
		})
		return user == vm.String() || (isReadOnly && config.Attr("mode").Text() == "READ_ONLY")
	})
}
