package gce

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// KeepingProjectNumbers is the catalog with a refresh that leaves a project's
// number in project and id, as the provider does. Links hold the id all the same.
func (c Catalog) KeepingProjectNumbers() Catalog {
	kept := make(Catalog, len(c))
	for i, original := range c {
		t := *original
		t.Fields, kept[i] = slices.Clone(t.Fields), &t
		for _, name := range []string{"project", "id"} {
			if field := schema.Find(t.Fields, name); field != nil && field.Read != nil {
				field.Read = keepingNumber(field.Read)
			}
		}
	}
	return kept
}

func keepingNumber(read func(schema.Source) value.Value) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		live, number := read(s), s.Prior.Attr("project").Text()
		if !cloud.IsNumber(number) || s.Cloud.ProjectID(number) != cloud.ProjectOf(live.Text()) {
			return live
		}
		return value.String(cloud.WithProject(live.Text(), number))
	}
}
