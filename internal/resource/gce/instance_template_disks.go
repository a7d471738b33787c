package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func templateDisks(v schema.Version) schema.Field {
	keyLink := schema.Field{Name: "kms_key_self_link", Required: v.Before("6.33")}
	sourceKey := func(name string) schema.Field {
		return schema.Field{Name: name, Since: "4.48", Kind: schema.Blocks, WriteOnly: true, Fields: []schema.Field{
			keyLink, kmsAccount(), suppliedKey("raw_key", "6.33", schema.Replace), suppliedKey("rsa_encrypted_key", "6.33", schema.Replace),
		}}
	}
	const recipe = "initializeParams."
	return schema.Field{Name: "disk", Kind: schema.Blocks, Required: true, Read: disksInRecordedOrder, Fields: []schema.Field{
		spelledAs(sameImageName, schema.Field{
			Name: "source_image", Computed: true, Read: templateImage, Declare: schema.Always, Same: func(config, state string) bool {
				return sameImageName(config, state) && (v.Before("6.39") || !isOnOtherHost(config) || strings.Contains(config, "/family/"))
			},
		}),
		{Name: "source_snapshot", Since: "4.48", WriteOnly: true},
		{Name: "source"},
		{Name: "boot", Kind: schema.Bool, Computed: true, Declare: schema.Unless("false")},
		{Name: "auto_delete", Kind: schema.Bool, Default: value.Bool(true)},
		{Name: "device_name", Computed: true, Declare: isChosenDeviceName},
		{Name: "type", Computed: true, Declare: schema.Unless("PERSISTENT")},
		{Name: "mode", Computed: true, Declare: schema.Unless("READ_WRITE")},
		{Name: "interface", Computed: true, Declare: schema.Unless("SCSI")},
		{Name: "disk_name", API: recipe + "diskName"},
		{Name: "disk_type", API: recipe + "diskType", Computed: true, Declare: schema.Unless("pd-standard")},
		{Name: "disk_size_gb", Kind: schema.Number, Computed: true, Read: templateDiskSize, Declare: schema.Unless("0")},
		{Name: "provisioned_iops", Since: "4.79", API: recipe + "provisionedIops", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
		{Name: "provisioned_throughput", Since: "6.8", API: recipe + "provisionedThroughput", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
		{Name: "labels", API: recipe + "labels", Kind: schema.Map},
		{Name: "resource_manager_tags", Since: "5.11", API: recipe + "resourceManagerTags", Kind: schema.Map},
		{Name: "resource_policies", Since: "3.57", API: recipe + "resourcePolicies", Kind: schema.List, Same: sameName, Link: schema.BareName},
		{Name: "storage_pool", Since: "7.23", API: recipe + "storagePool", Convert: cloud.Name, Same: sameName},
		{Name: "architecture", Since: "6.35", Computed: true, WriteOnly: true},
		{Name: "guest_os_features", Since: "6.35", Kind: schema.List, Read: guestFeatures},
		{Name: "disk_encryption_key", Kind: schema.Blocks, Fields: []schema.Field{
			{Name: keyLink.Name, API: "kmsKeyName", Required: keyLink.Required, Same: samePath},
			{Name: "kms_key_service_account", Since: "6.33", WriteOnly: true},
		}},
		sourceKey("source_image_encryption_key"),
		sourceKey("source_snapshot_encryption_key"),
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
