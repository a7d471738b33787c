package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func instanceGroup(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_instance_group", Noun: "instance group", Collection: "instanceGroups", Scope: "zones",
		Role: schema.Backend, Joins: []string{"instanceGroupManagers"}, Lookup: cloud.GroupMembers, Foreign: hasManager,
		Identity: groupIdentity(),
		Gcloud: schema.Gcloud{
			Group:   "instance-groups unmanaged",
			Updates: []schema.Setter{schema.SetThrough(schema.SetMembers, "instances"), setNamedPorts},
		},
		Fields: []schema.Field{
			link("network", schema.Path),
			{Name: "instances", Same: samePath, Link: schema.URL, Disrupts: true, Declare: schema.Always,
				Read: func(s schema.Source) value.Value {
					return membersOf(s.Object.ID, s.Cloud).Or(s.Prior.Attr("instances"))
				}},
			namedPorts(),
			output("size", ""),
		},
	}
}

// membersOf is null if the members could not be read.
func membersOf(group string, live *cloud.Index) value.Value {
	return live.In(cloud.GroupMembers, group).Attr("instances")
}

func namedPorts() schema.Field {
	return schema.Field{Name: "named_port", API: "namedPorts", Disrupts: true}
}

// hasManager goes by name: a manager's group always takes the manager's.
func hasManager(group cloud.Object, live *cloud.Index) bool {
	return isGKEs(group) || live.Has(strings.Replace(group.ID, "/instanceGroups/", "/instanceGroupManagers/", 1))
}
