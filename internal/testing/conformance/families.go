package conformance

import (
	"slices"
	"strings"
)

// change is something that the API lets an operator do to an object.
type change struct {
	name string
	// on lists the kinds that allow it.
	on string
	// needs is what the template must have for it to apply. See author.require.
	needs string
	// do reports false, having changed nothing, if the object does not allow it.
	do func(*object) bool
}

// family is a kind of change. Each is drawn equally often, and then each of its changes.
type family struct {
	name    string
	changes []change
}

func (c change) kinds(major int) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool {
		return k.since > major || !slices.Contains(strings.Fields(c.on), k.name)
	})
}

func (f family) pick(d dice, major int) (change, kind) {
	c := oneOf(d, slices.DeleteFunc(slices.Clone(f.changes), func(c change) bool { return len(c.kinds(major)) == 0 })...)
	return c, oneOf(d, c.kinds(major)...)
}

// furtherChanges are those that may follow a scenario's first.
func furtherChanges(name string, major int) (changes []change) {
	for _, f := range adoptable {
		for _, c := range f.changes {
			if slices.ContainsFunc(c.kinds(major), func(k kind) bool { return k.name == name }) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

const (
	vm        = "instance"
	anyVM     = "instance instance_from_template"
	anyDisk   = "disk region_disk"
	labelled  = anyVM + " " + anyDisk + " snapshot image"
	groups    = "instance_group instance_group_membership"
	managers  = "instance_group_manager region_instance_group_manager"
	addresses = "address global_address"
	projects  = "project_metadata project_metadata_item"
	slotted   = anyVM + " disk firewall health_check"
	deletable = anyVM + " " + anyDisk + " firewall route address snapshot instance_group health_check forwarding_rule"

	dataDisks = "disks=one|two|dynamic|dynamic names|attachment|regional"
	zonal     = "disks=none|one|two|dynamic|dynamic names|attachment"
)

var families = slices.Concat(adoptable, refusable)

var adoptable = []family{
	{"machine type", []change{{"resize", anyVM, "", setting("machine_type", resize)}}},
	{"labels", []change{
		{"add label", labelled, "", addLabel},
		{"change label", labelled, "labels", changeLabel},
		{"remove label", labelled, "labels", removeLabel},
		{"disk label", vm, "", onDisk(editLabels(func(_ *object, labels map[string]string) bool {
			labels["backup"] = "daily"
			return true
		}))},
	}},
	{"tags", []change{{"add tag", anyVM, "", setting("tags", addTag)}, {"remove tag", anyVM, "tags", setting("tags", removeTag)}}},
	{"metadata", []change{
		{"add metadata", anyVM, "", editMetadata(addItem)},
		{"change metadata", anyVM, "metadata", editMetadata(changeItem)},
		{"remove metadata", anyVM, "metadata", editMetadata(removeItem)},
	}},
	{"login keys, startup script", []change{
		{"login keys", anyVM, "", editMetadata(addLoginKey)},
		{"startup script", anyVM, "", editMetadata(setStartupScript)},
	}},
	{"service account", []change{{"service account", anyVM, "", setAccount}, {"scopes", vm, "account", setting("scopes", setScopes)}}},
	{"scheduling", []change{
		{"no restart", anyVM, "", setting("restart", reschedule(fields{"automaticRestart": false}))},
		{"maintenance", anyVM, "", setting("maintenance", reschedule(fields{"onHostMaintenance": "TERMINATE"}))},
		{"Spot", anyVM, "", makeSpot},
		{"instance schedule", anyVM, "", toggleSchedule},
		{"stop", vm, "status", setting("status", stop)},
	}},
	{"other VM settings", []change{
		{"shielded VM", vm, "shielded", toggleSecureBoot},
		{"display", anyVM, "", toggleDisplay},
		{"deletion protection", anyVM, "", setting("protected", toggleProtection)},
		{"description", anyVM, "", setting("description", updateVM(fields{"description": "Do not touch"}))},
		{"forwarding", anyVM, "", updateVM(fields{"canIpForward": true})},
		{"CPU platform or GPU", anyVM, "", setHardware},
	}},
	{"external address", []change{{"external address", anyVM, "", toggleExternal}, {"static address", anyVM, "", makeStatic}}},
	{"network interface", []change{
		{"alias range", anyVM, "", addAlias}, {"re-wire", anyVM, "", rewire}, {"internal address", anyVM, "", readdress},
	}},
	{"newer image", []change{{"newer image", vm, "image lookup", publishImage}}},
	{"disk attached", []change{{"attach disk", anyVM, "", attachNewDisk}}},
	{"disk detached", []change{{"detach disk", vm, "disks=one|two|dynamic|dynamic names|regional", detachDisk}}},
	{"disk settings", []change{
		{"auto-delete", anyVM, "", toggleAutoDelete},
		{"device name", anyVM, "", renameDevice},
		{"snapshot schedule", vm, "!backups", onDisk(addSnapshotSchedule)},
		{"snapshot schedule", anyDisk, "!backups", addSnapshotSchedule},
	}},
	{"disk grown", []change{{"grow disk", anyVM, dataDisks, onDisk(growDisk)}, {"grow disk", anyDisk, "", growDisk}}},
	{"disk restored", []change{{"restore disk", anyVM, "", restoreHeldDisk}, {"restore disk", anyDisk, "", restoreDisk}}},
	{"boot disk swapped", []change{{"swap boot disk", anyVM, "", swapBootDisk}}},
	{"VM rebuilt", []change{{"rebuild", anyVM, "", rebuildVM}}},
	{"renamed, old name kept", []change{{"rename", anyVM, "", renameVM(false)}, {"rename", anyDisk, "", renameDisk(false)}}},
	{"renamed, unrelated name", []change{{"rename anew", anyVM, "", renameVM(true)}, {"rename anew", anyDisk, "", renameDisk(true)}}},
	{"moved to another zone", []change{{"move", anyVM, zonal, moveToZone}, {"move", "disk", "", moveDisk}}},
	{"moved to another region", []change{{"move to another region", anyVM, zonal, moveToRegion}}},
	{"moved and renamed", []change{
		{"move and rename", anyVM, zonal, moveAndRename(false)}, {"move and rename anew", anyVM, zonal, moveAndRename(true)},
	}},
	{"firewall", []change{
		{"sources", "firewall", "", setting("sources", editSources)},
		{"rules", "firewall", "", editRules},
		{"targets", "firewall", "", setting("targets", patching(fields{"targetTags": []string{"app", "db"}}, fields{"targetTags": nil}))},
		{"priority", "firewall", "", setting("priority", patching(fields{"priority": 100}))},
		{"settings", "firewall", "", patching(fields{"disabled": true}, fields{"sourceTags": []string{"bastion"}})},
		{"logging", "firewall", "", toggleFirewallLogs},
		{"description", "firewall", "", describe},
	}},
	{"network, subnetwork", []change{
		{"routing mode", "network", "", setting("routing_mode", patching(fields{"routingConfig": fields{"routingMode": "GLOBAL"}}))},
		{"MTU", "network", "", setting("mtu", patching(fields{"mtu": 1500}))},
		{"custom mode", "network", "!custom", switchToCustomMode},
		{"expand range", "subnetwork", "", setting("range", expandRange)},
		{"private access", "subnetwork", "", setting("private_access", togglePrivateAccess)},
		{"secondary ranges", "subnetwork", "", setting("ranges", editSecondaryRanges)},
		{"flow logs", "subnetwork", "", toggleFlowLogs},
	}},
	{"route, router, address", []change{
		{"route priority", "route", "", setting("priority", recreating(fields{"priority": 500}))},
		{"route range", "route", "", setting("destination", recreating(fields{"destRange": "198.51.100.0/24"}))},
		{"next hop", "route", "", recreating(fields{"nextHopGateway": nil, "nextHopIp": "10.128.0.9"})},
		{"BGP", "router", "bgp", advertise},
		{"description", "router", "", describe},
		{"reserve again", addresses, "", setting("description", recreating(fields{"address": nil, "description": "Reserved again"}))},
		{"add label", addresses, "", addLabel},
	}},
	{"policy, image, project metadata", []change{
		{"retention", "resource_policy", "for disks",
			setting("retention", patchingIf("snapshotSchedulePolicy", fields{"retentionPolicy": fields{"maxRetentionDays": 30}}))},
		{"snapshot schedule", "resource_policy", "for disks", editSnapshotSchedule},
		{"time zone", "resource_policy", "!for disks",
			setting("time_zone", patchingIf("instanceSchedulePolicy", fields{"timeZone": "Europe/Paris"}))},
		{"start time", "resource_policy", "!for disks",
			patchingIf("instanceSchedulePolicy", fields{"vmStartSchedule": fields{"schedule": "0 8 * * 1-5"}})},
		{"image family", "image", "", setting("family", patching(fields{"family": "silver"}))},
		{"description", "image resource_policy", "", describe},
		{"add metadata", "project_metadata", "", editProjectMetadata(addItem)},
		{"change metadata", projects, "", editProjectMetadata(changeItem)},
		{"remove metadata", "project_metadata", "", editProjectMetadata(removeItem)},
		{"login keys", projects, "", editProjectMetadata(addLoginKey)},
	}},
	{"instance group", []change{
		{"named ports", groups, "", setNamedPorts},
		{"add member", groups, "", addMember},
		{"remove member", "instance_group", "", onMember(removeMember)},
		{"rename member", groups, "", onMember(renameMember)},
	}},
	{"managed group, template", []change{
		{"resize group", managers, "", setting("target_size", resizeGroup)},
		{"new template", managers, "", rollTemplate},
		{"named ports", managers, "", setNamedPorts},
		{"group policies", managers, "", setGroupPolicies},
		{"most replicas", managers, "autoscaler", setting("max_replicas", autoscale(fields{"maxNumReplicas": 12}))},
		{"autoscaling", managers, "autoscaler", autoscale(fields{"mode": "OFF"}, fields{"coolDownPeriodSec": 120})},
		{"template's type", "instance_template", "", setting("machine_type", recreateTemplate(fields{"machineType": "e2-medium"}))},
		{"template's tags", "instance_template", "", setting("tags", recreateTemplate(fields{"tags": fields{"items": []string{"app", "canary"}}}))},
	}},
	{"health check, backend service", []change{
		{"interval", "health_check", "", setting("interval", patching(fields{"checkIntervalSec": 30}))},
		{"path", "health_check", "", setting("request_path", patchingIf("httpHealthCheck", fields{"requestPath": "/ready"}))},
		{"protocol", "health_check", "", patching(fields{"type": "TCP", "httpHealthCheck": nil, "tcpHealthCheck": fields{"port": 22}})},
		{"timeout", "backend_service", "", setting("timeout", patching(fields{"timeoutSec": 300}))},
		{"drain", "backend_service", "", setting("capacity", editing("backends", fields{"capacityScaler": 0.5}))},
		{"add backend", "backend_service", "", addBackend},
		{"settings", "backend_service", "", patching(fields{"sessionAffinity": "CLIENT_IP"},
			fields{"logConfig": fields{"enable": true, "sampleRate": 0.5}}, fields{"connectionDraining": fields{"drainingTimeoutSec": 10}})},
	}},
	{"URL map, forwarding rule, TLS", []change{
		{"default service", "url_map", "", switchService},
		{"hosts", "url_map", "", setting("hosts", editing("hostRules", fields{"hosts": []string{"example.com", "shop.example.com"}}))},
		{"paths", "url_map", "", editPaths},
		{"target", "forwarding_rule", "", switchPool},
		{"ports", "forwarding_rule", "", setting("port_range", recreating(fields{"portRange": "8000-8020", "IPAddress": nil}))},
		{"profile", "ssl_policy", "", setting("profile", patching(fields{"profile": "COMPATIBLE"}))},
		{"TLS version", "ssl_policy", "", setting("tls_version", patching(fields{"minTlsVersion": "TLS_1_2"}))},
	}},
	{"security and firewall policies", []change{
		{"add rule", "security_policy", "", attempting("addRule", fields{"priority": 500, "action": "deny(404)", "match": fromRanges("203.0.113.7/32")})},
		{"remove rule", "security_policy", "", attempting("removeRule?priority=1000", fields{})},
		{"sources", "security_policy", "", setting("sources",
			attempting("patchRule?priority=1000", fields{"match": fromRanges("192.0.2.0/24", "203.0.113.0/24")}))},
		{"sources", "network_firewall_policy", "", setting("sources",
			posting("patchRule?priority=1000", matching([]string{"22"}, "10.0.0.0/8", "35.235.240.0/20", "192.0.2.0/24")))},
		{"ports", "network_firewall_policy", "", setting("ports",
			posting("patchRule?priority=1000", matching([]string{"22", "2222"}, "10.0.0.0/8", "192.0.2.0/24")))},
		{"logging", "network_firewall_policy", "", posting("patchRule?priority=1000", fields{"enableLogging": true})},
	}},
	{"NAT, peering, IAM", []change{
		{"NAT ports", "router_nat", "", setting("min_ports", editing("nats", fields{"minPortsPerVm": 256}))},
		{"NAT logs", "router_nat", "", setting("filter", editing("nats", fields{"logConfig": fields{"enable": true, "filter": "ALL"}}))},
		{"NAT timeout", "router_nat", "", editing("nats", fields{"udpIdleTimeoutSec": 60})},
		{"export routes", "network_peering", "", setting("export", updatePeering("exportCustomRoutes"))},
		{"import routes", "network_peering", "", updatePeering("importCustomRoutes")},
		{"members", "disk_iam_binding", "", setting("members", editViewers)},
	}},
}

// refusable are the changes that plain adopt is meant to leave.
var refusable = []family{
	{"deleted", []change{
		{"delete", deletable, "", deleteObject},
		{"delete", anyVM, "", deleteObject},
		{"detach an attachment", vm, "disks=attachment", detachDisk},
		{"remove member", "instance_group_membership", "", onMember(removeMember)},
		{"remove metadata", "project_metadata_item", "", editProjectMetadata(removeItem)},
	}},
	{"boot disk lost", []change{{"lose boot disk", anyVM, "", loseBootDisk}}},
	{"two copies fit", []change{{"copy twice", "disk", "", copyTwice}}},
	{"a sensitive value", []change{{"change a secret", slotted, "secret", changeSlot}}},
	{"a value that is also edited", []change{{"change what is edited", slotted, "edit", changeSlot}}},
	{"a value from TF_VAR_*", []change{{"resize", vm, "TF_VAR machine_type,!ignores", setting("machine_type", resize)}}},
}
