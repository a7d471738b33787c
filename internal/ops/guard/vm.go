package guard

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

func (j *judge) vmDestruction(c *change) {
	j.emptySwaps(c)
	disks, guessed := j.disksOf(c)
	lost := c.t.AtRisk(cloud.Object{ID: c.id, API: value.Object(map[string]value.Value{"disks": value.List(disks...)})})
	for _, disk := range guessed {
		lost = append(lost, fmt.Sprintf("disk %s, if it came with the VM: such disks are deleted with it by default", cloud.Name(disk)))
	}
	if len(lost) == 0 {
		finding := j.destroyed(c, Warning, VMDestroyed)
		if len(sources(c.before, "attached_disk")) > 0 && !j.live.Has(c.id) {
			finding.AtRisk = []string{"any attached disk with auto-delete on, which only the live checks can see"}
		} else {
			finding.Summary += "; its disks are kept"
		}
		return
	}
	finding := j.destroyed(c, Block, VMDestroyed)
	finding.AtRisk = lost
	var commands []shell.Command
	for _, disk := range disks {
		device := disk.Attr("deviceName").Text()
		if disk.Attr("autoDelete").True() && disk.Attr("type").Text() != "SCRATCH" && device != "" && c.id != "" {
			commands = append(commands, gce.AutoDeleteCommand(c.id, device, false))
		}
	}
	if len(commands) > 0 {
		finding.advise("if the VM has to go, keep its disks by turning auto-delete off, then plan again:", commands...)
	}
}

// disksOf lists a VM's disks in the API's form. A plan does not tell whether an
// attached disk is deleted with its VM; guessed are those that probably are.
func (j *judge) disksOf(vm *change) (disks []value.Value, guessed []string) {
	disk := func(kind string, boot, autoDelete bool, source, device value.Value) value.Value {
		return value.Object(map[string]value.Value{
			"type": value.String(kind), "boot": value.Bool(boot),
			"autoDelete": value.Bool(autoDelete), "source": source, "deviceName": device,
		})
	}
	boot := vm.before.Get("boot_disk.0")
	bootGoes := boot.Attr("auto_delete").Or(value.Bool(true)).True()
	if bootGoes {
		disks = append(disks, disk("PERSISTENT", true, true, boot.Attr("source").Or(vm.before.Attr("name")), boot.Attr("device_name")))
	}
	for i, scratch := range vm.before.Attr("scratch_disk").Items() {
		device := scratch.Attr("device_name")
		if device.IsEmpty() {
			device = value.String(fmt.Sprintf("number %d", i+1))
		}
		disks = append(disks, disk("SCRATCH", false, true, value.Null, device))
	}
	// An inventory may be older than the plan, so it takes nothing away.
	for _, live := range j.live.Get(vm.id).Attr("disks").Items() {
		isListed := (live.Attr("boot").True() && bootGoes) ||
			(live.Attr("type").Text() == "SCRATCH" && vm.before.Attr("scratch_disk").Len() > 0)
		if !isListed {
			disks = append(disks, live)
		}
	}
	if vm.t.Inherits && !j.live.Has(vm.id) && !j.templateKeepsDisks(vm) {
		guessed = slices.DeleteFunc(sources(vm.before, "attached_disk"), func(id string) bool { return j.held[id] != nil })
	}
	return disks, guessed
}

// templateKeepsDisks holds if the VM's template is in the state, and turns
// auto-delete off for every data disk.
func (j *judge) templateKeepsDisks(vm *change) bool {
	link, _, _ := strings.Cut(vm.before.Attr("source_instance_template").Text(), "?")
	template := j.held[cloud.Relative(link)]
	return template != nil && !slices.ContainsFunc(template.before.Attr("disk").Items(), func(disk value.Value) bool {
		return disk.Attr("auto_delete").True() && !disk.Attr("boot").True()
	})
}

// stop judges an update that takes a VM down, which loses data if it has local SSDs.
func (j *judge) stop(c *change) {
	status, desired := c.before.Attr("current_status").Text(), c.after.Attr("desired_status")
	hasLocalSSD := c.before.Attr("scratch_disk").Len() > 0
	// A suspended VM is down already, but may have kept its local SSDs.
	if status == "TERMINATED" || (status == "SUSPENDED" && !hasLocalSSD) {
		return
	}
	paths, statusPath := stoppingPaths(c.t.Fields, nil, c.before, c.after), []addr.Path{addr.Path{}.Attr("desired_status")}
	level, stops := blockIf(hasLocalSSD), true
	var finding *Finding
	switch {
	case desired.Text() == "TERMINATED" || (desired.Text() == "SUSPENDED" && status != "SUSPENDED"):
		finding = j.report(c, level, VMStopped, fmt.Sprintf("the apply stops %s, and does not start it again", c.title()))
		finding.Cause, paths = "desired_status is "+desired.Text(), statusPath
	case desired.IsUnknown() && hasLocalSSD:
		finding = j.report(c, level, VMStopped, "the apply may stop "+c.title())
		finding.Cause, paths = "desired_status is known only after the apply", statusPath
	case len(paths) == 0:
		return
	case c.after.Attr("allow_stopping_for_update").IsEmpty() && !c.after.Attr("allow_stopping_for_update").IsUnknown():
		stops = false
		finding = j.report(c, Warning, VMStopped, fmt.Sprintf("the apply has to stop %s, and fails part-way because it may not", c.title()))
	default:
		finding = j.report(c, level, VMStopped, fmt.Sprintf("the apply stops %s and starts it again", c.title()))
	}
	if finding.Cause == "" {
		finding.Cause = pathNames(paths) + " can be changed only on a stopped VM"
	}
	if hasLocalSSD {
		finding.advise("copy what you need from its local SSDs to a persistent disk first")
	}
	if !stops {
		finding.advise("set allow_stopping_for_update = true, and apply when the VM may be down")
	} else if hasLocalSSD {
		finding.AtRisk = []string{"the data on its local SSDs, which a stop discards"}
	}
	if finding.show(paths...) {
		finding.advise("to keep what was changed outside Terraform instead:", j.adoptCommand())
	}
}

// stoppingPaths are the changed fields that the provider stops a VM for.
func stoppingPaths(fields []schema.Field, parent addr.Path, before, after value.Value) []addr.Path {
	var paths []addr.Path
	for _, field := range fields {
		was, will := before.Attr(field.Name), after.Attr(field.Name)
		switch {
		case value.Equal(was, will), will.IsUnknown() && field.Computed:
		case field.Kind == schema.Blocks && was.Len() == will.Len() && !will.IsUnknown():
			for i := range was.Len() {
				paths = append(paths, stoppingPaths(field.Fields, parent.Attr(field.Name).Index(i), was.Index(i), will.Index(i))...)
			}
		case field.Action == schema.Stop:
			paths = append(paths, parent.Attr(field.Name))
		}
	}
	return paths
}
