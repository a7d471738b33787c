package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func instantSnapshot(schema.Version) schema.Type {
	return anyInstantSnapshot("google_compute_instant_snapshot", "zones")
}

func regionInstantSnapshot(schema.Version) schema.Type {
	return anyInstantSnapshot("google_compute_region_instant_snapshot", "regions")
}

func anyInstantSnapshot(name, scope string) schema.Type {
	return schema.Type{
		Name: name, Noun: "instant snapshot", Role: schema.Backup, Collection: "instantSnapshots", Scope: scope, Foreign: madeByGKE,
		Links: schema.Links{Origins: []string{"source_disk"}},
		AtRisk: func(snapshot cloud.Object) []string {
			return []string{"the data in instant snapshot " + cloud.Name(snapshot.ID)}
		},
		// Not a Link: through a reference, replacing the disk would replace its backup.
		Fields: []schema.Field{{Name: "source_disk", Same: sameNameOrPath}, output("disk_size_gb", ""), creationTime()},
	}
}
