package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const itemInfix = "/meta-data/"

// projectMetadataItem has ids of the form projects/P/meta-data/KEY.
func projectMetadataItem(v schema.Version) schema.Type {
	owner := func(id string) string { return strings.TrimSuffix(id, itemInfix+cloud.Name(id)) }
	keyIn := func(c schema.Change) string { return c.Block.Live.Attr("key").Text() }
	return schema.Type{
		Name: "google_compute_project_metadata_item", Noun: "project metadata item", Collection: cloud.Project, Scope: "global",
		Foreign: isMachineWritten,
		Gcloud: schema.Gcloud{
			Group: "project-info", Restore: schema.SetMetadataItem,
			Updates: []schema.Setter{schema.SetThrough(schema.SetMetadataItem, "value")},
		},
		Part: &schema.Part{
			Owner: owner, Follow: staysPut, Whole: projectMetadataType,
			ID: func(attrs value.Value, defaults schema.Place) string {
				project, key := projectOf(attrs, defaults), attrs.Attr("key").Text()
				if project == "" || key == "" {
					return ""
				}
				return "projects/" + project + itemInfix + key
			},
			List: func(project cloud.Object, _ *cloud.Index) []cloud.Object {
				var parts []cloud.Object
				for _, item := range project.API.Get("commonInstanceMetadata.items").Items() {
					parts = append(parts, cloud.Object{ID: project.ID + itemInfix + item.Attr("key").Text(), API: item})
				}
				return parts
			},
			Import: func(id string, defaults schema.Place) string {
				switch {
				case v.Since("6.5"):
					return id
				case cloud.Name(owner(id)) == defaults.Project:
					return cloud.Name(id)
				default:
					return ""
				}
			},
		},
		Fields: []schema.Field{
			projectField(owner),
			{
				Name: "value", SecretBy: "key",
				Ignore: func(c schema.Change) []string {
					if secret.IsLoginKey(keyIn(c)) {
						return []string{"value"}
					}
					return nil
				},
				Warn: func(c schema.Change) *diag.Advice {
					c.Key = keyIn(c)
					return warnOfScript(c)
				},
			},
			{Name: "id", API: "key", Output: true, Unreported: true},
		},
	}
}

// isMachineWritten also holds for secrets, which no new block may carry.
func isMachineWritten(item cloud.Object, _ *cloud.Index) bool {
	key := cloud.Name(item.ID)
	return secret.IsKey(key) || hasPrefix(key, "gke-", "google-compute-default-")
}
