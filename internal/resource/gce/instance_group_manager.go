package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func groupManager(v schema.Version) schema.Type {
	t := anyGroupManager(v, "6.42")
	t.Name, t.Scope = "google_compute_instance_group_manager", "zones"
	t.Fields = append(t.Fields, schema.Field{Name: "description", Action: v.ReplacesBefore("3.90", schema.Update)}, updatePolicy())
	return t
}

// anyGroupManager is what zonal and regional managers share.
func anyGroupManager(v schema.Version, policiesSince string) schema.Type {
	return schema.Type{
		Noun: "managed instance group", Collection: "instanceGroupManagers", Joins: []string{"autoscalers"}, Foreign: madeByGKE,
		Role: schema.ManagedGroup, Gcloud: managerGcloud(),
		Fields: []schema.Field{
			{Name: "base_instance_name", Required: true, Action: schema.Replace},
			targetSize(),
			{Name: "target_stopped_size", Since: "6.16", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
			{Name: "target_suspended_size", Since: "6.16", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
			{Name: "target_pools", Kind: schema.Set, Same: samePath, Link: schema.URL, Disrupts: true},
			{Name: "list_managed_instances_results", Since: "4.45", Default: value.String("PAGELESS")},
			groupVersions(v),
			namedPorts(schema.BlockSet),
			{Name: "auto_healing_policies", Kind: schema.Blocks, Fields: []schema.Field{
				{Name: "health_check", Required: true, Same: samePath, Link: schema.Path},
				{Name: "initial_delay_sec", Kind: schema.Number, Required: true},
			}},
			{Name: "all_instances_config", Since: "5.19", Kind: schema.Blocks, Sticky: true, Fields: []schema.Field{
				{Name: "labels", API: "properties.labels", Kind: schema.Map},
				{Name: "metadata", API: "properties.metadata", Kind: schema.Metadata, Warn: warnOfScript},
			}},
			{Name: "instance_lifecycle_policy", Since: "4.77", Kind: schema.Blocks, Computed: true, Fields: []schema.Field{
				{Name: "force_update_on_repair", Default: value.String("NO")},
				{Name: "default_action_on_failure", Since: "5.20", Default: value.String("REPAIR")},
				{Name: "on_failed_health_check", Since: "7.39", Default: value.String("DEFAULT_ACTION")},
				{Name: "on_repair", Since: "7.40", Kind: schema.Blocks, Computed: true, Fields: []schema.Field{
					{Name: "allow_changing_zone", Default: value.String("NO")},
				}},
			}},
			{Name: "standby_policy", Since: "6.16", Kind: schema.Blocks, Computed: true, Fields: []schema.Field{
				{Name: "mode", Computed: true, Declare: schema.Unless("MANUAL")},
				{Name: "initial_delay_sec", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
			}},
			{
				Name: "target_size_policy", Since: "7.28", Kind: schema.Blocks, Computed: true,
				Declare: func(c schema.Change) bool { return c.Live.Get("0.mode").Text() == "BULK" },
				Fields:  []schema.Field{{Name: "mode", Required: true, Action: schema.Replace}},
			},
			workloadPolicy(policiesSince),
			preserved(schema.Field{Name: "stateful_disk", Kind: schema.BlockSet}, "disks", schema.Field{Name: "device_name", Required: true}),
			preservedAddresses("stateful_internal_ip", "internalIPs"),
			preservedAddresses("stateful_external_ip", "externalIPs"),
			{Name: "wait_for_instances", Kind: schema.Bool, WriteOnly: true},
			{Name: "wait_for_instances_status", Since: "3.71", Default: value.String("STABLE"), Unreported: true,
				Read: func(s schema.Source) value.Value {
					if status := s.Prior.Attr("wait_for_instances_status"); !status.IsEmpty() {
						return status
					}
					return value.String("STABLE")
				}},
			deletionPolicy(),
			{Name: "instance_group", Output: true, Unreported: true},
		},
	}
}

func managerGcloud() schema.Gcloud {
	return schema.Gcloud{Group: "instance-groups managed", Updates: []schema.Setter{
		schema.SetThrough(schema.ResizeGroup, "target_size"),
		schema.SetThrough(schema.SetTemplate, "version", "version.instance_template", "version.name", "version.target_size.*"),
		setNamedPorts,
		schema.SetBy("target_pools", "set-target-pools", "--target-pools", schema.AsList),
		setText("description", "--description"),
		schema.SetThrough(schema.SetAutohealing, "auto_healing_policies.*"),
		setChoice("list_managed_instances_results", "--list-managed-instances-results"),
		setChoice("distribution_policy_target_shape", "--target-distribution-shape"),
		setChoice("update_policy.type", "--update-policy-type"),
		setChoice("update_policy.minimal_action", "--update-policy-minimal-action"),
		setChoice("update_policy.most_disruptive_allowed_action", "--update-policy-most-disruptive-action"),
		setChoice("update_policy.replacement_method", "--update-policy-replacement-method"),
		setChoice("update_policy.instance_redistribution_type", "--instance-redistribution-type"),
		schema.SetThrough(schema.SetMaxSurge, "update_policy.max_surge_fixed", "update_policy.max_surge_percent"),
		schema.SetThrough(schema.SetMaxUnavailable, "update_policy.max_unavailable_fixed", "update_policy.max_unavailable_percent"),
	}}
}

// autoscaled maps the id of a manager to that of the active autoscaler that sizes it.
var autoscaled = cloud.Derived[map[string]string]{Build: func(live *cloud.Index) map[string]string {
	managers := map[string]string{}
	for _, id := range live.IDs("autoscalers") {
		if scaler := live.Get(id); scaler.Get("autoscalingPolicy.mode").Text() != "OFF" {
			managers[cloud.Relative(scaler.Attr("target").Text())] = id
		}
	}
	return managers
}}

func targetSize() schema.Field {
	scaler := func(c schema.Change) string { return autoscaled.Of(c.Cloud)[c.ID] }
	isAutoscaled := func(c schema.Change) bool { return scaler(c) != "" }
	return schema.Field{
		Name: "target_size", Kind: schema.Number, Computed: true, Unwanted: isAutoscaled,
		Endless: because("an autoscaler sets the group's size", isAutoscaled),
		Controller: &schema.Controller{ID: scaler, IsOff: func(config value.Value) bool {
			return config.Get("autoscaling_policy.0.mode").Text() == "OFF"
		}},
		Declare: func(c schema.Change) bool { return !isAutoscaled(c) },
		Ignore: func(c schema.Change) []string {
			if isNew(c) || !isAutoscaled(c) {
				return nil
			}
			return []string{"target_size"}
		},
	}
}

func groupVersions(v schema.Version) schema.Field {
	template := schema.Field{Name: "instance_template", Required: true, Same: samePath, Link: schema.Path}
	if v.Since("4.60") {
		template.Same = sameTemplate
	}
	return schema.Field{Name: "version", Kind: schema.Blocks, API: "versions", Required: true, Fields: []schema.Field{
		{Name: "name"},
		template,
		droppedIfBlank(schema.Field{Name: "target_size", Kind: schema.Blocks, Read: canarySize, Fields: fixedOrPercent()}),
	}}
}

// sameTemplate compares numeric ids only when both links carry one.
func sameTemplate(config, state string) bool {
	configLink, configID, _ := strings.Cut(config, uniqueID)
	stateLink, stateID, _ := strings.Cut(state, uniqueID)
	return samePath(configLink, stateLink) && (configID == "" || stateID == "" || configID == stateID)
}

func canarySize(s schema.Source) value.Value {
	for _, unit := range []string{"percent", "fixed"} {
		if size := s.API.Attr("targetSize").Attr(unit); size.Int() > 0 {
			return value.Null.With(unit, size)
		}
	}
	return value.Null
}

func fixedOrPercent() []schema.Field {
	return []schema.Field{{Name: "fixed", Kind: schema.Number}, {Name: "percent", Kind: schema.Number}}
}

func updatePolicy(more ...schema.Field) schema.Field {
	return schema.Field{
		Name: "update_policy", Kind: schema.Blocks, Computed: true,
		Declare: func(c schema.Change) bool { return c.Live.Get("0.type").Text() == "PROACTIVE" },
		Fields: append([]schema.Field{
			{Name: "type", Required: true},
			{Name: "minimal_action", Required: true},
			{Name: "most_disruptive_allowed_action", Since: "4.22"},
			{Name: "replacement_method", Same: emptyOr("SUBSTITUTE")},
			{Name: "max_surge_fixed", API: "maxSurge.fixed", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
			{Name: "max_surge_percent", API: "maxSurge.percent", Kind: schema.Number},
			{Name: "max_unavailable_fixed", API: "maxUnavailable.fixed", Kind: schema.Number, Computed: true, Declare: schema.Unless("0")},
			{Name: "max_unavailable_percent", API: "maxUnavailable.percent", Kind: schema.Number},
			{Name: "min_ready_sec", Until: "4.0", Kind: schema.Number},
		}, more...),
	}
}

// workloadPolicy can be added and changed in place, but not removed.
func workloadPolicy(since string) schema.Field {
	change := func(c schema.Change) schema.Action {
		const path = "resource_policies.0.workload_policy"
		if config := c.Resource.Config.Get(path); (config.IsEmpty() || config.IsAfterApply()) && !c.Resource.Live.Get(path).IsEmpty() {
			return schema.Replace
		}
		return schema.Update
	}
	return schema.Field{Name: "resource_policies", Since: since, Kind: schema.Blocks, ActionOf: change, Fields: []schema.Field{
		{Name: "workload_policy", Same: samePath, Link: schema.Path, ActionOf: change},
	}}
}

// preserved completes the blocks for one map of the stateful policy.
func preserved(blocks schema.Field, api string, key schema.Field) schema.Field {
	key.API = "key"
	blocks.Read = entries("statefulPolicy.preservedState." + api)
	blocks.Fields = []schema.Field{key, {Name: "delete_rule", API: "autoDelete", Default: value.String("NEVER")}}
	return blocks
}

func preservedAddresses(name, api string) schema.Field {
	return preserved(schema.Field{Name: name, Since: "5.2", Kind: schema.Blocks, Key: "interface_name", SortsNew: true}, api, schema.Field{Name: "interface_name"})
}
