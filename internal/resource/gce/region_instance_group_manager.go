package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func regionGroupManager(v schema.Version) schema.Type {
	t := anyGroupManager(v)
	t.Name, t.Scope = "google_compute_region_instance_group_manager", "regions"
	t.Fields = append(t.Fields,
		schema.Field{Name: "region", Convert: cloud.Name, Declare: schema.Always},
		schema.Field{
			Name: "distribution_policy_zones", Convert: cloud.Name, Same: sameName, Declare: schema.Always,
			Read: func(s schema.Source) value.Value { return each(s.API.Get("distributionPolicy.zones"), "zone") },
		},
		schema.Field{Name: "distribution_policy_target_shape", API: "distributionPolicy.targetShape", Declare: schema.Unless("EVEN")},
		schema.Field{
			Name: "instance_flexibility_policy",
			SuppressDiff: func(c schema.Change) bool {
				return v.Since("7.17") && c.Config.Get("0.instance_selections").IsEmpty() && c.Live.Get("0.instance_selections").IsEmpty()
			},
			Fields: []schema.Field{
				{Name: "instance_selections", Read: entries("instanceSelections"), Fields: []schema.Field{{Name: "name", API: "key"}}},
			},
		},
	)
	return t
}
