package gce

import "gcedrift/internal/resource/schema"

func routerNAT(v schema.Version) schema.Type {
	links := func(name string) schema.Field {
		return schema.Field{Name: name, Same: sameNameOrPath, Link: schema.NameOrPath, Declare: schema.Always, Disrupts: true}
	}
	subnets := func(name, api string) schema.Field {
		return schema.Field{Name: name, API: api, Disrupts: true, Fields: []schema.Field{
			links("name"), {Name: "source_ip_ranges_to_nat", Disrupts: true}, {Name: "secondary_ip_range_names", Disrupts: true},
		}}
	}
	initial := links("initial_nat_ips")
	initial.WriteOnly = true
	return inRouter("nats", "{project}/{place}/{owner}/{key}").complete(schema.Type{
		Name: "google_compute_router_nat", Noun: "NAT gateway", Role: schema.NetworkFitting, Foreign: withForeignOwner,
		Fields: []schema.Field{
			{Name: "nat_ip_allocate_option", Disrupts: true},
			{Name: "source_subnetwork_ip_ranges_to_nat", Disrupts: true},
			links("nat_ips"), links("drain_nat_ips"), initial,
			subnets("subnetwork", "subnetworks"), subnets("nat64_subnetwork", "nat64Subnetworks"),
			{Name: "min_ports_per_vm", Declare: schema.Always},
			{Name: "enable_dynamic_port_allocation", Declare: schema.Always},
			{Name: "enable_endpoint_independent_mapping", Declare: schema.Always},
			{Name: "endpoint_types", Declare: func(c schema.Change) bool { return c.Live.Index(0).Text() != "ENDPOINT_TYPE_VM" }},
			{Name: "auto_network_tier", WriteOnly: v.Since("6.40"), Declare: schema.Unless("PREMIUM")},
			defaulted("udp_idle_timeout_sec"), defaulted("icmp_idle_timeout_sec"), defaulted("tcp_established_idle_timeout_sec"),
			defaulted("tcp_transitory_idle_timeout_sec"), defaulted("tcp_time_wait_timeout_sec"),
			{Name: "log_config", NotEmpty: true},
			{Name: "rules", Disrupts: true, Fields: []schema.Field{{Name: "action", NotEmpty: true, Fields: []schema.Field{
				links("source_nat_active_ips"), links("source_nat_drain_ips"), links("source_nat_active_ranges"), links("source_nat_drain_ranges"),
			}}}},
		},
	})
}

func inRouter(list, stateID string) nested {
	return nested{collection: "routers", scope: "regions", owner: "router", segment: list, keys: []string{"name"}, stateID: stateID}
}
