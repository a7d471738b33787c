package gcesim

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

const maxGroupSize = 2000

func managerKind() *kind {
	return &kind{
		singular: "instanceGroupManager", scopes: []string{"zones", "regions"}, fingerprint: true,
		patchable: []string{
			"description", "targetSize", "updatePolicy", "autoHealingPolicies", "statefulPolicy", "targetPools",
			"allInstancesConfig", "instanceLifecyclePolicy", "listManagedInstancesResults", "standbyPolicy", "distributionPolicy",
			"targetStoppedSize", "targetSuspendedSize", "instanceFlexibilityPolicy", "resourcePolicies", "versions", "instanceTemplate",
		},
		usedBy: []string{"autoscalers"},
		create: createManager, settle: settleManager,
		remove: func(t *tx, r ref, d doc) {
			t.requireUnused(groupOf(r), "backendServices")
			d["targetSize"] = 0
			t.resizeGroup(r, d)
			t.put(groupOf(r), nil)
			t.put(membersOf(r), nil)
		},
		verbs: map[string]verb{
			"patch": patchManager, "setInstanceTemplate": patchManager, "setTargetPools": patchManager,
			"resize": func(t *tx, c *call, d doc) {
				size, err := strconv.Atoi(c.query.Get("size"))
				t.require(err == nil, "Required field 'size' not specified")
				d["targetSize"] = size
				t.resizeGroup(c.ref, d)
			},
			"deleteInstances":  dismissMembers((*tx).delete),
			"abandonInstances": dismissMembers((*tx).abandon),

			"createInstances": createInstances, "applyUpdatesToInstances": applyUpdates, "deletePerInstanceConfigs": deleteConfigs,
			"updatePerInstanceConfigs": writeConfigs(false), "patchPerInstanceConfigs": writeConfigs(true),
		},
		reads: map[string]func(*tx, *call) any{"listManagedInstances": listManagedInstances, "listPerInstanceConfigs": listPerInstanceConfigs},
	}
}

func groupOf(manager ref) ref { return manager.sibling("instanceGroups", manager.name) }

func createManager(t *tx, r ref, d doc) {
	t.insert(groupOf(r), doc{"description": "This instance group is controlled by Instance Group Manager '" + r.name + "'.", "namedPorts": d["namedPorts"]})
	d["instanceGroup"] = groupOf(r).link()
	d["status"] = doc{
		"isStable": true, "versionTarget": doc{"isReached": true},
		"stateful": doc{"hasStatefulConfig": false, "perInstanceConfigs": doc{"allEffective": true}}, "allInstancesConfig": doc{"effective": true},
	}
	if !r.regional() {
		return
	}
	policy := d.ensure("distributionPolicy")
	var zones []string
	for _, zone := range policy.children("zones") {
		zones = append(zones, zone.str("zone"))
	}
	if zones == nil {
		zones = zonesOf(path.Base(r.scope))[:3]
	}
	policy.drop("zones")
	for _, link := range t.zoneLinks(r, zones) {
		policy.add("zones", doc{"zone": link})
	}
	policy.defaults(doc{"targetShape": "EVEN"})
}

// patchManager keeps instanceTemplate and versions, two views of one setting, in step.
func patchManager(t *tx, c *call, d doc) {
	if len(c.body.list("versions")) == 0 && c.body.str("instanceTemplate") != "" {
		d.drop("versions")
	}
	for _, limit := range []string{"maxSurge", "maxUnavailable"} {
		if c.body.child("updatePolicy").has(limit) {
			d.child("updatePolicy").drop(limit)
		}
	}
	t.patch(kinds[c.collection], c, d)
}

func settleManager(t *tx, r ref, d doc) {
	d.defaults(doc{
		"baseInstanceName": r.name, "targetSize": 0, "targetStoppedSize": 0, "targetSuspendedSize": 0,
		"listManagedInstancesResults": "PAGELESS", "versions": []any{doc{"instanceTemplate": d["instanceTemplate"]}},
	})
	for i, version := range d.children("versions") {
		template := t.byID(r.inGlobal().resolve("instanceTemplates", version.str("instanceTemplate")))
		version["instanceTemplate"] = t.existing(template)
		if i == 0 {
			d["instanceTemplate"] = template.link()
		}
	}
	t.linkEach(d, "targetPools", r.inRegion(), "targetPools")
	for _, healing := range d.children("autoHealingPolicies") {
		if check := healing.str("healthCheck"); strings.Contains(check, "/") {
			healing["healthCheck"] = r.resolve(path.Base(path.Dir(check)), check).link()
		}
	}
	zones := max(1, len(d.child("distributionPolicy").list("zones")))
	policy := d.ensure("updatePolicy")
	policy.defaults(doc{
		"type": "OPPORTUNISTIC", "minimalAction": "REPLACE", "replacementMethod": "SUBSTITUTE",
		"maxSurge": doc{"fixed": zones, "calculated": zones}, "maxUnavailable": doc{"fixed": zones, "calculated": zones},
	})
	if r.regional() {
		policy.defaults(doc{"instanceRedistributionType": "PROACTIVE"})
	}
	d.ensure("instanceLifecyclePolicy").defaults(doc{"forceUpdateOnRepair": "NO", "defaultActionOnFailure": "REPAIR"})
	d.ensure("standbyPolicy").defaults(doc{"mode": "MANUAL", "initialDelaySec": 0})
	t.resizeGroup(r, d)
}

// resizeGroup creates or deletes VMs until the group has its target size.
func (t *tx) resizeGroup(r ref, d doc) {
	size := d.num("targetSize")
	t.require(size >= 0 && size <= maxGroupSize, "Invalid value for field 'targetSize': '%d'.", size)
	current := t.view(membersOf(r)).strings("instances")
	for n := len(current); n < size && t.err == nil; n++ {
		t.createMember(r, d, n)
	}
	for n := len(current); n > size && t.err == nil; n-- {
		t.delete(parseLink(current[n-1]))
		t.dropConfig(r, path.Base(current[n-1]))
	}
	t.syncPools(r, d)
	d.ensure("status").ensure("stateful")["hasStatefulConfig"] = d.has("statefulPolicy") || len(t.view(membersOf(r)).list(configs)) > 0
	d["currentActions"] = doc{"none": size}
	for _, version := range d.children("versions") {
		target := version.ensure("targetSize")
		target["calculated"] = cmp.Or(target.num("fixed"), size*target.num("percent")/100, size)
	}
}

func (t *tx) createMember(r ref, d doc, position int) {
	const fourDigits = 36 * 36 * 36
	member := r.sibling("instances", d.str("baseInstanceName")+"-"+strconv.FormatUint(fourDigits+t.store.next()*7919%(35*fourDigits), 36))
	if zones := d.child("distributionPolicy").children("zones"); len(zones) > 0 {
		member.scope = "zones/" + path.Base(zones[position%len(zones)].str("zone"))
	}
	config := t.configWithoutVM(r)
	if config != nil {
		member.name = config.str("name")
		for _, disk := range config.child("preservedState").child("disks") {
			if source := parseLink(asDoc(disk).str("source")); source.zonal() {
				member.scope = source.scope
			}
		}
	}
	template := parseLink(d.str("instanceTemplate"))
	body := t.instanceFromTemplate(template)
	for i, source := range []ref{template, r} {
		source.project = projectNumber(source.project)
		body.ensure("metadata").add("items", doc{"key": []string{"instance-template", "created-by"}[i], "value": source.String()})
	}
	t.insert(member, body)
	t.addMember(groupOf(r), member)
	if config != nil {
		t.applyConfig(member, config)
	}
}

func (t *tx) abandon(instance ref) {
	for _, list := range t.store.mentioning(members, instance) {
		t.removeMember(groupOf(list), instance)
	}
	metadata := t.edit(instance).ensure("metadata")
	metadata.removeWhere("items", "key", "created-by")
	t.setMetadata(metadata, metadata)
}

func dismissMembers(dismiss func(*tx, ref)) verb {
	return func(t *tx, c *call, d doc) {
		for _, text := range c.body.strings("instances") {
			instance := c.resolve("instances", text)
			t.require(t.view(membersOf(c.ref)).contains("instances", instance.link()), "'%s' is not a member of '%s'.", instance, c.ref)
			dismiss(t, instance)
			t.dropConfig(c.ref, instance.name)
			d["targetSize"] = d.num("targetSize") - 1
		}
		t.resizeGroup(c.ref, d)
	}
}

func listManagedInstances(t *tx, c *call) any {
	manager := t.view(c.ref)
	var items []any
	for _, link := range t.view(membersOf(c.ref)).strings("instances") {
		vm := t.view(parseLink(link))
		items = append(items, doc{
			"instance": link, "id": vm["id"], "name": vm["name"], "instanceStatus": vm["status"],
			"currentAction": "NONE", "version": doc{"instanceTemplate": manager["instanceTemplate"]},
		})
	}
	return t.pageOf(c, "", "managedInstances", items)
}

func autoscalerKind() *kind {
	return &kind{
		singular: "autoscaler", scopes: []string{"zones", "regions"},
		patchable: []string{"description", "target", "autoscalingPolicy"},
		settle:    settleAutoscaler,
		remove:    func(t *tx, _ ref, d doc) { t.edit(parseLink(d.str("target"))).child("status").drop("autoscaler") },
	}
}

// settleAutoscaler brings the group within the limits. There is no load to scale on.
func settleAutoscaler(t *tx, r ref, d doc) {
	t.link(d, "target", r, "instanceGroupManagers")
	policy := d.ensure("autoscalingPolicy")
	policy.defaults(doc{"coolDownPeriodSec": 60, "mode": "ON", "minNumReplicas": 1})
	t.require(policy.num("maxNumReplicas") >= policy.num("minNumReplicas"), "maxNumReplicas must be at least minNumReplicas.")
	if !policy.has("loadBalancingUtilization") && !policy.has("customMetricUtilizations") {
		policy.defaults(doc{"cpuUtilization": doc{"utilizationTarget": 0.6}})
	}
	if cpu := policy.child("cpuUtilization"); cpu != nil {
		cpu.defaults(doc{"predictiveMethod": "NONE"})
	}
	target := parseLink(d.str("target"))
	manager := t.edit(target)
	manager.ensure("status")["autoscaler"] = r.link()
	if policy.str("mode") == "ON" {
		manager["targetSize"] = min(max(manager.num("targetSize"), policy.num("minNumReplicas")), policy.num("maxNumReplicas"))
		t.resizeGroup(target, manager)
	}
	d["status"], d["recommendedSize"] = "ACTIVE", manager["targetSize"]
}
