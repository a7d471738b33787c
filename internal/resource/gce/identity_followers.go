package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// The objects here hold no data. One is made anew beside a VM or disk that has
// moved, and is known by what it serves there. A name alone never settles it.

// placeless is a name without the zone or region that it spells, so that web-a and web-us-central1-b are alike.
func placeless(id string) string {
	at := cloud.ParseID(id)
	name := "-" + at.Name + "-"
	for _, place := range []string{at.Place, at.Region()} {
		name = strings.Replace(name, "-"+place+"-", "-", 1)
	}
	if letter, isZonal := strings.CutPrefix(at.Place, at.Region()+"-"); isZonal {
		name = strings.Replace(name, "-"+letter+"-", "-", 1)
	}
	return name
}

// namesake starts the traits of a follower, recorded or observed.
func namesake(id string) (t traits) {
	t.add("name", placeless(id), schema.Hint, "its name is the same, apart from any zone or region")
	return t
}

func groupIdentity() *schema.Identity {
	of := func(id string, members value.Value) []schema.Trait {
		t, vms := namesake(id), members.MapStrings(cloud.Relative).Texts()
		slices.Sort(vms)
		vms = slices.Compact(vms)
		t.add("members", strings.Join(vms, " "), schema.Hint, "it has no other member")
		for _, vm := range vms {
			t.add("member", vm, schema.Strong, "its members include what this group's became")
		}
		return t
	}
	return &schema.Identity{
		Leaders:  "instances",
		Recorded: func(id string, attrs value.Value) []schema.Trait { return of(id, attrs.Attr("instances")) },
		Observed: func(group cloud.Object, live *cloud.Index) []schema.Trait {
			if hasManager(group, live) {
				return nil
			}
			if group.API.Attr("size").Int() == 0 {
				return of(group.ID, value.Null)
			}
			return of(group.ID, membersOf(group.ID, live))
		},
	}
}

func managerIdentity() *schema.Identity {
	of := func(id string, template value.Value) []schema.Trait {
		t := namesake(id)
		link, _, _ := strings.Cut(cloud.Relative(template.Text()), uniqueID)
		t.add("template", link, schema.Hint, "it has the same template")
		return t
	}
	return &schema.Identity{
		Shape: []string{"base_instance_name"},
		Recorded: func(id string, attrs value.Value) []schema.Trait {
			return of(id, attrs.Get("version.0.instance_template"))
		},
		Observed: func(manager cloud.Object, _ *cloud.Index) []schema.Trait {
			if isGKEs(manager) {
				return nil
			}
			return of(manager.ID, manager.API.Get("versions.0.instanceTemplate").Or(manager.API.Attr("instanceTemplate")))
		},
	}
}

func autoscalerIdentity() *schema.Identity {
	of := func(_ string, attrs value.Value) []schema.Trait {
		var t traits
		t.add("target", cloud.Relative(attrs.Attr("target").Text()), schema.Convincing, "it sizes the same group")
		return t
	}
	return &schema.Identity{
		Leaders: "target", Recorded: of,
		Observed: func(scaler cloud.Object, _ *cloud.Index) []schema.Trait { return of(scaler.ID, scaler.API) },
	}
}

func addressIdentity() *schema.Identity {
	of := func(id string, attrs value.Value) []schema.Trait {
		t, ip := namesake(id), attrs.Attr("address").Text()
		if ip != "" {
			t.add("ip", cloud.Relative(attrs.Attr("subnetwork").Text())+" "+ip, schema.Strong, "it reserves the same address, %s", ip)
		}
		return t
	}
	return &schema.Identity{
		Recorded: of, Holders: usersOf,
		Observed: func(address cloud.Object, _ *cloud.Index) []schema.Trait { return of(address.ID, address.API) },
		Alias:    func(attrs value.Value) string { return attrs.Attr("address").Text() },
	}
}

func usersOf(object cloud.Object, _ *cloud.Index) []string {
	return object.API.Attr("users").MapStrings(cloud.Relative).Texts()
}

// addressesByInterface pairs the IP addresses of a VM that has left its region with the reservations that it holds instead.
func addressesByInterface(attrs value.Value, vm cloud.Object, live *cloud.Index) map[string]string {
	pairs, at := map[string]string{}, cloud.ParseID(vm.ID)
	if cloud.RegionOf(cloud.Name(attrs.Attr("zone").Text())) == at.Region() {
		return pairs
	}
	for i, nic := range attrs.Attr("network_interface").Items() {
		for recorded, api := range map[string]string{"network_ip": "networkIP", "access_config.0.nat_ip": "accessConfigs.0.natIP"} {
			ip := vm.API.Attr("networkInterfaces").Index(i).Get(api).Text()
			if was, now := nic.Get(recorded).Text(), ReservationOf(live, at.Project, ip); was != "" && ip != "" && now != "" {
				pairs[was] = now
			}
		}
	}
	return pairs
}

var policyUsers = cloud.Derived[map[string][]string]{Build: func(live *cloud.Index) map[string][]string {
	users := map[string][]string{}
	for _, id := range slices.Concat(live.IDs("instances"), live.IDs("disks")) {
		for _, policy := range live.Get(id).Attr("resourcePolicies").Texts() {
			users[cloud.Relative(policy)] = append(users[cloud.Relative(policy)], id)
		}
	}
	return users
}}

func policyIdentity() *schema.Identity {
	return &schema.Identity{
		Recorded: func(id string, _ value.Value) []schema.Trait { return namesake(id) },
		Observed: func(policy cloud.Object, _ *cloud.Index) []schema.Trait { return namesake(policy.ID) },
		Holders:  func(policy cloud.Object, live *cloud.Index) []string { return policyUsers.Of(live)[policy.ID] },
	}
}

// policiesAbroad pairs the policies of a VM or disk that has left their region with those that it has instead.
func policiesAbroad(attrs value.Value, holder cloud.Object, _ *cloud.Index) map[string]string {
	pairs := map[string]string{}
	before := attrs.Attr("resource_policies").MapStrings(cloud.Relative).Texts()
	now := holder.API.Attr("resourcePolicies").MapStrings(cloud.Relative).Texts()
	for _, was := range before {
		for _, is := range now {
			if cloud.ParseID(was).Location() != cloud.ParseID(is).Location() && (len(before)+len(now) == 2 || placeless(was) == placeless(is)) {
				pairs[was] = is
			}
		}
	}
	return pairs
}
