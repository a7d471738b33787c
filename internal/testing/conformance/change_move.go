package conformance

import (
	"net/http"
	"path"
	"strings"

	"google.golang.org/api/compute/v1"
)

func otherZone(o *object) string {
	return other(o.dice, path.Base(o.scope()), "us-central1-a", "us-central1-b", "us-central1-c", "us-central1-f")
}

func renameVM(isUnrelated bool) func(*object) bool {
	return func(o *object) bool {
		name := o.newName(isUnrelated)
		return o.stopped(func() {
			o.post("setName", fields{"name": name})
			o.id = path.Dir(o.id) + "/" + name
		})
	}
}

// dismantle deletes a VM but none of its disks, and returns a request for one like it.
func (o *object) dismantle() *compute.Instance {
	vm := o.vm()
	o.author.isRemade = true
	o.post("stop", nil)
	o.post("setDeletionProtection?deletionProtection=false", nil)
	// A stopped VM shows only the external addresses that it can keep.
	vm.NetworkInterfaces = o.vm().NetworkInterfaces
	for i, disk := range vm.Disks {
		o.post("setDiskAutoDelete?autoDelete=false&deviceName="+disk.DeviceName, nil)
		vm.Disks[i] = slotOf(disk)
	}
	o.call(http.MethodDelete, o.id, nil)
	if o.chance(50) {
		vm.NetworkInterfaces[0].NetworkIP = ""
	}
	if shield := vm.ShieldedInstanceConfig; shield != nil {
		shield.ForceSendFields = []string{"EnableVtpm", "EnableIntegrityMonitoring"}
	}
	return vm
}

// rebuildVM makes the VM again under its name, on the same boot disk or on a fresh one.
func rebuildVM(o *object) bool {
	vm := o.dismantle()
	if boot := o.at(vm.Disks[0].Source); o.chance(50) {
		was := boot.disk()
		remove(boot)
		o.author.lostLineage = true
		o.create(path.Dir(boot.id), boot.name(), fields{
			"sizeGb": was.SizeGb, "type": was.Type, "labels": was.Labels,
			"sourceImage": "projects/debian-cloud/global/images/family/" + oneOf(o.dice, "debian-12", "debian-13"),
		})
	}
	o.call(http.MethodPost, path.Dir(o.id), vm)
	return true
}

func moveToZone(o *object) bool { return moveVM(o, otherZone(o), (*object).name) }

func moveToRegion(o *object) bool { return moveVM(o, "europe-west1-b", (*object).name) }

func moveAndRename(isUnrelated bool) func(*object) bool {
	return func(o *object) bool {
		return moveVM(o, otherZone(o), func(o *object) string { return o.newName(isUnrelated) })
	}
}

// moveVM follows Google's steps: snapshot the disks, restore them in the new
// zone, delete the VM and create it there. nameOf names the VM and its disks there.
func moveVM(o *object, zone string, nameOf func(*object) string) bool {
	if !canMove(o, inProject+"zones/"+zone) {
		return false
	}
	moved := o.at(inProject + "zones/" + zone + "/instances/" + nameOf(o))
	vm, keepsOriginals := o.dismantle(), o.chance(20)
	for _, slot := range vm.Disks {
		if disk := o.at(slot.Source); strings.Contains(disk.id, "/zones/") {
			slot.Source = moved.scope() + "/disks/" + nameOf(disk)
			disk.backUp().restore(slot.Source, "")
			if !keepsOriginals {
				remove(disk)
			}
		}
	}
	vm.Name, vm.MachineType = moved.name(), path.Base(vm.MachineType)
	for _, gpu := range vm.GuestAccelerators {
		gpu.AcceleratorType = path.Base(gpu.AcceleratorType)
	}
	if moved.region() != o.region() {
		leaveRegion(vm)
		if o.author.has("backups") && o.author.uses["data_size"] > 0 {
			o.author.expectDeletion() // of the policy's attachment
		}
	}
	o.id = moved.id
	o.call(http.MethodPost, path.Dir(o.id), vm)
	return true
}

func canMove(o *object, scope string) bool {
	for _, slot := range o.vm().Disks {
		disk := o.at(slot.Source)
		if replicas := strings.Join(disk.disk().ReplicaZones, " "); replicas != "" && !strings.Contains(replicas, scope) {
			return false
		} else if replicas == "" && o.exists(scope+"/disks/"+disk.name()) {
			return false
		}
	}
	return scope != o.scope()
}

// leaveRegion drops what a VM cannot take to another region.
func leaveRegion(vm *compute.Instance) {
	nic := vm.NetworkInterfaces[0]
	for _, access := range nic.AccessConfigs {
		access.NatIP = ""
	}
	vm.NetworkInterfaces[0], vm.ResourcePolicies = &compute.NetworkInterface{AccessConfigs: nic.AccessConfigs}, nil
}
