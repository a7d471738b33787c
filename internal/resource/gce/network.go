package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func network(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_network", Noun: "network", Role: schema.Network,
		Collection: "networks", Scope: "global", NumericID: "numeric_id",
		Foreign: func(network cloud.Object, _ *cloud.Index) bool { return cloud.Name(network.ID) == defaultNetwork },
		Gcloud: schema.Gcloud{Updates: []schema.Setter{
			setChoice("routing_mode", "--bgp-routing-mode").Alone(),
			schema.SetThrough(schema.SetMTU, "mtu").Unremovable(),
			setText("network_firewall_policy_enforcement_order", "--network-firewall-policy-enforcement-order").Unremovable().Alone(),
			schema.NeverSet("auto_create_subnetworks", "a network in custom mode cannot go back to auto mode"),
		}},
		Fields: []schema.Field{
			{Name: "auto_create_subnetworks", Unwanted: becameCustomMode},
			{Name: "routing_mode", API: "routingConfig.routingMode", Declare: schema.Unless("REGIONAL")},
			{Name: "bgp_best_path_selection_mode", API: "routingConfig.bgpBestPathSelectionMode", Declare: schema.Unless("LEGACY")},
			{Name: "bgp_always_compare_med", API: "routingConfig.bgpAlwaysCompareMed", Declare: schema.Unless("false")},
			{Name: "bgp_inter_region_cost", API: "routingConfig.bgpInterRegionCost", Declare: schema.Unless("DEFAULT")},
			{Name: "mtu", Declare: schema.Unless("0", "1460")},
			{Name: "network_profile", Same: sameSince(v, "6.39", samePath)},
			{Name: "delete_default_routes_on_create", WriteOnly: true},
			{Name: "delete_bgp_always_compare_med", WriteOnly: true},
			output("numeric_id", "id"),
		},
	}
}

// becameCustomMode holds after the switch to custom mode, which has no way back.
func becameCustomMode(c schema.Change) bool { return !c.Live.True() }
