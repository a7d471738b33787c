package gce

import "gcedrift/internal/resource/schema"

func serviceAttachment(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_service_attachment", Noun: "service attachment", Collection: "serviceAttachments", Scope: "regions",
		Foreign: madeByGKE, Amend: generated,
		Fields: []schema.Field{
			{Name: "target_service", Same: sameNameOrPath, Link: schema.Path, Disrupts: true},
			{Name: "nat_subnets", Same: sameNameOrPath, Link: schema.NameOrPath, Disrupts: true},
			{Name: "consumer_accept_lists", Disrupts: true, Fields: []schema.Field{
				{Name: "network_url", Same: samePath, Link: schema.URL},
				{Name: "endpoint_url", Same: samePath},
			}},
			{Name: "propagated_connection_limit", Declare: schema.Unless("250")},
			{Name: "send_propagated_connection_limit_if_zero", WriteOnly: true},
			{Name: "show_nat_ips", WriteOnly: true},
		},
	}
}
