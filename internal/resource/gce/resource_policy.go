package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const consistencyGroup = "disk_consistency_group_policy"

func resourcePolicy(v schema.Version) schema.Type {
	block := func(name string, fields ...schema.Field) schema.Field {
		return schema.Field{Name: name, Fields: fields}
	}
	gainedZero := func(config, state string) bool { return "0"+config == state }
	weeklyTime := spelledAs(gainedZero, schema.Field{Name: "start_time"})
	startTime := weeklyTime
	startTime.Same = sameSince(v, "6.2", gainedZero)
	schedule := block("schedule",
		block("hourly_schedule", startTime), block("daily_schedule", startTime), block("weekly_schedule", block("day_of_weeks", weeklyTime)))
	schedule.Amend = func(schedule *schema.Field) { oneOf(schedule.Fields) }
	return schema.Type{
		Name: "google_compute_resource_policy", Noun: "resource policy", Collection: "resourcePolicies", Scope: "regions",
		Gcloud: policyGcloud(), Identity: policyIdentity(),
		Fields: []schema.Field{
			block("snapshot_schedule_policy", schedule,
				droppedIfBlank(neverEmpty("guest_flush", block("snapshot_properties", alwaysWritten("guest_flush"))))),
			// The API's empty object reads as enabled = true.
			block(consistencyGroup, schema.Field{Name: "enabled", Read: func(schema.Source) value.Value { return value.Bool(true) }}),
		},
		Amend: func(fields []schema.Field) {
			oneOf(fields)
			dropEmptyBlocks(fields)
			if group := schema.Find(fields, consistencyGroup); group != nil {
				group.NotEmpty = false
			}
		},
	}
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
