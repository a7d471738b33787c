package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func instanceGcloud() schema.Gcloud {
	stopped := func(field, flag, api string) schema.Setter {
		return schema.SetBy(field, "update", flag, schema.AsSwitch).Stopped(api)
	}
	const boot = "boot_disk.initialize_params."
	return schema.Gcloud{Create: instanceFlags(), Updates: []schema.Setter{
		setLabels,
		schema.SetThrough(schema.SetMetadata, "metadata"),
		schema.SetThrough(schema.SetStartupScript, "metadata_startup_script"),
		schema.SetThrough(schema.SetTags, "tags"),
		schema.SetBy("deletion_protection", "update", "--deletion-protection", schema.AsSwitch),
		schema.SetThrough(schema.SetPolicies, "resource_policies"),
		schema.SetThrough(schema.SetStatus, "desired_status"),

		schema.SetThrough(schema.SetMachineType, "machine_type"),
		schema.SetThrough(schema.SetCPUPlatform, "min_cpu_platform"),
		stopped("enable_display", "--enable-display-device", "displayDevice.enableDisplay"),
		stopped("shielded_instance_config.enable_secure_boot", "--shielded-secure-boot", "shieldedInstanceConfig.enableSecureBoot"),
		stopped("shielded_instance_config.enable_vtpm", "--shielded-vtpm", "shieldedInstanceConfig.enableVtpm"),
		stopped("shielded_instance_config.enable_integrity_monitoring",
			"--shielded-integrity-monitoring", "shieldedInstanceConfig.enableIntegrityMonitoring"),
		schema.SetThrough(schema.SetServiceAccount, "service_account.*"),
		schema.SetThrough(schema.SetScheduling, "scheduling.automatic_restart", "scheduling.on_host_maintenance", "scheduling.preemptible",
			"scheduling.provisioning_model", "scheduling.instance_termination_action", "scheduling.min_node_cpus",
			"scheduling.max_run_duration.*"),

		schema.SetThrough(schema.SetAccess, "network_interface.access_config.*"),
		schema.SetThrough(schema.SetInterfaces, "network_interface.network", "network_interface.subnetwork",
			"network_interface.subnetwork_project", "network_interface.network_ip", "network_interface.alias_ip_range.*",
			"network_interface.stack_type"),

		schema.SetThrough(schema.SetAttachedDisks, "attached_disk", "attached_disk.source", "attached_disk.device_name", "attached_disk.mode"),
		schema.SetThrough(schema.SetBootDisk, "boot_disk.device_name", "boot_disk.mode", "boot_disk.auto_delete"),
		schema.NeverSet(boot+"size", "a disk can grow, but never shrink"),
		schema.SetThrough(schema.SetBootDiskLabels, boot+"labels"),
		schema.SetThrough(schema.SetBootDiskPolicies, boot+"resource_policies"),
		schema.SetThrough(schema.SetBootDiskPerformance, boot+"provisioned_iops", boot+"provisioned_throughput"),
		schema.NeverSet(boot+"*", "the boot disk is not the one that was configured, and that one is gone"),

		schema.NeverSet("description can_ip_forward advanced_machine_features.*",
			"gcloud changes it only with update-from-file, which rewrites the whole VM"),
	}}
}

func instanceFlags() schema.Flags {
	toggle := func(flag string) schema.Flag { return schema.Flag{Name: flag, Form: schema.AsSwitch} }
	return schema.Flags{
		"machineType":        {Name: "--machine-type", Form: schema.AsName},
		"minCpuPlatform":     {Name: "--min-cpu-platform", Usual: "Automatic"},
		"description":        {Name: "--description"},
		"hostname":           {Name: "--hostname"},
		"labels":             {Name: "--labels", Form: schema.AsDict},
		"tags.items":         {Name: "--tags", Form: schema.AsList},
		"canIpForward":       onlyIfOn("--can-ip-forward"),
		"deletionProtection": onlyIfOn("--deletion-protection"),
		"keyRevocationActionType": {
			Name: "--key-revocation-action-type", Form: schema.AsChoice, Usual: "KEY_REVOCATION_ACTION_TYPE_UNSPECIFIED",
		},
		"privateIpv6GoogleAccess": {
			Name: "--private-ipv6-google-access-type", Form: schema.AsChoice, Usual: "INHERIT_FROM_SUBNETWORK",
			Spell: func(kind value.Value) string { return strings.TrimSuffix(kind.Text(), "_TO_GOOGLE") },
		},
		"guestAccelerators": {Name: "--accelerator", Spell: func(cards value.Value) string {
			return "type=" + cloud.Name(cards.Get("0.acceleratorType").Text()) + ",count=" + cards.Get("0.acceleratorCount").Text()
		}},
		"reservationAffinity.consumeReservationType": {
			Name: "--reservation-affinity", Usual: "ANY_RESERVATION", Spell: func(value.Value) string { return "none" },
		},
		"networkInterfaces": {Within: interfaceFlags()},

		"displayDevice.enableDisplay":                          onlyIfOn("--enable-display-device"),
		"shieldedInstanceConfig.enableSecureBoot":              toggle("--shielded-secure-boot"),
		"shieldedInstanceConfig.enableVtpm":                    toggle("--shielded-vtpm"),
		"shieldedInstanceConfig.enableIntegrityMonitoring":     toggle("--shielded-integrity-monitoring"),
		"confidentialInstanceConfig.enableConfidentialCompute": onlyIfOn("--confidential-compute"),
		"confidentialInstanceConfig.confidentialInstanceType":  {Name: "--confidential-compute-type"},
		"networkPerformanceConfig.totalEgressBandwidthTier":    {Name: "--network-performance-configs=total-egress-bandwidth-tier"},

		"advancedMachineFeatures.enableNestedVirtualization": toggle("--enable-nested-virtualization"),
		"advancedMachineFeatures.enableUefiNetworking":       toggle("--enable-uefi-networking"),
		"advancedMachineFeatures.threadsPerCore":             {Name: "--threads-per-core"},
		"advancedMachineFeatures.visibleCoreCount":           {Name: "--visible-core-count"},
		"advancedMachineFeatures.turboMode":                  {Name: "--turbo-mode"},
		"advancedMachineFeatures.performanceMonitoringUnit":  {Name: "--performance-monitoring-unit", Form: schema.AsChoice},

		"scheduling.automaticRestart":                toggle("--restart-on-failure"),
		"scheduling.onHostMaintenance":               {Name: "--maintenance-policy"},
		"scheduling.preemptible":                     onlyIfOn("--preemptible"),
		"scheduling.provisioningModel":               {Name: "--provisioning-model"},
		"scheduling.instanceTerminationAction":       {Name: "--instance-termination-action"},
		"scheduling.maxRunDuration.seconds":          {Name: "--max-run-duration", Spell: inUnit("s")},
		"scheduling.localSsdRecoveryTimeout.seconds": {Name: "--local-ssd-recovery-timeout", Spell: inUnit("s")},
		"scheduling.hostErrorTimeoutSeconds":         {Name: "--host-error-timeout-seconds"},
	}.Passing(`kind id name zone selfLink status statusMessage fingerprint labelFingerprint tags.fingerprint cpuPlatform
		creationTimestamp lastStartTimestamp lastStopTimestamp lastSuspendedTimestamp startRestricted satisfiesPzi satisfiesPzs resourceStatus
		sourceMachineImage sourceMachineImageEncryptionKey shieldedInstanceIntegrityPolicy scheduling.locationHint
		disks metadata resourcePolicies serviceAccounts`)
}

// interfaceFlags are the keys of --network-interface.
func interfaceFlags() schema.Flags {
	access := schema.Flags{"networkTier": {Name: "network-tier"}}.Passing("kind name type natIP setPublicPtr publicPtrDomainName")
	return schema.Flags{
		"nicType":       {Name: "nic-type"},
		"queueCount":    {Name: "queue-count"},
		"stackType":     {Name: "stack-type", Usual: "IPV4_ONLY"},
		"igmpQuery":     {Name: "igmp-query", Usual: "IGMP_QUERY_DISABLED"},
		"accessConfigs": {Within: access},
	}.Passing("kind name fingerprint network subnetwork networkIP aliasIpRanges")
}
