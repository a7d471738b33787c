package gce

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// maxLineage bounds the walk from a disk back through the copies it came from.
const maxLineage = 8

// traits gathers marks of identity, leaving out those with no value.
type traits []schema.Trait

func (t *traits) add(kind, mark string, weight int, says string, args ...any) {
	if mark != "" {
		*t = append(*t, schema.Trait{Key: kind + " " + mark, Weight: weight, Says: fmt.Sprintf(says, args...)})
	}
}

func (t *traits) record(kind, mark string) { t.add(kind, mark, 0, "") }

// addStems notes the names that a longer one may have been made from.
func (t *traits) addStems(name string) {
	for _, stem := range namesWithin(name) {
		if stem != name {
			t.add("stem", stem, schema.Trace, "its name contains %s", stem)
		}
	}
}

// addStopover notes where a disk that was copied twice stood in between. With that disk gone,
// only its name ties the second copy to the first. role starts the words of direct descent,
// so that a stopover that is the sought disk itself counts once.
func (t *traits) addStopover(origin trail, role string, live *cloud.Index) {
	if len(origin.ancestors) == 0 {
		return
	}
	if last := origin.ancestors[len(origin.ancestors)-1]; !last.imaged && !last.withVM && live.Covers(last.id) && !live.Has(last.id) {
		t.add("stopover", apartFromZone(last.id), schema.Strong, "%s is a copy of %s%s", role, last.id, last.through)
	}
}

func apartFromZone(link string) string { return cloud.ParseID(link).Project + "/" + cloud.Name(link) }

func instanceIdentity() *schema.Identity {
	return &schema.Identity{
		Recorded: recordedVM, Observed: observedVM, Carries: carriedByVM, Embeds: inlineBootDisk,
		Slots: []string{"boot_disk", "attached_disk"},
		Shape: []string{
			"machine_type", "tags", "labels", "metadata", "metadata_startup_script", "description", "hostname",
			"service_account.0.email", "network_interface.0.network",
		},
	}
}

func recordedVM(id string, attrs value.Value) []schema.Trait {
	var t traits
	t.record("id", attrs.Attr("instance_id").Text())
	t.record("name", cloud.Name(id))
	t.record("stem", cloud.Name(id))
	t.record("vm", id)
	boot := DisksOf(id, attrs)[0]
	t.record("boot", boot)
	t.record("stopover", apartFromZone(cloud.Relative(boot)))
	t.record("boot-snapshot", cloud.Name(boot))
	t.record("restored", cloud.Name(id))
	for _, disk := range attrs.Attr("attached_disk").Items() {
		t.record("disk", cloud.Relative(disk.Attr("source").Text()))
	}
	for _, nic := range attrs.Attr("network_interface").Items() {
		t.record("address", nic.Get("access_config.0.nat_ip").Text())
		t.record("address", internalAddress(nic.Attr("network"), nic.Attr("network_ip")))
	}
	return t
}

func internalAddress(network, address value.Value) string {
	if address.Text() == "" {
		return ""
	}
	return cloud.Relative(network.Text()) + " " + address.Text()
}

func observedVM(vm cloud.Object, live *cloud.Index) []schema.Trait {
	var t traits
	t.add("id", vm.API.Attr("id").Text(), schema.Proof, "it has the same numeric id")
	if isMadeByManager(vm) {
		return t
	}
	t.add("name", cloud.Name(vm.ID), schema.Strong, "it has the same name")
	t.addStems(cloud.Name(vm.ID))
	t.addMachineImage(vm, live)
	for _, disk := range vm.API.Attr("disks").Items() {
		source := cloud.Relative(disk.Attr("source").Text())
		kind, weight, role := "disk", schema.Strong, "disk"
		if isBoot(disk) {
			kind, weight, role = "boot", schema.Convincing, "boot disk"
		}
		t.add(kind, source, weight, "it holds the same %s, %s", role, cloud.Name(source))
		origin := lineage(source, live)
		ancestors, lostSnapshot := origin.ancestors, origin.lostSnapshot
		for _, ancestor := range ancestors {
			if !ancestor.withVM {
				t.add(kind, ancestor.id, ancestor.worth(weight), "its %s is a copy of %s%s", role, ancestor.id, ancestor.through)
			}
		}
		if isBoot(disk) {
			t.addStopover(origin, "its "+role, live)
		}
		if isBoot(disk) && lostSnapshot != "" {
			for _, name := range namesWithin(cloud.Name(vm.ID)) {
				t.add("restored", name, schema.Hint, "its boot disk was restored from snapshot %s, which is gone", lostSnapshot)
			}
			for _, name := range namesWithin(lostSnapshot) {
				t.add("boot-snapshot", name, schema.Strong, "its boot disk came from snapshot %s, named after disk %s", lostSnapshot, name)
			}
		}
	}
	for _, nic := range vm.API.Attr("networkInterfaces").Items() {
		external := nic.Get("accessConfigs.0.natIP").Text()
		t.add("address", external, schema.Hint, "it has the same external address, %s", external)
		// A subnet hands a freed address to the very next VM.
		t.add("address", internalAddress(nic.Attr("network"), nic.Attr("networkIP")), schema.Trace, "it has the same internal address, %s", nic.Attr("networkIP").Text())
	}
	return t
}

// inlineBootDisk is the disk that a VM's block makes rather than names.
func inlineBootDisk(config value.Value, vm cloud.Object) string {
	if !config.Get("boot_disk.0.source").IsNull() {
		return ""
	}
	return cloud.Relative(where(vm.API.Attr("disks"), isBoot).Get("0.source").Text())
}

func carriedByVM(attrs value.Value, vm cloud.Object, live *cloud.Index) map[string]string {
	pairs := disksByDevice(attrs, vm, live)
	maps.Copy(pairs, addressesByInterface(attrs, vm, live))
	maps.Copy(pairs, policiesAbroad(attrs, vm, live))
	return pairs
}

// disksByDevice pairs a VM's disks with those now in the same slots, unless a copy of one is in another.
func disksByDevice(attrs value.Value, vm cloud.Object, live *cloud.Index) map[string]string {
	sourceOf := func(disk value.Value) string { return cloud.Relative(disk.Attr("source").Text()) }
	pairs, disks := map[string]string{}, vm.API.Attr("disks").Items()
	for _, disk := range disks {
		recorded := attrs.Attr("boot_disk")
		if !isBoot(disk) {
			recorded = where(attrs.Attr("attached_disk"), func(block value.Value) bool {
				return block.Attr("device_name").Text() == disk.Attr("deviceName").Text()
			})
		}
		for _, block := range recorded.Items() {
			if sourceOf(block) != "" {
				pairs[sourceOf(block)] = sourceOf(disk)
			}
		}
	}
	for _, block := range slices.Concat(attrs.Attr("boot_disk").Items(), attrs.Attr("attached_disk").Items()) {
		was := sourceOf(block)
		if slices.ContainsFunc(disks, func(disk value.Value) bool { return sourceOf(disk) == was }) {
			continue
		}
		copies := where(value.List(disks...), func(disk value.Value) bool { return IsCopyOf(sourceOf(disk), was, live) })
		if copies.Len() == 1 {
			pairs[was] = sourceOf(copies.Index(0))
		}
	}
	return pairs
}

// IsCopyOf reports whether a disk was copied from another, other than through an image.
func IsCopyOf(disk, original string, live *cloud.Index) bool {
	return slices.ContainsFunc(lineage(disk, live).ancestors, func(a ancestor) bool { return a.id == original && !a.imaged })
}

func diskIdentity() *schema.Identity {
	return &schema.Identity{
		Shape:   []string{"size", "type", "labels", "description"},
		Grows:   "size",
		Holders: usersOf, Carries: policiesAbroad,
		Recorded: func(id string, attrs value.Value) []schema.Trait {
			var t traits
			t.record("id", attrs.Attr("disk_id").Text())
			t.record("name", cloud.Name(id))
			t.record("stem", cloud.Name(id))
			t.record("copy", id)
			t.record("stopover", apartFromZone(id))
			t.record("restored", cloud.Name(id))
			t.record("snapshot", cloud.Name(id))
			return t
		},
		Observed: func(disk cloud.Object, live *cloud.Index) []schema.Trait {
			var t traits
			t.add("id", disk.API.Attr("id").Text(), schema.Proof, "it has the same numeric id")
			origin := lineage(disk.ID, live)
			ancestors, lostSnapshot := origin.ancestors, origin.lostSnapshot
			// A blank disk of the same name holds none of the data.
			nameWeight := schema.Hint
			if len(ancestors) > 0 || lostSnapshot != "" {
				nameWeight = schema.Strong
			}
			t.add("name", cloud.Name(disk.ID), nameWeight, "it has the same name")
			t.addStems(cloud.Name(disk.ID))
			for _, ancestor := range ancestors {
				t.add("copy", ancestor.id, ancestor.worth(schema.Convincing), "it is a copy of %s%s", ancestor.id, ancestor.through)
			}
			t.addStopover(origin, "it", live)
			if lostSnapshot != "" {
				for _, name := range namesWithin(cloud.Name(disk.ID)) {
					t.add("restored", name, schema.Hint, "it was restored from snapshot %s, which is gone", lostSnapshot)
				}
				for _, name := range namesWithin(lostSnapshot) {
					t.add("snapshot", name, schema.Strong, "it came from snapshot %s, named after disk %s", lostSnapshot, name)
				}
			}
			return t
		},
	}
}

type ancestor struct {
	id, through string
	imaged      bool
	// withVM means that it was copied with its whole VM, whose own trait tells of that.
	withVM bool
}

// worth lowers the weight of descent through an image, which is made to start
// any number of disks.
func (a ancestor) worth(weight int) int {
	if a.imaged {
		return schema.Hint
	}
	return weight
}

// trail is where a disk came from.
type trail struct {
	// ancestors are the disks that it was copied from, nearest first.
	ancestors []ancestor
	// lostSnapshot names or numbers the snapshot at which the trail ends, if that is known to be gone.
	lostSnapshot string
	// unread is the id of the snapshot or image at which it ends, if that was not read.
	unread string
}

func lineage(id string, live *cloud.Index) (found trail) {
	through, imaged, number := "", false, ""
	for range maxLineage {
		object, collection := live.Get(id), cloud.CollectionOf(id)
		// A later snapshot of the same name says nothing of this disk.
		isReused := number != "" && cmp.Or(object.Attr("id").Text(), number) != number
		switch {
		case object.IsNull() && !live.Covers(id):
			if collection != "disks" && !isPublicImage(id) {
				found.unread = id
			}
			return found
		case (collection == "snapshots" || collection == "instantSnapshots") && (object.IsNull() || isReused):
			found.lostSnapshot = cloud.Name(id)
			return found
		}
		if number = object.Attr("sourceSnapshotId").Text(); number != "" && object.Attr("sourceSnapshot").IsEmpty() {
			found.lostSnapshot = number
			return found
		}
		source := object.Attr("sourceDisk").Or(object.Attr("sourceSnapshot")).Or(object.Attr("sourceInstantSnapshot")).
			Or(object.Get("asyncPrimaryDisk.disk"))
		if source.Or(object.Attr("sourceImage")).IsNull() && collection == "disks" {
			if original, image := savedDisk(cloud.Object{ID: id, API: object}, live); original != "" {
				found.ancestors = append(found.ancestors, ancestor{original, ", made through machine image " + cloud.Name(image), true, true})
				return found
			}
		}
		id = cloud.Relative(source.Or(object.Attr("sourceImage")).Text())
		switch collection = cloud.CollectionOf(id); collection {
		case "":
			return found
		case "disks":
			found.ancestors, number = append(found.ancestors, ancestor{id: id, through: through, imaged: imaged}), ""
		default:
			imaged = imaged || collection == "images"
			through = ", made through " + strings.Replace(strings.TrimSuffix(collection, "s"), "S", " s", 1) + " " + cloud.Name(id)
		}
	}
	return found
}

// isPublicImage holds for the images that Google and the makers of systems publish, which are no copy of a user's disk.
func isPublicImage(link string) bool {
	image := cloud.ParseID(link)
	return image.Collection == "images" && publicProject.MatchString(image.Project)
}

var publicProject = regexp.MustCompile(`^((almalinux|centos|coreos|cos|debian|fedora|fedora-coreos|opensuse|oracle-linux|rhel|rhel-sap|` +
	`rocky-linux|rocky-linux-accelerator|suse|suse-byos|suse-sap|` +
	`ubuntu-os|ubuntu-os-accelerator|ubuntu-os-gke|ubuntu-os-pro|windows|windows-sql)-cloud|` +
	`cloud-hpc-image-public|cloud-notebooks-managed|confidential-vm-images|deeplearning-platform-release|gke-node-images|ml-images)$`)

// UnreadOrigin is the id of the snapshot or image that a live disk, or the boot
// disk of a live VM, was copied through, if that was not read.
func UnreadOrigin(object cloud.Object, live *cloud.Index) string {
	if cloud.CollectionOf(object.ID) == "disks" {
		return lineage(object.ID, live).unread
	}
	if image := machineImageOf(object.API, live); image.ID != "" && image.API.IsNull() {
		return image.ID
	}
	return lineage(bootDiskOf(object), live).unread
}

// namesWithin lists every run of whole words in a dashed name.
func namesWithin(name string) []string {
	words := strings.Split(name, "-")
	var names []string
	for start := range words {
		for end := start + 1; end <= len(words); end++ {
			names = append(names, strings.Join(words[start:end], "-"))
		}
	}
	return names
}
