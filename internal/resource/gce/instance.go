package gce

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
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
				{Name: "tags", API: "tags.items"},
				{Name: "resource_policies", Same: samePath, Link: schema.URL, Amend: func(policies *schema.Field) {
					if policies.Action == schema.Replace {
						policies.Remedy = changePoliciesByHand
					}
				}},
				{Name: "desired_status", Read: ifInState("desired_status", "status"), Disrupts: true, Passing: passingStatus(v), Warn: warnOfPreemption},
				{Name: "instance_encryption_key", Fields: []schema.Field{
					{Name: "kms_key_self_link", API: "kmsKeyName", Convert: keyOf, Same: sameKey, Declare: schema.Always},
				}},
				{Name: "allow_stopping_for_update", WriteOnly: true},
				{Name: "current_status", API: "status"},
				output("instance_id", "id"),
				creationTime(),
			},
		),
	}
}

func machineFields(v schema.Version) []schema.Field {
	return []schema.Field{
		spelledAs(isSameMachine, schema.Field{
			Name: "machine_type", Convert: cloud.Name, Same: sameSince(v, "5.30", sameName), Action: schema.Stop,
		}),
		spelledAs(strings.EqualFold, schema.Field{
			Name: "min_cpu_platform", Action: schema.Stop, Declare: schema.Unless("Automatic"), Endless: automaticPlatform,
			Same: func(config, state string) bool {
				return v.Since("4.75") && strings.EqualFold(config+state, "automatic")
			},
		}),
		{Name: "enable_display", API: "displayDevice.enableDisplay", Action: schema.Stop},
		// A plan hides that this block is computed.
		{Name: "shielded_instance_config", Computed: true, Action: schema.Stop},
		neverEmpty("enable_nested_virtualization", schema.Field{Name: "advanced_machine_features", Action: schema.Stop, Fields: []schema.Field{
			alwaysWritten("enable_nested_virtualization"),
			{Name: "performance_monitoring_unit", Same: sameSince(v, "7.39", emptyOr("STANDARD"))},
		}}),
		neverEmpty("enable_confidential_compute", schema.Field{Name: "confidential_instance_config", Fields: []schema.Field{
			{Name: "enable_confidential_compute", Endless: neverUpdated},
			{Name: "confidential_instance_type", Endless: neverUpdated},
		}}),
		{
			Name: "guest_accelerator", API: "guestAccelerators", Action: schema.Replace,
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
				{Name: "type", API: "acceleratorType", Same: sameNameOrPath, Link: schema.BareName, Action: schema.Replace},
				{Name: "count", API: "acceleratorCount"},
			},
		},
		{Name: "reservation_affinity", Declare: isReserved, Fields: []schema.Field{
			{Name: "type", API: "consumeReservationType"},
			{Name: "specific_reservation", Read: specificReservation},
		}},
		{Name: "key_revocation_action_type", Endless: noRevocationAction},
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
	return neverEmpty("automatic_restart", schema.Field{Name: "scheduling", Fields: []schema.Field{
		{Name: "on_host_maintenance", Declare: schema.Unless("MIGRATE")},
		{Name: "preemptible", Endless: filledInForSpot("true")},
		{Name: "provisioning_model", Declare: schema.Unless("STANDARD")},
		{Name: "instance_termination_action", Endless: filledInForSpot("STOP")},
		{Name: "min_node_cpus", Read: readSince(v, "3.65"), Endless: because(noUpdate, changesAlone)},
		{Name: "node_affinities", Action: schema.Stop},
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
		Name: "service_account", API: "serviceAccounts", Action: schema.Stop,
		SuppressDiff: func(c schema.Change) bool {
			blank := func(blocks value.Value) bool {
				return blocks.Get("0.email").IsEmpty() && blocks.Get("0.scopes").IsEmpty()
			}
			return v.Since("3.66") && blank(c.Config) && blank(c.Live)
		},
		Warn: warnOfNew("the VM now runs as a service account; check what that account may do"),
		Fields: []schema.Field{
			{Name: "email", Declare: schema.Always, Endless: defaultAccount,
				Warn: func(c schema.Change) *diag.Advice {
					if defaultAccount(c) != "" {
						return nil
					}
					return warnOfNew("the VM now runs as another service account; check what that account may do")(c)
				}},
			{Name: "scopes", Same: sameScope, Warn: warnOfNew("the VM has gained an access scope; check that it needs it")},
		},
	}
}

func changePoliciesByHand(c schema.Change) *diag.Advice {
	var commands []shell.Command
	for _, policy := range c.Live.Texts() {
		commands = append(commands, instanceCommand(c.ID, "remove-resource-policies", "--resource-policies="+cloud.Name(policy)))
	}
	for _, policy := range c.Config.Texts() {
		if policy == "" {
			return &diag.Advice{Text: "create the policy first with terraform apply -target, then scan again for the gcloud command that attaches it"}
		}
		commands = append(commands, instanceCommand(c.ID, "add-resource-policies", "--resource-policies="+cloud.Name(policy)))
	}
	return &diag.Advice{Text: "before provider 3.87, Terraform replaces a VM to change its policy; gcloud changes it in place", Commands: commands}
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
