package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

// ManagerOf is the id of the live managed group that made a VM, or "".
func ManagerOf(vm cloud.Object, live *cloud.Index) string {
	// The link has the project's number.
	manager := cloud.ParseID(metadataOf(vm.API.Attr("metadata")).Attr("created-by").Text())
	if manager.Project = cloud.ProjectOf(vm.ID); !isMadeByManager(vm) || !live.Has(manager.String()) {
		return ""
	}
	return manager.String()
}

// heirs lists the VMs of managed groups under their project and name, and under each disk that they hold or have a copy of.
var heirs = cloud.Derived[map[string][]string]{Build: func(live *cloud.Index) map[string][]string {
	found := map[string][]string{}
	if len(live.IDs("instanceGroupManagers")) == 0 {
		return found
	}
	for _, id := range live.IDs("instances") {
		vm := cloud.Object{ID: id, API: live.Get(id)}
		if ManagerOf(vm, live) == "" {
			continue
		}
		marks := []string{cloud.ProjectOf(id) + " " + cloud.Name(id)}
		for _, disk := range vm.API.Attr("disks").Items() {
			source := cloud.Relative(disk.Attr("source").Text())
			if source == "" || disk.Attr("mode").Text() == "READ_ONLY" {
				continue
			}
			marks = append(marks, source)
			for _, ancestor := range lineage(source, live).ancestors {
				if !ancestor.imaged {
					marks = append(marks, ancestor.id)
				}
			}
		}
		for _, mark := range marks {
			found[mark] = append(found[mark], id)
		}
	}
	return found
}}

// HeirOf finds the one VM of a managed group that has the name or the data of a VM which is gone. It is "" if there is none.
func HeirOf(id string, attrs value.Value, live *cloud.Index) (heir string, evidence []string) {
	note := func(mark, says string) {
		if vms := heirs.Of(live)[mark]; len(vms) == 1 && (heir == "" || heir == vms[0]) &&
			!Creation(cloud.Object{API: live.Get(vms[0])}).Before(RecordedCreation(attrs)) {
			heir, evidence = vms[0], append(evidence, says)
		}
	}
	note(cloud.ProjectOf(id)+" "+cloud.Name(id), "it has the same name")
	for _, disk := range DisksOf(id, attrs) {
		note(disk, "it holds disk "+cloud.Name(disk)+", or a copy")
	}
	return heir, evidence
}

// DisksOf lists the ids of the disks in what is known of a VM, the boot disk first.
func DisksOf(id string, attrs value.Value) []string {
	// A boot disk made with its VM takes the VM's name.
	disks := []string{strings.Replace(id, "/instances/", "/disks/", 1)}
	if boot := attrs.Get("boot_disk.0.source").Text(); boot != "" {
		disks[0] = cloud.Relative(boot)
	}
	for _, disk := range attrs.Attr("attached_disk").Items() {
		if source := cloud.Relative(disk.Attr("source").Text()); source != "" && !slices.Contains(disks, source) {
			disks = append(disks, source)
		}
	}
	return disks
}
