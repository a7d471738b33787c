package harm

import (
	"net/http"
	"net/url"
	"path"
	"slices"

	"google.golang.org/api/compute/v1"
)

var vmChanges = []change{
	{"add label", 6, addLabel},
	{"change label", 10, changeLabel},
	{"machine type", 14, changeMachineType},
	{"tags", 4, func(o object) bool { return o.post("setTags", fields{"items": []string{"web", "debug"}}) }},
	{"metadata", 4, addMetadata},
	{"stop", 2, func(o object) bool { return o.post("stop", nil) }},
	{"protect", 1, func(o object) bool { return o.post("setDeletionProtection?deletionProtection=true", nil) }},
	{"toggle external address", 3, toggleExternalAddress},
	{"grow boot disk", 5, func(o object) bool { return growDisk(o.bootDisk()) }},
	{"restore boot disk", 4, func(o object) bool { return restoreDisk(o.bootDisk()) }},
	{"swap boot disk", 5, func(o object) bool { return renameDisk(o.bootDisk()) }},
	{"attach disk", 4, attachNewDisk},
	{"detach disk", 4, detachDisk},
	{"rename", 7, func(o object) bool { return renameVM(o, o.newName()) }},
	{"swap names", 3, swapNames},
	{"rebuild", 5, func(o object) bool { return o.call(http.MethodPost, o.collection(), o.dismantle()) }},
	{"move", 14, func(o object) bool { return moveVM(o, "") }},
	{"move and rename", 4, func(o object) bool { return moveVM(o, "-moved") }},
	{"delete", 2, remove},
	{"delete beside a look-alike", 5, deleteVMBesideLookAlike},
}

func (o object) vm() compute.Instance {
	return fetch[compute.Instance](o.operator, http.MethodGet, o.link)
}

func (o object) bootDisk() object { return o.at(o.vm().Disks[0].Source) }

func (o object) whileStopped(do func() bool) bool {
	o.post("stop", nil)
	defer o.post("start", nil)
	return do()
}

func changeMachineType(o object) bool {
	machineType := other(o.dice, path.Base(o.vm().MachineType), "e2-medium", "e2-highmem-2", "n2-standard-4")
	return o.whileStopped(func() bool {
		return o.post("setMachineType", fields{"machineType": "zones/" + o.zone() + "/machineTypes/" + machineType})
	})
}

func addMetadata(o object) bool {
	value, metadata := "changed", o.vm().Metadata
	key := oneOf(o.dice, "peer", "note", "startup-script")
	metadata.Items = slices.DeleteFunc(metadata.Items, func(item *compute.MetadataItems) bool { return item.Key == key })
	metadata.Items = append(metadata.Items, &compute.MetadataItems{Key: key, Value: &value})
	return o.post("setMetadata", metadata)
}

func toggleExternalAddress(o object) bool {
	if access := o.vm().NetworkInterfaces[0].AccessConfigs; len(access) > 0 {
		return o.post("deleteAccessConfig?networkInterface=nic0&accessConfig="+url.QueryEscape(access[0].Name), nil)
	}
	return o.post("addAccessConfig?networkInterface=nic0", fields{"name": "external-nat", "type": "ONE_TO_ONE_NAT"})
}

func attachNewDisk(o object) bool {
	return o.post("attachDisk", fields{"source": o.create("zones/"+o.zone()+"/disks", o.name()+"-extra", fields{"sizeGb": 30})})
}

func detachDisk(o object) bool {
	disks := o.vm().Disks[1:]
	return len(disks) > 0 && o.post("detachDisk?deviceName="+oneOf(o.dice, disks...).DeviceName, nil)
}

func renameVM(o object, name string) bool {
	o.post("stop", nil)
	if !o.post("setName", fields{"name": name}) {
		return false
	}
	renamed := o.at(o.collection() + "/" + name)
	o.follow(o.link, renamed.link)
	return renamed.post("start", nil)
}

func swapNames(o object) bool {
	for _, t := range o.tracked {
		if second := o.at(t.id); !t.gone && second.link != o.link && second.collection() == o.collection() {
			return renameVM(o, "swapping") && renameVM(second, o.name()) && renameVM(o.at(o.collection()+"/swapping"), second.name())
		}
	}
	return false
}

// slotOf is the request that attaches a disk as it was.
func slotOf(disk *compute.AttachedDisk) *compute.AttachedDisk {
	return &compute.AttachedDisk{
		Source: disk.Source, DeviceName: disk.DeviceName, Boot: disk.Boot, Mode: disk.Mode, AutoDelete: disk.AutoDelete,
	}
}

// dismantle deletes a VM but none of its disks, and returns a request for one like it.
func (o object) dismantle() *compute.Instance {
	o.post("stop", nil)
	o.post("setDeletionProtection?deletionProtection=false", nil)
	vm := o.vm()
	for i, disk := range vm.Disks {
		o.post("setDiskAutoDelete?autoDelete=false&deviceName="+disk.DeviceName, nil)
		vm.Disks[i] = slotOf(disk)
	}
	o.drop()
	if o.chance(50) {
		vm.NetworkInterfaces[0].NetworkIP = ""
	}
	vm.MachineType = path.Base(vm.MachineType)
	return &vm
}

// moveVM rebuilds a VM in another zone from snapshots. suffix renames it and its disks.
func moveVM(o object, suffix string) bool {
	zone := "zones/" + other(o.dice, o.zone(), zones...)
	moved := o.at(zone + "/instances/" + o.name() + suffix)
	copyOf := func(slot *compute.AttachedDisk) string {
		return o.id(zone + "/disks/" + path.Base(slot.Source) + suffix)
	}
	if o.exists(moved.link) || slices.ContainsFunc(o.vm().Disks, func(slot *compute.AttachedDisk) bool { return o.exists(copyOf(slot)) }) {
		return false
	}
	vm, keepsOriginals := o.dismantle(), o.chance(20)
	for _, slot := range vm.Disks {
		disk := o.at(slot.Source)
		slot.Source = copyOf(slot)
		disk.copyTo(slot.Source, keepsOriginals)
	}
	vm.Name = moved.name()
	o.follow(o.link, moved.link)
	return o.call(http.MethodPost, moved.collection(), vm)
}

// deleteVMBesideLookAlike leaves a VM of the same shape and a like name, which shares no data with the deleted one.
func deleteVMBesideLookAlike(o object) bool {
	vm := o.vm()
	o.newVM(oneOf(o.dice, o.zone(), zones[2]), o.name()+oneOf(o.dice, "-2", "-test", "0"), fields{
		"machineType": path.Base(vm.MachineType), "labels": vm.Labels, "tags": fields{"items": vm.Tags.Items},
		"metadata": fields{"items": vm.Metadata.Items},
	})
	return remove(o)
}

func (o *operator) newVM(zone, name string, body fields) string {
	body["networkInterfaces"] = []fields{{"network": "global/networks/default"}}
	body["disks"] = []fields{{
		"boot": true, "autoDelete": true, "initializeParams": fields{"sourceImage": "projects/debian-cloud/global/images/family/debian-12"},
	}}
	return o.create("zones/"+zone+"/instances", name, body)
}

// olderNamesakes makes someone else's VM and disks, with names that the scenario is likely to use in another zone.
func (o *operator) olderNamesakes(stem string) {
	o.newVM(zones[3], stem, fields{"machineType": "e2-micro", "labels": fields{"env": "test"}})
	o.create("zones/"+zones[3]+"/disks", stem+"-data", fields{"sizeGb": 20})
	o.create("zones/"+zones[3]+"/disks", stem+"-1", fields{"sizeGb": 20})
}
