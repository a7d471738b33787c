package revert

import (
	"cmp"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/ops/gcloud"
)

func setStartupScript(c *change, d *drift.Difference) {
	c.setMetadata("startup-script", nullIfEmpty(formerValue(d)), d.Secret)
}

func setTags(c *change) {
	live, want := c.live.Attr("tags").Texts(), c.want.Attr("tags").Texts()
	// Adding first keeps open what both sets of tags allow.
	if lost := without(want, live); len(lost) > 0 {
		c.run("add-tags", gcloud.List("--tags", lost...))
	}
	if gained := without(live, want); len(gained) > 0 {
		c.run("remove-tags", gcloud.List("--tags", gained...))
	}
}

func setStatus(c *change) {
	live, want := c.live.Attr("desired_status").Text(), c.want.Attr("desired_status").Text()
	done := gcloud.Is(c.id, "status", want)
	switch live + " " + want {
	case "TERMINATED RUNNING":
		c.run("start").in(starting)
	case "SUSPENDED RUNNING":
		c.run("resume").in(starting).unless(done)
	case "RUNNING TERMINATED":
		c.run("stop").in(stopping).unless(done)
	default:
		c.leave(diag.InTransition, "the VM is "+live+", and is configured as "+want, c.adviseApply())
	}
}

func setMachineType(c *change) {
	machineType := cloud.Name(c.want.Attr("machine_type").Text())
	c.run("set-machine-type", "--machine-type="+machineType).in(changingStopped).unless(gcloud.Names(c.id, "machineType", machineType))
}

func setCPUPlatform(c *change) {
	platform := c.want.Attr("min_cpu_platform").Text()
	done := gcloud.Is(c.id, "minCpuPlatform", platform)
	if platform == "" || strings.EqualFold(platform, "automatic") {
		platform, done = "AUTOMATIC", gcloud.Is(c.id, "minCpuPlatform", c.live.Attr("min_cpu_platform").Text()).Not()
	}
	// The old platform may not suit the configured machine type, nor the reverse.
	when := changingStopped
	if platform == "AUTOMATIC" {
		when = freeingStopped
	}
	c.run("update", "--min-cpu-platform="+platform).in(when).unless(done)
}

func setServiceAccount(c *change) {
	const emailPath, scopesPath = "serviceAccounts[0].email", "serviceAccounts[0].scopes"
	live, want := c.live.Get("service_account.0"), c.want.Get("service_account.0")
	email, scopes := c.wanted("service_account.0.email").Text(), slices.Sorted(slices.Values(want.Attr("scopes").Texts()))
	if email == "" {
		c.run("set-service-account", "--no-service-account", "--no-scopes").in(changingStopped).
			unless(gcloud.Is(c.id, emailPath, live.Attr("email").Text()).Not())
		return
	}
	scopeFlag := "--no-scopes"
	if len(scopes) > 0 {
		scopeFlag = gcloud.List("--scopes", scopes...)
	}
	o := c.run("set-service-account", "--service-account="+email, scopeFlag).in(changingStopped).unless(gcloud.Is(c.id, emailPath, email))
	for _, scope := range without(scopes, live.Attr("scopes").Texts()) {
		o.unless(gcloud.Holds(c.id, scopesPath, scope))
	}
	for _, scope := range without(live.Attr("scopes").Texts(), scopes) {
		o.unless(gcloud.Holds(c.id, scopesPath, scope).Not())
	}
}

// setScheduling sends the settings together, since each limits the others.
func setScheduling(c *change) {
	const in = "scheduling.0."
	restarts := c.want.Get(in + "automatic_restart").True()
	o := c.run("set-scheduling", gcloud.Switch("--restart-on-failure", restarts)).
		unless(gcloud.IsOn(c.id, "scheduling.automaticRestart", restarts))
	if policy := c.wanted(in + "on_host_maintenance").Text(); policy != "" {
		o.flags = append(o.flags, "--maintenance-policy="+policy)
		o.unless(gcloud.Is(c.id, "scheduling.onHostMaintenance", policy))
	}
	optional := func(field, api, flag, unit string) {
		switch want := c.want.Get(in + field); {
		case !c.differs(in + field):
		case want.IsEmpty():
			o.flags = append(o.flags, "--clear-"+flag)
			o.in(changingStopped).unless(gcloud.Is(c.id, "scheduling."+api, c.live.Get(in+field).Text()).Not())
		default:
			o.flags = append(o.flags, "--"+flag+"="+want.Text()+unit)
			o.in(changingStopped).unless(gcloud.Is(c.id, "scheduling."+api, want.Text()))
		}
	}
	optional("instance_termination_action", "instanceTerminationAction", "instance-termination-action", "")
	optional("min_node_cpus", "minNodeCpus", "min-node-cpu", "")
	optional("max_run_duration.0.seconds", "maxRunDuration.seconds", "max-run-duration", "s")
	if o.phase.needsStop() || c.differs(in+"preemptible") || c.differs(in+"provisioning_model") {
		preemptible, model := c.want.Get(in+"preemptible").True(), cmp.Or(c.wanted(in+"provisioning_model").Text(), "STANDARD")
		o.flags = append(o.flags, gcloud.Switch("--preemptible", preemptible), "--provisioning-model="+model)
		o.in(changingStopped).unless(gcloud.IsOn(c.id, "scheduling.preemptible", preemptible),
			gcloud.Is(c.id, "scheduling.provisioningModel", model))
	}
}
