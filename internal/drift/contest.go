package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Contest is a fight over attachments: an owner's own list leaves out what
// other resources attach to it, so each apply undoes the one before.
type Contest struct {
	Field  *schema.Field
	Rivals []*Subject
}

func (a *Analysis) findContests() map[*Subject]*Contest {
	contests := map[*Subject]*Contest{}
	for _, rival := range a.Subjects {
		part := rival.Type.Part
		if part == nil || part.Contests == "" || rival.Instance == nil || rival.ID == "" {
			continue
		}
		owner := a.owners[part.Owner(rival.ID)]
		if owner == nil || owner.Instance == nil || ignores(owner.Instance, addr.Path{}.Attr(part.Contests)) {
			continue
		}
		field := schema.Find(owner.Type.Fields, part.Contests)
		listed := owner.Config().Attr(field.Name)
		if _, unknown := listed.FirstUnknown(); unknown || (field.Computed && isOmitted(field, listed)) {
			continue
		}
		if !slices.ContainsFunc(listed.Items(), isMember(field, rival.ID)) {
			if contests[owner] == nil {
				contests[owner] = &Contest{Field: field}
			}
			contests[owner].Rivals = append(contests[owner].Rivals, rival)
		}
	}
	return contests
}

// isMember tells whether an entry of an owner's list is the part with this id.
func isMember(list *schema.Field, id string) func(value.Value) bool {
	return func(entry value.Value) bool {
		if list.Key != "" {
			entry = entry.Attr(list.Key)
		}
		return cloud.Name(entry.Text()) == cloud.Name(id)
	}
}
