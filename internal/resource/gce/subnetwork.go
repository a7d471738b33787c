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
			networkLink(),
			{
				Name: "ip_cidr_range", Declare: isNotReserved,
				Unwanted: func(c schema.Change) bool { return rangeHolds(c.Live.Text(), c.Config.Text()) },
				ActionOf: func(c schema.Change) schema.Action {
					if c.Config.IsUnknown() || rangeHolds(c.Config.Text(), c.Live.Text()) {
						return schema.Update
					}
					return schema.Replace
				},
			},
			{Name: "purpose", Declare: schema.Unless("PRIVATE", "PRIVATE_RFC_1918")},
			{Name: "private_ip_google_access", Declare: schema.Unless("false")},
			{Name: "private_ipv6_google_access", Declare: schema.Unless("DISABLE_GOOGLE_ACCESS")},
			{Name: "stack_type", Declare: schema.Unless("IPV4_ONLY")},
			{Name: "external_ipv6_prefix"},
			{Name: "internal_ipv6_prefix", Same: sameRange},
			{Name: "reserved_internal_range", Same: sameNameOrPath},
			{Name: "ip_collection", Same: sameSince(v, "7.32", sameNameOrPath)},
			{Name: "allow_subnet_cidr_routes_overlap", Declare: schema.Unless("false")},
			secondaryRanges(v),
			{Name: "send_secondary_ip_range_if_empty", WriteOnly: true},
			flowLogs(),
			{Name: "enable_flow_logs", Unreported: true},
			output("gateway_address", ""),
			creationTime(),
		},
	}
}

// secondaryRanges is a list in the schema, but the provider ignores its order.
// Omitting it accepts any ranges, unless send_secondary_ip_range_if_empty is set.
func secondaryRanges(v schema.Version) schema.Field {
	return schema.Field{
		Name: "secondary_ip_range", Kind: schema.BlockSet, API: "secondaryIpRanges", Disrupts: true,
		Amend: func(field *schema.Field) { field.Computed = false },
		SuppressDiff: func(c schema.Change) bool {
			isOmitted := c.Config.IsNull() || (v.Since("6.0") && c.Config.IsEmpty())
			return !isNew(c) && isOmitted && c.Block.Config.Attr("send_secondary_ip_range_if_empty").IsEmpty()
		},
		Fields: []schema.Field{
			{Name: "ip_cidr_range", Declare: isNotReserved},
			{Name: "reserved_internal_range", Same: sameNameOrPath},
		},
	}
}

func isNotReserved(c schema.Change) bool {
	return c.Block.Live.Attr("reserved_internal_range").IsEmpty()
}

func flowLogs() schema.Field {
	return schema.Field{
		Name: "log_config", Read: enabledLogs,
		SuppressDiff: func(c schema.Change) bool {
			return !isNew(c) && c.Config.IsEmpty() && c.Block.Config.Attr("enable_flow_logs").Or(c.Block.Live.Attr("enable_flow_logs")).True()
		},
		Fields: []schema.Field{
			// The provider rejects a block with nothing in it.
			{Name: "aggregation_interval", Declare: schema.Always},
			{Name: "metadata_fields", Read: func(s schema.Source) value.Value {
				if s.API.Attr("metadata").Text() != "CUSTOM_METADATA" {
					return value.Null
				}
				return s.API.Attr("metadataFields")
			}},
		},
	}
}

// isAutomaticSubnet holds for the subnets that a network made for itself,
// which take its name.
func isAutomaticSubnet(subnet cloud.Object, live *cloud.Index) bool {
	name, network := cloud.Name(subnet.ID), subnet.API.Attr("network").Text()
	return isGKEs(subnet) || (name == cloud.Name(network) && (name == defaultNetwork || live.Get(network).Attr("autoCreateSubnetworks").True()))
}
