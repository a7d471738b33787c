package harm

import (
	"net/http"
	"path"

	"google.golang.org/api/compute/v1"
)

var diskChanges = []change{
	{"add label", 6, addLabel},
	{"change label", 10, changeLabel},
	{"grow", 26, growDisk},
	{"restore", 14, restoreDisk},
	{"rename", 10, renameDisk},
	{"move", 14, moveDisk},
	{"delete", 2, remove},
	{"delete beside a look-alike", 6, deleteDiskBesideLookAlike},
}

func (o object) disk() compute.Disk { return fetch[compute.Disk](o.operator, http.MethodGet, o.link) }

func growDisk(o object) bool {
	return o.post("resize", fields{"sizeGb": o.disk().SizeGb + oneOf[int64](o.dice, 10, 40, 200)})
}

// copyTo replaces a disk that nothing holds with a copy. Only a copy that keeps
// the name may lose its snapshot: otherwise nothing would tell where it came from.
func (o object) copyTo(id string, keepOriginal bool) bool {
	was, restored := o.disk(), o.at(id)
	snapshot := o.create("global/snapshots", oneOf(o.dice, o.name()+"-snap", "backup", "before-upgrade"), fields{"sourceDisk": o.link})
	if snapshot == "" || !keepOriginal && !o.drop() {
		return false
	}
	diskType := path.Base(was.Type)
	if o.chance(15) {
		diskType = "pd-ssd"
	}
	o.follow(o.link, restored.link)
	made := o.call(http.MethodPost, restored.collection(), fields{
		"name": restored.name(), "sourceSnapshot": snapshot, "type": "zones/" + restored.zone() + "/diskTypes/" + diskType,
		"labels": was.Labels, "description": was.Description,
	})
	if restored.name() == o.name() && o.chance(35) {
		o.at(snapshot).drop()
	}
	return made
}

// replaceWithCopy also puts the copy in the original's slot.
func (o object) replaceWithCopy(id string) bool {
	users := o.disk().Users
	if len(users) == 0 {
		return o.copyTo(id, false)
	}
	vm := o.at(users[0])
	for _, attached := range vm.vm().Disks {
		if slot := slotOf(attached); o.id(slot.Source) == o.link {
			slot.Source = id
			return vm.whileStopped(func() bool {
				return vm.post("detachDisk?deviceName="+slot.DeviceName, nil) &&
					o.copyTo(id, id != o.link && o.chance(40)) && vm.post("attachDisk", slot)
			})
		}
	}
	return false
}

func restoreDisk(o object) bool { return o.replaceWithCopy(o.link) }

func renameDisk(o object) bool { return o.replaceWithCopy(o.collection() + "/" + o.newName()) }

func moveDisk(o object) bool {
	id := o.id("zones/" + other(o.dice, o.zone(), zones...) + "/disks/" + o.name())
	return len(o.disk().Users) == 0 && !o.exists(id) && o.copyTo(id, false)
}

// deleteDiskBesideLookAlike leaves an empty disk of the same shape and a like name.
func deleteDiskBesideLookAlike(o object) bool {
	was := o.disk()
	if len(was.Users) > 0 {
		return false
	}
	o.create(o.collection(), o.name()+oneOf(o.dice, "-2", "-restored", "0"), fields{"sizeGb": was.SizeGb, "labels": was.Labels})
	return remove(o)
}
