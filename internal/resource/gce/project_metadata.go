package gce

import (
	"cmp"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const projectMetadataType = "google_compute_project_metadata"

// projectMetadata owns every key of a project, and has the project's name as its id.
func projectMetadata(schema.Version) schema.Type {
	owner := func(id string) string { return "projects/" + id }
	return schema.Type{
		Name: projectMetadataType, Noun: "project metadata", Collection: cloud.Project, Scope: "global", Unlisted: true,
		Gcloud: schema.Gcloud{Group: "project-info", Updates: []schema.Setter{schema.SetThrough(schema.SetMetadata, "metadata")}},
		Part: &schema.Part{
			ID: projectOf, Owner: owner, Follow: staysPut,
			List: func(project cloud.Object, _ *cloud.Index) []cloud.Object {
				return []cloud.Object{{ID: cloud.Name(project.ID), API: project.API}}
			},
		},
		Fields: []schema.Field{
			projectField(owner),
			{Name: "metadata", Kind: schema.Metadata, Warn: warnOfScript,
				Read: func(s schema.Source) value.Value { return metadataOf(s.API.Attr("commonInstanceMetadata")) }},
			{Name: "id", Output: true, Unreported: true, Read: func(s schema.Source) value.Value { return value.String(s.Object.ID) }},
		},
	}
}

// projectOf is "" when the project is unknown.
func projectOf(attrs value.Value, defaults schema.Place) string {
	if attrs.Attr("project").IsUnknown() {
		return ""
	}
	return cmp.Or(cloud.Name(attrs.Attr("project").Text()), defaults.Project)
}

func staysPut(id string, _ value.Value, _ func(string) string) string { return id }
