package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func subnetwork(v schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_subnetwork", Noun: "subnet", Collection: "subnetworks", Scope: "regions", Joins: []string{"networks"},
		Role: schema.Network, Foreign: isAutomaticSubnet,
		Gcloud: schema.Gcloud{Group: "networks subnets", Updates: []schema.Setter{
			schema.SetBy("private_ip_google_access", "update", "--enable-private-ip-google-access", schema.AsSwitch).Alone(),
			setText("stack_type", "--stack-type").Unremovable().Alone(),
			schema.SetThrough(schema.SetSecondaryRanges,
				"secondary_ip_range", "secondary_ip_range.range_name", "secondary_ip_range.ip_cidr_range"),
			schema.SetThrough(schema.SetFlowLogs, "log_config.*"),
			schema.NeverSet("ip_cidr_range", "a subnet's range can grow, but never shrink"),
		}},
		Fields: []schema.Field{
			networkLink(schema.Replace),
			{
				Name: "ip_cidr_range", Required: v.Before("6.0"), Computed: v.Since("6.0"), Declare: isNotReserved,
				Unwanted: func(c schema.Change) bool { return rangeHolds(c.Live.Text(), c.Config.Text()) },
				ActionOf: func(c schema.Change) schema.Action {
					if c.Config.IsUnknown() || rangeHolds(c.Config.Text(), c.Live.Text()) {
						return schema.Update
					}
					return schema.Replace
				},
			},
			{Name: "description", Action: schema.Replace},
			{Name: "purpose", Since: "3.83", Computed: true, Action: v.ReplacesBefore("6.25", schema.Update), Declare: schema.Unless("PRIVATE", "PRIVATE_RFC_1918")},
			{Name: "role", Since: "3.83"},
			{Name: "private_ip_google_access", Kind: schema.Bool, Computed: v.Since("4.48"), Declare: schema.Unless("false")},
			{Name: "private_ipv6_google_access", Computed: true, Declare: schema.Unless("DISABLE_GOOGLE_ACCESS")},
			{Name: "stack_type", Since: "3.88", Computed: true, Declare: schema.Unless("IPV4_ONLY")},
			{Name: "ipv6_access_type", Since: "3.88", Action: v.ReplacesBefore("4.47", schema.Update)},
			{Name: "external_ipv6_prefix", Since: "3.88", Output: v.Before("5.7"), Computed: true, Action: schema.Replace},
			{Name: "internal_ipv6_prefix", Since: "4.84", Output: v.Before("7.11"), Computed: true, Same: sameRange, Action: schema.Replace},
			{Name: "reserved_internal_range", Since: "6.0", Same: sameNameOrPath, Action: schema.Replace},
			{Name: "ip_collection", Since: "6.25", Same: sameSince(v, "7.32", sameNameOrPath), Action: v.ReplacesBefore("7.32", schema.Update)},
			{Name: "allow_subnet_cidr_routes_overlap", Since: "7.20", Kind: schema.Bool, Computed: true, Declare: schema.Unless("false")},
			{Name: "resolve_subnet_mask", Since: "7.26", Action: schema.Replace},
			secondaryRanges(v),
			{Name: "send_secondary_ip_range_if_empty", Since: "5.42", Kind: schema.Bool, WriteOnly: true},
			flowLogs(),
			{Name: "enable_flow_logs", Since: "6.26", Until: "7.0", Kind: schema.Bool, Computed: true, Unreported: true, Action: schema.Replace},
			resourceManagerTags("6.45", schema.Replace),
			deletionPolicy(),
			{Name: "gateway_address", Output: true, Unreported: true},
			creationTime(),
		},
	}
}

// secondaryRanges is a list in the schema, but the provider ignores its order.
// Omitting it accepts any ranges, unless send_secondary_ip_range_if_empty is set.
func secondaryRanges(v schema.Version) schema.Field {
	return schema.Field{
		Name: "secondary_ip_range", Kind: schema.BlockSet, API: "secondaryIpRanges", AsAttribute: v.Before("6.0"), Disrupts: true,
		SuppressDiff: func(c schema.Change) bool {
			isOmitted := c.Config.IsNull() || (v.Since("6.0") && c.Config.IsEmpty())
			return !isNew(c) && isOmitted && c.Block.Config.Attr("send_secondary_ip_range_if_empty").IsEmpty()
		},
		Fields: []schema.Field{
			{Name: "range_name", Required: true},
			{Name: "ip_cidr_range", Required: v.Before("6.0"), Computed: v.Since("6.0"), Declare: isNotReserved},
			{Name: "reserved_internal_range", Since: "6.0", Same: sameNameOrPath},
		},
	}
}

func isNotReserved(c schema.Change) bool {
	return c.Block.Live.Attr("reserved_internal_range").IsEmpty()
}

func flowLogs() schema.Field {
	return schema.Field{
		Name: "log_config", Kind: schema.Blocks, Read: enabledLogs,
		SuppressDiff: func(c schema.Change) bool {
			return !isNew(c) && c.Config.IsEmpty() && c.Block.Config.Attr("enable_flow_logs").Or(c.Block.Live.Attr("enable_flow_logs")).True()
		},
		Fields: []schema.Field{
			// The provider rejects a block with nothing in it.
			{Name: "aggregation_interval", Default: value.String("INTERVAL_5_SEC"), Declare: schema.Always},
			{Name: "flow_sampling", Kind: schema.Number, Default: value.String("0.5").AsNumber()},
			{Name: "metadata", Default: value.String("INCLUDE_ALL_METADATA")},
			{Name: "metadata_fields", Kind: schema.Set, Read: func(s schema.Source) value.Value {
				if s.API.Attr("metadata").Text() != "CUSTOM_METADATA" {
					return value.Null
				}
				return s.API.Attr("metadataFields")
			}},
			{Name: "filter_expr", Default: value.String("true")},
		},
	}
}

// isAutomaticSubnet holds for the subnets that a network made for itself,
// which take its name.
func isAutomaticSubnet(subnet cloud.Object, live *cloud.Index) bool {
	name, network := cloud.Name(subnet.ID), subnet.API.Attr("network").Text()
	return isGKEs(subnet) || (name == cloud.Name(network) && (name == defaultNetwork || live.Get(network).Attr("autoCreateSubnetworks").True()))
}
