package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func routerPeer(schema.Version) schema.Type {
	return inRouter("bgpPeers", "projects/{project}/regions/{place}/routers/{owner}/{key}").complete(schema.Type{
		Name: "google_compute_router_peer", Noun: "BGP peer", Foreign: isManagedByAttachment,
		Fields: []schema.Field{
			{Name: "interface", API: "interfaceName", Link: schema.BareName, Resolve: func(name string, router cloud.ID) cloud.ID {
				router.Name += "/interfaces/" + name
				return router
			}},
			{Name: "peer_asn", Disrupts: true},
			{Name: "peer_ip_address", Declare: schema.Always, Disrupts: true},
			{Name: "enable", Disrupts: true, Read: func(s schema.Source) value.Value {
				return value.Bool(!strings.EqualFold(s.API.Attr("enable").Text(), "false"))
			}},
			defaulted("advertise_mode"),
			{Name: "advertised_groups", Disrupts: true},
			{Name: "advertised_ip_ranges", Disrupts: true},
			{Name: "custom_learned_ip_ranges", Disrupts: true},
			{Name: "zero_advertised_route_priority", WriteOnly: true},
			{Name: "zero_custom_learned_route_priority", WriteOnly: true},
			{Name: "ipv6_nexthop_address", Same: sameAddress},
			{Name: "peer_ipv6_nexthop_address", Same: sameAddress},
			link("router_appliance_instance", schema.Path),
			{Name: "bfd", NotEmpty: true, Declare: func(c schema.Change) bool {
				return c.Live.Get("0.session_initialization_mode").Text() != "DISABLED"
			}},
			md5Key(),
		},
	})
}

// md5Key has only its name in the API. A refresh keeps the key that the state has.
func md5Key() schema.Field {
	return schema.Field{
		Name: "md5_authentication_key", Disrupts: true,
		Read: func(s schema.Source) value.Value {
			if name := s.API.Attr("md5AuthenticationKeyName"); !name.IsNull() {
				return value.Null.With("name", name)
			}
			return value.Null
		},
		Fields: []schema.Field{{Name: "key", Secret: true, Read: func(s schema.Source) value.Value { return s.Prior.Attr("key") }}},
	}
}
