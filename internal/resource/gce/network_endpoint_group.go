package gce

import "gcedrift/internal/resource/schema"

func endpointGroup(v schema.Version) schema.Type {
	t := anyEndpointGroup("google_compute_network_endpoint_group", "zones")
	schema.Find(t.Fields, "subnetwork").SuppressDiff = func(c schema.Change) bool { return v.Since("4.0") && c.Config.IsEmpty() }
	return t
}

func regionEndpointGroup(schema.Version) schema.Type {
	return anyEndpointGroup("google_compute_region_network_endpoint_group", "regions")
}

func globalEndpointGroup(schema.Version) schema.Type {
	return anyEndpointGroup("google_compute_global_network_endpoint_group", "global")
}

func anyEndpointGroup(name, scope string) schema.Type {
	return schema.Type{
		Name: name, Noun: "endpoint group", Collection: "networkEndpointGroups", Scope: scope, Foreign: madeByGKE,
		Role: schema.Backend, Gcloud: schema.Gcloud{Global: true},
		Fields: []schema.Field{
			networkLink(),
			link("subnetwork", schema.NameOrPath),
			{Name: "psc_data", Fields: []schema.Field{{Name: "producer_port", WriteOnly: true}}},
			output("generated_id", "id"),
			output("size", ""),
		},
		Amend: func(fields []schema.Field) {
			generated(fields)
			// An empty block stands for the default service.
			if appEngine := schema.Find(fields, "app_engine"); appEngine != nil {
				appEngine.NotEmpty = false
			}
		},
	}
}
