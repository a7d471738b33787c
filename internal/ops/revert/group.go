package revert

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

func setNamedPorts(c *change) {
	c.run("set-named-ports", gcloud.List("--named-ports", textsOf(c.want.Attr("named_port"), func(port value.Value) string {
		return port.Attr("name").Text() + ":" + port.Attr("port").Text()
	})...))
}

func setMembers(c *change) {
	live, want := c.live.Attr("instances").MapStrings(cloud.Link).Texts(), c.want.Attr("instances").MapStrings(cloud.Link).Texts()
	for _, vm := range without(want, live) {
		c.addMember(vm)
	}
	for _, vm := range without(live, want) {
		c.run("remove-instances", "--instances="+cloud.Name(vm)).in(finishing).when(gcloud.HasMember(c.id, vm)).member = cloud.Relative(vm)
	}
}

func (c *change) addMember(vm string) {
	c.run("add-instances", "--instances="+cloud.Name(vm)).in(finishing).unless(gcloud.HasMember(c.id, vm)).member = cloud.Relative(vm)
	c.require("VM", vm)
}

func restoreMembership(c *change) {
	vm := cloud.ParseID(c.id)
	vm.Collection, vm.Name = "instances", cloud.Name(c.finding.ID)
	c.addMember(vm.String())
}

func resizeGroup(c *change) {
	if c.differences[0].Unwanted {
		c.leave(diag.NoCommand, "an autoscaler sets its size", adviseAdopt)
		return
	}
	size := c.want.Attr("target_size")
	disks := c.cloud.Get(c.id).Get("statefulPolicy.preservedState.disks")
	goesWithVM := func(device string) bool {
		return disks.Attr(device).Attr("autoDelete").Text() == "ON_PERMANENT_INSTANCE_DELETION"
	}
	if size.Int() < c.live.Attr("target_size").Int() && slices.ContainsFunc(disks.Keys(), goesWithVM) {
		c.leave(diag.NoCommand, "a smaller group deletes VMs of its own choice, and their stateful disks with them", adviseAdopt)
		return
	}
	o := c.run("resize", "--size="+size.Text()).in(finishing)
	if size.Int() < c.live.Attr("target_size").Int() {
		o.note("The group deletes VMs of its own choice to get back to " + size.Text() + ".")
	}
}

func setTemplate(c *change) {
	versions := c.want.Attr("version")
	if versions.Len() != 1 || versions.Get("0.name").Text() != "" {
		never("gcloud sets named or several versions only by starting a rollout")(c)
		return
	}
	template, _, _ := strings.Cut(versions.Get("0.instance_template").Text(), "?")
	o := c.run("set-instance-template", "--template="+cloud.Link(template))
	if c.live.Get("update_policy.0.type").Text() == "PROACTIVE" {
		o.note("The group's update policy is proactive, so it rolls the template out to its VMs.")
	}
	c.require("template", template)
}

func setAutohealing(c *change) {
	if policy := c.want.Get("auto_healing_policies.0"); policy.IsNull() {
		c.update("update", "--clear-autohealing")
	} else {
		c.update("update", "--health-check="+cloud.Link(policy.Attr("health_check").Text()),
			"--initial-delay="+policy.Attr("initial_delay_sec").Text()+"s")
	}
}

func updateLimit(name string) func(*change) {
	field := "update_policy." + name
	return func(c *change) {
		limit := c.wanted(pathOf(field + "_fixed")).Text()
		if percent := c.want.Get(pathOf(field + "_percent")); !percent.IsEmpty() {
			limit = percent.Text() + "%"
		}
		c.update("update", "--update-policy-"+gcloud.Choice(name)+"="+limit)
	}
}

// setAutoscaling goes through the group, as gcloud does. One of its commands
// patches a few settings; the other has more, but replaces them all.
func setAutoscaling(c *change) {
	group, policy := cloud.Relative(c.live.Attr("target").Text()), c.want.Get("autoscaling_policy.0")
	flags := []string{
		"--min-num-replicas=" + policy.Attr("min_replicas").Text(), "--max-num-replicas=" + policy.Attr("max_replicas").Text(),
		"--mode=" + gcloud.Choice(policy.Attr("mode").Text()),
	}
	_, rest := split(c.differences, "autoscaling_policy.min_replicas autoscaling_policy.max_replicas autoscaling_policy.mode")
	if len(rest) == 0 {
		c.runOn(group, "update-autoscaling", flags...)
		return
	}
	for _, setting := range []string{"customMetricUtilizations", "scaleInControl", "scalingSchedules", "stabilizationPeriodSec"} {
		if !c.cloud.Get(c.id).Attr("autoscalingPolicy").Attr(setting).IsEmpty() {
			never("gcloud changes it only by replacing the whole policy, which would lose its " + setting)(c)
		}
	}
	for _, setting := range [][2]string{
		{"cooldown_period", "--cool-down-period"},
		{"cpu_utilization.0.target", "--target-cpu-utilization"},
		{"load_balancing_utilization.0.target", "--target-load-balancing-utilization"},
	} {
		if want := policy.Get(setting[0]); !want.IsEmpty() {
			flags = append(flags, setting[1]+"="+want.Text())
		}
	}
	if method := policy.Get("cpu_utilization.0.predictive_method").Text(); method != "" {
		flags = append(flags, "--cpu-utilization-predictive-method="+gcloud.Choice(method))
	}
	if description := c.want.Attr("description").Text(); description != "" {
		flags = append(flags, "--description="+description)
	}
	// gcloud asks about a group that is named as Kubernetes Engine's are.
	c.runOn(group, "set-autoscaling", flags...).asks = strings.HasPrefix(cloud.Name(group), "gke-")
}
