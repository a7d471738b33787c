package gce

import "gcedrift/internal/resource/schema"

func autoscaler(schema.Version) schema.Type {
	return anyAutoscaler("google_compute_autoscaler", "zones")
}

func regionAutoscaler(schema.Version) schema.Type {
	return anyAutoscaler("google_compute_region_autoscaler", "regions")
}

func anyAutoscaler(name, scope string) schema.Type {
	target := schema.Field{Name: "target", API: "utilizationTarget"}
	return schema.Type{
		Name: name, Noun: "autoscaler", Collection: "autoscalers", Scope: scope, Foreign: madeByGKE, Identity: autoscalerIdentity(),
		Gcloud: schema.Gcloud{Updates: []schema.Setter{schema.SetThrough(schema.SetAutoscaling, "description",
			"autoscaling_policy.min_replicas", "autoscaling_policy.max_replicas", "autoscaling_policy.mode",
			"autoscaling_policy.cooldown_period", "autoscaling_policy.cpu_utilization.*", "autoscaling_policy.load_balancing_utilization.*",
		)}},
		Amend: dropEmptyBlocks,
		Fields: []schema.Field{
			link("target", schema.NameOrPath),
			{Name: "autoscaling_policy", Fields: []schema.Field{
				{Name: "min_replicas", API: "minNumReplicas"},
				{Name: "max_replicas", API: "maxNumReplicas"},
				{Name: "cooldown_period", API: "coolDownPeriodSec"},
				{Name: "stabilization_period", API: "stabilizationPeriodSec"},
				{Name: "cpu_utilization", Fields: []schema.Field{target, {Name: "predictive_method", Read: readOr("predictiveMethod", "NONE")}}},
				{Name: "load_balancing_utilization", Fields: []schema.Field{target}},
				{Name: "metric", API: "customMetricUtilizations", Fields: []schema.Field{
					{Name: "name", API: "metric"}, target, {Name: "type", API: "utilizationTargetType"},
				}},
				{Name: "scaling_schedules", Read: entries("scalingSchedules"), Fields: []schema.Field{{Name: "name", API: "key"}}},
			}},
			creationTime(),
		},
	}
}
