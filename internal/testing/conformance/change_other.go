package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"path"
	"strings"

	"google.golang.org/api/compute/v1"
)

// patching sends one of several patches.
func patching(patches ...fields) func(*object) bool {
	return func(o *object) bool { return o.patch(oneOf(o.dice, patches...)) }
}

// recreating makes the object again with one of several sets of fields changed.
func recreating(changes ...fields) func(*object) bool {
	return func(o *object) bool {
		return o.recreate(func(body fields) { maps.Copy(body, oneOf(o.dice, changes...)) })
	}
}

// patchingIf is patching for an object that has a field.
func patchingIf(field string, patches ...fields) func(*object) bool {
	return func(o *object) bool {
		return o.API(http.MethodGet, o.id, "")[field] != nil && o.patch(fields{field: oneOf(o.dice, patches...)})
	}
}

var describe = setting("description", patching(fields{"description": "Agreed with the owners"}))

func toggleFirewallLogs(o *object) bool {
	return o.patch(fields{"logConfig": fields{"enable": !read[compute.Firewall](o.operator, o.id).LogConfig.Enable}})
}

func editSources(o *object) bool {
	sources := read[compute.Firewall](o.operator, o.id).SourceRanges
	if len(sources) > 1 && o.chance(40) {
		return o.patch(fields{"sourceRanges": withOneLess(o.dice, sources)})
	}
	return o.patch(fields{"sourceRanges": withOneMore(o.dice, sources, "0.0.0.0/0", "203.0.113.7/32", "198.51.100.0/24")})
}

func editRules(o *object) bool {
	type rule struct {
		Protocol string   `json:"IPProtocol"`
		Ports    []string `json:"ports,omitempty"`
	}
	firewall := read[struct{ Allowed, Denied []*rule }](o.operator, o.id)
	verdict, rules := "allowed", firewall.Allowed
	if rules == nil {
		verdict, rules = "denied", firewall.Denied
	}
	switch chosen := oneOf(o.dice, rules...); {
	case len(rules) > 1 && o.chance(30):
		rules = withOneLess(o.dice, rules)
		o.sets("rules")
	case len(chosen.Ports) > 0 && o.chance(60):
		chosen.Ports = withOneMore(o.dice, chosen.Ports, "80", "8000-8080", "5432")
		o.sets(o.author.written("rules", "ports"))
	default:
		rules = append(rules, oneOf(o.dice, &rule{"icmp", nil}, &rule{"tcp", []string{"3389"}}, &rule{"udp", []string{"123"}}))
		o.sets("rules")
	}
	return o.patch(fields{verdict: rules})
}

func switchToCustomMode(o *object) bool {
	return read[compute.Network](o.operator, o.id).AutoCreateSubnetworks && o.post("switchToCustomMode", nil)
}

func expandRange(o *object) bool {
	prefix := netip.MustParsePrefix(o.subnetwork().IpCidrRange)
	return o.post("expandIpCidrRange", fields{"ipCidrRange": netip.PrefixFrom(prefix.Addr(), prefix.Bits()-1)})
}

func togglePrivateAccess(o *object) bool {
	return o.post("setPrivateIpGoogleAccess", fields{"privateIpGoogleAccess": !o.subnetwork().PrivateIpGoogleAccess})
}

func toggleFlowLogs(o *object) bool {
	logs := o.subnetwork().LogConfig
	return o.patch(fields{"logConfig": fields{"enable": logs == nil || !logs.Enable}})
}

func (o *object) subnetwork() *compute.Subnetwork { return read[compute.Subnetwork](o.operator, o.id) }

func editSecondaryRanges(o *object) bool {
	ranges := o.subnetwork().SecondaryIpRanges
	if len(ranges) > 0 && o.chance(40) {
		return o.patch(fields{"secondaryIpRanges": withOneLess(o.dice, ranges)})
	}
	n := 10 + o.IntN(200)
	added := &compute.SubnetworkSecondaryRange{RangeName: fmt.Sprintf("extra-%d", n), IpCidrRange: fmt.Sprintf("10.%d.0.0/24", n)}
	return o.patch(fields{"secondaryIpRanges": append(ranges, added)})
}

var advertise = patchingIf("bgp", fields{"keepaliveInterval": 30},
	fields{"advertiseMode": "CUSTOM", "advertisedIpRanges": []fields{{"range": "10.8.0.0/16"}, {"range": "10.9.0.0/16", "description": "lab"}}},
	fields{"advertiseMode": "DEFAULT", "advertisedGroups": nil, "advertisedIpRanges": nil})

var editSnapshotSchedule = patchingIf("snapshotSchedulePolicy",
	fields{"schedule": fields{"dailySchedule": nil, "hourlySchedule": fields{"hoursInCycle": 6, "startTime": "02:00"}}},
	fields{"snapshotProperties": fields{"labels": fields{"kind": "daily"}, "storageLocations": []string{"eu"}}})

func (o *object) createVM(zone, name string, body fields) string {
	body["machineType"], body["networkInterfaces"] = "e2-small", []fields{{"network": "global/networks/default"}}
	body["disks"] = []fields{{"boot": true, "initializeParams": fields{"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}}
	return o.create(zone+"/instances", name, body)
}

// buildByHand makes a sibling of the object, or a VM with a data disk where the API would refuse a plain copy.
func (o *object) buildByHand() string {
	name := o.author.id + "-byhand"
	if o.author.kind.collection != "" && !o.author.hasSlot() && !strings.Contains(o.id, "/instances/") {
		body := o.API(http.MethodGet, o.id, "")
		body["name"] = name
		for _, own := range []string{"address", "IPAddress", "labels", "subnetworks", "peerings", "associations"} {
			delete(body, own)
		}
		if _, err := o.Sim.Do(http.MethodPost, path.Dir(o.id), toJSON(body)); err == nil {
			return path.Dir(o.id) + "/" + name
		}
	}
	vm := o.at(o.createVM(inProject+"zones/us-central1-b", name, oneOf(o.dice,
		fields{}, fields{"labels": fields{"team": "ops"}}, fields{"tags": fields{"items": []string{"ssh"}}, "canIpForward": true})))
	attachNewDisk(vm)
	return vm.id
}

func addMember(o *object) bool {
	return o.post("addInstances", fields{"instances": []fields{{"instance": o.createVM(o.scope(), o.name()+"-spare", fields{})}}})
}

func removeMember(group, vm *object) bool {
	if group.author.kind.name == "instance_group_membership" {
		group.author.expectDeletion()
	}
	_, err := group.Sim.Do(http.MethodPost, group.id+"/removeInstances", toJSON(fields{"instances": []fields{{"instance": vm.id}}}))
	return err == nil
}

func renameMember(_, vm *object) bool { return renameVM(vm.chance(50))(vm) }

func onMember(do func(group, vm *object) bool) func(*object) bool {
	return func(o *object) bool {
		vm := o.at(o.scope() + "/instances/" + o.name() + "-vm")
		return o.exists(vm.id) && do(o, vm)
	}
}

func setNamedPorts(o *object) bool {
	web, secure := fields{"name": "http", "port": 80}, fields{"name": "https", "port": 443}
	ports := oneOf(o.dice, []fields{{"name": "http", "port": 8080}}, []fields{web, secure}, []fields{secure, web}, nil)
	return o.at(o.scope()+"/instanceGroups/"+o.name()).post("setNamedPorts", fields{"namedPorts": ports})
}

func recreateTemplate(changed fields) func(*object) bool {
	return func(o *object) bool {
		return o.recreate(func(body fields) { maps.Copy(body["properties"].(fields), changed) })
	}
}

func resizeGroup(o *object) bool { return o.post(fmt.Sprintf("resize?size=%d", 2+o.IntN(3)), nil) }

func rollTemplate(o *object) bool {
	template := o.at(read[compute.InstanceGroupManager](o.operator, o.id).InstanceTemplate)
	body := fields{"properties": o.API(http.MethodGet, template.id, "")["properties"]}
	return o.post("setInstanceTemplate", fields{"instanceTemplate": o.create(path.Dir(template.id), template.name()+"-v2", body)})
}

var setGroupPolicies = patching(fields{"updatePolicy": fields{"type": "PROACTIVE"}}, fields{"autoHealingPolicies": []fields{{
	"healthCheck": "https://www.googleapis.com/compute/v1/" + inProject + "global/healthChecks/http", "initialDelaySec": 300,
}}})

func autoscale(policies ...fields) func(*object) bool {
	return func(o *object) bool {
		if !o.exists(strings.Replace(o.id, "instanceGroupManagers", "autoscalers", 1)) {
			return false
		}
		o.call(http.MethodPatch, o.scope()+"/autoscalers?autoscaler="+o.name(), fields{"autoscalingPolicy": oneOf(o.dice, policies...)})
		return true
	}
}

func editProjectMetadata(edit metadataEdit) func(*object) bool {
	return func(o *object) bool {
		return edit.send(o, "setCommonInstanceMetadata", read[compute.Project](o.operator, o.id).CommonInstanceMetadata)
	}
}
