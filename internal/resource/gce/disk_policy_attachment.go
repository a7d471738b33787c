package gce

import (
	"path"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const (
	zonalPolicyAttachment    = "google_compute_disk_resource_policy_attachment"
	regionalPolicyAttachment = "google_compute_region_disk_resource_policy_attachment"
)

func diskPolicyAttachment(schema.Version) schema.Type {
	return policyAttachment(zonalPolicyAttachment, regionalPolicyAttachment, "zones")
}

func regionDiskPolicyAttachment(schema.Version) schema.Type {
	return policyAttachment(regionalPolicyAttachment, zonalPolicyAttachment, "regions")
}

func policyAttachment(name, counterpart, scope string) schema.Type {
	idOf := func(disk, policy string) string {
		id := cloud.ParseID(disk)
		return path.Join(id.Project, id.Place, id.Name, cloud.Name(policy))
	}
	owner := func(id string) string {
		project, rest, _ := strings.Cut(path.Dir(id), "/")
		place, disk, _ := strings.Cut(rest, "/")
		return cloud.ID{Project: project, Scope: scope, Place: place, Collection: "disks", Name: disk}.String()
	}
	policyOf := func(id string) string { return policyBeside(path.Base(id), cloud.ParseID(owner(id))).String() }
	return schema.Type{
		Name: name, Noun: "policy attachment", Role: schema.Attachment, Collection: "disks", Scope: scope, Counterpart: counterpart,
		Links:  schema.Links{Local: map[string]string{"disk": "disks"}},
		Gcloud: schema.Gcloud{Restore: schema.AttachDiskPolicy},
		Part: &schema.Part{
			Template: "{project}/{" + strings.TrimSuffix(scope, "s") + "}/{disk}/{name}",
			ID: func(attrs value.Value, defaults schema.Place) string {
				disk, policy := defaults.ID(attrs, scope, "disks", attrs.Attr("disk")), attrs.Attr("name").Text()
				if disk == "" || policy == "" {
					return ""
				}
				return idOf(disk, policy)
			},
			Owner: owner,
			List: func(disk cloud.Object, _ *cloud.Index) []cloud.Object {
				var parts []cloud.Object
				for _, policy := range disk.API.Attr("resourcePolicies").Items() {
					api := value.Object(map[string]value.Value{"name": policy, "disk": value.String(disk.ID)})
					parts = append(parts, cloud.Object{ID: idOf(disk.ID, policy.Text()), API: api})
				}
				return parts
			},
			Follow: func(id string, _ value.Value, moved func(string) string) string {
				return idOf(moved(owner(id)), moved(policyOf(id)))
			},
			Entry:   func(id string, _ value.Value) value.Value { return value.String(policyOf(id)) },
			KnownAs: "resource_policies",
		},
		Foreign: func(part cloud.Object, live *cloud.Index) bool {
			disk := owner(part.ID)
			return isGKEs(cloud.Object{ID: disk, API: live.Get(disk)})
		},
		Fields: append(ownerPlaceFields(strings.TrimSuffix(scope, "s"), owner),
			schema.Field{Name: "name", Convert: cloud.Name, Same: sameName, Link: schema.BareName, Resolve: policyBeside},
			schema.Field{Name: "disk", Convert: cloud.Name, Same: sameName, Link: schema.BareName,
				Resolve: func(_ string, disk cloud.ID) cloud.ID { return disk }},
		),
	}
}

func policyBeside(name string, disk cloud.ID) cloud.ID {
	return cloud.ID{Project: disk.Project, Scope: "regions", Place: disk.Region(), Collection: "resourcePolicies", Name: name}
}
