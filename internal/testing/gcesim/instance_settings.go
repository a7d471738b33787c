package gcesim

import "slices"

func whenStopped(v verb) verb {
	return func(t *tx, c *call, d doc) {
		t.requireStatus(c, d, terminated)
		v(t, c, d)
	}
}

func setFields(keys ...string) verb {
	return func(t *tx, c *call, d doc) {
		d.take(c.body, keys...)
		t.settleMachine(c.ref, d)
	}
}

func mergeInto(key string) verb {
	return func(_ *tx, c *call, d doc) { d.ensure(key).merge(c.body) }
}

func setServiceAccount(t *tx, c *call, d doc) {
	d.drop("serviceAccounts")
	if c.body.str("email") != "" {
		d.add("serviceAccounts", doc{"email": c.body["email"], "scopes": c.body["scopes"]})
	}
	t.settleMachine(c.ref, d)
}

func setScheduling(t *tx, c *call, d doc) {
	before := d.child("scheduling").clone()
	d.ensure("scheduling").merge(c.body)
	t.settleMachine(c.ref, d)
	for _, key := range []string{"preemptible", "provisioningModel", "nodeAffinities", "maxRunDuration", "terminationTime", "minNodeCpus"} {
		if after := d.child("scheduling"); !sameJSON(before[key], after[key]) && (before.has(key) || after.str(key) != "0") {
			t.requireStatus(c, d, terminated)
		}
	}
}

func (t *tx) setTags(tags, sent doc) {
	t.checkFingerprint(sent.str("fingerprint"), tags.str("fingerprint"))
	var items []any
	for _, tag := range slices.Compact(slices.Sorted(slices.Values(sent.strings("items")))) {
		t.require(validName.MatchString(tag), "Invalid value for field 'tags': '%s'. Must be a match of regex '%s'", tag, validName)
		items = append(items, tag)
	}
	tags["items"], tags["fingerprint"] = items, fingerprint(tidyList(items))
}

// renameInstance keeps the numeric id, and updates what links to the VM.
func renameInstance(t *tx, c *call, d doc) {
	t.requireStatus(c, d, terminated)
	t.require(c.body.str("currentName") == "" || c.body.str("currentName") == c.name, "The current name is '%s'.", c.name)
	renamed := c.sibling("instances", c.body.str("name"))
	t.checkNewName(renamed)
	d["name"], d["selfLink"] = renamed.name, renamed.link()
	t.put(c.ref, nil)
	t.put(renamed, d)
	for collection, key := range map[string]string{"disks": "users", "addresses": "users", members: "instances"} {
		for _, holder := range t.store.mentioning(collection, c.ref) {
			t.edit(holder).removeString(key, c.link())
			t.edit(holder).add(key, renamed.link())
		}
	}
}

// updateInstance is instances.update, which takes the whole VM.
func updateInstance(t *tx, c *call, d doc) {
	sent := c.body.tidy()
	t.checkFingerprint(sent.str("fingerprint"), d.str("fingerprint"))
	before := d.clone()
	needRestart := []string{
		"machineType", "minCpuPlatform", "serviceAccounts", "scheduling", "guestAccelerators", "advancedMachineFeatures",
		"shieldedInstanceConfig", "displayDevice", "keyRevocationActionType", "reservationAffinity",
	}
	d.take(sent, needRestart...)
	d.take(sent, "description", "canIpForward", "deletionProtection", "labels", "resourcePolicies")
	t.checkLabels(d.child("labels"))
	t.settleMachine(c.ref, d)
	t.adoptPolicies(c.ref, d)
	t.setMetadata(d.ensure("metadata"), sent.child("metadata"))
	t.setTags(d.ensure("tags"), sent.child("tags"))
	for _, disk := range sent.children("disks") {
		if attached := d.find("disks", "deviceName", disk.str("deviceName")); attached != nil {
			attached["autoDelete"] = disk.flag("autoDelete")
		}
	}
	allowed := c.query.Get("mostDisruptiveAllowedAction")
	for _, key := range needRestart {
		t.require(sameJSON(before[key], d[key]) || d.str("status") == terminated || allowed == "" || allowed == "RESTART",
			"Changing '%s' needs a restart, but the most disruptive allowed action is %s.", key, allowed)
	}
}
