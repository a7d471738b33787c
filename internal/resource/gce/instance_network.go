package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func networkInterface(v schema.Version) schema.Field {
	rewire := v.ReplacesBefore("3.42", schema.Stop)
	return schema.Field{Name: "network_interface", Kind: schema.Blocks, API: "networkInterfaces", Required: true, Action: schema.Replace, Fields: []schema.Field{
		{Name: "network", Computed: true, Same: sameNameOrPath, Link: schema.NameOrPath, Action: rewire, Declare: usesAutoSubnet},
		{Name: "subnetwork", Computed: true, Same: sameNameOrPath, Link: schema.NameOrPath, Action: rewire,
			Declare: func(c schema.Change) bool { return !usesAutoSubnet(c) }},
		{Name: "subnetwork_project", API: "subnetwork", Computed: true, Unreported: true, Action: rewire,
			Convert: func(link string) string { return cloud.ParseID(link).Project },
			Endless: either(overruledBy("subnetwork", at("subnetwork"), projectIn), because(otherSpelling, func(c schema.Change) bool {
				return isProject(c.Cloud, c.Config.Text(), c.Live.Text())
			}))},
		{Name: "network_ip", API: "networkIP", Computed: true, Declare: isReservedAddress, ActionOf: addressChange(v),
			Endless: either(addressByLink, because(noUpdate, func(c schema.Change) bool {
				return isKeptVM(c) && addressChange(v)(c) == schema.Update
			}))},
		{Name: "network_attachment", Since: "6.24", Convert: cloud.Relative, Computed: true, Same: sameNameOrPath, Link: schema.Path, Action: schema.Replace, Declare: schema.Always},
		{Name: "nic_type", Since: "3.60", Action: schema.Replace},
		{Name: "queue_count", Since: "4.2", Kind: schema.Number, Action: schema.Replace},
		{Name: "vlan", Since: "7.19", Kind: schema.Number, Action: schema.Replace},
		{Name: "stack_type", Since: "3.88", Computed: true, Declare: schema.Unless("IPV4_ONLY"), Endless: neverUpdatedBefore(v, "5.18")},
		{Name: "igmp_query", Since: "7.17", Computed: true},
		{Name: "ipv6_address", Since: "4.83", Computed: true, Same: sameAddress, Declare: isReservedAddress},
		{Name: "internal_ipv6_prefix_length", Since: "4.83", Kind: schema.Number, Read: readSince(v, "6.25"), Computed: true},
		{Name: "name", Output: true, Unreported: true},
		accessConfig(),
		{Name: "alias_ip_range", Kind: schema.Blocks, API: "aliasIpRanges", Key: keySince(v, "5.41", "ip_cidr_range"), SortsNew: true, Fields: []schema.Field{
			spelledAs(sameHosts, schema.Field{Name: "ip_cidr_range", Required: true, Same: func(config, state string) bool {
				return strings.HasPrefix(config, "/") && strings.HasSuffix(state, config)
			}}),
			{Name: "subnetwork_range_name"},
		}},
		{Name: "ipv6_access_config", Since: "3.88", Kind: schema.Blocks, API: "ipv6AccessConfigs", Warn: warnOfNew(externalAddressWarning), Fields: []schema.Field{
			{Name: "network_tier", Required: true, Endless: neverUpdated},
			{Name: "public_ptr_domain_name", Endless: neverUpdated},
			{Name: "external_ipv6", Read: readSince(v, "4.29"), Output: v.Before("4.77"), Computed: true, Same: sameAddress, Action: schema.Replace,
				Declare: isReservedAddress, Ephemeral: isEphemeralAddress},
			{Name: "external_ipv6_prefix_length", Output: v.Before("4.77"), Computed: true, Unreported: true, Action: schema.Replace},
			{Name: "name", Since: "4.77", Computed: true, Action: schema.Replace},
		}},
	}}
}

const externalAddressWarning = "the VM has gained an external address; check that it should be reachable from the internet"

func accessConfig() schema.Field {
	return schema.Field{
		Name: "access_config", Kind: schema.Blocks, API: "accessConfigs", Disrupts: true, Warn: warnOfNew(externalAddressWarning),
		Fields: []schema.Field{
			{Name: "nat_ip", API: "natIP", Computed: true, Disrupts: true, Declare: isReservedAddress, Ephemeral: isEphemeralAddress},
			{Name: "network_tier", Computed: true, Declare: schema.Unless("PREMIUM")},
			{Name: "public_ptr_domain_name", Read: func(s schema.Source) value.Value {
				if !s.API.Attr("setPublicPtr").True() {
					return value.Null
				}
				return s.API.Attr("publicPtrDomainName")
			}},
		},
	}
}

func usesAutoSubnet(c schema.Change) bool {
	network, subnet := c.Block.Live.Attr("network").Text(), c.Block.Live.Attr("subnetwork").Text()
	return subnet == "" || (cloud.Name(network) == cloud.Name(subnet) && c.Cloud.Get(network).Attr("autoCreateSubnetworks").True())
}

// addressChange is what a new internal address does. Before 5.43 the provider
// takes a network's bare name for a change of network, and so spares the VM;
// every release does while the address is not known yet.
func addressChange(v schema.Version) func(schema.Change) schema.Action {
	return func(c schema.Change) schema.Action {
		seemsChanged := func(name string) bool {
			config := c.Block.Config.Attr(name).Text()
			return config != "" && config != c.Block.Live.Attr(name).Text()
		}
		switch {
		case v.Before("3.44"):
			return schema.Replace
		case changesNetwork(c.Block):
			return schema.Stop
		case v.Before("5.43") && (seemsChanged("network") || seemsChanged("subnetwork")), c.Config.IsAfterApply():
			return schema.Update
		default:
			return schema.Replace
		}
	}
}

func changesNetwork(nic schema.Values) bool {
	for _, name := range []string{"network", "subnetwork", "subnetwork_project"} {
		config, live := nic.Config.Attr(name), nic.Live.Attr(name).Text()
		if !config.IsEmpty() && config.Text() != live && !sameNameOrPath(config.Text(), live) {
			return true
		}
	}
	return false
}

type reservation struct{ project, address string }

var reservations = cloud.Derived[map[reservation]string]{Build: func(live *cloud.Index) map[reservation]string {
	reserved := map[reservation]string{}
	for _, id := range live.IDs("addresses") {
		reserved[reservation{cloud.ParseID(id).Project, canonicalAddress(live.Get(id).Attr("address").Text())}] = id
	}
	return reserved
}}

// ReservationOf is the id of the static address that holds an IP address in a
// project, or "" if that is ephemeral.
func ReservationOf(live *cloud.Index, project, address string) string {
	return reservations.Of(live)[reservation{project, canonicalAddress(address)}]
}

func isReservedAddress(c schema.Change) bool {
	return ReservationOf(c.Cloud, cloud.ParseID(c.ID).Project, c.Live.Text()) != ""
}

func isEphemeralAddress(c schema.Change) bool { return !isReservedAddress(c) }
