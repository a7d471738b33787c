package gce

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func disk(v schema.Version) schema.Type {
	sameType := sameNameOrPath
	if v.Since("5.30") {
		sameType = sameName
	}
	t := anyDisk(v, sameType)
	t.Name, t.Scope, t.Counterpart = "google_compute_disk", "zones", "google_compute_region_disk"
	t.Fields = append(slices.Concat(t.Fields, diskKeys(kmsKey())),
		schema.Field{Name: "provisioned_iops", ActionOf: iopsChange(v, "4.70")},
		schema.Field{Name: "storage_pool", Convert: cloud.Name, Same: sameName},
		schema.Field{Name: "source_instant_snapshot", Same: sameNameOrPath, Ignore: ignoreSelf("source_instant_snapshot"), Unwanted: isOmitted},
		schema.Field{Name: "architecture", WriteOnly: true},
		schema.Field{Name: "source_storage_object", WriteOnly: true},
	)
	return t
}

// anyDisk is what zonal and regional disks share.
func anyDisk(v schema.Version, sameType func(config, state string) bool) schema.Type {
	return schema.Type{
		Noun: "disk", Role: schema.Disk, Collection: "disks", Joins: []string{"instances"},
		NumericID: "disk_id", Identity: diskIdentity(),
		Stateful: true, AtRisk: dataOnDisk, Foreign: belongsToVM,
		Gcloud: diskGcloud(),
		Links: schema.Links{
			Origins: []string{"image", "snapshot", "source_disk"},
			Remote:  []string{"async_primary_disk.disk"},
			Local:   map[string]string{"async_primary_disk.disk": "disks"},
		},
		NotCompared: betaOnly("resource_policies", "interface", "multi_writer"),
		Fields: []schema.Field{
			{Name: "type", Convert: cloud.Name, Same: sameType},
			{Name: "size", API: "sizeGb", Declare: schema.Always, Unwanted: shrinks, ActionOf: func(c schema.Change) schema.Action {
				// The provider reads a size that only the apply tells as 0.
				if shrinks(c) || c.Config.IsAfterApply() {
					return schema.Replace
				}
				return schema.Update
			}},
			diskImage(v),
			{Name: "snapshot", API: "sourceSnapshot", Same: sameNameOrPath, Ignore: ignoreOrigin, Unwanted: isOmitted},
			{Name: "source_disk", Link: schema.Path, Ignore: ignoreSelf("source_disk"),
				Same: func(config, state string) bool { return strings.HasSuffix(state, cloud.Relative(config)) }},
			{Name: "physical_block_size_bytes", Declare: schema.Unless("4096")},
			{Name: "licenses", Unreported: true, Same: sameNameOrPath},
			{Name: "guest_os_features", Unreported: true, Declare: never},
			{Name: "async_primary_disk", Fields: []schema.Field{{Name: "disk", Same: samePath, Link: schema.Path}}},
			{Name: "create_snapshot_before_destroy", WriteOnly: true},
			{Name: "create_snapshot_before_destroy_prefix", WriteOnly: true},
			output("disk_id", "id"),
			output("users", ""),
			creationTime(),
		},
	}
}

func diskGcloud() schema.Gcloud {
	return schema.Gcloud{
		Updates: []schema.Setter{
			setLabels,
			schema.SetThrough(schema.SetPerformance, "provisioned_iops", "provisioned_throughput"),
			setText("access_mode", "--access-mode").Unremovable().Alone(),
			schema.SetThrough(schema.ResizeDisk, "size"),
			schema.NeverSet("snapshot image source_disk source_instant_snapshot", "the disk was made anew, and the one before it is gone"),
		},
		Create: schema.Flags{
			"type":                         {Name: "--type", Form: schema.AsName},
			"sizeGb":                       {Name: "--size", Spell: inUnit("GB")},
			"description":                  {Name: "--description"},
			"labels":                       {Name: "--labels", Form: schema.AsDict},
			"provisionedIops":              {Name: "--provisioned-iops", Usual: "0"},
			"provisionedThroughput":        {Name: "--provisioned-throughput", Usual: "0"},
			"accessMode":                   {Name: "--access-mode", Usual: "READ_WRITE_SINGLE"},
			"enableConfidentialCompute":    onlyIfOn("--confidential-compute"),
			"diskEncryptionKey.kmsKeyName": {Name: "--kms-key", Spell: func(version value.Value) string { return keyOf(version.Text()) }},
		}.Passing(`kind id name zone selfLink status users labelFingerprint creationTimestamp lastAttachTimestamp lastDetachTimestamp
			satisfiesPzi satisfiesPzs resourceStatus options locationHint licenses licenseCodes guestOsFeatures architecture resourcePolicies
			sourceImage sourceImageId sourceImageEncryptionKey sourceSnapshot sourceSnapshotId sourceSnapshotEncryptionKey
			sourceDisk sourceDiskId sourceInstantSnapshot sourceInstantSnapshotId sourceStorageObject physicalBlockSizeBytes
			sourceMachineImage sourceMachineImageId sourceMachineImageDiskDeviceName sourceMachineImageEncryptionKey
			sourceConsistencyGroupPolicy sourceConsistencyGroupPolicyId`),
	}
}

func diskImage(v schema.Version) schema.Field {
	return schema.Field{
		Name: "image", API: "sourceImage", Same: sameImage(v), Link: schema.Path,
		Unwanted: func(c schema.Change) bool { return c.Live.IsEmpty() || isOmitted(c) },
		Endless:  misreadImage,
		Ignore: func(c schema.Change) []string {
			if misreadImage(c) != "" {
				return ignoreMisreadImage(c)
			}
			// A public image is a recipe that lasts; a copy's origin is not.
			if !c.Live.IsEmpty() && cloud.ParseID(c.Live.Text()).Project != cloud.ParseID(c.ID).Project {
				return nil
			}
			return ignoreOrigin(c)
		},
	}
}

// ignoreOrigin keeps a restored disk safe from the deletion of its snapshot.
func ignoreOrigin(c schema.Change) []string {
	if !c.Block.Live.Has("image") {
		return []string{"snapshot"}
	}
	return []string{"snapshot", "image"}
}

func ignoreSelf(name string) func(schema.Change) []string {
	return func(schema.Change) []string { return []string{name} }
}

func isOmitted(c schema.Change) bool { return c.Config.IsEmpty() }

func never(schema.Change) bool { return false }

func iopsChange(v schema.Version, updatableSince string) func(schema.Change) schema.Action {
	return func(c schema.Change) schema.Action {
		if strings.Contains(c.Block.Live.Attr("type").Text(), "hyperdisk") && v.Since(updatableSince) {
			return schema.Update
		}
		return schema.Replace
	}
}

func dataOnDisk(disk cloud.Object) []string {
	lost := fmt.Sprintf("all data on disk %s (%s GB)", cloud.Name(disk.ID), disk.API.Attr("sizeGb").Text())
	if users := disk.API.Attr("users").MapStrings(cloud.Name).Texts(); len(users) > 0 {
		lost += "; Terraform first detaches it from VM " + strings.Join(users, ", ")
	}
	return []string{lost}
}

// belongsToVM holds for boot disks, which their VM's block describes, and for
// the disks of VMs that themselves belong to something else.
func belongsToVM(disk cloud.Object, live *cloud.Index) bool {
	return isGKEs(disk) || slices.ContainsFunc(disk.API.Attr("users").Texts(), func(user string) bool {
		vm := cloud.Object{ID: cloud.Relative(user), API: live.Get(user)}
		return bootDiskOf(vm) == disk.ID || isGroupMember(vm, live)
	})
}

func bootDiskOf(vm cloud.Object) string {
	return cloud.Relative(where(vm.API.Attr("disks"), isBoot).Get("0.source").Text())
}
