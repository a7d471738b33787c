package gcesim

func addPeering(t *tx, c *call, d doc) {
	peering := c.body.tidy().child("networkPeering")
	if peering == nil { // the older form of the request
		peering = doc{"name": c.body["name"], "network": c.body["peerNetwork"]}
	}
	t.requireField(peering, "network")
	t.link(peering, "network", c.ref, "networks")
	peer := parseLink(peering.str("network"))
	t.require(peer != c.ref, "A network cannot peer with itself.")
	t.require(d.find("peerings", "name", peering.str("name")) == nil && d.find("peerings", "network", peer.link()) == nil,
		"There is already a peering of that name, or with '%s'.", peer)
	peering.defaults(doc{
		"exportCustomRoutes": false, "importCustomRoutes": false, "stackType": "IPV4_ONLY",
		"exportSubnetRoutesWithPublicIp": true, "importSubnetRoutesWithPublicIp": false,
	})
	peering.merge(doc{"autoCreateRoutes": true, "exchangeSubnetRoutes": true})
	d.add("peerings", peering)
	setPeeringState(peering, false)
	if back := t.edit(peer).find("peerings", "network", c.link()); back != nil {
		for _, link := range d.strings("subnetworks") {
			t.checkNoOverlap(parseLink(link), t.view(peer), t.parseRange(t.view(parseLink(link)).str("ipCidrRange")))
		}
		setPeeringState(peering, true)
		setPeeringState(back, true)
	}
}

func setPeeringState(peering doc, connected bool) {
	peering["state"], peering["stateDetails"] = "INACTIVE", "["+timestamp()+"]: Waiting for peer network to connect."
	if connected {
		peering["state"], peering["stateDetails"] = "ACTIVE", "["+timestamp()+"]: Connected."
	}
}

func (t *tx) peering(network doc, name string) doc {
	peering := network.find("peerings", "name", name)
	if peering == nil {
		t.fail(invalid("There is no peering named '%s' in network '%s'.", name, network.str("name")))
		return doc{}
	}
	return peering
}

func updatePeering(t *tx, c *call, d doc) {
	sent := c.body.tidy().child("networkPeering")
	peering := t.peering(d, sent.str("name"))
	sent.drop("network", "state", "stateDetails")
	peering.merge(sent)
}

func removePeering(t *tx, c *call, d doc) {
	peer := parseLink(t.peering(d, c.body.str("name")).str("network"))
	d.removeWhere("peerings", "name", c.body.str("name"))
	if !t.exists(peer) {
		return
	}
	if back := t.edit(peer).find("peerings", "network", c.link()); back != nil {
		setPeeringState(back, false)
	}
}
