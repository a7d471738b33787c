package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func regionGroupManager(v schema.Version) schema.Type {
	t := anyGroupManager(v, "7.31")
	t.Name, t.Scope = "google_compute_region_instance_group_manager", "regions"
	t.Fields = append(t.Fields,
		schema.Field{Name: "region", Convert: cloud.Name, Required: v.Before("3.54"), Computed: v.Since("3.54"), Action: schema.Replace, Declare: schema.Always},
		schema.Field{Name: "description", Action: schema.Replace},
		schema.Field{
			Name: "distribution_policy_zones", Kind: schema.Set, Convert: cloud.Name, Computed: true, Same: sameName, Action: schema.Replace, Declare: schema.Always,
			Read: func(s schema.Source) value.Value { return each(s.API.Get("distributionPolicy.zones"), "zone") },
		},
		schema.Field{
			Name: "distribution_policy_target_shape", Since: "3.55", API: "distributionPolicy.targetShape", Computed: true,
			Action: v.ReplacesBefore("4.81", schema.Update), Declare: schema.Unless("EVEN"),
		},
		updatePolicy(schema.Field{Name: "instance_redistribution_type", Same: emptyOr("PROACTIVE")}),
		schema.Field{
			Name: "instance_flexibility_policy", Since: "6.13", Kind: schema.Blocks,
			SuppressDiff: func(c schema.Change) bool {
				return v.Since("7.17") && c.Config.Get("0.instance_selections").IsEmpty() && c.Live.Get("0.instance_selections").IsEmpty()
			},
			Fields: []schema.Field{{Name: "instance_selections", Kind: schema.BlockSet, Read: entries("instanceSelections"), Fields: []schema.Field{
				{Name: "name", API: "key", Required: true},
				{Name: "rank", Kind: schema.Number},
				{Name: "machine_types", Kind: schema.Set, Required: true},
			}}},
		},
	)
	return t
}
