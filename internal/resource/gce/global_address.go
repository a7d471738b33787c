package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func globalAddress(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_global_address", Noun: "static address", Role: schema.Address, Collection: "addresses", Scope: "global",
		AtRisk: releasedAddress, Foreign: isServiceAddress,
		Gcloud: schema.Gcloud{Global: true, Updates: []schema.Setter{setLabels}},
		Fields: append(immutable(
			ipAddress(),
			schema.Field{Name: "address_type", Default: value.String("EXTERNAL"), Same: emptyOr("EXTERNAL")},
			schema.Field{Name: "description"},
			schema.Field{Name: "purpose"},
			schema.Field{Name: "network", Same: sameNameOrPath, Link: schema.NameOrPath},
			prefixLength(v, ""),
			schema.Field{Name: "ip_version", Same: emptyOr("IPV4")},
		), labelsSince(v, "5.38"), deletionPolicy(), creationTime()),
	}
}
