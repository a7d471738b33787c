package gce

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func address(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_address", Noun: "static address", Role: schema.Address, Collection: "addresses", Scope: "regions",
		NumericID: "address_id", AtRisk: releasedAddress, Foreign: isServiceAddress,
		Gcloud: schema.Gcloud{Updates: []schema.Setter{setLabels}},
		Fields: append(immutable(
			ipAddress(),
			schema.Field{Name: "address_type", Default: value.String("EXTERNAL"),
				Read: func(s schema.Source) value.Value { return s.API.Attr("addressType").Or(value.String("EXTERNAL")) }},
			schema.Field{Name: "description"},
			schema.Field{Name: "purpose", Computed: true, Declare: schema.Unless("GCE_ENDPOINT")},
			schema.Field{Name: "network_tier", Computed: true, Declare: schema.Unless("PREMIUM")},
			schema.Field{Name: "network", Since: "3.72", Same: sameNameOrPath, Link: schema.NameOrPath},
			schema.Field{Name: "subnetwork", Computed: true, Same: sameNameOrPath, Link: schema.NameOrPath, Declare: schema.Always},
			prefixLength(v, "3.72"),
			schema.Field{Name: "ip_version", Since: "4.77", Same: emptyOr("IPV4")},
			schema.Field{Name: "ipv6_endpoint_type", Since: "4.77"},
			schema.Field{Name: "ip_collection", Since: "7.17", Same: samePath, Link: schema.Path},
		),
			labelsSince(v, "5.2"),
			deletionPolicy(),
			schema.Field{Name: "address_id", Since: "7.32", API: "id", Output: true, Unreported: true},
			schema.Field{Name: "users", Kind: schema.List, Output: true, Unreported: true},
			creationTime(),
		),
	}
}

// ipAddress is written down only where it can be asked for: Google picks external ones.
func ipAddress() schema.Field {
	return schema.Field{Name: "address", Computed: true, Declare: isInternal}
}

func prefixLength(v schema.Version, since string) schema.Field {
	return schema.Field{Name: "prefix_length", Since: since, Kind: schema.Number, Computed: v.Since("4.77"), Declare: isInternal}
}

func isInternal(c schema.Change) bool { return c.Block.Live.Attr("address_type").Text() == "INTERNAL" }

func releasedAddress(address cloud.Object) []string {
	if address.API.Attr("addressType").Text() == "INTERNAL" {
		return nil
	}
	return []string{"external address " + address.API.Attr("address").Text() + ", which cannot be had again once released"}
}

// isServiceAddress holds for what Cloud NAT, Cloud Run and Cloud DNS reserve.
func isServiceAddress(address cloud.Object, _ *cloud.Index) bool {
	return isGKEs(address) || slices.Contains([]string{"NAT_AUTO", "SERVERLESS", "DNS_RESOLVER"}, address.API.Attr("purpose").Text())
}
