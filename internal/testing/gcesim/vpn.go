package gcesim

import (
	"cmp"
	"strings"
)

func vpnGatewayKind() *kind {
	return &kind{
		singular: "vpnGateway", scopes: []string{"regions"}, labelled: true, usedBy: []string{"vpnTunnels"},
		create: func(t *tx, r ref, d doc) {
			t.requireField(d, "network")
			t.link(d, "network", r.inGlobal(), "networks")
			d.defaults(doc{"gatewayIpVersion": "IPV4", "stackType": "IPV4_ONLY", "vpnInterfaces": []any{doc{}, doc{}}})
			for i, face := range d.children("vpnInterfaces") {
				face["id"], face["ipAddress"] = i, t.newExternalIP()
			}
		},
	}
}

func classicGatewayKind() *kind {
	return &kind{
		singular: "targetVpnGateway", scopes: []string{"regions"}, labelled: true, blank: []string{"description"},
		usedBy: []string{"vpnTunnels", "forwardingRules"},
		create: func(t *tx, r ref, d doc) {
			t.requireField(d, "network")
			t.link(d, "network", r.inGlobal(), "networks")
			d["status"] = "READY"
		},
	}
}

// listOnGateway keeps one of a classic gateway's lists of its users. It ignores a link to anything else.
func (t *tx) listOnGateway(link, list string, user ref, listed bool) {
	if !strings.Contains(link, "/targetVpnGateways/") {
		return
	}
	gateway := t.edit(parseLink(link))
	gateway.removeString(list, user.link())
	if listed {
		gateway.add(list, user.link())
	}
}

func externalGatewayKind() *kind {
	return &kind{
		singular: "externalVpnGateway", scopes: []string{global}, labelled: true, usedBy: []string{"vpnTunnels"},
		create: func(_ *tx, _ ref, d doc) {
			for _, face := range d.children("interfaces") {
				face.defaults(doc{"id": 0})
			}
		},
	}
}

func tunnelKind() *kind {
	return &kind{
		singular: "vpnTunnel", scopes: []string{"regions"}, labelled: true, blank: []string{"description"},
		usedBy: []string{"routes"},
		create: createTunnel,
		remove: func(t *tx, r ref, d doc) { t.listOnGateway(d.str("targetVpnGateway"), "tunnels", r, false) },
	}
}

func createTunnel(t *tx, r ref, d doc) {
	t.requireField(d, "sharedSecret")
	t.require(d.has("vpnGateway") != d.has("targetVpnGateway"), "A tunnel needs exactly one of 'vpnGateway' and 'targetVpnGateway'.")
	t.require(d.has("router") || !d.has("vpnGateway"), "A tunnel of an HA VPN gateway needs a router.")
	t.link(d, "vpnGateway", r, "vpnGateways")
	t.link(d, "targetVpnGateway", r, "targetVpnGateways")
	t.link(d, "peerGcpGateway", r, "vpnGateways")
	t.link(d, "peerExternalGateway", r.inGlobal(), "externalVpnGateways")
	t.link(d, "router", r, "routers")
	t.listOnGateway(d.str("targetVpnGateway"), "tunnels", r, true)
	switch {
	case d.has("peerGcpGateway"):
		peer := t.view(parseLink(d.str("peerGcpGateway")))
		d["peerIp"] = peer.find("vpnInterfaces", "id", cmp.Or(d.str("vpnGatewayInterface"), "0"))["ipAddress"]
	case d.has("peerExternalGateway"):
		peer := t.view(parseLink(d.str("peerExternalGateway")))
		d["peerIp"] = peer.find("interfaces", "id", cmp.Or(d.str("peerExternalGatewayInterface"), "0"))["ipAddress"]
	}
	t.requireField(d, "peerIp")
	d.defaults(doc{"ikeVersion": 2, "localTrafficSelector": []any{"0.0.0.0/0"}, "remoteTrafficSelector": []any{"0.0.0.0/0"}})
	d.merge(doc{
		"sharedSecretHash": fingerprint(d["sharedSecret"]), "sharedSecret": "*************",
		"status": "ESTABLISHED", "detailedStatus": "Tunnel is up and running.",
	})
}
