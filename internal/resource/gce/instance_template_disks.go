package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func templateDisks(v schema.Version) schema.Field {
	const recipe = "initializeParams."
	return schema.Field{Name: "disk", Read: disksInRecordedOrder, Fields: []schema.Field{
		spelledAs(sameImageName, schema.Field{
			Name: "source_image", Read: templateImage, Declare: schema.Always, Same: func(config, state string) bool {
				return sameImageName(config, state) && (v.Before("6.39") || !isOnOtherHost(config) || strings.Contains(config, "/family/"))
			},
		}),
		{Name: "source_snapshot", WriteOnly: true},
		{Name: "boot", Declare: schema.Unless("false")},
		{Name: "device_name", Declare: isChosenDeviceName},
		{Name: "type", Declare: schema.Unless("PERSISTENT")},
		{Name: "mode", Declare: schema.Unless("READ_WRITE")},
		{Name: "interface", Declare: schema.Unless("SCSI")},
		{Name: "disk_name", API: recipe + "diskName"},
		{Name: "disk_type", API: recipe + "diskType", Declare: schema.Unless("pd-standard")},
		{Name: "disk_size_gb", Read: templateDiskSize, Declare: schema.Unless("0")},
		{Name: "provisioned_iops", API: recipe + "provisionedIops", Declare: schema.Unless("0")},
		{Name: "provisioned_throughput", API: recipe + "provisionedThroughput", Declare: schema.Unless("0")},
		{Name: "labels", API: recipe + "labels"},
		{Name: "resource_manager_tags", API: recipe + "resourceManagerTags"},
		{Name: "resource_policies", API: recipe + "resourcePolicies", Same: sameName, Link: schema.BareName},
		{Name: "storage_pool", API: recipe + "storagePool", Convert: cloud.Name, Same: sameName},
		{Name: "architecture", WriteOnly: true},
		{Name: "guest_os_features", Read: guestFeatures},
		{Name: "disk_encryption_key", Fields: []schema.Field{
			{Name: "kms_key_self_link", API: "kmsKeyName", Same: samePath},
			{Name: "kms_key_service_account", WriteOnly: true},
		}},
		{Name: "source_image_encryption_key", WriteOnly: true},
		{Name: "source_snapshot_encryption_key", WriteOnly: true},
	}}
}

// disksInRecordedOrder undoes any reordering by the API, going by device names.
func disksInRecordedOrder(s schema.Source) value.Value {
	disks, recorded := s.API.Attr("disks"), each(s.Prior.Attr("disk"), "device_name").Texts()
	position := func(disk value.Value) int { return slices.Index(recorded, disk.Attr("deviceName").Text()) }
	if disks.Len() != len(recorded) || slices.ContainsFunc(disks.Items(), func(disk value.Value) bool { return position(disk) < 0 }) {
		return disks
	}
	return value.List(slices.SortedStableFunc(slices.Values(disks.Items()), func(a, b value.Value) int { return position(a) - position(b) })...)
}

// isOnOtherHost holds for a link that the provider does not cut down to its path.
func isOnOtherHost(link string) bool { return strings.HasPrefix(link, "https://compute.") }

func templateImage(s schema.Source) value.Value {
	image := s.API.Get("initializeParams.sourceImage").Text()
	if !isOnOtherHost(image) {
		image = cloud.Relative(image)
	}
	if strings.HasPrefix(image, "global/") {
		image = "projects/" + cloud.ParseID(s.Object.ID).Project + "/" + image
	}
	return value.String(image)
}

// sameImageName holds when a configured image or family can resolve to the
// recorded one. Unlike a disk's, a template's family never equals an image in it.
func sameImageName(config, state string) bool {
	project, name, mayBeImage, mayBeFamily := parseImage(config)
	recordedProject, recordedName, isImage, isFamily := parseImage(state)
	return name == recordedName && (project == "" || project == recordedProject) && ((mayBeImage && isImage) || (mayBeFamily && isFamily))
}

func templateDiskSize(s schema.Source) value.Value {
	size := s.API.Attr("diskSizeGb").Or(s.API.Get("initializeParams.diskSizeGb"))
	if size.IsNull() && isScratch(s.API) {
		return value.Int(localSSDSize)
	}
	return size
}
