package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

var vmChanges = []change{
	{"resize", 90, resize},
	{"add label", 30, addLabel},
	{"change label", 40, changeLabel},
	{"remove label", 20, removeLabel},
	{"add tag", 40, addTag},
	{"remove tag", 30, removeTag},
	{"add metadata", 30, editMetadata(addItem)},
	{"change metadata", 25, editMetadata(changeItem)},
	{"remove metadata", 20, editMetadata(removeItem)},
	{"login keys", 35, editMetadata(addLoginKey)},
	{"startup script", 30, editMetadata(setStartupScript)},
	{"service account", 20, setAccount},
	{"scopes", 20, setScopes},
	{"scheduling", 20, reschedule},
	{"Spot", 20, makeSpot},
	{"shielded VM", 15, toggleSecureBoot},
	{"display", 10, toggleDisplay},
	{"deletion protection", 20, toggleProtection},
	{"description or forwarding", 15, updateVM},
	{"CPU platform or GPU", 10, setHardware},
	{"external address", 30, toggleExternal},
	{"static address", 20, makeStatic},
	{"alias range", 15, addAlias},
	{"re-wire", 20, rewire},
	{"internal address", 8, readdress},
	{"instance schedule", 25, toggleSchedule},
	{"stop", 20, func(o *object) bool { return o.vm().Status == "RUNNING" && o.post("stop", nil) }},
	{"newer image", 40, publishImage},
	{"attach disk", 35, attachNewDisk},
	{"detach disk", 25, detachDisk},
	{"auto-delete", 20, toggleAutoDelete},
	{"device name", 20, renameDevice},
	{"grow disk", 70, onDisk(growDisk)},
	{"disk label", 15, onDisk(func(disk *object) bool { return oneOf(disk.dice, addLabel, changeLabel)(disk) })},
	{"snapshot schedule", 15, onDisk(addSnapshotSchedule)},
	{"swap boot disk", 30, swapBootDisk},
	{"restore disk", 35, restoreHeldDisk},
	{"rename", 30, renameVM},
	{"move to another zone", 55, func(o *object) bool { return moveVM(o, otherZone(o), "") }},
	{"move to another region", 15, func(o *object) bool { return moveVM(o, "europe-west1-b", "") }},
	{"move and rename", 20, func(o *object) bool { return moveVM(o, otherZone(o), "-new") }},
	{"rebuild", 20, rebuildVM},
	{"lose boot disk", 1, loseBootDisk},
	{"delete", 2, remove},
}

func (o *object) vm() *compute.Instance { return read[compute.Instance](o.operator, o.id) }

func (o *object) region() string {
	scope := strings.Replace(o.scope(), "/zones/", "/regions/", 1)
	if scope == o.scope() {
		return scope
	}
	return scope[:strings.LastIndex(scope, "-")]
}

// stopped does something while the VM is stopped, and leaves it as it ran before.
func (o *object) stopped(do func()) bool {
	wasRunning := o.vm().Status == "RUNNING"
	o.post("stop", nil)
	do()
	return !wasRunning || o.post("start", nil)
}

func (o *object) postStopped(verb string, body any) bool {
	return o.stopped(func() { o.post(verb, body) })
}

func resize(o *object) bool {
	size := other(o.dice, path.Base(o.vm().MachineType), "e2-medium", "e2-standard-4", "n2-highmem-8", "n2-custom-4-8192")
	return o.postStopped("setMachineType", fields{"machineType": o.scope() + "/machineTypes/" + size})
}

func addTag(o *object) bool {
	return o.post("setTags", fields{"items": withOneMore(o.dice, o.vm().Tags.Items, "http-server", "https-server", "debug", "allow-iap")})
}

func removeTag(o *object) bool {
	tags := o.vm().Tags.Items
	return len(tags) > 0 && o.post("setTags", fields{"items": withOneLess(o.dice, tags)})
}

// metadataEdit changes items, and reports whether it could.
type metadataEdit func(d dice, items map[string]string) bool

func (edit metadataEdit) send(o *object, verb string, metadata *compute.Metadata) bool {
	items := map[string]string{}
	for _, item := range metadata.Items {
		items[item.Key] = *item.Value
	}
	if !edit(o.dice, items) {
		return false
	}
	var sent []fields
	for _, key := range slices.Sorted(maps.Keys(items)) {
		sent = append(sent, fields{"key": key, "value": items[key]})
	}
	return o.post(verb, fields{"items": sent})
}

func editMetadata(edit metadataEdit) func(*object) bool {
	return func(o *object) bool { return edit.send(o, "setMetadata", o.vm().Metadata) }
}

func addItem(d dice, items map[string]string) bool {
	items[oneOf(d, "serial-port-enable", "enable-osconfig", "motd", "2fa")] = oneOf(d,
		"TRUE", "true", "1", `say "hi" to ${USER} at 100%{x}`, "två\nrader")
	return true
}

func changeItem(d dice, items map[string]string) bool {
	if len(items) > 0 {
		items[keyOf(d, items)] += "-2"
	}
	return len(items) > 0
}

func removeItem(d dice, items map[string]string) bool {
	if len(items) == 0 {
		return false
	}
	delete(items, keyOf(d, items))
	return true
}

func addLoginKey(d dice, items map[string]string) bool {
	items[oneOf(d, "ssh-keys", "ssh-keys", "windows-keys")] += "operator:ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 operator\n"
	return true
}

func setStartupScript(d dice, items map[string]string) bool {
	items["startup-script"] += oneOf(d,
		"systemctl restart app\n", "echo \"${HOSTNAME}\" > /etc/name\n", "cat <<EOT\n  done\nEOT\n", "exit 0")
	return true
}

func setAccount(o *object) bool {
	if len(o.vm().ServiceAccounts) > 0 && o.chance(30) {
		return o.postStopped("setServiceAccount", nil)
	}
	return o.postStopped("setServiceAccount",
		fields{"email": "ops@demo-project.iam.gserviceaccount.com", "scopes": []string{scopePrefix + "cloud-platform"}})
}

const scopePrefix = "https://www.googleapis.com/auth/"

func setScopes(o *object) bool {
	accounts := o.vm().ServiceAccounts
	if len(accounts) == 0 {
		return false
	}
	if account := accounts[0]; len(account.Scopes) > 1 && o.chance(40) {
		account.Scopes = withOneLess(o.dice, account.Scopes)
	} else {
		account.Scopes = withOneMore(o.dice, account.Scopes, scopePrefix+"monitoring.write", scopePrefix+"pubsub", scopePrefix+"drive")
	}
	return o.postStopped("setServiceAccount", accounts[0])
}

func reschedule(o *object) bool {
	return !o.vm().Scheduling.Preemptible &&
		o.post("setScheduling", oneOf(o.dice, fields{"automaticRestart": false}, fields{"onHostMaintenance": "TERMINATE"}))
}

func makeSpot(o *object) bool {
	return o.postStopped("setScheduling", fields{
		"provisioningModel": "SPOT", "preemptible": true, "automaticRestart": false, "onHostMaintenance": "TERMINATE",
		"instanceTerminationAction": oneOf(o.dice, "STOP", "DELETE"),
	})
}

func toggleSecureBoot(o *object) bool {
	shield := o.vm().ShieldedInstanceConfig
	return shield != nil && o.stopped(func() {
		o.call(http.MethodPatch, o.id+"/updateShieldedInstanceConfig",
			oneOf(o.dice, fields{"enableSecureBoot": !shield.EnableSecureBoot}, fields{"enableIntegrityMonitoring": false}))
	})
}

func toggleDisplay(o *object) bool {
	display := o.vm().DisplayDevice
	return o.stopped(func() {
		o.call(http.MethodPatch, o.id+"/updateDisplayDevice", fields{"enableDisplay": display == nil || !display.EnableDisplay})
	})
}

func toggleProtection(o *object) bool {
	return o.post(fmt.Sprintf("setDeletionProtection?deletionProtection=%t", !o.vm().DeletionProtection), nil)
}

func updateVM(o *object) bool {
	vm := o.API(http.MethodGet, o.id, "")
	maps.Copy(vm, oneOf(o.dice, fields{"description": "Do not touch"}, fields{"canIpForward": true}))
	o.call(http.MethodPut, o.id, vm)
	return true
}

func setHardware(o *object) bool {
	if o.chance(50) {
		return o.postStopped("setMinCpuPlatform", fields{"minCpuPlatform": "Intel Cascade Lake"})
	}
	o.post("setScheduling", fields{"onHostMaintenance": "TERMINATE"})
	gpu := fields{"acceleratorType": o.scope() + "/acceleratorTypes/nvidia-tesla-t4", "acceleratorCount": 1}
	return o.postStopped("setMachineResources", fields{"guestAccelerators": []fields{gpu}})
}

func (o *object) nic() *compute.NetworkInterface { return o.vm().NetworkInterfaces[0] }

func dropExternal(o *object) bool {
	access := o.nic().AccessConfigs
	return len(access) > 0 && o.post("deleteAccessConfig?networkInterface=nic0&accessConfig="+access[0].Name, nil)
}

func toggleExternal(o *object) bool {
	return dropExternal(o) ||
		o.post("addAccessConfig?networkInterface=nic0", fields{"networkTier": oneOf(o.dice, "PREMIUM", "PREMIUM", "STANDARD")})
}

func makeStatic(o *object) bool {
	address := o.create(o.region()+"/addresses", o.name()+"-static", fields{})
	dropExternal(o)
	return o.post("addAccessConfig?networkInterface=nic0", fields{"natIP": read[compute.Address](o.operator, address).Address})
}

func (o *object) patchNIC(body fields) {
	o.call(http.MethodPatch, o.id+"/updateNetworkInterface?networkInterface=nic0", body)
}

func addAlias(o *object) bool {
	o.patchNIC(fields{"aliasIpRanges": append(o.nic().AliasIpRanges, &compute.AliasIpRange{IpCidrRange: "/30"})})
	return true
}

// rewire puts the VM on a subnetwork that Terraform does not manage, in the
// same network or in another.
func rewire(o *object) bool {
	subnet := o.region() + "/subnetworks/" + o.author.id + "-dmz"
	nic := o.nic()
	if len(nic.AliasIpRanges) > 0 || strings.HasSuffix(nic.Subnetwork, "-dmz") || !strings.HasSuffix(o.region(), "us-central1") {
		return false
	}
	if !o.exists(subnet) {
		network := inProject + "global/networks/default"
		if o.chance(50) {
			network = o.create(path.Dir(network), o.author.id+"-dmz", fields{})
		}
		o.create(path.Dir(subnet), path.Base(subnet), fields{"network": network, "ipCidrRange": o.author.cidr(1)})
	}
	return o.stopped(func() { o.patchNIC(fields{"subnetwork": subnet}) })
}

func readdress(o *object) bool {
	address := netip.MustParseAddr(o.nic().NetworkIP)
	return o.stopped(func() {
		for range 4096 {
			address = address.Next()
			body := toJSON(fields{"networkIP": address})
			if _, err := o.Sim.Do(http.MethodPatch, o.id+"/updateNetworkInterface?networkInterface=nic0", body); err == nil {
				return
			}
		}
	})
}

func toggleSchedule(o *object) bool {
	if policies := o.vm().ResourcePolicies; len(policies) > 0 {
		return o.post("removeResourcePolicies", fields{"resourcePolicies": policies})
	}
	policy := o.create(o.region()+"/resourcePolicies", o.name()+"-nights", fields{
		"instanceSchedulePolicy": fields{"timeZone": "UTC", "vmStopSchedule": fields{"schedule": "0 22 * * *"}},
	})
	return o.post("addResourcePolicies", fields{"resourcePolicies": []string{policy}})
}

func publishImage(o *object) bool {
	for _, family := range o.author.families {
		o.Sim.PublishImage(imageProject, family)
	}
	return len(o.author.families) > 0
}
