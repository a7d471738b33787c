package gcesim

import (
	"maps"
	"path"
)

func machineImageKind() *kind {
	return &kind{singular: "machineImage", scopes: []string{global}, labelled: true, iam: true, create: createMachineImage}
}

func createMachineImage(t *tx, r ref, d doc) {
	t.requireField(d, "sourceInstance")
	t.link(d, "sourceInstance", r, "instances")
	source := parseLink(d.str("sourceInstance"))
	vm, properties := t.view(source), doc{}
	properties.take(vm, "description", "tags", "labels", "metadata", "canIpForward", "serviceAccounts", "scheduling",
		"minCpuPlatform", "shieldedInstanceConfig", "advancedMachineFeatures", "confidentialInstanceConfig", "networkInterfaces")
	properties["machineType"] = path.Base(vm.str("machineType"))
	for _, accelerator := range vm.children("guestAccelerators") {
		accelerator["acceleratorType"] = path.Base(accelerator.str("acceleratorType"))
		properties.add("guestAccelerators", accelerator)
	}
	total := 0
	for _, attached := range vm.children("disks") {
		if attached.has("source") {
			disk := t.view(parseLink(attached.str("source")))
			size := disk.num("sizeGb") << 26
			total += size
			attached["diskType"] = path.Base(disk.str("type"))
			d.add("savedDisks", doc{"kind": "compute#savedDisk", "sourceDisk": attached["source"], "storageBytes": size})
		}
		properties.add("disks", attached)
	}
	d["sourceInstanceProperties"], d["instanceProperties"] = properties, properties.clone()
	for _, attached := range d.child("instanceProperties").children("disks") {
		attached["initializeParams"] = doc{"diskSizeGb": attached["diskSizeGb"], "diskType": attached["diskType"]}
		attached.drop("diskType", "source")
	}
	d["status"], d["totalStorageBytes"] = "READY", total
	d.defaults(doc{"storageLocations": []any{multiRegion(source)}})
	digestKey(d.child("machineImageEncryptionKey"))
}

// instanceFromMachineImage returns the body of an insert: the saved VM without its addresses, under the request's overrides.
func (t *tx) instanceFromMachineImage(c *call) doc {
	t.link(c.body, "sourceMachineImage", c.inGlobal(), "machineImages")
	body := t.view(parseLink(c.body.str("sourceMachineImage"))).child("instanceProperties").clone()
	for _, nic := range body.children("networkInterfaces") {
		nic.drop("networkIP", "fingerprint")
		if parseLink(nic.str("subnetwork")).scope != c.inRegion().scope {
			nic.drop("subnetwork")
		}
		for _, access := range nic.children("accessConfigs") {
			access.drop("natIP")
		}
	}
	for _, attached := range body.children("disks") {
		attached.ensure("initializeParams").take(attached, "licenses", "architecture")
	}
	maps.Copy(body, c.body.tidy())
	return body
}

func instantSnapshotKind() *kind {
	return &kind{
		singular: "instantSnapshot", scopes: []string{"zones", "regions"}, labelled: true, iam: true,
		create: func(t *tx, r ref, d doc) {
			t.requireField(d, "sourceDisk")
			d["diskSizeGb"] = t.inheritSource(r, d)
			t.require(parseLink(d.str("sourceDisk")).scope == r.scope, "An instant snapshot must be where its disk is.")
			d.drop("licenses", "guestOsFeatures")
			d["status"], d["resourceStatus"] = "READY", doc{"storageSizeBytes": "0"}
			d["selfLinkWithId"] = r.sibling(r.collection, d.str("id")).link()
		},
	}
}
