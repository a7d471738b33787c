package gce

import (
	"cmp"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

// Holds lists the ids of the objects that a state entry of a type that is not
// compared stands for. A VM that may be in any zone of a region is placed in the region.
func Holds(resourceType string, attrs value.Value) []string {
	vm := func(scope, attribute string) []string {
		// A per-instance config may have its place only in its id, PROJECT/PLACE/GROUP/VM.
		place := cmp.Or(attrs.Attr(attribute).Text(), strings.Split(attrs.Attr("id").Text()+"/", "/")[1])
		return []string{cloud.ID{
			Project: attrs.Attr("project").Text(), Scope: scope, Place: cloud.Name(place),
			Collection: "instances", Name: cloud.Name(attrs.Attr("name").Text()),
		}.String()}
	}
	switch {
	case resourceType == "google_workbench_instance" || resourceType == "google_notebooks_instance":
		// Other services have ids of this shape too, for instances that are no VMs.
		if id := cloud.ParseID(attrs.Attr("id").Text()); id.Name != "" {
			id.Scope = "zones"
			return []string{id.String()}
		}
		return vm("zones", "location")
	case resourceType == "google_compute_per_instance_config":
		return vm("zones", "zone")
	case resourceType == "google_compute_region_per_instance_config":
		return vm("regions", "region")
	case strings.Contains(resourceType, "_iam_") || resourceType == "google_compute_disk_async_replication":
		// These borrow the id of the object that they are about.
		return nil
	}
	var ids []string
	for _, name := range []string{"id", "self_link"} {
		// An id that goes on past the name is that of a part, such as a named port.
		link := cloud.Relative(attrs.Attr(name).Text())
		if id := cloud.ParseID(link); id.Name != "" && id.String() == link {
			ids = append(ids, link)
		}
	}
	return ids
}

// OwnDisks lists the disks that were made with a VM, as opposed to attached to it later.
func OwnDisks(vm cloud.Object) []string {
	var ids []string
	for _, disk := range vm.API.Attr("disks").Items() {
		source := cloud.Relative(disk.Attr("source").Text())
		if source != "" && (isBoot(disk) || disk.Attr("autoDelete").True() || strings.HasPrefix(cloud.Name(source), cloud.Name(vm.ID)+"-")) {
			ids = append(ids, source)
		}
	}
	return ids
}
