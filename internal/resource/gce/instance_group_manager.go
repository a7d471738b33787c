package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func groupManager(v schema.Version) schema.Type {
	t := anyGroupManager(v)
	t.Name, t.Scope = "google_compute_instance_group_manager", "zones"
	return t
}

// anyGroupManager is what zonal and regional managers share.
func anyGroupManager(v schema.Version) schema.Type {
	return schema.Type{
		Noun: "managed instance group", Collection: "instanceGroupManagers", Joins: []string{"autoscalers"}, Foreign: madeByGKE,
		Role: schema.ManagedGroup, Gcloud: managerGcloud(), Identity: managerIdentity(),
		Fields: []schema.Field{
			targetSize(),
			{Name: "target_stopped_size", Declare: schema.Unless("0")},
			{Name: "target_suspended_size", Declare: schema.Unless("0")},
			{Name: "target_pools", Same: samePath, Link: schema.URL, Disrupts: true},
			groupVersions(v),
			namedPorts(),
			{Name: "auto_healing_policies", Fields: []schema.Field{{Name: "health_check", Same: samePath, Link: schema.Path}}},
			{Name: "all_instances_config", Sticky: true, Fields: []schema.Field{
				{Name: "labels", API: "properties.labels"},
				{Name: "metadata", API: "properties.metadata", Kind: schema.Metadata, Warn: warnOfScript},
			}},
			{Name: "standby_policy", Fields: []schema.Field{
				{Name: "mode", Declare: schema.Unless("MANUAL")},
				{Name: "initial_delay_sec", Declare: schema.Unless("0")},
			}},
			{Name: "target_size_policy", Declare: func(c schema.Change) bool { return c.Live.Get("0.mode").Text() == "BULK" }},
			updatePolicy(),
			workloadPolicy(),
			preserved("stateful_disk", "disks", "device_name"),
			preservedAddresses("stateful_internal_ip", "internalIPs"),
			preservedAddresses("stateful_external_ip", "externalIPs"),
			{Name: "wait_for_instances", WriteOnly: true},
			{Name: "wait_for_instances_status", Unreported: true, Read: func(s schema.Source) value.Value {
				if status := s.Prior.Attr("wait_for_instances_status"); !status.IsEmpty() {
					return status
				}
				return value.String("STABLE")
			}},
			output("instance_group", ""),
			creationTime(),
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
		Name: "target_size", Unwanted: isAutoscaled,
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
	template := schema.Field{Name: "instance_template", Same: samePath, Link: schema.Path}
	if v.Since("4.60") {
		template.Same = sameTemplate
	}
	return schema.Field{Name: "version", API: "versions", Fields: []schema.Field{
		template,
		droppedIfBlank(schema.Field{Name: "target_size", Read: canarySize}),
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

func updatePolicy() schema.Field {
	return schema.Field{
		Name:    "update_policy",
		Declare: func(c schema.Change) bool { return c.Live.Get("0.type").Text() == "PROACTIVE" },
		Fields: []schema.Field{
			{Name: "replacement_method", Same: emptyOr("SUBSTITUTE")},
			{Name: "instance_redistribution_type", Same: emptyOr("PROACTIVE")},
			{Name: "max_surge_fixed", API: "maxSurge.fixed", Declare: schema.Unless("0")},
			{Name: "max_surge_percent", API: "maxSurge.percent"},
			{Name: "max_unavailable_fixed", API: "maxUnavailable.fixed", Declare: schema.Unless("0")},
			{Name: "max_unavailable_percent", API: "maxUnavailable.percent"},
		},
	}
}

// workloadPolicy can be added and changed in place, but not removed.
func workloadPolicy() schema.Field {
	change := func(c schema.Change) schema.Action {
		const path = "resource_policies.0.workload_policy"
		if config := c.Resource.Config.Get(path); (config.IsEmpty() || config.IsAfterApply()) && !c.Resource.Live.Get(path).IsEmpty() {
			return schema.Replace
		}
		return schema.Update
	}
	return schema.Field{Name: "resource_policies", ActionOf: change, Fields: []schema.Field{
		{Name: "workload_policy", Same: samePath, Link: schema.Path, ActionOf: change},
	}}
}

// preserved are the blocks for one map of the stateful policy.
func preserved(name, api, key string) schema.Field {
	return schema.Field{Name: name, Read: entries("statefulPolicy.preservedState." + api), Fields: []schema.Field{
		{Name: key, API: "key"},
		{Name: "delete_rule", API: "autoDelete"},
	}}
}

func preservedAddresses(name, api string) schema.Field {
	blocks := preserved(name, api, "interface_name")
	blocks.Key, blocks.SortsNew = "interface_name", true
	return blocks
}
