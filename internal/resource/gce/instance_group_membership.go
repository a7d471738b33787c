package gce

import (
	"path"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func groupMembership(schema.Version) schema.Type {
	idOf := func(group, vm string) string {
		id := cloud.ParseID(group)
		return path.Join(id.Project, id.Place, id.Name, cloud.Name(vm))
	}
	return schema.Type{
		Name: "google_compute_instance_group_membership", Noun: "group membership", Role: schema.Attachment,
		Collection: "instanceGroups", Scope: "zones", Lookup: cloud.GroupMembers, Unlisted: true,
		Links:  schema.Links{Local: map[string]string{"instance": "instances"}},
		Gcloud: schema.Gcloud{Restore: schema.AddMember},
		Part: &schema.Part{
			Template: "{project}/{zone}/{instance_group}/{instance}",
			ID: func(attrs value.Value, defaults schema.Place) string {
				group, vm := defaults.ID(attrs, "zones", "instanceGroups", attrs.Attr("instance_group")), attrs.Attr("instance").Text()
				if group == "" || vm == "" {
					return ""
				}
				return idOf(group, vm)
			},
			Owner: groupOfMembership, ListedIn: "instances",
			List: func(group cloud.Object, live *cloud.Index) []cloud.Object {
				var parts []cloud.Object
				for _, vm := range membersOf(group.ID, live).Items() {
					parts = append(parts, cloud.Object{ID: idOf(group.ID, vm.Text()), API: value.Null.With("instance", vm)})
				}
				return parts
			},
			Follow: func(id string, _ value.Value, moved func(string) string) string {
				return idOf(moved(groupOfMembership(id)), moved(memberOf(id)))
			},
			Entry: func(id string, _ value.Value) value.Value { return value.String(memberOf(id)) },
		},
		Fields: append(membershipPlace(),
			schema.Field{Name: "instance", Convert: cloud.Relative, Same: sameNameOrPath, Link: schema.NameOrPath},
			schema.Field{Name: "instance_group", Same: sameName, Link: schema.BareName,
				Read: fromOwner("instance_group", groupOfMembership, func(group cloud.ID) string { return group.Name })},
		),
	}
}

func groupOfMembership(id string) string {
	project, rest, _ := strings.Cut(path.Dir(id), "/")
	zone, group, _ := strings.Cut(rest, "/")
	return cloud.ID{Project: project, Scope: "zones", Place: zone, Collection: "instanceGroups", Name: group}.String()
}

// memberOf is the VM of a membership, which is in the zone of its group.
func memberOf(id string) string {
	vm := cloud.ParseID(groupOfMembership(id))
	vm.Collection, vm.Name = "instances", path.Base(id)
	return vm.String()
}

// membershipPlace has an id that spells the VM as it was configured.
func membershipPlace() []schema.Field {
	fields := ownerPlaceFields("zone", groupOfMembership)
	schema.Find(fields, "id").Read = func(s schema.Source) value.Value { return s.Prior.Attr("id").Or(value.String(s.Object.ID)) }
	zone := schema.Find(fields, "zone")
	recorded := zone.Read
	// An entry that is re-pointed to another zone names it, though it had none.
	zone.Read = func(s schema.Source) value.Value {
		if group := cloud.ParseID(groupOfMembership(s.Object.ID)); !strings.Contains(s.Prior.Attr("id").Text(), "/"+group.Place+"/") {
			return value.String(group.Place)
		}
		return recorded(s)
	}
	return fields
}
