package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func instanceConfig(v schema.Version) schema.Type {
	t := anyInstanceConfig("google_compute_per_instance_config", "zones", "instance_group_manager")
	if v.Since("5.0") {
		schema.Find(t.Fields, "zone").Read = placeOfOwner
	}
	return t
}

func regionInstanceConfig(v schema.Version) schema.Type {
	t := anyInstanceConfig("google_compute_region_per_instance_config", "regions", "region_instance_group_manager")
	if v.Since("3.54") {
		schema.Find(t.Fields, "region").Read = placeOfOwner
	}
	return t
}

func anyInstanceConfig(name, scope, manager string) schema.Type {
	addresses := func(name, api string) schema.Field {
		return schema.Field{Name: name, Read: entries(api), Disrupts: true, Fields: []schema.Field{
			{Name: "interface_name", API: "key"},
			{Name: "ip_address", NotEmpty: true, Fields: []schema.Field{link("address", schema.Path)}},
		}}
	}
	return nested{
		collection: "instanceGroupManagers", scope: scope, owner: manager, segment: "perInstanceConfigs", keys: []string{"name"},
		entries: func(group cloud.Object, live *cloud.Index) value.Value {
			return live.In(cloud.InstanceConfigs, group.ID).Attr("items")
		},
		stateID: "{project}/{place}/{owner}/{key}",
	}.complete(schema.Type{
		Name: name, Noun: "per-instance config", Role: schema.InstanceConfig, Lookup: cloud.InstanceConfigs, Foreign: withForeignOwner,
		Fields: []schema.Field{
			{Name: "preserved_state", NotEmpty: true, Disrupts: true, Fields: []schema.Field{
				{Name: "metadata", Kind: schema.Metadata, Warn: warnOfScript},
				{Name: "disk", Read: entries("disks"), Disrupts: true, Fields: []schema.Field{
					{Name: "device_name", API: "key"},
					// The provider compares the text, so only a path will do.
					{Name: "source", Convert: cloud.Relative, Link: schema.OnlyPath, Disrupts: true},
					{Name: "delete_rule", API: "autoDelete"},
				}},
				addresses("internal_ip", "internalIPs"), addresses("external_ip", "externalIPs"),
			}},
			stateOnly("minimal_action"), stateOnly("most_disruptive_allowed_action"),
			stateOnly("remove_instance_on_destroy"), stateOnly("remove_instance_state_on_destroy"),
		},
	})
}
