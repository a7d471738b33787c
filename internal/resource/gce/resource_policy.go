package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func resourcePolicy(v schema.Version) schema.Type {
	change := v.ReplacesBefore("5.38", schema.Update)
	block := func(name, since string, fields ...schema.Field) schema.Field {
		for i := range fields {
			fields[i].Action = max(fields[i].Action, change)
		}
		return schema.Field{Name: name, Since: since, Kind: schema.Blocks, NotEmpty: true, Action: change, Fields: fields}
	}
	required := func(field schema.Field) schema.Field {
		field.Required = true
		return field
	}
	gainedZero := func(config, state string) bool { return "0"+config == state }
	weeklyTime := spelledAs(gainedZero, schema.Field{Name: "start_time", Required: true})
	startTime := weeklyTime
	startTime.Same = sameSince(v, "6.2", gainedZero)
	days := block("day_of_weeks", "", schema.Field{Name: "day", Required: true}, weeklyTime)
	days.Kind, days.Required = schema.BlockSet, true
	cron := schema.Field{Name: "schedule", Required: true}
	return schema.Type{
		Name: "google_compute_resource_policy", Noun: "resource policy", Collection: "resourcePolicies", Scope: "regions",
		Gcloud: policyGcloud(),
		Fields: oneOf(
			schema.Field{Name: "name", Required: true, Action: change},
			schema.Field{Name: "description", Since: "3.69", Action: change},
			block("snapshot_schedule_policy", "",
				required(block("schedule", "", oneOf(
					block("hourly_schedule", "", schema.Field{Name: "hours_in_cycle", Kind: schema.Number, Required: true}, startTime),
					block("daily_schedule", "", schema.Field{Name: "days_in_cycle", Kind: schema.Number, Required: true}, startTime),
					block("weekly_schedule", "", days),
				)...)),
				block("retention_policy", "",
					schema.Field{Name: "max_retention_days", Kind: schema.Number, Required: true},
					schema.Field{Name: "on_source_disk_delete", Default: value.String("KEEP_AUTO_SNAPSHOTS")},
				),
				droppedIfBlank(neverEmpty("guest_flush", block("snapshot_properties", "",
					schema.Field{Name: "labels", Kind: schema.Map},
					schema.Field{Name: "storage_locations", Kind: schema.Set},
					alwaysWritten(schema.Field{Name: "guest_flush", Kind: schema.Bool}),
					schema.Field{Name: "chain_name", Since: "4.36"},
				))),
			),
			block("instance_schedule_policy", "3.69",
				schema.Field{Name: "time_zone", Required: true},
				schema.Field{Name: "start_time"},
				schema.Field{Name: "expiration_time"},
				block("vm_start_schedule", "", cron),
				block("vm_stop_schedule", "", cron),
			),
			block("group_placement_policy", "",
				schema.Field{Name: "vm_count", Kind: schema.Number},
				schema.Field{Name: "availability_domain_count", Kind: schema.Number},
				schema.Field{Name: "collocation"},
				schema.Field{Name: "gpu_topology", Since: "6.40", Action: schema.Replace},
			),
			consistencyGroup(block("disk_consistency_group_policy", "4.73",
				schema.Field{Name: "enabled", Kind: schema.Bool, Required: true, Action: schema.Replace},
			)),
			block("workload_policy", "6.40",
				schema.Field{Name: "type", Required: true, Action: schema.Replace},
				schema.Field{Name: "max_topology_distance", Action: schema.Replace},
				schema.Field{Name: "accelerator_topology", Action: schema.Replace},
			),
			deletionPolicy(),
		),
	}
}

// consistencyGroup reads the API's empty object as enabled = true.
func consistencyGroup(field schema.Field) schema.Field {
	field.NotEmpty = false
	field.Fields[0].Read = func(schema.Source) value.Value { return value.Bool(true) }
	return field
}

func policyGcloud() schema.Gcloud {
	const snapshots, instances = "update snapshot-schedule", "update instance-schedule"
	const retention = "snapshot_schedule_policy.retention_policy."
	cron := func(block, flag string) schema.Setter {
		setter := schema.SetBy("instance_schedule_policy."+block+".schedule", instances, flag, schema.AsText).Unremovable()
		setter.Fields = "instance_schedule_policy." + block + ".*"
		return setter
	}
	return schema.Gcloud{Updates: []schema.Setter{
		schema.SetThrough(schema.SetPolicyDescription, "description"),
		schema.SetBy("instance_schedule_policy.time_zone", instances, "--timezone", schema.AsText).Unremovable(),
		cron("vm_start_schedule", "--vm-start-schedule"),
		cron("vm_stop_schedule", "--vm-stop-schedule"),
		schema.SetBy(retention+"max_retention_days", snapshots, "--max-retention-days", schema.AsText).Unremovable(),
		schema.SetBy(retention+"on_source_disk_delete", snapshots, "--on-source-disk-delete", schema.AsChoice),
		schema.SetThrough(schema.SetSnapshotCycle, "snapshot_schedule_policy.schedule.*"),
	}}
}
