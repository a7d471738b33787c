package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func autoscaler(schema.Version) schema.Type {
	return anyAutoscaler("google_compute_autoscaler", "zones", "6.26", value.String("resource.type = gce_instance"))
}

func regionAutoscaler(schema.Version) schema.Type {
	return anyAutoscaler("google_compute_region_autoscaler", "regions", "5.21", value.Null)
}

// anyAutoscaler takes the release in which a metric gained its filter, and the filter's default.
func anyAutoscaler(name, scope, filterSince string, filter value.Value) schema.Type {
	target := schema.Field{Name: "target", API: "utilizationTarget", Kind: schema.Number, Required: true}
	return schema.Type{
		Name: name, Noun: "autoscaler", Collection: "autoscalers", Scope: scope, Foreign: madeByGKE,
		Gcloud: schema.Gcloud{Updates: []schema.Setter{schema.SetThrough(schema.SetAutoscaling, "description",
			"autoscaling_policy.min_replicas", "autoscaling_policy.max_replicas", "autoscaling_policy.mode",
			"autoscaling_policy.cooldown_period", "autoscaling_policy.cpu_utilization.*", "autoscaling_policy.load_balancing_utilization.*",
		)}},
		Fields: []schema.Field{
			{Name: "target", Required: true, Same: sameNameOrPath, Link: schema.NameOrPath},
			{Name: "description"},
			{Name: "autoscaling_policy", Kind: schema.Blocks, Required: true, NotEmpty: true, Fields: []schema.Field{
				{Name: "min_replicas", API: "minNumReplicas", Kind: schema.Number, Required: true},
				{Name: "max_replicas", API: "maxNumReplicas", Kind: schema.Number, Required: true},
				{Name: "cooldown_period", API: "coolDownPeriodSec", Kind: schema.Number, Default: value.Int(60)},
				{Name: "stabilization_period", Since: "7.33", API: "stabilizationPeriodSec", Kind: schema.Number},
				{Name: "mode", Default: value.String("ON")},
				{Name: "cpu_utilization", Kind: schema.Blocks, Computed: true, NotEmpty: true, Fields: []schema.Field{
					target,
					{Name: "predictive_method", Since: "3.69", Default: value.String("NONE"),
						Read: func(s schema.Source) value.Value { return s.API.Attr("predictiveMethod").Or(value.String("NONE")) }},
				}},
				{Name: "load_balancing_utilization", Kind: schema.Blocks, NotEmpty: true, Fields: []schema.Field{target}},
				{Name: "metric", Kind: schema.Blocks, API: "customMetricUtilizations", Fields: []schema.Field{
					{Name: "name", API: "metric", Required: true},
					{Name: "target", API: "utilizationTarget", Kind: schema.Number},
					{Name: "type", API: "utilizationTargetType"},
					{Name: "filter", Since: filterSince, Default: filter},
					{Name: "single_instance_assignment", Since: filterSince, Kind: schema.Number},
				}},
				{Name: "scale_in_control", Kind: schema.Blocks, NotEmpty: true, Fields: []schema.Field{
					{Name: "time_window_sec", Kind: schema.Number},
					{Name: "max_scaled_in_replicas", Kind: schema.Blocks, NotEmpty: true, Fields: fixedOrPercent()},
				}},
				{Name: "scaling_schedules", Since: "3.69", Kind: schema.BlockSet, Read: entries("scalingSchedules"), Fields: []schema.Field{
					{Name: "name", API: "key", Required: true},
					{Name: "description"},
					{Name: "schedule", Required: true},
					{Name: "time_zone", Default: value.String("UTC")},
					{Name: "duration_sec", Kind: schema.Number, Required: true},
					{Name: "min_required_replicas", Kind: schema.Number, Required: true},
					{Name: "disabled", Kind: schema.Bool},
				}},
			}},
			deletionPolicy(),
			creationTime(),
		},
	}
}
