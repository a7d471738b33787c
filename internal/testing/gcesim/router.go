package gcesim

import (
	"net/netip"
	"strings"
)

func routerKind() *kind {
	return &kind{
		singular: "router", scopes: []string{"regions"},
		patchable: []string{"description", "bgp", "bgpPeers", "interfaces", "nats", "md5AuthenticationKeys"},
		usedBy:    []string{"vpnTunnels"},
		settle:    settleRouter,
		remove:    func(t *tx, r ref, d doc) { t.holdNATAddresses(r, d, false) },
	}
}

func settleRouter(t *tx, r ref, d doc) {
	t.requireField(d, "network")
	t.link(d, "network", r.inGlobal(), "networks")
	d.defaults(doc{"encryptedInterconnectRouter": false})
	if bgp := d.child("bgp"); bgp != nil {
		bgp.defaults(doc{"advertiseMode": "DEFAULT", "keepaliveInterval": 20})
	}
	for _, key := range d.children("md5AuthenticationKeys") {
		key.drop("key")
	}
	for _, list := range []string{"nats", "interfaces", "bgpPeers"} {
		seen := map[string]bool{"": true}
		for _, part := range d.children(list) {
			t.require(!seen[part.str("name")], "Invalid value for field 'resource.%s': the name '%s' is empty or repeated.", list, part.str("name"))
			seen[part.str("name")] = true
		}
	}
	for _, nat := range d.children("nats") {
		t.settleNAT(r, nat)
	}
	t.holdNATAddresses(r, t.before(r), false)
	t.holdNATAddresses(r, d, true)
	for _, face := range d.children("interfaces") {
		t.settleRouterInterface(r, d, face)
	}
	for _, peer := range d.children("bgpPeers") {
		t.settlePeer(r, d, peer)
	}
}

// settleNAT leaves the timeouts and the port counts out when they are not set, as the service does.
func (t *tx) settleNAT(r ref, nat doc) {
	nat.defaults(doc{"type": "PUBLIC", "endpointTypes": []any{"ENDPOINT_TYPE_VM"}, "enableEndpointIndependentMapping": false})
	t.requireField(nat, "sourceSubnetworkIpRangesToNat")
	listed := nat.str("sourceSubnetworkIpRangesToNat") == "LIST_OF_SUBNETWORKS"
	t.require(listed == nat.has("subnetworks"), "A NAT lists subnetworks with LIST_OF_SUBNETWORKS, and only with it.")
	manual := nat.str("natIpAllocateOption") == "MANUAL_ONLY"
	t.require(manual || !nat.has("natIps"), "A NAT lists addresses only with MANUAL_ONLY.")
	t.require(!nat.flag("enableDynamicPortAllocation") || !nat.flag("enableEndpointIndependentMapping"),
		"Dynamic port allocation cannot be enabled together with endpoint-independent mapping.")
	if nat.str("natIpAllocateOption") == "AUTO_ONLY" {
		nat.defaults(doc{"autoNetworkTier": "PREMIUM"})
	}
	if logs := nat.child("logConfig"); logs != nil {
		logs.defaults(doc{"enable": false, "filter": "ALL"})
	}
	for _, subnet := range nat.children("subnetworks") {
		t.link(subnet, "name", r, "subnetworks")
		subnet.defaults(doc{"sourceIpRangesToNat": []any{"ALL_IP_RANGES"}})
	}
	for _, rule := range nat.children("rules") {
		t.linkEach(rule.child("action"), "sourceNatActiveRanges", r, "subnetworks")
		t.linkEach(rule.child("action"), "sourceNatDrainRanges", r, "subnetworks")
	}
	eachAddressList(nat, func(holder doc, key string) { t.linkEach(holder, key, r, "addresses") })
}

func eachAddressList(nat doc, visit func(holder doc, key string)) {
	visit(nat, "natIps")
	visit(nat, "drainNatIps")
	for _, rule := range nat.children("rules") {
		visit(rule.child("action"), "sourceNatActiveIps")
		visit(rule.child("action"), "sourceNatDrainIps")
	}
}

func (t *tx) holdNATAddresses(r ref, router doc, held bool) {
	for _, nat := range router.children("nats") {
		eachAddressList(nat, func(holder doc, key string) {
			for _, link := range holder.strings(key) {
				t.holdAddress(parseLink(link), r, held)
			}
		})
	}
}

func (t *tx) settleRouterInterface(r ref, router, face doc) {
	t.link(face, "linkedVpnTunnel", r, "vpnTunnels")
	t.link(face, "subnetwork", r, "subnetworks")
	if strings.Contains(face.str("ipRange"), ":") {
		face.defaults(doc{"ipVersion": "IPV6"})
	}
	face.defaults(doc{"ipVersion": "IPV4"})
	if face.has("subnetwork") {
		subnet := t.view(parseLink(face.str("subnetwork")))
		face["privateIpAddress"] = t.internalIP(subnet, face.str("privateIpAddress"))
		_, bits, _ := strings.Cut(subnet.str("ipCidrRange"), "/")
		face["ipRange"] = face.str("privateIpAddress") + "/" + bits
	} else if !face.has("ipRange") && face.has("linkedVpnTunnel") && face.str("ipVersion") == "IPV4" {
		t.store.counters["link-local"]++
		face["ipRange"] = offsetIP(netip.AddrFrom4([4]byte{169, 254, 128, 1}), 4*t.store.counters["link-local"]).String() + "/30"
	}
	if other := router.find("interfaces", "name", face.str("redundantInterface")); other != nil {
		other["redundantInterface"] = face["name"]
	}
}

func (t *tx) settlePeer(r ref, router, peer doc) {
	face := router.find("interfaces", "name", peer.str("interfaceName"))
	t.require(face != nil, "The BGP peer '%s' names the interface '%s', which does not exist.", peer.str("name"), peer.str("interfaceName"))
	t.link(peer, "routerApplianceInstance", r, "instances")
	if own, err := netip.ParsePrefix(face.str("ipRange")); err == nil {
		other := own.Masked().Addr().Next()
		if other == own.Addr() {
			other = other.Next()
		}
		peer.defaults(doc{"ipAddress": own.Addr().String(), "peerIpAddress": other.String()})
	}
	sixth := face.str("ipVersion") == "IPV6"
	peer.defaults(doc{"enable": "TRUE", "enableIpv4": !sixth, "enableIpv6": sixth})
	peer.ensure("bfd").defaults(doc{
		"sessionInitializationMode": "DISABLED", "minReceiveInterval": 1000, "minTransmitInterval": 1000, "multiplier": 5,
	})
}
