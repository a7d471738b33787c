package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func image(v schema.Version) schema.Type {
	key := func(name, since, suppliedSince string) schema.Field {
		return keyOfCopy(name, since, kmsKey(),
			suppliedKey("raw_key", suppliedSince, schema.Replace), suppliedKey("rsa_encrypted_key", suppliedSince, schema.Replace))
	}
	sourceKey := func(name string) schema.Field {
		field := key(name, "6.30", "")
		field.WriteOnly = true
		return field
	}
	return schema.Type{
		Name: "google_compute_image", Noun: "image", Role: schema.Backup, Collection: "images", Scope: "global", Foreign: madeByGKE,
		Links:  schema.Links{Origins: []string{"source_disk", "source_image", "source_snapshot"}},
		Gcloud: schema.Gcloud{Updates: []schema.Setter{setLabels, setText("description", "--description"), setText("family", "--family")}},
		AtRisk: func(image cloud.Object) []string {
			return []string{"image " + cloud.Name(image.ID) + "; a new one would hold what its source holds today"}
		},
		Fields: append(immutable(
			schema.Field{Name: "description"},
			schema.Field{Name: "family"},
			// Not Links: through a reference, replacing the source would replace the image.
			schema.Field{Name: "source_disk", Same: sameNameOrPath},
			schema.Field{Name: "source_image", Same: sameNameOrPath},
			schema.Field{Name: "source_snapshot", Same: sameNameOrPath},
			schema.Field{Name: "raw_disk", Kind: schema.Blocks, WriteOnly: true, Fields: []schema.Field{
				{Name: "source", Required: true},
				{Name: "container_type", Default: value.String("TAR")},
				{Name: "sha1", Same: sameSince(v, "6.27", sameBase64)},
			}},
			schema.Field{Name: "disk_size_gb", Kind: schema.Number, Computed: true},
			schema.Field{Name: "storage_locations", Since: "4.66", Kind: schema.List, Computed: true},
			schema.Field{Name: "licenses", Kind: schema.List, Computed: true, Unreported: true, Same: sameNameOrPath},
			schema.Field{Name: "guest_os_features", Kind: schema.BlockSet, Computed: true, Unreported: true, Declare: never, Fields: []schema.Field{
				{Name: "type", Required: true},
			}},
			secureBootKeys(),
			key("image_encryption_key", "4.48", "6.28"),
			sourceKey("source_disk_encryption_key"), sourceKey("source_image_encryption_key"), sourceKey("source_snapshot_encryption_key"),
			resourceManagerTags("7.31", schema.Replace),
		), schema.LabelsField(v), deletionPolicy(), creationTime()),
	}
}

func secureBootKeys() schema.Field {
	field := schema.Field{Name: "shielded_instance_initial_state", Since: "6.27", Kind: schema.Blocks, NotEmpty: true, Computed: true, Unreported: true, Declare: never}
	for _, name := range []string{"pk", "keks", "dbs", "dbxs"} {
		field.Fields = append(field.Fields, schema.Field{Name: name, Kind: schema.Blocks, NotEmpty: true, Fields: []schema.Field{
			{Name: "content", Required: true, Same: sameBase64},
			{Name: "file_type"},
		}})
	}
	return field
}

var toBareBase64 = strings.NewReplacer("+", "-", "/", "_", "=", "", "\n", "", "\r", "")

// sameBase64 ignores the alphabet, padding and line breaks.
func sameBase64(config, state string) bool {
	return toBareBase64.Replace(config) == toBareBase64.Replace(state)
}
