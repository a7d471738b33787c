package gcesim

import (
	"fmt"
	"strings"
)

func bootDisk(instance doc) doc { return instance.find("disks", "boot", "true") }

// attach adds a disk to the VM r, creating the disk first if asked to.
func (t *tx) attach(r ref, instance, attached doc) {
	attached.tidy().defaults(doc{"type": "PERSISTENT", "mode": "READ_WRITE", "interface": "SCSI", "boot": false, "autoDelete": false})
	attached["kind"] = "compute#attachedDisk"
	if attached.str("type") == "SCRATCH" {
		attached.defaults(doc{"diskSizeGb": max(375, attached.child("initializeParams").num("diskSizeGb")), "deviceName": freeDeviceName(instance, "local-ssd", 0)})
	} else {
		t.usePersistentDisk(r, instance, attached)
	}
	attached.drop("initializeParams", "forceAttach")
	t.require(instance.find("disks", "deviceName", attached.str("deviceName")) == nil, "The device name '%s' is already in use on '%s'.", attached.str("deviceName"), r)
	if attached.flag("boot") {
		t.require(bootDisk(instance) == nil, "The instance '%s' already has a boot disk.", r)
		instance["disks"] = append([]any{attached}, instance.list("disks")...)
	} else {
		instance.add("disks", attached)
	}
}

func freeDeviceName(instance doc, prefix string, from int) string {
	for n := from; ; n++ {
		if name := fmt.Sprintf("%s-%d", prefix, n); instance.find("disks", "deviceName", name) == nil {
			return name
		}
	}
}

func (t *tx) usePersistentDisk(r ref, instance, attached doc) {
	if !attached.has("source") {
		t.require(attached.has("initializeParams"), "A disk of '%s' needs a source or initializeParams.", r)
		attached["source"] = t.createInlineDisk(r, instance, attached).link()
	} else {
		t.require(!attached.has("initializeParams"), "Cannot specify both 'source' and 'initializeParams'.")
	}
	source := r.resolve("disks", attached.str("source"))
	disk := t.edit(source)
	t.require(source.scope == r.scope || disk.contains("replicaZones", r.scopeLink()), "The disk '%s' is not in the zone of '%s'.", source, r)
	t.checkShareable(r, source, disk, attached)
	disk.add("users", r.link())
	disk["lastAttachTimestamp"] = timestamp()

	attached.merge(doc{"source": source.link(), "diskSizeGb": disk["sizeGb"]})
	attached.take(disk, "licenses", "architecture", "diskEncryptionKey")
	position := len(instance.list("disks"))
	if attached.flag("boot") {
		position = 0
	}
	attached.defaults(doc{"guestOsFeatures": disk["guestOsFeatures"], "deviceName": freeDeviceName(instance, "persistent-disk", position)})
}

// checkShareable lets several VMs hold a disk only if all of them just read it.
func (t *tx) checkShareable(r, source ref, disk, attached doc) {
	for _, link := range disk.strings("users") {
		user := parseLink(link)
		held := t.view(user).find("disks", "source", source.link())
		readOnly := attached.str("mode") == "READ_ONLY" && held.str("mode") == "READ_ONLY"
		if user == r || (!readOnly && disk.str("accessMode") != "READ_WRITE_MANY") {
			t.fail(inUse(source, user))
		}
	}
}

func (t *tx) createInlineDisk(r ref, instance, attached doc) ref {
	params := attached.child("initializeParams")
	disk := r.sibling("disks", params.str("diskName"))
	if disk.name == "" {
		disk.name = r.name
		if n := len(instance.list("disks")); n > 0 {
			disk.name = fmt.Sprintf("%s-%d", r.name, n)
		}
	}
	if params.has("replicaZones") {
		disk = disk.inRegion()
	}
	body := doc{"sizeGb": params["diskSizeGb"], "type": params["diskType"]}
	body.take(attached, "diskEncryptionKey", "guestOsFeatures")
	body.take(params, "sourceImage", "sourceSnapshot", "description", "labels", "licenses", "resourcePolicies", "replicaZones",
		"provisionedIops", "provisionedThroughput", "enableConfidentialCompute", "storagePool", "architecture")
	if disk.regional() && body.has("type") {
		body["type"] = disk.resolve("diskTypes", body.str("type")).name
	}
	t.insert(disk, body)
	return disk
}

// releaseDisk takes a VM off a disk's users, and reports whether none is left.
func (t *tx) releaseDisk(user, disk ref) (unused bool) {
	d := t.edit(disk)
	d.removeString("users", user.link())
	d["lastDetachTimestamp"] = timestamp()
	return len(d.list("users")) == 0
}

func attachDisk(t *tx, c *call, d doc) {
	t.require(c.body.str("type") != "SCRATCH", "A local SSD can be added only when an instance is created.")
	if c.body.flag("boot") {
		t.requireStatus(c, d, terminated)
	}
	if strings.EqualFold(c.query.Get("forceAttach"), "true") {
		t.takeOver(c.ref, c.resolve("disks", c.body.str("source")))
	}
	t.attach(c.ref, d, c.body)
}

// takeOver takes a regional disk from the VMs that hold it, as a forced attachment does.
func (t *tx) takeOver(r, disk ref) {
	t.require(disk.regional(), "Only a regional disk can be attached by force.")
	for _, link := range t.view(disk).strings("users") {
		if user := parseLink(link); user != r {
			t.releaseDisk(user, disk)
			t.edit(user).removeWhere("disks", "source", disk.link())
		}
	}
}

func (t *tx) device(c *call, d doc) doc {
	attached := d.find("disks", "deviceName", c.query.Get("deviceName"))
	if attached == nil {
		t.fail(invalid("No attached disk found with device name '%s'", c.query.Get("deviceName")))
		return doc{}
	}
	return attached
}

func detachDisk(t *tx, c *call, d doc) {
	attached := t.device(c, d)
	t.require(attached.has("source"), "A local SSD cannot be detached.")
	t.require(!attached.flag("boot") || d.str("status") == terminated, "Invalid resource usage: 'To detach the boot disk, the instance must be in TERMINATED state.'.")
	t.releaseDisk(c.ref, parseLink(attached.str("source")))
	d.removeWhere("disks", "deviceName", attached.str("deviceName"))
}

func setDiskAutoDelete(t *tx, c *call, d doc) {
	t.device(c, d)["autoDelete"] = strings.EqualFold(c.query.Get("autoDelete"), "true")
}
