package gcesim

import "net/http"

// members is a hidden collection that holds, under each group's name, the list
// that only listInstances shows.
const members = "members"

func membersOf(group ref) ref { return group.sibling(members, group.name) }

func groupKind() *kind {
	return &kind{
		singular: "instanceGroup", scopes: []string{"zones", "regions"}, fingerprint: true,
		usedBy: []string{"instanceGroupManagers", "backendServices"},
		create: func(t *tx, r ref, d doc) {
			t.link(d, "network", r.inGlobal(), "networks")
			d["size"] = 0
			t.put(membersOf(r), doc{})
		},
		remove: func(t *tx, r ref, _ doc) { t.put(membersOf(r), nil) },
		verbs: map[string]verb{
			"addInstances":    eachInstance((*tx).addMember),
			"removeInstances": eachInstance((*tx).removeMember),
			"setNamedPorts":   setNamedPorts,
		},
		reads: map[string]func(*tx, *call) any{"listInstances": listInstances},
	}
}

func eachInstance(change func(t *tx, group, instance ref)) verb {
	return func(t *tx, c *call, _ doc) {
		t.require(!t.exists(c.sibling("instanceGroupManagers", c.name)), "The members of '%s' are set by its manager.", c.ref)
		for _, item := range c.body.children("instances") {
			change(t, c.ref, c.resolve("instances", item.str("instance")))
		}
	}
}

func (t *tx) addMember(r, instance ref) {
	group, list := t.edit(r), t.edit(membersOf(r))
	t.require(r.regional() || instance.scope == r.scope, "The instance '%s' is not in the zone of '%s'.", instance, r)
	if list.contains("instances", instance.link()) {
		t.fail(&Error{http.StatusBadRequest, "memberAlreadyExists", "'" + instance.String() + "' is already a member of '" + r.String() + "'."})
	}
	if nic := t.view(instance).find("networkInterfaces", "name", "nic0"); nic != nil {
		group.defaults(doc{"network": nic["network"], "subnetwork": nic["subnetwork"]})
		t.require(group.str("network") == nic.str("network"), "The instance '%s' is not in the network of '%s'.", instance, r)
	}
	list.add("instances", instance.link())
	group["size"] = len(list.list("instances"))
}

func (t *tx) removeMember(r, instance ref) {
	list := t.edit(membersOf(r))
	if !list.contains("instances", instance.link()) {
		t.fail(&Error{http.StatusBadRequest, "memberNotFound", "'" + instance.String() + "' is not a member of '" + r.String() + "'."})
	}
	list.removeString("instances", instance.link())
	t.edit(r)["size"] = len(list.list("instances"))
}

func setNamedPorts(t *tx, c *call, d doc) {
	t.checkFingerprint(c.body.str("fingerprint"), d.str("fingerprint"))
	d.take(c.body, "namedPorts")
	if manager := c.sibling("instanceGroupManagers", c.name); t.exists(manager) {
		t.edit(manager).take(c.body, "namedPorts")
	}
}

func listInstances(t *tx, c *call) any {
	group := t.view(c.ref)
	var items []any
	for _, link := range t.view(membersOf(c.ref)).strings("instances") {
		status := t.view(parseLink(link)).str("status")
		if status == running || c.body.str("instanceState") != running {
			items = append(items, doc{"instance": link, "status": status, "namedPorts": group["namedPorts"]}.tidy())
		}
	}
	return t.pageOf(c, "compute#instanceGroupsListInstances", "items", items)
}
