package gcesim

import "fmt"

// ipv6PrefixLength is the size of the range that an interface gets.
const ipv6PrefixLength = 96

// assignIPv6 gives an interface the IPv6 ranges that it did not choose itself.
func (t *tx) assignIPv6(subnet, nic doc) {
	if nic.str("stackType") == "IPV4_ONLY" {
		nic.drop("ipv6AccessConfigs", "ipv6AccessType", "ipv6Address", "internalIpv6PrefixLength")
		return
	}
	nic.take(subnet, "ipv6AccessType")
	if subnet.str("ipv6AccessType") == "INTERNAL" {
		nic.defaults(doc{"ipv6Address": t.newIPv6("fd20:0"), "internalIpv6PrefixLength": ipv6PrefixLength})
	}
	for _, access := range nic.children("ipv6AccessConfigs") {
		access.defaults(doc{
			"kind": "compute#accessConfig", "name": "external-ipv6", "type": "DIRECT_IPV6", "networkTier": "PREMIUM",
			"externalIpv6": t.newIPv6("2001:db8"), "externalIpv6PrefixLength": ipv6PrefixLength,
		})
	}
}

func (t *tx) newIPv6(prefix string) string {
	t.store.counters["ipv6"]++
	n := t.store.counters["ipv6"]
	return fmt.Sprintf("%s:0:0:%x:%x:0:0", prefix, n>>16, n&0xffff)
}
