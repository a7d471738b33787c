package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func networkInterface(v schema.Version) schema.Field {
	return schema.Field{Name: "network_interface", API: "networkInterfaces", Fields: []schema.Field{
		{Name: "network", Same: sameNameOrPath, Link: schema.NameOrPath, Action: schema.Stop, Declare: usesAutoSubnet},
		{Name: "subnetwork", Same: sameNameOrPath, Link: schema.NameOrPath, Action: schema.Stop,
			Declare: func(c schema.Change) bool { return !usesAutoSubnet(c) }},
		{Name: "subnetwork_project", API: "subnetwork", Unreported: true, Action: schema.Stop,
			Convert: func(link string) string { return cloud.ParseID(link).Project },
			Endless: either(overruledBy("subnetwork", at("subnetwork"), projectIn), because(otherSpelling, func(c schema.Change) bool {
				return isProject(c.Cloud, c.Config.Text(), c.Live.Text())
			}))},
		{Name: "network_ip", API: "networkIP", Declare: isReservedAddress, ActionOf: addressChange(v),
			Endless: either(addressByLink, because(noUpdate, func(c schema.Change) bool {
				return isKeptVM(c) && addressChange(v)(c) == schema.Update
			}))},
		{Name: "network_attachment", Convert: cloud.Relative, Same: sameNameOrPath, Link: schema.Path, Declare: schema.Always},
		{Name: "stack_type", Declare: schema.Unless("IPV4_ONLY"), Endless: neverUpdatedBefore(v, "5.18")},
		{Name: "ipv6_address", Same: sameAddress, Declare: isReservedAddress},
		{Name: "internal_ipv6_prefix_length", Read: readSince(v, "6.25")},
		output("name", ""),
		accessConfig(),
		{Name: "alias_ip_range", API: "aliasIpRanges", Key: keySince(v, "5.41", "ip_cidr_range"), SortsNew: true, Fields: []schema.Field{
			spelledAs(sameHosts, schema.Field{Name: "ip_cidr_range", Same: func(config, state string) bool {
				return strings.HasPrefix(config, "/") && strings.HasSuffix(state, config)
			}}),
		}},
		{Name: "ipv6_access_config", API: "ipv6AccessConfigs", Warn: warnOfNew(externalAddressWarning), Fields: []schema.Field{
			{Name: "network_tier", Endless: neverUpdated},
			{Name: "public_ptr_domain_name", Endless: neverUpdated},
			{Name: "external_ipv6", Read: readSince(v, "4.29"), Same: sameAddress, Declare: isReservedAddress, Ephemeral: isEphemeralAddress},
			{Name: "external_ipv6_prefix_length", Unreported: true},
			{Name: "name"},
		}},
	}}
}

const externalAddressWarning = "the VM has gained an external address; check that it should be reachable from the internet"

func accessConfig() schema.Field {
	return schema.Field{
		Name: "access_config", API: "accessConfigs", Disrupts: true, Warn: warnOfNew(externalAddressWarning),
		Fields: []schema.Field{
			{Name: "nat_ip", API: "natIP", Disrupts: true, Declare: isReservedAddress, Ephemeral: isEphemeralAddress},
			{Name: "network_tier", Declare: schema.Unless("PREMIUM")},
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
