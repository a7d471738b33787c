package gce

import "gcedrift/internal/resource/schema"

func regionDisk(v schema.Version) schema.Type {
	t := anyDisk(v, sameNameOrPath)
	t.Name, t.Scope, t.Counterpart = "google_compute_region_disk", "regions", "google_compute_disk"
	t.Fields = append(append(t.Fields, diskKeys(exactKey("kms_key_name"))...),
		link("replica_zones", schema.BareName),
		schema.Field{Name: "provisioned_iops", ActionOf: iopsChange(v, "6.46")},
	)
	return t
}
