package gce

import (
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// machineImageOf is the machine image that a VM was made from. Its API is null if that is gone, or was not read.
func machineImageOf(vm value.Value, live *cloud.Index) cloud.Object {
	id := live.Canonical(vm.Attr("sourceMachineImage").Text())
	if id == "" {
		return cloud.Object{}
	}
	image, _ := live.Find(id)
	// A later image of the same name says nothing of this VM.
	if made := Creation(cloud.Object{API: vm}); !made.IsZero() && Creation(cloud.Object{API: image}).After(made) {
		return cloud.Object{ID: id}
	}
	return cloud.Object{ID: id, API: image}
}

var stamped = cloud.Derived[map[string]int]{Build: func(live *cloud.Index) map[string]int {
	counts := map[string]int{}
	for _, id := range live.IDs("instances") {
		counts[live.Canonical(live.Get(id).Attr("sourceMachineImage").Text())]++
	}
	return counts
}}

// addMachineImage notes the VM that another is a copy of. An image that has started several is a recipe, and tells little.
func (t *traits) addMachineImage(vm cloud.Object, live *cloud.Index) {
	image := machineImageOf(vm.API, live)
	source := cloud.Relative(image.API.Attr("sourceInstance").Text())
	if source == "" {
		return
	}
	weight := schema.Strong
	if stamped.Of(live)[image.ID] > 1 {
		weight = schema.Hint
	}
	t.add("vm", source, weight, "it is a copy of %s, made through machine image %s", source, cloud.Name(image.ID))
}

// savedDisk finds the original of a disk that was made along with its VM from a machine image.
func savedDisk(disk cloud.Object, live *cloud.Index) (original, image string) {
	vm := cloud.Object{API: live.Get(disk.API.Get("users.0").Text())}
	from := machineImageOf(vm.API, live)
	if from.API.IsNull() || Creation(disk).Sub(Creation(vm)).Abs() > 10*time.Minute {
		return "", ""
	}
	for i, held := range where(vm.API.Attr("disks"), func(held value.Value) bool { return !isScratch(held) }).Items() {
		if cloud.Relative(held.Attr("source").Text()) != disk.ID {
			continue
		}
		saved := from.API.Get("sourceInstanceProperties.disks")
		if saved.Len() == 0 {
			return cloud.Relative(from.API.Attr("savedDisks").Index(i).Attr("sourceDisk").Text()), from.ID
		}
		inSlot := func(saved value.Value) bool { return value.Equal(saved.Attr("deviceName"), held.Attr("deviceName")) }
		return cloud.Relative(where(saved, inSlot).Get("0.source").Text()), from.ID
	}
	return "", ""
}
