package gce

import (
	"slices"

	"gcedrift/internal/resource/schema"
)

// regionInstanceTemplate is read by name, and its id gives its region.
func regionInstanceTemplate(v schema.Version) schema.Type {
	t := instanceTemplate(v)
	t.Name, t.Scope, t.Gone, t.Pin = "google_compute_region_instance_template", "regions", nil, ""
	t.Fields = slices.DeleteFunc(t.Fields, func(rule schema.Field) bool { return rule.Name == "region" })
	return t
}
