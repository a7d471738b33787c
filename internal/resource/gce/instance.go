package gce

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func instance(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_instance", Noun: "VM", Role: schema.VM,
		Collection: "instances", Scope: "zones", Joins: []string{"disks", "addresses"},
		NumericID: "instance_id", Identity: instanceIdentity(),
		Stateful: true, AtRisk: disksLostWithVM, Broken: missingBootDisk, Foreign: isGroupMember,
		Gcloud: instanceGcloud(),
		Links: schema.Links{
			Origins: []string{"boot_disk.initialize_params.image", "boot_disk.initialize_params.snapshot"},
			Local:   map[string]string{"boot_disk.source": "disks", "attached_disk.source": "disks"},
		},
		NotCompared: betaOnly("partner_metadata", "network_interface.security_policy", "scheduling.graceful_shutdown", "scheduling.maintenance_interval"),
		Fields: slices.Concat(
			machineFields(v),
			instanceMetadataFields(v),
			[]schema.Field{bootDisk(v), attachedDisks(), scratchDisks(), networkInterface(v), scheduling(v), serviceAccount(v)},
			[]schema.Field{
				schema.LabelsField(v),
				{Name: "tags", Kind: schema.Set, API: "tags.items"},
				{Name: "description", Action: v.ReplacesBefore("5.12", schema.Update)},
				{Name: "hostname", Action: schema.Replace},
				{Name: "can_ip_forward", Kind: schema.Bool, Action: v.ReplacesBefore("4.5", schema.Update)},
				{Name: "deletion_protection", Kind: schema.Bool},
				instancePolicies(v),
				{Name: "desired_status", Read: ifInState("desired_status", "status"), Disrupts: true, Passing: passingStatus(v)},
				{Name: "key_revocation_action_type", Since: "6.9", Action: schema.Replace, Endless: noRevocationAction},
				{Name: "instance_encryption_key", Since: "6.28", Kind: schema.Blocks, Action: schema.Replace, Fields: []schema.Field{
					{Name: "kms_key_self_link", API: "kmsKeyName", Convert: keyOf, Computed: true, Same: sameKey, Action: schema.Replace, Declare: schema.Always},
					{Name: "kms_key_service_account", Action: schema.Replace},
				}},
				resourceManagerTags("4.71", v.ReplacesBefore("5.12", schema.Update)),
				{Name: "allow_stopping_for_update", Kind: schema.Bool, WriteOnly: true},
				deletionPolicy(),
				{Name: "current_status", API: "status", Output: true},
				{Name: "instance_id", API: "id", Output: true, Unreported: true},
				{Name: "creation_timestamp", Since: "6.9", Output: true, Unreported: true},
			},
		),
	}
}

func machineFields(v schema.Version) []schema.Field {
	machineType := schema.Field{Name: "machine_type", Required: true, Convert: cloud.Name, Action: schema.Stop}
	if v.Since("5.30") {
		machineType.Same = sameName
	}
	return []schema.Field{
		spelledAs(isSameMachine, machineType),
		spelledAs(strings.EqualFold, schema.Field{
			Name: "min_cpu_platform", Computed: true, Action: schema.Stop, Declare: schema.Unless("Automatic"), Endless: automaticPlatform,
			Same: func(config, state string) bool {
				return v.Since("4.75") && strings.EqualFold(config+state, "automatic")
			},
		}),
		{Name: "enable_display", Kind: schema.Bool, API: "displayDevice.enableDisplay", Action: schema.Stop},
		{Name: "shielded_instance_config", Kind: schema.Blocks, Computed: true, Action: schema.Stop, Fields: []schema.Field{
			{Name: "enable_secure_boot", Kind: schema.Bool, Action: schema.Stop},
			{Name: "enable_vtpm", Kind: schema.Bool, Default: value.Bool(true), Action: schema.Stop},
			{Name: "enable_integrity_monitoring", Kind: schema.Bool, Default: value.Bool(true), Action: schema.Stop},
		}},
		neverEmpty("enable_nested_virtualization", schema.Field{Name: "advanced_machine_features", Since: "3.75", Kind: schema.Blocks, Action: schema.Stop, Fields: []schema.Field{
			alwaysWritten(schema.Field{Name: "enable_nested_virtualization", Kind: schema.Bool, Action: schema.Stop}),
			{Name: "threads_per_core", Kind: schema.Number, Action: schema.Stop},
			{Name: "visible_core_count", Since: "4.44", Kind: schema.Number, Action: schema.Stop},
			{Name: "turbo_mode", Since: "6.10", Action: schema.Stop},
			{Name: "performance_monitoring_unit", Since: "6.13", Action: schema.Stop, Same: sameSince(v, "7.39", emptyOr("STANDARD"))},
			{Name: "enable_uefi_networking", Since: "6.13", Kind: schema.Bool, Action: schema.Replace},
		}}),
		neverEmpty("enable_confidential_compute", schema.Field{Name: "confidential_instance_config", Since: "3.52", Kind: schema.Blocks, Computed: true, Action: schema.Replace, Fields: []schema.Field{
			{Name: "enable_confidential_compute", Kind: schema.Bool, Required: v.Before("5.36"), Endless: neverUpdated},
			{Name: "confidential_instance_type", Since: "5.36", Endless: neverUpdated},
		}}),
		{
			Name: "guest_accelerator", Kind: schema.Blocks, API: "guestAccelerators", Computed: true, AsAttribute: v.Before("6.0"), Action: schema.Replace,
			SuppressDiff: func(c schema.Change) bool {
				asksForNone, isLone, hasNone := c.Config.Len() > 0 && c.Config.Get("0.count").IsEmpty(), c.Config.Len() == 1, c.Live.Len() == 0
				switch {
				case v.Since("8.0"):
					return asksForNone && isLone && hasNone
				case v.Since("7.9") && v.Before("7.10"):
					return asksForNone && hasNone
				default:
					return asksForNone && (isLone || hasNone)
				}
			},
			Fields: []schema.Field{
				{Name: "type", API: "acceleratorType", Required: true, Same: sameNameOrPath, Link: schema.BareName, Action: schema.Replace},
				{Name: "count", API: "acceleratorCount", Kind: schema.Number, Required: true, Action: schema.Replace},
			},
		},
		{Name: "reservation_affinity", Since: "3.71", Kind: schema.Blocks, Computed: v.Since("3.75"), Action: schema.Replace, Declare: isReserved, Fields: []schema.Field{
			{Name: "type", API: "consumeReservationType", Required: true, Action: schema.Replace},
			{Name: "specific_reservation", Kind: schema.Blocks, Read: specificReservation, Action: schema.Replace, Fields: []schema.Field{
				{Name: "key", Required: true, Action: schema.Replace},
				{Name: "values", Kind: schema.List, Required: true, Action: schema.Replace},
			}},
		}},
		{Name: "workload_identity_config", Since: "7.40", Kind: schema.Blocks, Fields: []schema.Field{
			{Name: "identity", Action: schema.Replace},
			{Name: "identity_certificate_enabled", Kind: schema.Bool, Action: schema.Replace},
		}},
		{Name: "network_performance_config", Since: "4.67", Kind: schema.Blocks, Action: schema.Replace, Fields: []schema.Field{
			{Name: "total_egress_bandwidth_tier", Required: true, Action: schema.Replace},
		}},
	}
}

func isReserved(c schema.Change) bool { return c.Live.Get("0.type").Text() != "ANY_RESERVATION" }

func specificReservation(s schema.Source) value.Value {
	if s.API.Attr("consumeReservationType").Text() != "SPECIFIC_RESERVATION" {
		return value.Null
	}
	return s.API
}

func scheduling(v schema.Version) schema.Field {
	duration := func(name, since string) schema.Field {
		return schema.Field{Name: name, Since: since, Kind: schema.Blocks, Action: schema.Replace, Fields: []schema.Field{
			{Name: "seconds", Kind: schema.Number, Required: true, Action: schema.Replace},
			{Name: "nanos", Kind: schema.Number, Action: schema.Replace},
		}}
	}
	affinityChange := v.ReplacesBefore("3.66", schema.Stop)
	return neverEmpty("automatic_restart", schema.Field{Name: "scheduling", Kind: schema.Blocks, Computed: true, Fields: []schema.Field{
		{Name: "on_host_maintenance", Computed: true, Declare: schema.Unless("MIGRATE")},
		{Name: "automatic_restart", Kind: schema.Bool, Default: value.Bool(true)},
		{Name: "preemptible", Kind: schema.Bool, Action: schema.Replace, Endless: filledInForSpot("true")},
		{Name: "provisioning_model", Since: "4.20", Computed: true, Action: schema.Replace, Declare: schema.Unless("STANDARD")},
		{Name: "instance_termination_action", Since: "4.30", Endless: filledInForSpot("STOP")},
		{Name: "min_node_cpus", Since: "3.61", Kind: schema.Number, Read: readSince(v, "3.65"), Endless: because(noUpdate, changesAlone)},
		{Name: "host_error_timeout_seconds", Since: "7.44", Kind: schema.Number},
		{Name: "availability_domain", Since: "6.15", Kind: schema.Number},
		{Name: "termination_time", Since: "6.25", Action: schema.Replace},
		duration("max_run_duration", "5.37"),
		duration("local_ssd_recovery_timeout", "4.77"),
		{Name: "on_instance_stop_action", Since: "5.37", Kind: schema.Blocks, Action: schema.Replace, Fields: []schema.Field{
			{Name: "discard_local_ssd", Kind: schema.Bool, Action: schema.Replace},
		}},
		{Name: "node_affinities", Kind: schema.BlockSet, Action: affinityChange, Fields: []schema.Field{
			{Name: "key", Required: true, Action: affinityChange},
			{Name: "operator", Required: true, Action: affinityChange},
			{Name: "values", Kind: schema.Set, Required: true, Action: affinityChange},
		}},
	}})
}

// changesAlone holds unless another change has the provider send all of scheduling.
func changesAlone(c schema.Change) bool {
	differs := func(name string) bool {
		config := c.Block.Config.Attr(name)
		return !config.IsNull() && !value.Equal(config, c.Block.Live.Attr(name))
	}
	return isKeptVM(c) && !slices.ContainsFunc(
		[]string{"automatic_restart", "on_host_maintenance", "instance_termination_action", "availability_domain", "node_affinities"}, differs)
}

func serviceAccount(v schema.Version) schema.Field {
	return schema.Field{
		Name: "service_account", Kind: schema.Blocks, API: "serviceAccounts", Action: schema.Stop,
		SuppressDiff: func(c schema.Change) bool {
			blank := func(blocks value.Value) bool {
				return blocks.Get("0.email").IsEmpty() && blocks.Get("0.scopes").IsEmpty()
			}
			return v.Since("3.66") && blank(c.Config) && blank(c.Live)
		},
		Warn: warnOfNew("the VM now runs as a service account; check what that account may do"),
		Fields: []schema.Field{
			{Name: "email", Computed: true, Action: schema.Stop, Declare: schema.Always, Endless: defaultAccount,
				Warn: func(c schema.Change) *schema.Advice {
					if defaultAccount(c) != "" {
						return nil
					}
					return warnOfNew("the VM now runs as another service account; check what that account may do")(c)
				}},
			{Name: "scopes", Kind: schema.Set, Required: true, Same: sameScope, Action: schema.Stop,
				Warn: warnOfNew("the VM has gained an access scope; check that it needs it")},
		},
	}
}

func instancePolicies(v schema.Version) schema.Field {
	field := schema.Field{
		Name: "resource_policies", Kind: schema.List, Same: samePath, Link: schema.URL,
		Action: v.ReplacesBefore("3.87", schema.Update),
	}
	if field.Action == schema.Replace {
		field.Remedy = changePoliciesByHand
	}
	return field
}

func changePoliciesByHand(c schema.Change) *schema.Advice {
	var commands []shell.Command
	for _, policy := range c.Live.Texts() {
		commands = append(commands, instanceCommand(c.ID, "remove-resource-policies", "--resource-policies="+cloud.Name(policy)))
	}
	for _, policy := range c.Config.Texts() {
		if policy == "" {
			return &schema.Advice{Text: "create the policy first with terraform apply -target, then scan again for the gcloud command that attaches it"}
		}
		commands = append(commands, instanceCommand(c.ID, "add-resource-policies", "--resource-policies="+cloud.Name(policy)))
	}
	return &schema.Advice{Text: "before provider 3.87, Terraform replaces a VM to change its policy; gcloud changes it in place", Commands: commands}
}

func disksLostWithVM(vm cloud.Object) []string {
	var lost []string
	for _, disk := range vm.API.Attr("disks").Items() {
		name := cloud.Name(disk.Attr("source").Text())
		switch {
		case isScratch(disk):
			lost = append(lost, fmt.Sprintf("local SSD %s", disk.Attr("deviceName").Text()))
		case !disk.Attr("autoDelete").True():
		case isBoot(disk):
			lost = append(lost, fmt.Sprintf("boot disk %s, which is deleted with the VM", name))
		default:
			lost = append(lost, fmt.Sprintf("disk %s, which is deleted with the VM", name))
		}
	}
	return lost
}
