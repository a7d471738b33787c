package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func routerInterface(v schema.Version) schema.Type {
	place := inRouter("interfaces", "{place}/{owner}/{key}")
	if v.Since("4.64") {
		place.importID = "{project}/{place}/{owner}/{key}"
	}
	t := place.complete(schema.Type{
		Name: "google_compute_router_interface", Noun: "router interface", Foreign: isManagedByAttachment,
		Fields: []schema.Field{
			{Name: "region", Declare: schema.Always, Read: placeOfOwner},
			{Name: "vpn_tunnel", API: "linkedVpnTunnel", Same: sameNameOrPath, Link: schema.NameOrPath},
			{Name: "interconnect_attachment", API: "linkedInterconnectAttachment", Same: sameNameOrPath, Link: schema.NameOrPath},
			link("subnetwork", schema.Path),
			{Name: "ip_range", Declare: func(c schema.Change) bool { return c.Block.Live.Attr("subnetwork").IsEmpty() }},
			{Name: "ip_version", Declare: schema.Unless("IPV4")},
		},
	})
	schema.Find(t.Fields, "router").Same = nil
	return t
}

// isManagedByAttachment holds for what Partner Interconnect sets up on a router.
func isManagedByAttachment(part cloud.Object, _ *cloud.Index) bool {
	return part.API.Attr("managementType").Text() == "MANAGED_BY_ATTACHMENT"
}
