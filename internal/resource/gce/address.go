package gce

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func address(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_address", Noun: "static address", Role: schema.Address, Collection: "addresses", Scope: "regions",
		NumericID: "address_id", AtRisk: releasedAddress, Foreign: isServiceAddress, Identity: addressIdentity(),
		Gcloud: schema.Gcloud{Updates: []schema.Setter{setLabels}},
		Fields: append(anyAddressFields(),
			schema.Field{Name: "address_type", Read: readOr("addressType", "EXTERNAL")},
			schema.Field{Name: "purpose", Declare: schema.Unless("GCE_ENDPOINT")},
			schema.Field{Name: "network_tier", Declare: schema.Unless("PREMIUM")},
			schema.Field{Name: "subnetwork", Same: sameNameOrPath, Link: schema.NameOrPath, Declare: schema.Always},
			schema.Field{Name: "ip_collection", Same: samePath, Link: schema.Path},
			output("address_id", "id"),
			output("users", ""),
		),
	}
}

// anyAddressFields are what regional and global addresses share.
func anyAddressFields() []schema.Field {
	return []schema.Field{
		// An address is written down only where it can be asked for: Google picks external ones.
		{Name: "address", Declare: isInternal},
		{Name: "prefix_length", Declare: isInternal},
		{Name: "ip_version", Same: emptyOr("IPV4")},
		networkLink(),
		creationTime(),
	}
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
