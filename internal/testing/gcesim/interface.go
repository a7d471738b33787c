package gcesim

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

func (t *tx) connectInterfaces(r ref, d doc) {
	nics := d.children("networkInterfaces")
	t.require(len(nics) > 0, "Invalid value for field 'resource.networkInterfaces': ''. At least one network interface is required.")
	for i, nic := range nics {
		nic.merge(doc{"kind": "compute#networkInterface", "name": fmt.Sprintf("nic%d", i)})
		nic.defaults(doc{"stackType": "IPV4_ONLY"})
		t.connect(r, nic)
		t.require(len(nic.list("accessConfigs")) < 2, "At most one access config is supported.")
		for _, access := range nic.children("accessConfigs") {
			t.grantAccess(r, d, access)
		}
	}
}

// connect puts an interface on its subnetwork and gives it an internal address.
func (t *tx) connect(r ref, nic doc) {
	subnet := t.chooseSubnetwork(r, nic)
	if t.err != nil {
		return
	}
	nic["network"], nic["subnetwork"] = subnet["network"], subnet["selfLink"]
	nic["networkIP"] = t.internalIP(subnet, t.literalIP(r, nic.str("networkIP")))
	t.useIP(r, ip{nic.str("network"), nic.str("networkIP")})
	t.allocateAliases(subnet, nic)
	t.assignIPv6(subnet, nic)
}

// allocateAliases turns a request for a size, such as "/28", into a range. Ranges
// are cut from the top, away from the addresses that VMs get.
func (t *tx) allocateAliases(subnet, nic doc) {
	for _, alias := range nic.children("aliasIpRanges") {
		pool, name := subnet, alias.str("subnetworkRangeName")
		if name != "" {
			pool = subnet.find("secondaryIpRanges", "rangeName", name)
			t.require(pool != nil, "The subnetwork '%s' has no secondary range '%s'.", subnet.str("name"), name)
		}
		size, sized := strings.CutPrefix(alias.str("ipCidrRange"), "/")
		if !sized || t.err != nil {
			continue
		}
		prefix := t.parseRange(pool.str("ipCidrRange"))
		bits, _ := strconv.Atoi(size)
		if t.require(bits > prefix.Bits() && bits <= 32, "Invalid alias range size '/%s'.", size); t.err != nil {
			return
		}
		counter, width := "aliases "+subnet.str("selfLink")+" "+name, 1<<(32-bits)
		t.store.counters[counter] = (max(t.store.counters[counter], 2)+width-1)/width*width + width
		offset := 1<<(32-prefix.Bits()) - t.store.counters[counter]
		t.require(offset >= 0, "IP space of '%s' is exhausted.", prefix)
		alias["ipCidrRange"] = netip.PrefixFrom(offsetIP(prefix.Addr(), offset), bits).String()
	}
}

func (t *tx) chooseSubnetwork(r ref, nic doc) doc {
	nic.tidy()
	network := r.inGlobal().resolve("networks", nic.str("network"))
	if nic.has("subnetwork") {
		s := r.inRegion().resolve("subnetworks", nic.str("subnetwork"))
		subnet := t.view(s)
		t.require(s.scope == r.inRegion().scope, "The subnetwork '%s' is not in the region of '%s'.", s, r)
		t.require(!nic.has("network") || subnet.str("network") == network.link(), "The subnetwork '%s' does not belong to '%s'.", s, network)
		return subnet
	}
	if network.name == "" {
		network.name = "default"
	}
	t.existing(network)
	auto := ref{network.project, r.inRegion().scope, "subnetworks", network.name}
	t.require(t.exists(auto), "A subnetwork must be specified for '%s', which is in custom subnet mode.", network)
	return t.view(auto)
}

func (t *tx) grantAccess(r ref, instance, access doc) {
	access.tidy().defaults(doc{"name": "external-nat", "type": "ONE_TO_ONE_NAT", "networkTier": "PREMIUM"})
	access["kind"] = "compute#accessConfig"
	if !access.has("natIP") {
		if instance.str("status") == running {
			access["natIP"] = t.newExternalIP()
		}
		return
	}
	external := ip{address: access.str("natIP")}
	holder, reserved := t.store.claims[reservedClaim(external)]
	t.require(reserved && holder.scope == r.inRegion().scope, "The specified external IP address '%s' was not found in region '%s'.", external.address, r.inRegion().scope)
	t.useIP(r, external)
}

func accessConfigs(instance doc) []doc {
	var all []doc
	for _, nic := range instance.children("networkInterfaces") {
		all = append(all, nic.children("accessConfigs")...)
	}
	return all
}

func interfaceIPs(nic doc) []ip {
	ips := []ip{{nic.str("network"), nic.str("networkIP")}}
	for _, access := range nic.children("accessConfigs") {
		if access.has("natIP") {
			ips = append(ips, ip{address: access.str("natIP")})
		}
	}
	return ips
}

func (t *tx) nic(c *call, d doc) doc {
	nic := d.find("networkInterfaces", "name", c.query.Get("networkInterface"))
	if nic == nil {
		t.fail(invalid("Invalid value for field 'networkInterface': '%s'.", c.query.Get("networkInterface")))
		return doc{}
	}
	return nic
}

func addAccessConfig(t *tx, c *call, d doc) {
	nic := t.nic(c, d)
	t.require(!nic.has("accessConfigs"), "At most one access config is supported.")
	t.grantAccess(c.ref, d, c.body)
	nic.add("accessConfigs", c.body)
}

func deleteAccessConfig(t *tx, c *call, d doc) {
	nic, name := t.nic(c, d), c.query.Get("accessConfig")
	access := nic.find("accessConfigs", "name", name)
	t.require(access != nil, "Invalid value for field 'accessConfig': '%s'. The interface has no such access config.", name)
	t.releaseIP(ip{address: access.str("natIP")})
	nic.drop("accessConfigs")
}

func updateAccessConfig(t *tx, c *call, d doc) {
	configs := t.nic(c, d).children("accessConfigs")
	t.require(len(configs) > 0, "The interface has no access config.")
	for _, access := range configs {
		access.take(c.body, "setPublicPtr", "publicPtrDomainName")
		if c.body.has("networkTier") {
			access.take(c.body, "networkTier")
		}
	}
}

func updateNetworkInterface(t *tx, c *call, d doc) {
	nic := t.nic(c, d)
	t.checkFingerprint(c.body.str("fingerprint"), nic.str("fingerprint"))
	for _, key := range []string{"aliasIpRanges", "stackType", "igmpQuery", "ipv6AccessConfigs", "ipv6Address", "internalIpv6PrefixLength"} {
		if value, sent := c.body[key]; sent {
			nic[key] = value
		}
	}
	wanted := doc{}
	wanted.take(c.body, "network", "subnetwork", "networkIP")
	if !wanted.tidy().has("network") && !wanted.has("subnetwork") {
		wanted.take(nic, "subnetwork")
	}
	subnet := t.chooseSubnetwork(c.ref, wanted)
	if subnet.str("selfLink") == nic.str("subnetwork") && (!wanted.has("networkIP") || wanted.str("networkIP") == nic.str("networkIP")) {
		t.allocateAliases(subnet, nic)
		t.assignIPv6(subnet, nic)
		return
	}
	t.requireStatus(c, d, terminated)
	t.releaseIP(ip{nic.str("network"), nic.str("networkIP")})
	nic.take(wanted, "network", "subnetwork", "networkIP")
	t.connect(c.ref, nic)
}
