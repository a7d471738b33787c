package harm

import (
	"fmt"
	"slices"
	"strings"
)

const publicImage = `"debian-cloud/debian-12"`

func (s *scope) vm() {
	b := s.start("resource", "google_compute_instance")
	b.repetition, b.watched = s.repetition(), []string{"machine_type", "labels", "instance_id", "zone", "metadata", "tags"}
	s.stateful++
	name := s.name(b)
	zoneExpression, zone := s.anyZone()
	b.set("zone = %s", zoneExpression).set("machine_type = %s", s.value(30, aMachineType, `"e2-small"`))
	if s.chance(80) {
		b.set("allow_stopping_for_update = true")
		s.mayEdit(b, 3, "machine_type", `"e2-standard-%d"`)
	}
	if s.chance(70) {
		b.set("labels = %s", s.labelMap())
	}
	if s.chance(30) {
		b.set(`tags = ["web"]`)
	}
	if text, ok := s.maybe(25, aText); ok {
		b.set("metadata = { peer = %s }", text)
	}
	if text, ok := s.maybe(22, aText); ok {
		b.set(`metadata_startup_script = "echo ${%s}"`, text)
	}
	s.bootDisk(b, zoneExpression, zone)
	attachLater := s.chance(18)
	if !attachLater && s.chance(45) {
		layout := "attached_disk {\nsource = %s\n}"
		if s.chance(20) {
			layout = "dynamic \"attached_disk\" {\nfor_each = { data = %s }\ncontent {\nsource = attached_disk.value\n}\n}"
		}
		b.set(layout, s.dataDisk(b, zoneExpression, zone))
		s.edits = append(s.edits, option[edit]{detachEdit + " from " + b.address(), 1, removeNested(s.file, b, "attached_disk")})
	}
	network := s.networkInterface(b)
	if attachLater && s.chance(85) {
		b.lifecycle = append(b.lifecycle, "ignore_changes = [attached_disk]")
		s.finish(b)
	} else {
		s.finish(b, "labels", "machine_type", "metadata", "boot_disk", "metadata_startup_script", "tags")
	}
	if attachLater {
		attachment := s.start("resource", "google_compute_attached_disk")
		attachment.repetition = b.repetition
		attachment.set("instance = %s.%s", b.sibling(), oneOf(s.dice, "id", "self_link", "name"))
		attachment.set("zone = %s", oneOf(s.dice, zoneExpression, b.sibling()+".zone"))
		s.add(attachment.set("disk = %s", s.dataDisk(b, zoneExpression, zone)))
	}
	s.offerVM(b, zone, network)
	s.mayEdit(b, 5, "labels", `{ env = "prod", release = "r%d" }`)
	s.mayEdit(b, 3, "tags", `["web", "v%d"]`)
	s.mayEdit(b, 2, "metadata_startup_script", `"echo %d"`)
	s.mayShrinkOrGrow(b)
	if b.key == "" && s.chance(14) {
		s.offerVM(s.lookUpManaged(b, name, zoneExpression), zone, network)
	}
}

func (s *scope) offerVM(b *block, zone, network string) {
	link := "@.self_link"
	if b.kind == "data" {
		link = `"https://www.googleapis.com/compute/v1/${@.id}"` // self_link is null while the read is deferred
	}
	// The provider cannot update a group whose members are given by id.
	vm := s.offerFrom(b, aVM, link)
	vm.zone, vm.network = zone, network
	s.offerFrom(b, aZone, "@.zone").zone = zone
	s.offerFrom(b, aMachineType, "@.machine_type")
	if s.chance(15) {
		s.offerFrom(b, aToken, "@.zone", "@.machine_type")
	}
	s.offerFrom(b, anInternalIP, "@.network_interface[0].network_ip")
	s.offerFrom(b, aText, "@.id", link, "@.name", "@.zone", "@.machine_type", "@.instance_id", "@.network_interface[0].network_ip",
		"basename(@.boot_disk[0].source)", `try(@.labels["env"], "none")`)
	if b.kind == "resource" && hasLabels(b) {
		s.offerFrom(b, aLabelMap, "@.labels")
	}
	if b.key != "" {
		s.offer(aText, fmt.Sprintf(`join(",", [for vm in %s : vm.%s])`, b.address(), oneOf(s.dice, "name", "zone", "instance_id")))
	}
}

func hasLabels(b *block) bool {
	return slices.ContainsFunc(b.lines, func(line string) bool { return strings.HasPrefix(line, "labels =") })
}

func (s *scope) bootDisk(vm *block, zoneExpression, zone string) {
	if s.chance(25) {
		disk := s.newDisk(vm.repetition, zoneExpression, zone, true)
		vm.set("boot_disk {\nsource = %s.%s\nauto_delete = %t\n}", disk.sibling(), oneOf(s.dice, "id", "self_link", "name"), s.chance(25))
		return
	}
	size := ""
	if s.chance(35) {
		size = "size = " + s.value(40, aSize, "20") + "\n"
	}
	vm.set("boot_disk {\ninitialize_params {\nimage = %s\n%s}\n}", s.value(80, anImage, publicImage), size)
}

// dataDisk returns an expression for a disk that only this VM holds.
func (s *scope) dataDisk(vm *block, zoneExpression, zone string) string {
	if free := s.find(aFreeDisk, func(o *offer) bool { return o.zone == zone }); free != nil && vm.key == "" {
		return s.read(free)
	}
	return s.newDisk(vm.repetition, zoneExpression, zone, false).sibling() + "." + oneOf(s.dice, "id", "self_link", "name")
}

// networkInterface returns the network that the VM is in.
func (s *scope) networkInterface(vm *block) string {
	lines, network := `network = "default"`, "default"
	if subnetwork := s.find(aSubnetwork, nil); subnetwork != nil && s.chance(80) {
		lines, network = "subnetwork = "+s.read(subnetwork), subnetwork.network
	}
	if ip := s.find(anExternalIP, nil); ip != nil && vm.key == "" {
		lines += "\naccess_config {\nnat_ip = " + s.read(ip) + "\n}"
	} else if s.chance(20) {
		lines += "\naccess_config {}"
	}
	vm.set("network_interface {\n%s\n}", lines)
	return network
}
