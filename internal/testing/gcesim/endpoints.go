package gcesim

import (
	"path"
	"slices"
	"strings"
)

// endpointsOf is the hidden object that holds what only listNetworkEndpoints shows.
func endpointsOf(group ref) ref { return group.sibling("endpoints", group.name) }

func endpointGroupKind() *kind {
	return &kind{
		singular: "networkEndpointGroup", scopes: []string{"zones", "regions", global},
		usedBy: []string{"backendServices"},
		create: createEndpointGroup,
		remove: func(t *tx, r ref, _ doc) { t.put(endpointsOf(r), nil) },
		verbs:  map[string]verb{"attachNetworkEndpoints": editEndpoints(true), "detachNetworkEndpoints": editEndpoints(false)},
		reads: map[string]func(*tx, *call) any{"listNetworkEndpoints": func(t *tx, c *call) any {
			t.existing(c.ref)
			var items []any
			for _, endpoint := range t.view(endpointsOf(c.ref)).list("items") {
				items = append(items, doc{"networkEndpoint": endpoint})
			}
			return t.pageOf(c, "compute#networkEndpointGroupsListNetworkEndpoints", "items", items)
		}},
	}
}

func createEndpointGroup(t *tx, r ref, d doc) {
	if r.zonal() {
		d.defaults(doc{"networkEndpointType": "GCE_VM_IP_PORT", "network": "default"})
	}
	t.requireField(d, "networkEndpointType")
	t.link(d, "network", r.inGlobal(), "networks")
	t.link(d, "subnetwork", r.inRegion(), "subnetworks")
	if strings.HasPrefix(d.str("networkEndpointType"), "GCE_VM") || d.has("subnetwork") {
		subnet := t.chooseSubnetwork(r, d)
		d["subnetwork"], d["network"] = subnet["selfLink"], subnet["network"]
	}
	d["size"] = 0
	t.put(endpointsOf(r), doc{})
}

func editEndpoints(attach bool) verb {
	return func(t *tx, c *call, d doc) {
		list := t.edit(endpointsOf(c.ref))
		for _, endpoint := range c.body.tidy().children("networkEndpoints") {
			endpoint.defaults(doc{"port": d["defaultPort"]})
			if endpoint.has("instance") {
				endpoint["instance"] = path.Base(endpoint.str("instance"))
				nic := t.view(c.sibling("instances", endpoint.str("instance"))).find("networkInterfaces", "name", "nic0")
				endpoint.defaults(doc{"ipAddress": nic["networkIP"]})
			}
			list["items"] = slices.DeleteFunc(list.list("items"), func(item any) bool { return sameJSON(item, endpoint) })
			if attach {
				list.add("items", endpoint)
			}
		}
		d["size"] = len(list.list("items"))
	}
}
