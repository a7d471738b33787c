package runbook

import (
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

// flagTable says, for each path in an API object, which flags give its copy the
// same value. A nil entry is for what is output only, or is copied elsewhere.
type flagTable map[string]func(value.Value) []string

func passed(paths string) flagTable {
	c := flagTable{}
	for _, path := range strings.Fields(paths) {
		c[path] = nil
	}
	return c
}

func (c flagTable) and(more flagTable) flagTable {
	maps.Copy(c, more)
	return c
}

func spelled(prefix string, spell func(string) string) func(value.Value) []string {
	return func(v value.Value) []string { return []string{prefix + spell(v.Text())} }
}

func text(prefix string) func(value.Value) []string { return spelled(prefix, strings.Clone) }

func toggle(flag string) func(value.Value) []string {
	return func(v value.Value) []string { return []string{gcloud.Switch(flag, v.True())} }
}

// unless leaves out a flag whose value is the default, as some machines refuse any.
func unless(usual string, spell func(value.Value) []string) func(value.Value) []string {
	return func(v value.Value) []string {
		if v.Text() == usual {
			return nil
		}
		return spell(v)
	}
}

func labels(v value.Value) []string { return []string{gcloud.Dict("--labels", v)} }

func seconds(text string) string { return text + "s" }

// googleAccess spells ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE as enable-outbound-vm-access.
func googleAccess(kind string) string { return gcloud.Choice(strings.TrimSuffix(kind, "_TO_GOOGLE")) }

func keyOf(version string) string {
	key, _, _ := strings.Cut(version, "/cryptoKeyVersions/")
	return key
}

// flagsOf turns an object into flags. It refuses the move over any setting that
// it does not know, rather than lose it.
func (m *mover) flagsOf(what string, object value.Value, known flagTable, prefix string) (flags []string) {
	for _, key := range object.Keys() {
		setting, path := object.Attr(key), prefix+key
		switch spell, isKnown := known[path]; {
		case spell != nil && (setting.Text() == "false" || !setting.IsEmpty()):
			flags = append(flags, spell(setting)...)
		case isKnown || setting.IsEmpty() || setting.Text() == "0" || strings.HasSuffix(setting.Text(), "UNSPECIFIED"):
		case setting.IsObject():
			flags = append(flags, m.flagsOf(what, setting, known, path+".")...)
		default:
			m.refuse(what+" has the setting "+path+", which the runbook cannot keep",
				"remove that setting first, or move the VM by hand and run gcedrift adopt")
		}
	}
	return flags
}

var vmFlags = passed(`kind id name zone selfLink status statusMessage fingerprint labelFingerprint tags.fingerprint cpuPlatform
	creationTimestamp lastStartTimestamp lastStopTimestamp lastSuspendedTimestamp startRestricted satisfiesPzi satisfiesPzs resourceStatus
	sourceMachineImage sourceMachineImageEncryptionKey shieldedInstanceIntegrityPolicy scheduling.locationHint
	disks metadata networkInterfaces resourcePolicies serviceAccounts`).and(flagTable{
	"machineType":             spelled("--machine-type=", cloud.Name),
	"minCpuPlatform":          unless("Automatic", text("--min-cpu-platform=")),
	"description":             text("--description="),
	"hostname":                text("--hostname="),
	"labels":                  labels,
	"tags.items":              func(v value.Value) []string { return []string{gcloud.List("--tags", v.Texts()...)} },
	"canIpForward":            unless("false", toggle("--can-ip-forward")),
	"deletionProtection":      unless("false", toggle("--deletion-protection")),
	"keyRevocationActionType": unless("KEY_REVOCATION_ACTION_TYPE_UNSPECIFIED", spelled("--key-revocation-action-type=", gcloud.Choice)),
	"privateIpv6GoogleAccess": unless("INHERIT_FROM_SUBNETWORK", spelled("--private-ipv6-google-access-type=", googleAccess)),
	"guestAccelerators": func(v value.Value) []string {
		return []string{
			"--accelerator=type=" + cloud.Name(v.Get("0.acceleratorType").Text()) + ",count=" + v.Get("0.acceleratorCount").Text(),
		}
	},
	"reservationAffinity.consumeReservationType": unless("ANY_RESERVATION", func(value.Value) []string {
		return []string{"--reservation-affinity=none"}
	}),

	"displayDevice.enableDisplay":                          unless("false", toggle("--enable-display-device")),
	"shieldedInstanceConfig.enableSecureBoot":              toggle("--shielded-secure-boot"),
	"shieldedInstanceConfig.enableVtpm":                    toggle("--shielded-vtpm"),
	"shieldedInstanceConfig.enableIntegrityMonitoring":     toggle("--shielded-integrity-monitoring"),
	"confidentialInstanceConfig.enableConfidentialCompute": unless("false", toggle("--confidential-compute")),
	"confidentialInstanceConfig.confidentialInstanceType":  text("--confidential-compute-type="),
	"networkPerformanceConfig.totalEgressBandwidthTier":    text("--network-performance-configs=total-egress-bandwidth-tier="),

	"advancedMachineFeatures.enableNestedVirtualization": toggle("--enable-nested-virtualization"),
	"advancedMachineFeatures.enableUefiNetworking":       toggle("--enable-uefi-networking"),
	"advancedMachineFeatures.threadsPerCore":             text("--threads-per-core="),
	"advancedMachineFeatures.visibleCoreCount":           text("--visible-core-count="),
	"advancedMachineFeatures.turboMode":                  text("--turbo-mode="),
	"advancedMachineFeatures.performanceMonitoringUnit":  spelled("--performance-monitoring-unit=", gcloud.Choice),

	"scheduling.automaticRestart":                toggle("--restart-on-failure"),
	"scheduling.onHostMaintenance":               text("--maintenance-policy="),
	"scheduling.preemptible":                     unless("false", toggle("--preemptible")),
	"scheduling.provisioningModel":               text("--provisioning-model="),
	"scheduling.instanceTerminationAction":       text("--instance-termination-action="),
	"scheduling.maxRunDuration.seconds":          spelled("--max-run-duration=", seconds),
	"scheduling.localSsdRecoveryTimeout.seconds": spelled("--local-ssd-recovery-timeout=", seconds),
	"scheduling.hostErrorTimeoutSeconds":         text("--host-error-timeout-seconds="),
})

// settings are the flags of instances create.
type settings struct {
	// flags hold in any zone; placed, in the new one; former, in the old one.
	flags, placed, former []string
	// policies are the VM's schedules, as they are now.
	policies []string
}

func (m *mover) settings() settings {
	s := settings{flags: m.flagsOf("the VM", m.vm, vmFlags, ""), policies: m.vm.Attr("resourcePolicies").Texts()}
	if !m.vm.Get("confidentialInstanceConfig.confidentialInstanceType").IsEmpty() {
		// gcloud takes one or the other.
		s.flags = slices.DeleteFunc(s.flags, func(flag string) bool { return flag == "--confidential-compute" })
	}
	s.flags = append(append(s.flags, m.accountFlags()...), m.attachmentFlags()...)
	for _, nic := range m.vm.Attr("networkInterfaces").Items() {
		placed, former := m.interfaceFlag(nic)
		s.placed, s.former = append(s.placed, placed), append(s.former, former)
	}
	s.placed, s.former = append(s.placed, m.policyFlags(s.policies, true)...), append(s.former, m.policyFlags(s.policies, false)...)
	for _, policy := range s.policies {
		if found := m.cloud.Get(policy); !found.IsNull() && found.Attr("instanceSchedulePolicy").IsNull() {
			m.refuse("policy "+cloud.Name(policy)+" places the VM among others in its zone", "take the policy off the VM first")
		}
	}
	return s
}

func (m *mover) accountFlags() []string {
	account := m.vm.Get("serviceAccounts.0")
	switch email := "--service-account=" + account.Attr("email").Text(); {
	case account.IsNull():
		return []string{"--no-service-account", "--no-scopes"}
	case account.Attr("scopes").IsEmpty():
		return []string{email, "--no-scopes"}
	default:
		return []string{email, gcloud.List("--scopes", account.Attr("scopes").Texts()...)}
	}
}

// policyFlags name policies, which in another region must have namesakes.
func (m *mover) policyFlags(policies []string, atNewPlace bool) []string {
	var names []string
	for _, policy := range policies {
		if atNewPlace && m.changesRegion() && !m.cloud.Has(m.relocated(policy)) {
			m.refuse("policy "+cloud.Name(policy)+" is regional, and cannot move to "+cloud.RegionOf(m.Zone),
				"create a policy of that name there, or choose a zone of the same region")
		} else if atNewPlace && m.changesRegion() {
			m.warn("Policy %s is regional. Its namesake in %s takes its place.", cloud.Name(policy), cloud.RegionOf(m.Zone))
		}
		names = append(names, cloud.Name(policy))
	}
	if names == nil {
		return nil
	}
	return []string{gcloud.List("--resource-policies", names...)}
}
