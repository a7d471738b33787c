package gcesim

import "strings"

func policyKind() *kind {
	return &kind{
		singular: "resourcePolicy", scopes: []string{"regions"},
		patchable: []string{"description", "snapshotSchedulePolicy", "instanceSchedulePolicy"},
		usedBy:    []string{"instances", "disks"},
		settle:    settlePolicy,
	}
}

func settlePolicy(t *tx, _ ref, d doc) {
	d["status"] = "READY"
	policy := d.child("snapshotSchedulePolicy")
	if policy == nil {
		return
	}
	if retention := policy.child("retentionPolicy"); retention != nil {
		retention.defaults(doc{"onSourceDiskDelete": "KEEP_AUTO_SNAPSHOTS"})
	}
	schedule := policy.child("schedule")
	t.require(len(schedule) == 1, "A snapshot schedule must be exactly one of hourly, daily and weekly.")
	cycles := append(schedule.child("weeklySchedule").children("dayOfWeeks"), schedule.child("hourlySchedule"), schedule.child("dailySchedule"))
	for _, cycle := range cycles {
		if cycle == nil {
			continue
		}
		if strings.Index(cycle.str("startTime"), ":") == 1 {
			cycle["startTime"] = "0" + cycle.str("startTime")
		}
		cycle["duration"] = "PT14400S"
	}
}

// adoptPolicies checks the policies that a new VM or disk names.
func (t *tx) adoptPolicies(r ref, d doc) {
	named := d.strings("resourcePolicies")
	d.drop("resourcePolicies")
	t.attachPolicies(r, d, named)
}

func (t *tx) attachPolicies(r ref, d doc, named []string) {
	for _, text := range named {
		p := r.inRegion().resolve("resourcePolicies", text)
		policy := t.view(p)
		t.require(p.scope == r.inRegion().scope, "The policy '%s' is not in the region of '%s'.", p, r)
		t.require(!d.contains("resourcePolicies", p.link()), "The policy '%s' is already attached to '%s'.", p, r)
		forDisks := policy.has("snapshotSchedulePolicy") || policy.has("diskConsistencyGroupPolicy")
		t.require(forDisks == (r.collection == "disks"), "The policy '%s' cannot be attached to %s.", p, r.collection)
		for _, other := range d.strings("resourcePolicies") {
			t.require(!policy.has("instanceSchedulePolicy") || !t.view(parseLink(other)).has("instanceSchedulePolicy"), "An instance may have only one schedule.")
		}
		d.add("resourcePolicies", p.link())
	}
}

func addPolicies(t *tx, c *call, d doc) {
	t.attachPolicies(c.ref, d, c.body.strings("resourcePolicies"))
}

func removePolicies(t *tx, c *call, d doc) {
	for _, text := range c.body.strings("resourcePolicies") {
		p := c.inRegion().resolve("resourcePolicies", text)
		t.require(d.contains("resourcePolicies", p.link()), "The policy '%s' is not attached to '%s'.", p, c.ref)
		d.removeString("resourcePolicies", p.link())
	}
}
