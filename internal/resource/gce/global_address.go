package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func globalAddress(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_global_address", Noun: "static address", Role: schema.Address, Collection: "addresses", Scope: "global",
		AtRisk: releasedAddress, Foreign: isServiceAddress,
		Gcloud: schema.Gcloud{Global: true, Updates: []schema.Setter{setLabels}},
		// A plan hides this default.
		Fields: append(anyAddressFields(), schema.Field{Name: "address_type", Default: value.String("EXTERNAL"), Same: emptyOr("EXTERNAL")}),
	}
}
