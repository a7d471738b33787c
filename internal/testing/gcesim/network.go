package gcesim

import (
	"fmt"
	"net/netip"
	"strings"
)

func networkKind() *kind {
	return &kind{
		singular: "network", scopes: []string{global},
		patchable: []string{"routingConfig", "mtu", "networkFirewallPolicyEnforcementOrder", "enableUlaInternalIpv6"},
		usedBy: []string{
			"instances", "firewalls", "routers", "addresses", "forwardingRules", "backendServices", "networkEndpointGroups",
			"vpnGateways", "targetVpnGateways", "firewallPolicies",
		},
		create: createNetwork, remove: removeNetwork,
		settle: func(_ *tx, _ ref, d doc) {
			d.defaults(doc{"networkFirewallPolicyEnforcementOrder": "AFTER_CLASSIC_FIREWALL"})
			d.ensure("routingConfig").defaults(doc{"routingMode": "REGIONAL", "bgpBestPathSelectionMode": "LEGACY"})
		},
		verbs: map[string]verb{
			"switchToCustomMode": func(_ *tx, _ *call, d doc) { d["autoCreateSubnetworks"] = false },
			"addPeering":         addPeering, "updatePeering": updatePeering, "removePeering": removePeering,
		},
	}
}

const defaultRoutePrefix = "default-route-"

func createNetwork(t *tx, r ref, d doc) {
	d.defaults(doc{"autoCreateSubnetworks": false})
	d["selfLinkWithId"] = r.sibling("networks", d.str("id")).link()
	t.insert(r.sibling("routes", fmt.Sprintf("%s%016x", defaultRoutePrefix, t.store.next())), doc{
		"description": "Default route to the Internet.", "network": r.link(), "destRange": "0.0.0.0/0", "nextHopGateway": "default-internet-gateway",
	})
	if !d.flag("autoCreateSubnetworks") {
		return
	}
	for i, region := range regions {
		t.insert(ref{r.project, "regions/" + region, "subnetworks", r.name}, doc{"network": r.link(), "ipCidrRange": fmt.Sprintf("10.%d.0.0/20", 128+2*i)})
	}
}

// removeNetwork takes along the routes and subnetworks that the service made.
func removeNetwork(t *tx, r ref, d doc) {
	for _, peering := range d.children("peerings") {
		t.fail(inUse(r, parseLink(peering.str("network"))))
	}
	for _, part := range append(t.store.mentioning("routes", r), t.store.mentioning("subnetworks", r)...) {
		automatic := strings.HasPrefix(part.name, defaultRoutePrefix) || (d.flag("autoCreateSubnetworks") && part.name == r.name)
		if !automatic {
			t.fail(inUse(r, part))
		}
		t.put(part, nil)
	}
}

func subnetworkKind() *kind {
	return &kind{
		singular: "subnetwork", scopes: []string{"regions"}, fingerprint: true, iam: true,
		patchable: []string{"secondaryIpRanges", "logConfig", "enableFlowLogs", "purpose", "role", "stackType", "ipv6AccessType", "privateIpv6GoogleAccess", "allowSubnetCidrRoutesOverlap"},
		usedBy:    []string{"instances", "addresses", "forwardingRules", "networkEndpointGroups", "routers", "serviceAttachments"},
		create:    createSubnetwork, settle: settleSubnetwork,
		remove: func(t *tx, r ref, d doc) { t.edit(parseLink(d.str("network"))).removeString("subnetworks", r.link()) },
		verbs: map[string]verb{
			"expandIpCidrRange":        expandRange,
			"setPrivateIpGoogleAccess": func(_ *tx, c *call, d doc) { d["privateIpGoogleAccess"] = c.body.flag("privateIpGoogleAccess") },
		},
	}
}

func createSubnetwork(t *tx, r ref, d doc) {
	t.link(d, "network", r.inGlobal(), "networks")
	prefix := t.parseRange(d.str("ipCidrRange"))
	network := t.edit(parseLink(d.str("network")))
	t.checkNoOverlap(r, network, prefix)
	network.add("subnetworks", r.link())
	d["gatewayAddress"] = prefix.Addr().Next().String()
}

func (t *tx) checkNoOverlap(r ref, network doc, prefix netip.Prefix) {
	for _, link := range network.strings("subnetworks") {
		if other := parseLink(link); other != r {
			t.require(!prefix.Overlaps(t.parseRange(t.view(other).str("ipCidrRange"))), "Invalid IPCidrRange: %s conflicts with existing subnetwork '%s'.", prefix, other)
		}
	}
}

func settleSubnetwork(_ *tx, _ ref, d doc) {
	d.defaults(doc{"privateIpGoogleAccess": false, "privateIpv6GoogleAccess": "DISABLE_GOOGLE_ACCESS", "purpose": "PRIVATE", "stackType": "IPV4_ONLY"})
	if logs := d.child("logConfig"); logs != nil {
		d["enableFlowLogs"] = logs.flag("enable")
	} else if d.flag("enableFlowLogs") {
		d["logConfig"] = doc{"enable": true}
	}
	if logs := d.child("logConfig"); logs.flag("enable") {
		logs.defaults(doc{"aggregationInterval": "INTERVAL_5_SEC", "flowSampling": 0.5, "metadata": "EXCLUDE_ALL_METADATA"})
	}
}

func expandRange(t *tx, c *call, d doc) {
	old, wider := t.parseRange(d.str("ipCidrRange")), t.parseRange(c.body.str("ipCidrRange"))
	t.require(wider.Bits() < old.Bits() && wider.Contains(old.Addr()), "The new range '%s' must be a superset of '%s'.", wider, old)
	t.checkNoOverlap(c.ref, t.view(parseLink(d.str("network"))), wider)
	d["ipCidrRange"] = wider.String()
}

func firewallKind() *kind {
	return &kind{
		singular: "firewall", scopes: []string{global},
		patchable: []string{
			"description", "priority", "disabled", "logConfig", "allowed", "denied", "sourceRanges", "destinationRanges",
			"sourceTags", "targetTags", "sourceServiceAccounts", "targetServiceAccounts",
		},
		settle: settleFirewall,
	}
}

func settleFirewall(t *tx, r ref, d doc) {
	d.defaults(doc{"network": "default", "direction": "INGRESS", "priority": 1000, "disabled": false})
	t.link(d, "network", r, "networks")
	t.require(d.has("allowed") != d.has("denied"), "A firewall must have exactly one of 'allowed' and 'denied'.")
	for _, rule := range append(d.children("allowed"), d.children("denied")...) {
		rule["IPProtocol"] = strings.ToLower(rule.str("IPProtocol"))
	}
	if d.str("direction") == "EGRESS" {
		d.defaults(doc{"destinationRanges": []any{"0.0.0.0/0"}})
	} else if !d.has("sourceTags") && !d.has("sourceServiceAccounts") {
		d.defaults(doc{"sourceRanges": []any{"0.0.0.0/0"}})
	}
	if d.child("logConfig").flag("enable") {
		d.child("logConfig").defaults(doc{"metadata": "INCLUDE_ALL_METADATA"})
	} else {
		d["logConfig"] = doc{"enable": false}
	}
}

func routeKind() *kind {
	return &kind{singular: "route", scopes: []string{global}, create: func(t *tx, r ref, d doc) {
		d.defaults(doc{"network": "default", "priority": 1000})
		t.link(d, "network", r, "networks")
		t.link(d, "nextHopInstance", r, "instances")
		t.link(d, "nextHopVpnTunnel", r, "vpnTunnels")
		if strings.Contains(d.str("nextHopIlb"), "/") {
			t.link(d, "nextHopIlb", r, "forwardingRules")
		}
		t.require(d.has("destRange"), "Required field 'resource.destRange' not specified")
		if d.has("nextHopGateway") {
			d["nextHopGateway"] = r.resolve("gateways", d.str("nextHopGateway")).link()
		}
	}}
}
