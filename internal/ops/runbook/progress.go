package runbook

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
)

// reviewer compares a manifest with the cloud. It trusts nothing else: not the script's
// last run, and not that the VMs were left alone since.
type reviewer struct {
	Manifest
	live *cloud.Index
	// isWhole means that every job is looked at, as it is before the adoption and the clean-up.
	isWhole bool

	tasks, waits []task
	// obstacle is the first reason not to go on.
	obstacle string
	// hasBegun is set by anything that a script made, and hasOriginals by any old disk.
	hasBegun, hasOriginals bool
	// isRetyped means that the files of this checkout have the new addresses.
	isRetyped bool
}

// Progress lists what a script has still to do for the job at an address, or with "" for all. If
// anything is in transition, it lists only that. A reason not to go on comes first.
func Progress(m Manifest, address string, scan *drift.Analysis, masker *secret.Masker) ([]string, error) {
	r := &reviewer{Manifest: m, live: scan.Input().Cloud, isWhole: address == ""}
	jobs := slices.DeleteFunc(slices.Clone(m.Jobs), func(j Job) bool { return !r.isWhole && j.Address != address })
	if len(jobs) == 0 {
		return nil, fmt.Errorf("the manifest has no job for %s", address)
	}
	for _, j := range jobs {
		switch {
		case j.VM == nil:
			r.detachedDisk(j.Disks[0])
		case j.VM.From == j.VM.To:
			r.swap(j.VM, j.Disks[0])
		default:
			r.move(j)
		}
	}
	if r.isWhole {
		r.retype(scan)
		r.conclude(scan.Input().State)
	}
	tasks := r.tasks
	if r.waits != nil {
		tasks = r.waits
	} else if r.obstacle != "" {
		tasks = append([]task{blocked + " " + task(masker.Mask(r.obstacle))}, tasks...)
	}
	var lines []string
	seen := map[task]bool{}
	for _, t := range tasks {
		if !seen[t] {
			seen[t], lines = true, append(lines, string(t))
		}
	}
	return lines, nil
}

func (r *reviewer) conclude(state []*drift.Entry) {
	for _, g := range r.Groups {
		r.retire(g)
	}
	isDone := r.tasks == nil && r.obstacle == "" && !r.hasOriginals
	made := r.Jobs[0].Disks
	if vm := r.Jobs[0].VM; vm != nil && vm.From != vm.To {
		made = []Copy{{To: vm.To}}
	}
	isRecorded := slices.ContainsFunc(state, func(entry *drift.Entry) bool { return bytes.Contains(entry.JSON.Bytes(), []byte(made[0].To+`"`)) })
	r.due(isRecorded, recorded)
	r.due(r.isRetyped, retyped)
	r.due(isRecorded && isDone, finished)
	r.due(!r.hasBegun, preflight)
}

// retype tells how far this checkout and the state are in giving addresses their new types.
func (r *reviewer) retype(scan *drift.Analysis) {
	newAddresses := slices.Collect(maps.Values(r.Retyped))
	for _, s := range scan.Resources {
		address := s.Addr.String()
		isNew := slices.Contains(newAddresses, address)
		r.isRetyped = r.isRetyped || (isNew && s.Instance != nil)
		r.due((isNew || r.Retyped[address] != "") && s.Instance == nil && s.Entry != nil, forget.of(address))
	}
}

func (r *reviewer) due(isDue bool, t task) {
	if isDue {
		r.tasks = append(r.tasks, t)
	}
}

func (r *reviewer) block(format string, args ...any) {
	if r.obstacle == "" {
		r.obstacle = fmt.Sprintf(format, args...)
	}
}

var passing = []string{
	"CREATING", "UPLOADING", "RESTORING", "DELETING", "PROVISIONING", "STAGING", "PENDING_STOP", "STOPPING", "SUSPENDING", "REPAIRING",
}

// get is null for what does not exist. An operation goes on after its gcloud was killed, so an object may be in transition.
func (r *reviewer) get(id string) value.Value {
	object := r.live.Get(id)
	if object.IsNull() && !r.live.Covers(id) {
		r.block("%s could not be read, so nothing is done. gcedrift scan says why.", id)
	}
	if status := object.Attr("status").Text(); slices.Contains(passing, status) {
		r.waits = append(r.waits, wait.of("for "+id+", which is "+status))
	}
	return object
}

func (r *reviewer) members(holder string) []string {
	members := membersOf(r.live, holder)
	isGroup := cloud.CollectionOf(holder) == "instanceGroups"
	if !r.get(holder).IsNull() && isGroup && !r.live.Answers(cloud.Question{Collection: cloud.GroupMembers, ID: holder}) {
		r.block("The members of %s could not be read, so nothing is done.", holder)
	}
	return members
}

const planAgain = "Take that back and run this again, or roll back as the runbook says and plan anew."

func (r *reviewer) move(j Job) {
	old, made := r.get(j.VM.From), r.get(j.VM.To)
	if !old.IsNull() && old.Attr("id").Text() != j.VM.Number {
		r.block("Another VM now has the name of %s. Rename it, and run this again.", j.VM.From)
	}
	if made.IsNull() {
		r.prepare(j, old)
	} else {
		r.hasBegun = true
		r.cleanUp(j, old, made)
	}
	r.due(!j.VM.Running && (made.IsNull() || (isRunning(made) && made.Attr("lastStopTimestamp").IsEmpty())), stop.of(j.VM.To))
	for _, nic := range made.Attr("networkInterfaces").Items() {
		r.due(!r.isWhole && !nic.Get("accessConfigs.0.setPublicPtr").True(), point.of(j.VM.To, nic.Attr("name").Text()))
	}
	r.regroup(j.VM)
}

// prepare lists all that leads up to the new VM.
func (r *reviewer) prepare(j Job, old value.Value) {
	vm := j.VM
	r.firstSnapshots(vm, old)
	hasTemplate := vm.Template != "" && !r.get(vm.Template).IsNull()
	switch {
	case !old.IsNull():
		r.checkUnchanged(vm, old)
		r.makeWay(vm, old, hasTemplate)
	case hasTemplate:
		r.due(true, save.of(vm.Template))
	default:
		r.block("Someone else deleted %s, and its metadata with it. Create the VM by hand from the old disks, and run gcedrift adopt.", vm.From)
	}
	for _, c := range j.Disks {
		r.copyDisk(c, vm.From, r.lastWrite(j, c, old))
	}
	r.due(true, create.of(vm.To))
	if r.isWhole {
		r.block("%s does not exist. Run this again.", vm.To)
	}
}

func (r *reviewer) firstSnapshots(vm *Machine, old value.Value) {
	for _, id := range vm.Firsts {
		isTaken := !r.get(id).IsNull()
		r.hasBegun = r.hasBegun || isTaken
		r.due(!isTaken && !old.IsNull(), create.of(id))
	}
}

// checkUnchanged allows for what the steps themselves do to the old VM.
func (r *reviewer) checkUnchanged(vm *Machine, old value.Value) {
	slots, planned := slotsOf(old), vm.Slots
	hasMore := slices.ContainsFunc(extrasOf(r.live, vm.From), func(extra string) bool { return !slices.Contains(vm.Extras, extra) })
	if !old.Get("disks.0.boot").True() {
		planned = slices.DeleteFunc(slices.Clone(planned), func(slot Slot) bool { return slot.Boot })
	} else if hasMore || vmDigest(old) != vm.Settings {
		r.block("The settings of %s have changed since the runbook was written. %s", vm.From, planAgain)
	}
	if len(slots) != len(planned) || slices.ContainsFunc(slots, func(slot Slot) bool {
		was := slotOf(planned, slot.Disk)
		was.AutoDelete = was.AutoDelete && slot.AutoDelete
		return slot != was
	}) {
		r.block("The disks of %s have changed since the runbook was written. %s", vm.From, planAgain)
	}
}

func (r *reviewer) makeWay(vm *Machine, old value.Value, hasTemplate bool) {
	for _, slot := range slotsOf(old) {
		r.due(slot.AutoDelete, keep.of(vm.From, slot.Device))
		r.due(slot.Boot, detach.of(vm.From, slot.Device))
	}
	for _, policy := range old.Attr("resourcePolicies").Texts() {
		r.due(true, unschedule.of(vm.From, cloud.Name(policy)))
	}
	for _, nic := range old.Attr("networkInterfaces").Items() {
		r.due(!nic.Attr("accessConfigs").IsEmpty(), release.of(vm.From, nic.Attr("name").Text()))
	}
	r.due(!isStopped(old), stop.of(vm.From))
	r.due(!isStopped(old), outdated)
	r.due(true, save.of(vm.From))
	if vm.Template != "" {
		r.due(hasTemplate, discard.of(vm.Template))
		r.due(true, create.of(vm.Template))
		r.due(true, remove.of(vm.From))
	}
}

// cleanUp lists the originals of a VM that has its copy, if the cloud shows that the copies hold all their data.
func (r *reviewer) cleanUp(j Job, old, made value.Value) {
	if !r.isWhole {
		// A doubt about one VM must not keep the next one down.
		return
	}
	const byHand = "Nothing more is deleted. Compare the old disks with the new, and finish or roll back by hand."
	for _, c := range j.Disks {
		disk := r.get(c.From)
		if disk.IsNull() {
			continue
		}
		r.hasOriginals = true
		switch _, isCopied := r.freshness(c, r.lastWrite(j, c, old)); {
		case slotOf(slotsOf(made), c.To).Disk == "":
			r.block("%s does not hold %s. %s", j.VM.To, c.To, byHand)
		case otherUser(disk, j.VM.From) != "":
			r.block("%s is attached to %s. %s", c.From, otherUser(disk, j.VM.From), byHand)
		case !isCopied:
			r.block("The cloud does not show that %s holds all that was written to %s, and the new VM has run too. %s", c.To, c.From, byHand)
		}
		r.due(true, remove.of(c.From))
	}
	r.due(!old.IsNull(), remove.of(j.VM.From))
	r.due(j.VM.Template != "" && !r.get(j.VM.Template).IsNull(), remove.of(j.VM.Template))
}

// regroup lists the changes to the groups and pools of a VM, and to the services behind those groups.
func (r *reviewer) regroup(vm *Machine) {
	follow := func(from, to string) {
		r.due(slices.Contains(r.members(from), vm.From), leave.of(from, vm.From))
		r.due(!slices.Contains(r.members(to), vm.To), join.of(to, vm.To))
	}
	for _, pool := range vm.Pools {
		follow(pool, pool)
	}
	for _, g := range r.Groups {
		if !slices.Contains(vm.Groups, g.From) {
			continue
		}
		// Once the old group is gone, the new one is no longer the script's to change.
		if old, made := r.get(g.From), r.get(g.To); !old.IsNull() || made.IsNull() {
			r.due(made.IsNull(), create.of(g.To))
			r.due(made.Attr("namedPorts").IsEmpty(), namePorts.of(g.To))
			follow(g.From, g.To)
			for _, service := range g.Services {
				r.due(backendOf(r.get(service), g.To).IsNull(), join.of(service, g.To))
			}
		}
	}
}

func (r *reviewer) retire(g Group) {
	for _, member := range r.members(g.From) {
		r.block("%s is in %s, which is to be deleted. Take it out, and run this again.", member, g.From)
	}
	for _, service := range g.Services {
		r.due(!backendOf(r.get(service), g.From).IsNull(), leave.of(service, g.From))
	}
	r.due(!r.get(g.From).IsNull(), remove.of(g.From))
}

func (r *reviewer) detachedDisk(c Copy) {
	disk := r.get(c.From)
	if disk.IsNull() && !r.get(c.To).IsNull() {
		r.hasBegun = true
		return
	}
	if !r.copyDisk(c, "", writtenUntil(disk, value.Null)) && r.isWhole {
		r.block("%s was attached to a VM after it was copied. Run this again, and it is copied anew.", c.From)
	}
	r.due(!r.KeepsOriginals, remove.of(c.From))
}

// swap lists what is left of giving a VM the copy of one of its disks.
func (r *reviewer) swap(vm *Machine, c Copy) {
	api, planned := r.get(vm.From), slotOf(vm.Slots, c.From)
	if api.Attr("id").Text() != vm.Number {
		r.block("%s was deleted or made anew since the runbook was written. Plan anew.", vm.From)
	}
	held, made := slotOf(slotsOf(api), c.To), r.get(c.To)
	if held.Disk != "" {
		r.checkOurs(c, made)
		r.hasBegun, r.hasOriginals = true, !r.get(c.From).IsNull()
		r.due(planned.AutoDelete && !held.AutoDelete, autoDelete.of(vm.From, planned.Device))
		// A VM that has run on the copy was stopped on purpose.
		hasRun := !timeOf(api, "lastStartTimestamp").Before(timeOf(made, "lastAttachTimestamp"))
		r.due(vm.Running && isStopped(api) && !hasRun, start.of(vm.From))
		return
	}
	r.firstSnapshots(vm, api)
	for _, slot := range slotsOf(api) {
		if (slot.Disk == c.From || slot.Device == planned.Device) && slot != planned {
			r.block("The disks of %s have changed since the runbook was written. %s", vm.From, planAgain)
		}
		r.due(slot == planned, detach.of(vm.From, planned.Device))
	}
	r.due(!isStopped(api), stop.of(vm.From))
	r.due(!isStopped(api), outdated)
	r.copyDisk(c, vm.From, writtenUntil(r.get(c.From), api))
	r.due(true, attach.of(vm.From, planned.Device))
	r.due(planned.AutoDelete, autoDelete.of(vm.From, planned.Device))
	r.due(vm.Running, start.of(vm.From))
	if r.isWhole {
		r.block("%s does not hold %s. Run this again.", vm.From, c.To)
	}
}
