package gce

import (
	"path"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func attachedDisk(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_attached_disk", Noun: "disk attachment", Role: schema.DiskAttachment, Collection: "instances", Scope: "zones",
		Links: schema.Links{Local: map[string]string{"instance": "instances", "disk": "disks"}},
		Gcloud: schema.Gcloud{
			Restore: schema.AttachDisk, Updates: []schema.Setter{schema.SetThrough(schema.ReattachDisk, "device_name", "mode")},
		},
		Part: &schema.Part{
			Template: "projects/{project}/zones/{zone}/instances/{instance}/{disk}",
			InTheWay: holdersOfDisk,
			ID: func(attrs value.Value, defaults schema.Place) string {
				vm, disk := defaults.ID(attrs, "zones", "instances", attrs.Attr("instance")), attrs.Attr("disk").Text()
				if vm == "" || disk == "" {
					return ""
				}
				return vm + "/" + cloud.Name(disk)
			},
			Owner: path.Dir,
			List: func(vm cloud.Object, _ *cloud.Index) []cloud.Object {
				var parts []cloud.Object
				for _, disk := range where(vm.API.Attr("disks"), isData).Items() {
					parts = append(parts, cloud.Object{ID: vm.ID + "/" + cloud.Name(disk.Attr("source").Text()), API: disk})
				}
				return parts
			},
			Follow: func(id string, attrs value.Value, moved func(string) string) string {
				vm := cloud.ParseID(path.Dir(id))
				disk := schema.Place{Project: vm.Project, Zone: vm.Place}.ID(value.Null, "zones", "disks", attrs.Attr("disk"))
				return moved(vm.String()) + "/" + cloud.Name(moved(disk))
			},
			ListedIn: "attached_disk",
			Entry:    func(_ string, attrs value.Value) value.Value { return attrs.With("source", attrs.Attr("disk")) },
		},
		Fields: append(ownerPlaceFields("zone", path.Dir),
			schema.Field{Name: "instance", Same: sameNameOrPath, Link: schema.NameOrPath,
				Read: func(s schema.Source) value.Value { return value.String(path.Dir(s.Object.ID)) }},
			schema.Field{Name: "disk", API: "source", Convert: cloud.Relative, Same: sameNameOrPath, Link: schema.NameOrPath},
			schema.Field{Name: "device_name", Declare: isChosenDeviceName},
			schema.Field{Name: "interface", WriteOnly: true},
		),
	}
}

// holdersOfDisk lists the VMs that keep a new attachment from being made. A disk has readers only, or one writer.
func holdersOfDisk(id string, config value.Value, live *cloud.Index) []string {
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
