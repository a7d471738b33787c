package gcesim

import (
	"maps"
	"path"
	"slices"
)

// A manager's per-instance configs lie beside its members, in the hidden object that lists those.
const configs = "perInstanceConfigs"

func listPerInstanceConfigs(t *tx, c *call) any {
	t.existing(c.ref)
	return t.pageOf(c, "", "items", t.view(membersOf(c.ref)).list(configs))
}

// member finds the VM of a manager by its name.
func (t *tx) member(manager ref, name string) (ref, bool) {
	for _, link := range t.view(membersOf(manager)).strings("instances") {
		if path.Base(link) == name {
			return parseLink(link), true
		}
	}
	return ref{}, false
}

func createInstances(t *tx, c *call, d doc) {
	for _, config := range c.body.children("instances") {
		if vm, taken := t.member(c.ref, config.str("name")); taken {
			t.fail(alreadyExists(vm))
		}
		t.putConfig(c.ref, d, config)
	}
}

// writeConfigs replaces configs, or with merge patches them.
func writeConfigs(merge bool) verb {
	return func(t *tx, c *call, d doc) {
		for _, config := range c.body.children(configs) {
			old := t.view(membersOf(c.ref)).find(configs, "name", config.str("name"))
			t.checkFingerprint(config.str("fingerprint"), old.str("fingerprint"))
			if merge && old != nil {
				old.merge(config)
				config = old
			}
			t.putConfig(c.ref, d, config)
		}
	}
}

// putConfig stores a config. One that names no member makes the group grow by a VM of that name.
func (t *tx) putConfig(r ref, manager, config doc) {
	state := config.tidy().child("preservedState")
	for _, disk := range state.child("disks") {
		t.link(asDoc(disk), "source", r, "disks")
		asDoc(disk).defaults(doc{"mode": "READ_WRITE", "autoDelete": "NEVER"})
	}
	for _, field := range []string{"internalIPs", "externalIPs"} {
		for _, address := range state.child(field) {
			asDoc(address).defaults(doc{"autoDelete": "NEVER"})
			t.link(asDoc(address).child("ipAddress"), "address", r.inRegion(), "addresses")
		}
	}
	config["status"], config["fingerprint"] = "UNAPPLIED", fingerprint(config["preservedState"])
	list := t.edit(membersOf(r))
	list.removeWhere(configs, "name", config.str("name"))
	list.add(configs, config)
	if _, exists := t.member(r, config.str("name")); !exists {
		manager["targetSize"] = manager.num("targetSize") + 1
	}
	t.resizeGroup(r, manager)
}

func deleteConfigs(t *tx, c *call, d doc) {
	for _, name := range c.body.strings("names") {
		t.dropConfig(c.ref, name)
	}
	t.resizeGroup(c.ref, d)
}

func (t *tx) dropConfig(manager ref, name string) {
	t.edit(membersOf(manager)).removeWhere(configs, "name", name)
}

// applyUpdates brings the named VMs up to their configs. It does not roll out a template.
func applyUpdates(t *tx, c *call, _ doc) {
	named := c.body.strings("instances")
	for _, config := range t.edit(membersOf(c.ref)).children(configs) {
		vm, exists := t.member(c.ref, config.str("name"))
		if exists && (c.body.flag("allInstances") || slices.ContainsFunc(named, func(text string) bool { return path.Base(text) == vm.name })) {
			t.applyConfig(vm, config)
		}
	}
}

func (t *tx) applyConfig(r ref, config doc) {
	vm, state := t.edit(r), config.child("preservedState")
	metadata := vm.ensure("metadata")
	for _, key := range slices.Sorted(maps.Keys(state.child("metadata"))) {
		metadata.removeWhere("items", "key", key)
		metadata.add("items", doc{"key": key, "value": state.child("metadata")[key]})
	}
	t.setMetadata(metadata, metadata)
	for _, device := range slices.Sorted(maps.Keys(state.child("disks"))) {
		if disk := state.child("disks").child(device); vm.find("disks", "deviceName", device) == nil {
			t.attach(r, vm, doc{"deviceName": device, "source": disk["source"], "mode": disk["mode"]})
		}
	}
	config["status"] = "EFFECTIVE"
}

// configWithoutVM returns a config whose VM the manager has yet to make, or nil.
func (t *tx) configWithoutVM(manager ref) doc {
	for _, config := range t.edit(membersOf(manager)).children(configs) {
		if _, exists := t.member(manager, config.str("name")); !exists {
			return config
		}
	}
	return nil
}
