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
type metadataEdit func(o *object, items map[string]string) bool

func (edit metadataEdit) send(o *object, verb string, metadata *compute.Metadata) bool {
	items := map[string]string{}
	for _, item := range metadata.Items {
		items[item.Key] = *item.Value
	}
	if !edit(o, items) {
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

func addItem(o *object, items map[string]string) bool {
	o.sets("metadata")
	items[oneOf(o.dice, "serial-port-enable", "enable-osconfig", "motd", "2fa")] = oneOf(o.dice,
		"TRUE", "true", "1", `say "hi" to ${USER} at 100%{x}`, "två\nrader")
	return true
}

func changeItem(o *object, items map[string]string) bool {
	key, found := o.entryOf(items)
	if found {
		o.sets("metadata")
		items[key] += "-2"
	}
	return found
}

func removeItem(o *object, items map[string]string) bool {
	key, found := o.entryOf(items)
	if key == "owner" && o.author.kind.name == "project_metadata_item" {
		o.author.expectDeletion()
	}
	o.sets("metadata")
	delete(items, key)
	return found
}

func addLoginKey(o *object, items map[string]string) bool {
	items[oneOf(o.dice, "ssh-keys", "ssh-keys", "windows-keys")] += "operator:ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 operator\n"
	return true
}

func setStartupScript(o *object, items map[string]string) bool {
	if o.author.has("script") {
		o.sets("script")
	} else if !o.author.has("heredoc") {
		o.sets("metadata")
	}
	items["startup-script"] += oneOf(o.dice,
		"systemctl restart app\n", "echo \"${HOSTNAME}\" > /etc/name\n", "cat <<EOT\n  done\nEOT\n", "exit 0")
	return true
}

func setAccount(o *object) bool {
	if len(o.vm().ServiceAccounts) > 0 && o.chance(30) {
		return o.postStopped("setServiceAccount", nil)
	}
	o.sets("account")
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

func reschedule(body fields) func(*object) bool {
	return func(o *object) bool { return !o.vm().Scheduling.Preemptible && o.post("setScheduling", body) }
}

func stop(o *object) bool { return o.vm().Status == "RUNNING" && o.post("stop", nil) }

func makeSpot(o *object) bool {
	return o.postStopped("setScheduling", fields{
		"provisioningModel": "SPOT", "preemptible": true, "automaticRestart": false, "onHostMaintenance": "TERMINATE",
		"instanceTerminationAction": oneOf(o.dice, "STOP", "DELETE"),
	})
}

func toggleSecureBoot(o *object) bool {
	shield := o.vm().ShieldedInstanceConfig
	return shield != nil && o.stopped(func() {
		body := fields{"enableIntegrityMonitoring": false}
		if o.chance(50) {
			o.sets("secure_boot")
			body = fields{"enableSecureBoot": !shield.EnableSecureBoot}
		}
		o.call(http.MethodPatch, o.id+"/updateShieldedInstanceConfig", body)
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

func updateVM(changed fields) func(*object) bool {
	return func(o *object) bool {
		vm := o.API(http.MethodGet, o.id, "")
		maps.Copy(vm, changed)
		o.call(http.MethodPut, o.id, vm)
		return true
	}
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
	if dropExternal(o) {
		o.sets("public")
		return true
	}
	tier := oneOf(o.dice, "PREMIUM", "PREMIUM", "STANDARD")
	if tier == "PREMIUM" {
		o.sets("public")
	}
	return o.post("addAccessConfig?networkInterface=nic0", fields{"networkTier": tier})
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
