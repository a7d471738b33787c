package gce

import (
	"fmt"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func snapshot(v schema.Version) schema.Type {
	// Not a Link: through a reference, replacing the disk would replace its backup.
	source := schema.Field{Name: "source_disk", Same: sameNameOrPath, Declare: schema.Always}
	if v.Before("4.1") {
		source.Convert = cloud.Name
	}
	return schema.Type{
		Name: "google_compute_snapshot", Noun: "snapshot", Role: schema.Backup, Collection: "snapshots", Scope: "global",
		AtRisk: dataInSnapshot, Foreign: isScheduledSnapshot,
		Links:  schema.Links{Origins: []string{"source_disk", "zone"}},
		Gcloud: schema.Gcloud{Updates: []schema.Setter{setLabels}},
		Amend:  dropEmptyBlocks,
		Fields: []schema.Field{
			source,
			{Name: "zone", WriteOnly: true, Same: sameNameOrPath},
			{Name: "source_instant_snapshot", WriteOnly: true, Same: sameNameOrPath},
			{Name: "snapshot_encryption_key", Fields: []schema.Field{exactKey("kms_key_self_link")}},
			{Name: "source_disk_encryption_key", WriteOnly: true},
			output("disk_size_gb", ""),
			creationTime(),
		},
	}
}

func dataInSnapshot(snapshot cloud.Object) []string {
	return []string{fmt.Sprintf("snapshot %s of disk %s; a new one would hold today's data instead", cloud.Name(snapshot.ID), cloud.Name(snapshot.API.Attr("sourceDisk").Text()))}
}

func isScheduledSnapshot(snapshot cloud.Object, _ *cloud.Index) bool {
	return snapshot.API.Attr("autoCreated").True() || !snapshot.API.Attr("sourceSnapshotSchedulePolicy").IsEmpty() || isGKEs(snapshot)
}
