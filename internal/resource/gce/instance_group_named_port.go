package gce

import "gcedrift/internal/resource/schema"

// namedPort is for a group that something else describes, such as a GKE node pool's.
func namedPort(v schema.Version) schema.Type {
	t := nested{
		collection: "instanceGroups", scope: "zones", owner: "group", segment: "namedPorts", keys: []string{"port", "name"},
		stateID: "projects/{project}/zones/{place}/instanceGroups/{owner}/{key}",
	}.complete(schema.Type{Name: "google_compute_instance_group_named_port", Noun: "named port", Part: &schema.Part{OnlyBeside: true}})
	t.Part.ListedIn = "named_port"
	schema.Find(t.Fields, "group").Same = sameName
	if v.Since("5.0") {
		schema.Find(t.Fields, "zone").Read = placeOfOwner
	}
	return t
}
