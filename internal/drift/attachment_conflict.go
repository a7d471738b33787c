package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// AttachmentConflict arises where an owner's own list leaves out what
// other resources attach to it, so each apply undoes the one before.
type AttachmentConflict struct {
	Field       *schema.Field
	Attachments []*Resource
}

func (a *Analysis) findAttachmentConflicts() map[*Resource]*AttachmentConflict {
	conflicts := map[*Resource]*AttachmentConflict{}
	for _, attachment := range a.Resources {
		part := attachment.Type.Part
		if part == nil || part.ListedIn == "" || attachment.Instance == nil || attachment.ID == "" {
			continue
		}
		owner := a.owners[part.Owner(attachment.ID)]
		if owner == nil || owner.Instance == nil || ignores(owner.Instance, addr.Path{}.Attr(part.ListedIn)) {
			continue
		}
		field := schema.Find(owner.Type.Fields, part.ListedIn)
		listed := owner.Config().Attr(field.Name)
		if _, unknown := listed.FirstUnknown(); unknown || (field.Computed && isOmitted(field, listed)) {
			continue
		}
		if !slices.ContainsFunc(listed.Items(), isMember(field, attachment.ID)) {
			if conflicts[owner] == nil {
				conflicts[owner] = &AttachmentConflict{Field: field}
			}
			conflicts[owner].Attachments = append(conflicts[owner].Attachments, attachment)
		}
	}
	return conflicts
}

// isMember tells whether an entry of an owner's list is the part with this id.
func isMember(list *schema.Field, id string) func(value.Value) bool {
	return func(entry value.Value) bool {
		if list.Key != "" {
			entry = entry.Attr(list.Key)
		} else if entry.IsObject() {
			entry = entry.Attr("name")
		}
		return cloud.Name(entry.Text()) == cloud.Name(id)
	}
}
