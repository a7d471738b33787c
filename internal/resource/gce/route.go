package gce

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func route(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_route", Noun: "route", Collection: "routes", Scope: "global",
		Role: schema.NetworkFitting, Foreign: isGeneratedRoute,
		Fields: []schema.Field{
			networkLink(),
			spelledAs(sameHosts, schema.Field{Name: "dest_range"}),
			{Name: "next_hop_gateway", Same: sameNameOrPath, Link: schema.BareName, Instead: hopByAddress},
			{Name: "next_hop_instance", Convert: cloud.Relative, Same: sameNameOrPath, Link: schema.Path, Instead: hopByAddress},
			{Name: "next_hop_instance_zone", Unreported: true, Read: nextHopZone,
				Endless: overruledBy("next_hop_instance", at("next_hop_instance"), placeIn)},
			{Name: "next_hop_ip", Declare: isOnlyHop},
			{Name: "next_hop_vpn_tunnel", Same: sameNameOrPath, Link: schema.Path, Instead: hopByAddress},
			{Name: "next_hop_ilb", Same: sameNameOrPath, Instead: hopByAddress},
		},
	}
}

func nextHopZone(s schema.Source) value.Value {
	if zone := cloud.ParseID(s.API.Attr("nextHopInstance").Text()).Place; zone != "" {
		return value.String(zone)
	}
	return s.Prior.Attr("next_hop_instance_zone")
}

// isOnlyHop fails for the address that the API reports beside a load balancer.
func isOnlyHop(c schema.Change) bool {
	return c.Block.Live.Attr("next_hop_ilb").IsEmpty() && c.Block.Live.Attr("next_hop_instance").IsEmpty()
}

// hopByAddress keeps a route from being left with no hop. No plan asks for
// next_hop_ip, since omitting it accepts any value.
func hopByAddress(c schema.Change) string {
	if isOnlyHop(c) && !c.Block.Live.Attr("next_hop_ip").IsEmpty() {
		return "next_hop_ip"
	}
	return ""
}

// isGeneratedRoute holds for the routes of subnets, peerings, BGP and clusters,
// and for a network's own default route.
func isGeneratedRoute(route cloud.Object, _ *cloud.Index) bool {
	has := func(field string) bool { return !route.API.Attr(field).IsEmpty() }
	return isGKEs(route) || hasPrefix(cloud.Name(route.ID), "default-route-", "peering-route-") ||
		slices.ContainsFunc([]string{"nextHopNetwork", "nextHopPeering", "nextHopHub"}, has) ||
		(has("routeType") && route.API.Attr("routeType").Text() != "STATIC") ||
		route.API.Attr("description").Text() == "k8s-node-route"
}
