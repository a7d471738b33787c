package gcesim

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

const (
	running    = "RUNNING"
	terminated = "TERMINATED"
	suspended  = "SUSPENDED"
)

func instanceKind() *kind {
	return &kind{
		singular: "instance", scopes: []string{"zones"}, labelled: true, fingerprint: true, iam: true,
		create: createInstance, remove: removeInstance, seal: sealInstance,
		verbs: map[string]verb{
			"start": startInstance, "startWithEncryptionKey": startInstance, "resume": startInstance,
			"stop":    func(t *tx, _ *call, d doc) { t.halt(d, terminated) },
			"suspend": func(t *tx, c *call, d doc) { t.requireStatus(c, d, running); t.halt(d, suspended) },
			"reset":   func(t *tx, c *call, d doc) { t.requireStatus(c, d, running) },
			"setName": renameInstance,
			"delete":  deleteInstance,
			"update":  updateInstance,

			"setMachineType":      whenStopped(setFields("machineType")),
			"setMinCpuPlatform":   whenStopped(setFields("minCpuPlatform")),
			"setMachineResources": whenStopped(setFields("guestAccelerators")),
			"setServiceAccount":   whenStopped(setServiceAccount),
			"setScheduling":       setScheduling,
			"setTags":             func(t *tx, c *call, d doc) { t.setTags(d.ensure("tags"), c.body) },
			"setMetadata":         func(t *tx, c *call, d doc) { t.setMetadata(d.ensure("metadata"), c.body) },
			"setDeletionProtection": func(_ *tx, c *call, d doc) {
				d["deletionProtection"] = !strings.EqualFold(c.query.Get("deletionProtection"), "false")
			},
			"updateDisplayDevice":                whenStopped(mergeInto("displayDevice")),
			"updateShieldedInstanceConfig":       whenStopped(mergeInto("shieldedInstanceConfig")),
			"setShieldedInstanceIntegrityPolicy": mergeInto("shieldedInstanceIntegrityPolicy"),
			"addResourcePolicies":                addPolicies,
			"removeResourcePolicies":             removePolicies,

			"attachDisk": attachDisk, "detachDisk": detachDisk, "setDiskAutoDelete": setDiskAutoDelete,

			"addAccessConfig": addAccessConfig, "deleteAccessConfig": deleteAccessConfig,
			"updateAccessConfig": updateAccessConfig, "updateNetworkInterface": updateNetworkInterface,
		},
	}
}

func createInstance(t *tx, r ref, d doc) {
	d.merge(doc{"status": running, "cpuPlatform": "Intel Broadwell", "startRestricted": false, "lastStartTimestamp": d["creationTimestamp"]})
	t.settleMachine(r, d)
	metadata, tags := d.child("metadata"), d.child("tags")
	metadata.drop("fingerprint")
	tags.drop("fingerprint")
	t.setMetadata(d.ensure("metadata"), metadata)
	t.setTags(d.ensure("tags"), tags)
	t.adoptPolicies(r, d)

	disks := d.children("disks")
	d.drop("disks")
	for _, disk := range disks {
		t.attach(r, d, disk)
	}
	t.require(bootDisk(d) != nil, "Invalid value for field 'resource.disks': the first disk must be a boot disk.")
	if bootDisk(d).find("guestOsFeatures", "type", "UEFI_COMPATIBLE") != nil {
		d.ensure("shieldedInstanceConfig").defaults(doc{"enableSecureBoot": false, "enableVtpm": true, "enableIntegrityMonitoring": true})
		d.ensure("shieldedInstanceIntegrityPolicy").defaults(doc{"updateAutoLearnPolicy": true})
	}
	t.connectInterfaces(r, d)
}

// settleMachine completes and checks the settings that several verbs can change.
func (t *tx) settleMachine(r ref, d doc) {
	d.tidy().defaults(doc{"canIpForward": false, "deletionProtection": false})
	d["machineType"] = t.catalogLink(r, "machineTypes", predefined(d.str("machineType")))
	if strings.EqualFold(d.str("minCpuPlatform"), "automatic") {
		d.drop("minCpuPlatform")
	}
	for _, accelerator := range d.children("guestAccelerators") {
		accelerator["acceleratorType"] = t.catalogLink(r, "acceleratorTypes", accelerator.str("acceleratorType"))
	}
	for _, account := range d.children("serviceAccounts") {
		if email := account.str("email"); email == "" || email == "default" {
			account["email"] = defaultServiceAccount(r.project)
		}
	}
	t.settleScheduling(d.ensure("scheduling"))
	t.require(!d.has("guestAccelerators") || d.child("scheduling").str("onHostMaintenance") == "TERMINATE",
		"Instances with guest accelerators do not support live migration.")
}

var customType = regexp.MustCompile(`\b(e2|n2d?)-custom-(2|4|8|16|32)-(\d+)$`)

// predefined renames a custom machine type that has the CPUs and memory of a predefined one.
func predefined(machineType string) string {
	m := customType.FindStringSubmatch(machineType)
	if m == nil {
		return machineType
	}
	cpus, _ := strconv.Atoi(m[2])
	for shape, gigabytes := range map[string]int{"highcpu": 1, "standard": 4, "highmem": 8} {
		if m[3] == strconv.Itoa(cpus*gigabytes*1024) {
			return strings.TrimSuffix(machineType, m[0]) + m[1] + "-" + shape + "-" + m[2]
		}
	}
	return machineType
}

func (t *tx) settleScheduling(s doc) {
	if s.str("provisioningModel") == "SPOT" {
		s["preemptible"] = true
		s.defaults(doc{"instanceTerminationAction": "STOP"})
	}
	if s.flag("preemptible") {
		s.defaults(doc{"automaticRestart": false, "onHostMaintenance": "TERMINATE"})
		t.require(!s.flag("automaticRestart") && s.str("onHostMaintenance") == "TERMINATE",
			"Invalid value for field 'scheduling': a preemptible instance must have automaticRestart false and onHostMaintenance TERMINATE.")
	}
	s.defaults(doc{"automaticRestart": true, "onHostMaintenance": "MIGRATE", "preemptible": false, "provisioningModel": "STANDARD"})
}

func sealInstance(_ ref, d doc) (claims []string) {
	for i, disk := range d.children("disks") {
		disk["index"] = i
	}
	for _, nic := range d.children("networkInterfaces") {
		nic.drop("fingerprint")
		nic["fingerprint"] = fingerprint(nic)
		for _, ip := range interfaceIPs(nic) {
			claims = append(claims, usedClaim(ip))
		}
	}
	return claims
}

// deleteInstance lets a manager make up for a member that was deleted by hand.
func deleteInstance(t *tx, c *call, _ doc) {
	t.delete(c.ref)
	for _, list := range t.store.mentioning(members, c.ref) {
		if manager := list.sibling("instanceGroupManagers", list.name); t.exists(manager) {
			t.resizeGroup(manager, t.edit(manager))
		}
	}
}

func removeInstance(t *tx, r ref, d doc) {
	t.require(!d.flag("deletionProtection"), "Invalid resource usage: 'Resource cannot be deleted if it's protected against deletion.'.")
	for _, attached := range d.children("disks") {
		if attached.has("source") {
			disk := parseLink(attached.str("source"))
			if unused := t.releaseDisk(r, disk); unused && attached.flag("autoDelete") {
				t.delete(disk)
			}
		}
	}
	for _, nic := range d.children("networkInterfaces") {
		for _, ip := range interfaceIPs(nic) {
			t.releaseIP(ip)
		}
	}
	for _, list := range t.store.mentioning(members, r) {
		t.removeMember(list.sibling("instanceGroups", list.name), r)
	}
}

func (t *tx) requireStatus(c *call, d doc, status string) {
	if d.str("status") != status {
		t.fail(&Error{http.StatusBadRequest, "resourceNotReady", "The resource '" + c.String() + "' must be " + status + " for " + c.action() + "."})
	}
}

func startInstance(t *tx, c *call, d doc) {
	switch {
	case c.verb == "resume":
		t.requireStatus(c, d, suspended)
	case d.str("status") == running:
		return // It does not boot again.
	default:
		t.requireStatus(c, d, terminated)
	}
	t.require(bootDisk(d) != nil, "The instance '%s' has no boot disk attached, and cannot be started.", c.ref)
	d["status"], d["cpuPlatform"], d["lastStartTimestamp"] = running, "Intel Broadwell", timestamp()
	for _, access := range accessConfigs(d) {
		if !access.has("natIP") {
			access["natIP"] = t.newExternalIP()
		}
	}
}

// halt stops or suspends a VM, which gives up its ephemeral external addresses.
func (t *tx) halt(d doc, status string) {
	if d.str("status") == status {
		return
	}
	stamp := "lastStopTimestamp"
	if status == suspended {
		stamp = "lastSuspendedTimestamp"
	}
	d["status"], d["cpuPlatform"], d[stamp] = status, "Unknown CPU Platform", timestamp()
	for _, access := range accessConfigs(d) {
		if _, static := t.store.claims[reservedClaim(ip{address: access.str("natIP")})]; !static {
			access.drop("natIP")
		}
	}
}
