package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func router(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_router", Noun: "router", Collection: "routers", Scope: "regions",
		Role: schema.NetworkFitting, Foreign: madeByGKE,
		Fields: []schema.Field{
			networkLink(),
			{Name: "ncc_gateway", Same: sameNameOrPath},
			{Name: "bgp", NotEmpty: true, Fields: []schema.Field{keepalive(v), advertisedRanges(v)}},
			{Name: "md5_authentication_keys", WriteOnly: true, Fields: []schema.Field{{Name: "key", Secret: true}}},
			creationTime(),
		},
	}
}

func keepalive(v schema.Version) schema.Field {
	return schema.Field{Name: "keepalive_interval", Amend: func(field *schema.Field) {
		if usual := field.Default; v.Since("7.41") {
			field.Read = func(s schema.Source) value.Value { return s.API.Attr("keepaliveInterval").Or(usual) }
		}
		mayBeMissing(field)
	}}
}

func advertisedRanges(v schema.Version) schema.Field {
	return schema.Field{Name: "advertised_ip_ranges", Disrupts: true, Amend: func(field *schema.Field) {
		if field.Kind == schema.Blocks {
			field.Key, field.SortsNew = keySince(v, "5.32", "range"), true
		}
	}}
}
