package harm

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
)

// changesByType has a row for each type whose objects the operator tracks.
var changesByType = map[string][]change{
	"google_compute_instance":               vmChanges,
	"google_compute_disk":                   diskChanges,
	"google_compute_instance_from_template": vmChanges,
	"google_compute_region_disk":            {{"change label", 3, changeLabel}, {"grow", 5, growDisk}, {"delete", 1, remove}},
	"google_compute_snapshot":               {{"add label", 3, addLabel}, {"delete", 2, remove}, {"take again", 2, copyAgain}},
	"google_compute_image":                  {{"add label", 3, addLabel}, {"delete", 1, remove}, {"make again", 2, copyAgain}},
	"google_compute_address":                {{"reserve anew", 3, reserveAnew}, {"delete", 1, remove}},
	"google_compute_network": {
		{"routing mode", 1, func(o object) bool { return o.patch(fields{"routingConfig": fields{"routingMode": "GLOBAL"}}) }},
	},
	"google_compute_subnetwork": {
		{"expand", 2, expandRange},
		{"private access", 1, func(o object) bool { return o.post("setPrivateIpGoogleAccess", fields{"privateIpGoogleAccess": true}) }},
	},
	"google_compute_firewall": {
		{"ranges", 3, func(o object) bool { return o.patch(fields{"sourceRanges": []string{"10.0.0.0/8", "172.16.0.0/12"}}) }},
		{"priority", 3, func(o object) bool { return o.patch(fields{"priority": 100 + o.IntN(800)}) }},
		{"delete", 1, remove},
	},
	"google_compute_route": {
		{"priority", 3, makeAgain(fields{"priority": 500}, "network", "destRange", "nextHopIp", "nextHopInstance", "nextHopGateway")},
		{"delete", 1, remove},
	},
	"google_compute_instance_group": {
		{"named port", 2, func(o object) bool {
			return o.post("setNamedPorts", fields{"namedPorts": []fields{{"name": "http", "port": 8080}}})
		}},
		{"add member", 3, addMember},
		{"remove member", 3, removeMember},
	},
	"google_compute_instance_group_manager": {
		{"resize", 1, func(o object) bool { return o.post("resize?size="+oneOf(o.dice, "2", "3"), nil) }},
	},
}

func editLabels(o object, edit func(labels map[string]string)) bool {
	before := fetch[struct{ Labels map[string]string }](o.operator, http.MethodGet, o.link).Labels
	labels := map[string]string{}
	maps.Copy(labels, before)
	edit(labels)
	return !maps.Equal(labels, before) && o.post("setLabels", fields{"labels": labels})
}

func addLabel(o object) bool {
	return editLabels(o, func(labels map[string]string) { labels[oneOf(o.dice, "owner", "cost-center")] = "ops" })
}

func changeLabel(o object) bool {
	return editLabels(o, func(labels map[string]string) {
		if len(labels) > 0 {
			labels[oneOf(o.dice, slices.Sorted(maps.Keys(labels))...)] = oneOf(o.dice, "staging", "legacy")
		}
	})
}

// makeAgain deletes an object and makes it under the same name, from the given fields and the kept ones.
func makeAgain(given fields, kept ...string) func(object) bool {
	return func(o object) bool {
		was, body := fetch[fields](o.operator, http.MethodGet, o.link), fields{}
		maps.Copy(body, given)
		for _, name := range kept {
			if was[name] != nil {
				body[name] = was[name]
			}
		}
		if source, copied := was["sourceDisk"].(string); copied && !o.exists(source) {
			return false
		}
		return o.drop() && o.create(o.collection(), o.name(), body) != ""
	}
}

func copyAgain(o object) bool { return makeAgain(nil, "sourceDisk", "labels")(o) }

func reserveAnew(o object) bool { return makeAgain(nil, "description", "labels")(o) }

func expandRange(o object) bool {
	was, err := netip.ParsePrefix(fetch[struct{ IPCidrRange string }](o.operator, http.MethodGet, o.link).IPCidrRange)
	return err == nil && o.post("expandIpCidrRange", fields{"ipCidrRange": netip.PrefixFrom(was.Addr(), was.Bits()-1).Masked().String()})
}

func (o object) members() (links []string) {
	for _, item := range fetch[struct{ Items []struct{ Instance string } }](o.operator, http.MethodPost, o.link+"/listInstances").Items {
		links = append(links, item.Instance)
	}
	return links
}

func addMember(o object) bool {
	canary := o.newVM(o.zone(), "canary", fields{"machineType": "e2-micro"})
	return o.post("addInstances", fields{"instances": []fields{{"instance": canary}}})
}

func removeMember(o object) bool {
	members := o.members()
	return len(members) > 0 && o.post("removeInstances", fields{"instances": []fields{{"instance": members[0]}}})
}
