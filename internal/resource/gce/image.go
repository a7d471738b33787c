package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func image(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_image", Noun: "image", Role: schema.Backup, Collection: "images", Scope: "global", Foreign: madeByGKE,
		Links:  schema.Links{Origins: []string{"source_disk", "source_image", "source_snapshot"}},
		Gcloud: schema.Gcloud{Updates: []schema.Setter{setLabels, setText("description", "--description"), setText("family", "--family")}},
		AtRisk: func(image cloud.Object) []string {
			return []string{"image " + cloud.Name(image.ID) + "; a new one would hold what its source holds today"}
		},
		Amend: dropEmptyBlocks,
		Fields: []schema.Field{
			// Not Links: through a reference, replacing the source would replace the image.
			{Name: "source_disk", Same: sameNameOrPath},
			{Name: "source_image", Same: sameNameOrPath},
			{Name: "source_snapshot", Same: sameNameOrPath},
			{Name: "raw_disk", WriteOnly: true, Fields: []schema.Field{{Name: "sha1", Same: sameSince(v, "6.27", sameBase64)}}},
			{Name: "licenses", Unreported: true, Same: sameNameOrPath},
			{Name: "guest_os_features", Unreported: true, Declare: never},
			secureBootKeys(),
			{Name: "image_encryption_key", Fields: []schema.Field{kmsKey()}},
			{Name: "source_disk_encryption_key", WriteOnly: true, Fields: []schema.Field{kmsKey()}},
			{Name: "source_image_encryption_key", WriteOnly: true, Fields: []schema.Field{kmsKey()}},
			{Name: "source_snapshot_encryption_key", WriteOnly: true, Fields: []schema.Field{kmsKey()}},
			creationTime(),
		},
	}
}

func secureBootKeys() schema.Field {
	field := schema.Field{Name: "shielded_instance_initial_state", Unreported: true, Declare: never}
	for _, name := range []string{"pk", "keks", "dbs", "dbxs"} {
		field.Fields = append(field.Fields, schema.Field{Name: name, Fields: []schema.Field{{Name: "content", Same: sameBase64}}})
	}
	return field
}

var toBareBase64 = strings.NewReplacer("+", "-", "/", "_", "=", "", "\n", "", "\r", "")

// sameBase64 ignores the alphabet, padding and line breaks.
func sameBase64(config, state string) bool {
	return toBareBase64.Replace(config) == toBareBase64.Replace(state)
}
