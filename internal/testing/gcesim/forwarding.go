package gcesim

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"strings"
)

var ruleTargets = []string{
	"targetHttpProxies", "targetHttpsProxies", "targetTcpProxies", "targetSslProxies",
	"targetPools", "targetInstances", "targetVpnGateways", "serviceAttachments",
}

func forwardingRuleKind() *kind {
	return &kind{
		singular: "forwardingRule", scopes: []string{"regions", global}, labelled: true, fingerprint: true,
		patchable: []string{
			"allowGlobalAccess", "allowPscGlobalAccess", "networkTier", "sourceIpRanges", "metadataFilters",
			"externalManagedBackendBucketMigrationState", "externalManagedBackendBucketMigrationTestingPercentage",
		},
		blank: []string{"description"}, usedBy: []string{"serviceAttachments", "routes"},
		create: createForwardingRule, settle: settleForwardingRule,
		remove: func(t *tx, r ref, d doc) {
			if reservation, ok := t.store.claims[reservedClaim(ruleIP(d))]; ok {
				t.holdAddress(reservation, r, false)
			}
			t.listOnGateway(d.str("target"), "forwardingRules", r, false)
		},
		seal:  func(_ ref, d doc) []string { return []string{usedClaim(ruleIP(d))} },
		verbs: map[string]verb{"setTarget": sets("target")},
	}
}

// bundlesGoogleAPIs reports whether a target is one of the two words that stand for Google's own APIs.
func bundlesGoogleAPIs(target string) bool { return target == "all-apis" || target == "vpc-sc" }

func ruleIP(rule doc) ip {
	if strings.HasPrefix(rule.str("loadBalancingScheme"), "EXTERNAL") {
		return ip{address: rule.str("IPAddress")}
	}
	return ip{rule.str("network"), rule.str("IPAddress")}
}

func createForwardingRule(t *tx, r ref, d doc) {
	d.drop("labels") // only setLabels sets them
	d.defaults(doc{"IPProtocol": "TCP", "networkTier": "PREMIUM"})
	d["IPProtocol"] = strings.ToUpper(d.str("IPProtocol"))
	d["selfLinkWithId"] = r.sibling(r.collection, d.str("id")).link()
	target := d.str("target")
	if bundlesGoogleAPIs(target) || strings.Contains(target, "serviceAttachments/") {
		d["pscConnectionId"], d["pscConnectionStatus"] = t.store.newID(), "ACCEPTED"
	} else {
		d.defaults(doc{"loadBalancingScheme": "EXTERNAL"})
	}
	if strings.Contains(target, "targetPools/") && (d.str("IPProtocol") == "TCP" || d.str("IPProtocol") == "UDP") {
		d.defaults(doc{"portRange": "1-65535"})
	}
	if port := d.str("portRange"); port != "" && !strings.Contains(port, "-") {
		d["portRange"] = port + "-" + port
	}
	if d.has("serviceLabel") {
		d["serviceName"] = fmt.Sprintf("%s.%s.il4.%s.lb.%s.internal", d.str("serviceLabel"), r.name, path.Base(r.scope), r.project)
	}
	t.assignRuleIP(r, d)
}

func settleForwardingRule(t *tx, r ref, d doc) {
	t.require(d.has("target") != d.has("backendService"), "A forwarding rule needs exactly one of a target and a backend service.")
	t.link(d, "backendService", r, "backendServices")
	if !bundlesGoogleAPIs(d.str("target")) {
		t.link(d, "target", r, ruleTargets...)
	}
	t.listOnGateway(t.before(r).str("target"), "forwardingRules", r, false)
	t.listOnGateway(d.str("target"), "forwardingRules", r, true)
	if !d.flag("allowGlobalAccess") {
		d.drop("allowGlobalAccess")
	}
}

// assignRuleIP turns a named address into its number, or picks an ephemeral one.
func (t *tx) assignRuleIP(r ref, d doc) {
	address, scheme := d.str("IPAddress"), d.str("loadBalancingScheme")
	if _, err := netip.ParseAddr(address); err != nil && address != "" {
		reservation := t.view(r.resolve("addresses", address))
		address = reservation.str("address")
		if !strings.HasPrefix(scheme, "EXTERNAL") {
			d.defaults(doc{"subnetwork": reservation["subnetwork"]})
		}
	}
	t.link(d, "network", r.inGlobal(), "networks")
	t.link(d, "subnetwork", r, "subnetworks")
	switch external := strings.HasPrefix(scheme, "EXTERNAL"); {
	case external && address != "":
		_, reserved := t.store.claims[reservedClaim(ip{address: address})]
		t.require(reserved, "Invalid value for field 'resource.IPAddress': '%s'. The specified external IP address was not found.", address)
	case external && d.str("ipVersion") == "IPV6":
		address = fmt.Sprintf("2001:db8:%x::", t.store.next()%0xffff+1)
	case external:
		address = t.newExternalIP()
	case r.regional() || d.has("subnetwork"):
		subnet := t.chooseSubnetwork(parseLink(cmp.Or(d.str("subnetwork"), r.link())), d)
		d["network"], d["subnetwork"] = subnet["network"], subnet["selfLink"]
		address = t.internalIP(subnet, address)
	default:
		d.defaults(doc{"network": r.sibling("networks", "default").link()})
		address = cmp.Or(address, "0.0.0.0")
	}
	d["IPAddress"] = address
	if reservation, ok := t.store.claims[reservedClaim(ruleIP(d))]; ok {
		t.holdAddress(reservation, r, true)
	}
}

func serviceAttachmentKind() *kind {
	return &kind{
		singular: "serviceAttachment", scopes: []string{"regions"}, fingerprint: true,
		fixed: []string{"pscServiceAttachmentId", "producerForwardingRule", "domainNames"},
		create: func(t *tx, _ ref, d doc) {
			d["pscServiceAttachmentId"] = doc{"high": t.store.newID(), "low": d["id"]}
			d.defaults(doc{"targetService": d["producerForwardingRule"]})
		},
		settle: func(t *tx, r ref, d doc) {
			for _, field := range []string{"targetService", "natSubnets", "connectionPreference"} {
				t.requireField(d, field)
			}
			t.link(d, "targetService", r, "forwardingRules")
			t.linkEach(d, "natSubnets", r, "subnetworks")
			for _, consumer := range d.children("consumerAcceptLists") {
				t.link(consumer, "networkUrl", r.inGlobal(), "networks")
			}
			d["producerForwardingRule"] = d["targetService"]
			d.defaults(doc{"enableProxyProtocol": false, "reconcileConnections": false, "propagatedConnectionLimit": 250})
		},
	}
}
