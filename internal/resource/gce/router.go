package gce

import (
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func router(v schema.Version) schema.Type {
	network := networkLink(schema.Replace)
	network.Required = v.Before("7.8")
	return schema.Type{
		Name: "google_compute_router", Noun: "router", Collection: "routers", Scope: "regions",
		Role: schema.NetworkFitting, Foreign: madeByGKE,
		Fields: []schema.Field{
			network,
			{Name: "description"},
			{Name: "encrypted_interconnect_router", Since: "4.0", Kind: schema.Bool, Action: schema.Replace},
			{Name: "ncc_gateway", Since: "7.43", Same: sameNameOrPath, Action: schema.Replace},
			{Name: "bgp", Kind: schema.Blocks, NotEmpty: true, Fields: []schema.Field{
				{Name: "asn", Kind: schema.Number, Required: true},
				{Name: "advertise_mode", Default: value.String("DEFAULT")},
				{Name: "advertised_groups", Kind: schema.List},
				keepalive(v),
				{Name: "identifier_range", Since: "5.30", Computed: true},
				advertisedRanges(v),
			}},
			{Name: "md5_authentication_keys", Since: "6.28", Kind: schema.Blocks, WriteOnly: true, Fields: []schema.Field{
				{Name: "name", Required: true},
				{Name: "key", Required: true, Secret: true},
			}},
			resourceManagerTags("7.7", schema.Update),
			deletionPolicy(),
			creationTime(),
		},
	}
}

func keepalive(v schema.Version) schema.Field {
	field := schema.Field{Name: "keepalive_interval", Since: "4.13", Kind: schema.Number, Default: value.Int(20)}
	if v.Since("7.41") {
		field.Read = func(s schema.Source) value.Value { return s.API.Attr("keepaliveInterval").Or(field.Default) }
	}
	mayBeMissing(&field)
	return field
}

func advertisedRanges(v schema.Version) schema.Field {
	field := schema.Field{Name: "advertised_ip_ranges", Kind: schema.BlockSet, Disrupts: true, Fields: []schema.Field{
		{Name: "range", Required: true},
		{Name: "description"},
	}}
	if v.Before("7.0") {
		field.Kind, field.Key, field.SortsNew = schema.Blocks, keySince(v, "5.32", "range"), true
	}
	return field
}
