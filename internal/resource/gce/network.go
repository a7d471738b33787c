package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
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
			{Name: "description", Action: schema.Replace},
			{Name: "auto_create_subnetworks", Kind: schema.Bool, Default: value.Bool(true), Action: schema.Replace, Unwanted: becameCustomMode},
			{Name: "routing_mode", API: "routingConfig.routingMode", Computed: true, Declare: schema.Unless("REGIONAL")},
			{Name: "bgp_best_path_selection_mode", Since: "6.17", API: "routingConfig.bgpBestPathSelectionMode", Computed: true, Declare: schema.Unless("LEGACY")},
			{Name: "bgp_always_compare_med", Since: "6.17", API: "routingConfig.bgpAlwaysCompareMed", Kind: schema.Bool, Computed: true, Declare: schema.Unless("false")},
			{Name: "bgp_inter_region_cost", Since: "6.17", API: "routingConfig.bgpInterRegionCost", Computed: true, Declare: schema.Unless("DEFAULT")},
			{Name: "mtu", Kind: schema.Number, Computed: true, Action: v.ReplacesBefore("6.37", schema.Update), Declare: schema.Unless("0", "1460")},
			{Name: "enable_ula_internal_ipv6", Since: "4.25", Kind: schema.Bool, Action: v.ReplacesBefore("7.14", schema.Update)},
			{Name: "internal_ipv6_range", Since: "4.25", Computed: true, Action: schema.Replace},
			{Name: "network_firewall_policy_enforcement_order", Since: "4.60", Default: value.String("AFTER_CLASSIC_FIREWALL"), Action: v.ReplacesBefore("4.64", schema.Update)},
			{Name: "network_profile", Since: "6.19", Same: sameSince(v, "6.39", samePath), Action: schema.Replace},
			{Name: "delete_default_routes_on_create", Kind: schema.Bool, WriteOnly: true},
			{Name: "delete_bgp_always_compare_med", Since: "7.13", Kind: schema.Bool, WriteOnly: true},
			resourceManagerTags("6.42", schema.Replace),
			deletionPolicy(),
			{Name: "numeric_id", Since: "5.10", API: "id", Output: true, Unreported: true},
		},
	}
}

// becameCustomMode holds after the switch to custom mode, which has no way back.
func becameCustomMode(c schema.Change) bool { return !c.Live.True() }
