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

var policyChanges = []change{
	{"edit snapshot schedule", 200, patchingIf("snapshotSchedulePolicy",
		fields{"retentionPolicy": fields{"maxRetentionDays": 30}},
		fields{"schedule": fields{"dailySchedule": nil, "hourlySchedule": fields{"hoursInCycle": 6, "startTime": "02:00"}}},
		fields{"snapshotProperties": fields{"labels": fields{"kind": "daily"}, "storageLocations": []string{"eu"}}})},
	{"edit instance schedule", 200, patchingIf("instanceSchedulePolicy",
		fields{"timeZone": "Europe/Paris"}, fields{"vmStartSchedule": fields{"schedule": "0 8 * * 1-5"}})},
	{"description", 50, patching(fields{"description": "Agreed with the owners"})},
	{"delete", 1, remove},
}

var firewallChanges = []change{
	{"firewall sources", 120, editSources},
	{"firewall rules", 150, editRules},
	{"firewall targets", 60, patching(
		fields{"targetTags": []string{"app", "db"}}, fields{"targetTags": nil}, fields{"sourceTags": []string{"bastion"}})},
	{"firewall settings", 100, patching(
		fields{"priority": 100}, fields{"disabled": true}, fields{"description": "Opened for the incident"})},
	{"firewall logging", 50, func(o *object) bool {
		return o.patch(fields{"logConfig": fields{"enable": !read[compute.Firewall](o.operator, o.id).LogConfig.Enable}})
	}},
	{"delete", 1, remove},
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
	case len(chosen.Ports) > 0 && o.chance(60):
		chosen.Ports = withOneMore(o.dice, chosen.Ports, "80", "8000-8080", "5432")
	default:
		rules = append(rules, oneOf(o.dice, &rule{"icmp", nil}, &rule{"tcp", []string{"3389"}}, &rule{"udp", []string{"123"}}))
	}
	return o.patch(fields{verdict: rules})
}

var networkChanges = []change{
	{"network settings", 300, patching(fields{"routingConfig": fields{"routingMode": "GLOBAL"}}, fields{"mtu": 1500})},
	{"custom mode", 150, func(o *object) bool {
		return read[compute.Network](o.operator, o.id).AutoCreateSubnetworks && o.post("switchToCustomMode", nil)
	}},
	{"delete", 1, remove},
}

var subnetworkChanges = []change{
	{"expand range", 120, func(o *object) bool {
		prefix := netip.MustParsePrefix(o.subnetwork().IpCidrRange)
		return o.post("expandIpCidrRange", fields{"ipCidrRange": netip.PrefixFrom(prefix.Addr(), prefix.Bits()-1)})
	}},
	{"private access", 100, func(o *object) bool {
		return o.post("setPrivateIpGoogleAccess", fields{"privateIpGoogleAccess": !o.subnetwork().PrivateIpGoogleAccess})
	}},
	{"secondary ranges", 120, editSecondaryRanges},
	{"flow logs", 100, func(o *object) bool {
		logs := o.subnetwork().LogConfig
		return o.patch(fields{"logConfig": fields{"enable": logs == nil || !logs.Enable}})
	}},
	{"delete", 1, remove},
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

var routeChanges = []change{
	{"recreate route", 450, recreating(fields{"priority": 500}, fields{"destRange": "198.51.100.0/24"},
		fields{"tags": []string{"app", "vpn"}},
		fields{"nextHopGateway": nil, "nextHopIp": "10.128.0.9"})},
	{"delete", 1, remove},
}

var routerChanges = []change{
	{"BGP", 300, patchingIf("bgp", fields{"keepaliveInterval": 30},
		fields{"advertiseMode": "CUSTOM",
			"advertisedIpRanges": []fields{{"range": "10.8.0.0/16"}, {"range": "10.9.0.0/16", "description": "lab"}}},
		fields{"advertiseMode": "DEFAULT", "advertisedGroups": nil, "advertisedIpRanges": nil})},
	{"description", 75, patching(fields{"description": "Edge"})},
	{"NAT", 75, patching(fields{"nats": []fields{{"name": "nat", "natIpAllocateOption": "AUTO_ONLY",
		"sourceSubnetworkIpRangesToNat": "ALL_SUBNETWORKS_ALL_IP_RANGES"}}})},
	{"delete", 1, remove},
}

var snapshotChanges = []change{
	{"add label", 100, addLabel},
	{"change label", 200, changeLabel},
	{"remove label", 100, removeLabel},
	{"delete", 1, remove},
}

var addressChanges = append([]change{
	{"reserve again", 300, recreating(fields{"address": nil}, fields{"description": "Reserved again"})},
}, snapshotChanges...)

var imageChanges = append([]change{
	{"image family", 150, func(o *object) bool { return o.patch(fields{"family": o.author.id + "-silver"}) }},
	{"description", 75, patching(fields{"description": "Patched"})},
	{"deprecate", 75, func(o *object) bool { return o.post("deprecate", fields{"state": "DEPRECATED"}) }},
}, snapshotChanges...)

var groupChanges = []change{
	{"named ports", 200, setNamedPorts},
	{"add member", 150, func(o *object) bool {
		vm := o.create(o.scope()+"/instances", o.name()+"-spare", fields{
			"machineType": "e2-small", "networkInterfaces": []fields{{"network": "global/networks/default"}},
			"disks": []fields{{"boot": true,
				"initializeParams": fields{"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}},
		})
		return o.post("addInstances", fields{"instances": []fields{{"instance": vm}}})
	}},
	{"remove member", 40, onMember(func(group, vm *object) bool {
		_, err := group.Sim.Do(http.MethodPost, group.id+"/removeInstances", toJSON(fields{"instances": []fields{{"instance": vm.id}}}))
		return err == nil
	})},
	{"rename", 40, onMember(func(_, vm *object) bool { return renameVM(vm) })},
	{"delete", 1, remove},
}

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

var templateChanges = []change{
	{"recreate template", 450, func(o *object) bool {
		return o.recreate(func(body fields) {
			maps.Copy(body["properties"].(fields), oneOf(o.dice,
				fields{"machineType": "e2-medium"}, fields{"tags": fields{"items": []string{"app", "canary"}}}))
		})
	}},
	{"delete", 1, remove},
}

var managerChanges = []change{
	{"resize group", 120, func(o *object) bool { return o.post(fmt.Sprintf("resize?size=%d", 2+o.IntN(3)), nil) }},
	{"new template", 80, func(o *object) bool {
		template := o.at(read[compute.InstanceGroupManager](o.operator, o.id).InstanceTemplate)
		body := fields{"properties": o.API(http.MethodGet, template.id, "")["properties"]}
		return o.post("setInstanceTemplate", fields{"instanceTemplate": o.create(path.Dir(template.id), template.name()+"-v2", body)})
	}},
	{"named ports", 60, setNamedPorts},
	{"group policies", 60, patching(fields{"updatePolicy": fields{"type": "PROACTIVE"}},
		fields{"autoHealingPolicies": []fields{{
			"healthCheck": "https://www.googleapis.com/compute/v1/" + inProject + "global/healthChecks/http", "initialDelaySec": 300,
		}}})},
	{"autoscaling", 160, func(o *object) bool {
		if !o.exists(strings.Replace(o.id, "instanceGroupManagers", "autoscalers", 1)) {
			return false
		}
		o.call(http.MethodPatch, o.scope()+"/autoscalers?autoscaler="+o.name(), fields{"autoscalingPolicy": oneOf(o.dice,
			fields{"maxNumReplicas": 12}, fields{"minNumReplicas": 2}, fields{"mode": "OFF"}, fields{"coolDownPeriodSec": 120},
			fields{"cpuUtilization": fields{"utilizationTarget": 0.75}})})
		return true
	}},
	{"delete", 1, remove},
}

var projectChanges = []change{
	{"add metadata", 100, editProjectMetadata(addItem)},
	{"change metadata", 200, editProjectMetadata(changeItem)},
	{"remove metadata", 30, editProjectMetadata(removeItem)},
	{"login keys", 120, editProjectMetadata(addLoginKey)},
}

func editProjectMetadata(edit metadataEdit) func(*object) bool {
	return func(o *object) bool {
		return edit.send(o, "setCommonInstanceMetadata", read[compute.Project](o.operator, o.id).CommonInstanceMetadata)
	}
}
