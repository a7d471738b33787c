package gce

import (
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func snapshot(v schema.Version) schema.Type {
	sourceKey := keyOfCopy("source_disk_encryption_key", "", exactKey("kms_key_self_link", "6.30"), suppliedKey("raw_key", "", schema.Replace), suppliedKey("rsa_encrypted_key", "6.30", schema.Replace))
	sourceKey.WriteOnly = true
	// Not a Link: through a reference, replacing the disk would replace its backup.
	source := schema.Field{Name: "source_disk", Required: v.Before("7.17"), Computed: v.Since("7.17"), Same: sameNameOrPath, Declare: schema.Always}
	if v.Before("4.1") {
		source.Convert = cloud.Name
	}
	return schema.Type{
		Name: "google_compute_snapshot", Noun: "snapshot", Role: schema.Backup, Collection: "snapshots", Scope: "global",
		AtRisk: dataInSnapshot, Foreign: isScheduledSnapshot,
		Links:  schema.Links{Origins: []string{"source_disk", "zone"}},
		Gcloud: schema.Gcloud{Updates: []schema.Setter{setLabels}},
		Fields: append(immutable(
			source,
			schema.Field{Name: "zone", Computed: true, WriteOnly: true, Same: sameNameOrPath},
			schema.Field{Name: "source_instant_snapshot", Since: "7.17", WriteOnly: true, Same: sameNameOrPath},
			schema.Field{Name: "description"},
			schema.Field{Name: "chain_name", Since: "4.36"},
			schema.Field{Name: "snapshot_type", Since: "7.13"},
			schema.Field{Name: "storage_locations", Kind: schema.List, Computed: true},
			keyOfCopy("snapshot_encryption_key", "", exactKey("kms_key_self_link", ""), suppliedKey("raw_key", "", schema.Replace), suppliedKey("rsa_encrypted_key", "6.28", schema.Replace)),
			sourceKey,
			resourceManagerTags("7.38", schema.Replace),
		),
			schema.LabelsField(v),
			deletionPolicy(),
			schema.Field{Name: "disk_size_gb", Kind: schema.Number, Output: true, Unreported: true},
			creationTime(),
		),
	}
}

// keyOfCopy is an encryption key of a snapshot or an image.
func keyOfCopy(name, since string, fields ...schema.Field) schema.Field {
	return schema.Field{Name: name, Since: since, Kind: schema.Blocks, NotEmpty: true, Fields: append(fields, kmsAccount())}
}

func dataInSnapshot(snapshot cloud.Object) []string {
	return []string{fmt.Sprintf("snapshot %s of disk %s; a new one would hold today's data instead", cloud.Name(snapshot.ID), cloud.Name(snapshot.API.Attr("sourceDisk").Text()))}
}

func isScheduledSnapshot(snapshot cloud.Object, _ *cloud.Index) bool {
	return snapshot.API.Attr("autoCreated").True() || !snapshot.API.Attr("sourceSnapshotSchedulePolicy").IsEmpty() || isGKEs(snapshot)
}
