package guard

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func isGroupManager(t *schema.Type) bool   { return t.Role == schema.ManagedGroup }
func isInstanceConfig(t *schema.Type) bool { return t.Role == schema.InstanceConfig }

// groupOf is the id of the group that a per-instance config belongs to.
func groupOf(config *change) string { return config.t.Part.Owner(config.id) }

// statefulDisks are those of a group, or of a per-instance config.
func statefulDisks(attrs value.Value) []value.Value {
	return slices.Concat(attrs.Attr("stateful_disk").Items(), attrs.Get("preserved_state.0.disk").Items())
}

// doomed names the stateful disks that are deleted with their VM.
func doomed(attrs ...value.Value) (devices []string) {
	for _, side := range attrs {
		for _, disk := range statefulDisks(side) {
			if rule := disk.Attr("delete_rule"); rule.Text() == "ON_PERMANENT_INSTANCE_DELETION" || rule.IsUnknown() {
				devices = append(devices, disk.Attr("device_name").Text())
			}
		}
	}
	slices.Sort(devices)
	return slices.Compact(devices)
}

// lostWithVMs lists the stateful disks that go when a group deletes VMs. A rule
// that the same apply changes counts both ways, as it reaches the VMs only later.
func (j *judge) lostWithVMs(group *change, which string) (lost []string) {
	for _, device := range doomed(group.before, group.after) {
		lost = append(lost, fmt.Sprintf("stateful disk %s of %s", device, which))
	}
	for _, config := range j.configs[group.id] {
		for _, device := range doomed(config.before) {
			lost = append(lost, fmt.Sprintf("stateful disk %s of VM %s (%s)", device, config.before.Attr("name").Text(), config.address))
		}
	}
	return lost
}

func blockIf(losesData bool) Level {
	if losesData {
		return Block
	}
	return Warning
}

func (j *judge) groupDestruction(c *change) {
	lost := j.lostWithVMs(c, "every VM in the group")
	finding := j.destroyed(c, blockIf(len(lost) > 0), GroupDestroyed)
	finding.AtRisk = slices.Concat(lost, []string{"the group's VMs, which are deleted with it"})
}

const keepStatefulDisks = `to keep the disks, first apply delete_rule = "NEVER" for them, on its own`

var sizes = []string{"target_size", "target_stopped_size", "target_suspended_size"}

// groupShrinking judges a stateful group that is left with fewer VMs.
func (j *judge) groupShrinking(c *change) {
	var before, after int64
	var paths []addr.Path
	for _, name := range sizes {
		was, will := c.before.Attr(name), c.after.Attr(name)
		if will.IsUnknown() && name != "target_size" {
			will = was
		}
		if before, after = before+was.Int(), after+will.Int(); was.Int() != will.Int() {
			paths = append(paths, addr.Path{}.Attr(name))
		}
	}
	if after >= before || len(statefulDisks(c.before))+len(j.configs[c.id]) == 0 {
		return
	}
	summary := fmt.Sprintf("the plan shrinks %s from %d VMs to %d", c.title(), before, after)
	if c.after.Attr("target_size").IsUnknown() {
		summary = fmt.Sprintf("the plan may shrink %s, whose new size is known only after the apply", c.title())
	}
	lost := j.lostWithVMs(c, "each VM that is deleted")
	finding := j.report(c, blockIf(len(lost) > 0), GroupShrunk, summary)
	finding.Cause, finding.AtRisk = "a group that is made smaller deletes VMs of its own choice", lost
	if finding.show(paths...) {
		finding.advise("to keep the size that was set outside Terraform:", j.adoptCommand())
	}
	if len(lost) == 0 {
		finding.Summary += "; their stateful disks are kept"
	} else {
		finding.advise(keepStatefulDisks)
	}
}

// unpreserved judges the disks that an update takes out of a group's or a config's preserved state.
func (j *judge) unpreserved(c *change) {
	if c.after.Attr("stateful_disk").IsUnknown() || c.after.Attr("preserved_state").IsUnknown() {
		return
	}
	var lost []string
	for _, disk := range statefulDisks(c.before) {
		device := disk.Attr("device_name")
		isKept := slices.ContainsFunc(statefulDisks(c.after), func(other value.Value) bool {
			return value.Equal(other.Attr("device_name"), device) || other.Attr("device_name").IsUnknown()
		})
		if !isKept && (isGroupManager(c.t) || slices.Contains(doomed(c.before), device.Text())) {
			lost = append(lost, fmt.Sprintf("disk %s, which the group may make anew whenever it recreates the VM", device.Text()))
		}
	}
	if len(lost) > 0 {
		finding := j.report(c, Block, StateDropped, "the plan stops "+c.title()+" from preserving a stateful disk")
		finding.Cause, finding.AtRisk = "the configuration no longer lists that disk", lost
		finding.advise("list the disk again, or snapshot it first")
	}
}

func (j *judge) configDestruction(c *change) {
	group, vm := j.held[groupOf(c)], c.before.Attr("name").Text()
	if group != nil && group.destroys() {
		return // The group's own finding tells of it.
	}
	devices, fate := doomed(c.before), "which is no longer preserved"
	if c.before.Attr("remove_instance_on_destroy").True() {
		if fate = "which is deleted with it"; group != nil {
			devices = doomed(c.before, group.before)
		}
	}
	if len(devices)+len(statefulDisks(c.before)) == 0 {
		return
	}
	finding := j.destroyed(c, blockIf(len(devices) > 0), StateDropped)
	for _, device := range devices {
		finding.AtRisk = append(finding.AtRisk, fmt.Sprintf("stateful disk %s of VM %s, %s", device, vm, fate))
	}
	if len(devices) > 0 {
		finding.advise(keepStatefulDisks)
	}
}
