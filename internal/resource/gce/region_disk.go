package gce

import "gcedrift/internal/resource/schema"

func regionDisk(v schema.Version) schema.Type {
	t := anyDisk(v, sameNameOrPath)
	t.Name, t.Scope = "google_compute_region_disk", "regions"
	tuning := v.ReplacesBefore("6.46", schema.Update)
	t.Fields = append(t.Fields,
		schema.Field{Name: "replica_zones", Kind: schema.List, Required: true, Same: sameNameOrPath, Link: schema.BareName, Action: schema.Replace},
		diskImage(v, "7.32"),
		schema.Field{Name: "disk_id", Since: "6.33", API: "id", Output: true, Unreported: true},
		schema.Field{Name: "provisioned_iops", Since: "6.44", Kind: schema.Number, Computed: true, ActionOf: iopsChange(v, "6.46")},
		schema.Field{Name: "provisioned_throughput", Since: "6.44", Kind: schema.Number, Computed: true, Action: tuning},
		schema.Field{Name: "access_mode", Since: "6.42", Computed: true},
		diskKey("disk_encryption_key", "", exactKey("kms_key_name", "4.28"), suppliedKey("rsa_encrypted_key", "6.25", schema.Replace)),
		diskKey("source_image_encryption_key", "7.32", exactKey("kms_key_name", ""), kmsAccount(), suppliedKey("rsa_encrypted_key", "", schema.Replace)),
		diskKey("source_snapshot_encryption_key", ""),
	)
	return t
}
