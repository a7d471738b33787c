package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// ownerPlaceFields are the id of a part, and the project and zone or region
// that it shares with its owner.
func ownerPlaceFields(scopeAttribute string, owner func(id string) string) []schema.Field {
	return []schema.Field{
		{Name: "id", Output: true, Unreported: true, Read: func(s schema.Source) value.Value { return value.String(s.Object.ID) }},
		projectField(owner),
		{Name: scopeAttribute, Same: sameName, Declare: schema.Always,
			Read: fromOwner(scopeAttribute, owner, func(id cloud.ID) string { return id.Place })},
	}
}

func projectField(owner func(id string) string) schema.Field {
	return schema.Field{Name: "project",
		Read: func(s schema.Source) value.Value { return value.String(cloud.ParseID(owner(s.Object.ID)).Project) }}
}

// fromOwner reads an attribute that an import takes from the id, and that a
// refresh leaves as it was configured, or unset.
func fromOwner(name string, owner func(id string) string, part func(cloud.ID) string) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		actual, recorded := part(cloud.ParseID(owner(s.Object.ID))), s.Prior.Attr(name)
		if s.Prior.Len() > 0 && (recorded.IsEmpty() || sameName(recorded.Text(), actual)) {
			return recorded
		}
		return value.String(actual)
	}
}
