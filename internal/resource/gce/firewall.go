package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func firewall(v schema.Version) schema.Type {
	set := func(name string) schema.Field {
		return schema.Field{Name: name, Disrupts: true, Warn: warnOfWidening(name)}
	}
	sources, destinations := spelledAs(sameIPv6Range, set("source_ranges")), spelledAs(sameIPv6Range, set("destination_ranges"))
	sources.Declare, sources.Same = schema.Always, sameSince(v, "7.17", sameNetwork)
	sources.SuppressDiff = func(c schema.Change) bool {
		return !isNew(c) && c.Block.Config.Attr(sources.Name).IsEmpty() && slices.Equal(c.Block.Live.Attr(sources.Name).Texts(), []string{"0.0.0.0/0"})
	}
	destinations.Declare = schema.Always
	const filledIn = "Compute gives a rule with no destination the range 0.0.0.0/0"
	destinations.Endless = because(filledIn, func(c schema.Change) bool {
		return c.Block.Config.Attr(destinations.Name).IsEmpty() && c.Block.Live.Attr("direction").Text() == "EGRESS" &&
			slices.Equal(c.Block.Live.Attr(destinations.Name).Texts(), []string{"0.0.0.0/0"})
	})
	return schema.Type{
		Name: "google_compute_firewall", Noun: "firewall rule", Collection: "firewalls", Scope: "global",
		Role: schema.NetworkFitting, Foreign: isProvidedRule, Gcloud: firewallGcloud(),
		Fields: []schema.Field{
			networkLink(),
			{Name: "direction", Declare: schema.Unless("INGRESS")},
			{Name: "priority", Warn: warnOfWidening("priority")},
			{Name: "disabled", Warn: warnOfWidening("disabled")},
			sources, set("source_tags"), set("source_service_accounts"),
			destinations, set("target_tags"), set("target_service_accounts"),
			protocols("allow", "allowed"), protocols("deny", "denied"),
			{
				Name: "log_config", Read: enabledLogs,
				SuppressDiff: func(c schema.Change) bool {
					return c.Config.IsEmpty() && c.Block.Config.Attr("enable_logging").Or(c.Block.State.Attr("enable_logging")).True()
				},
			},
			{Name: "enable_logging", WriteOnly: true},
			creationTime(),
		},
	}
}

// firewallGcloud sets everything in one command: a rule that is half put back may be wide open.
func firewallGcloud() schema.Gcloud {
	list := func(field, flag string) schema.Setter { return schema.SetBy(field, "update", flag, schema.AsList) }
	return schema.Gcloud{Group: "firewall-rules", Updates: []schema.Setter{
		setText("description", "--description"),
		setText("priority", "--priority"),
		schema.SetBy("disabled", "update", "--disabled", schema.AsSwitch),
		list("source_ranges", "--source-ranges"),
		list("source_tags", "--source-tags"),
		list("source_service_accounts", "--source-service-accounts"),
		list("destination_ranges", "--destination-ranges"),
		list("target_tags", "--target-tags"),
		list("target_service_accounts", "--target-service-accounts"),
		schema.SetThrough(schema.SetProtocols, "allow.*", "deny.*"),
		schema.SetThrough(schema.SetFirewallLogs, "log_config.*"),
	}}
}

const defaultPriority = 1000

// protocols are known by a hash that ignores case and the order of ports.
func protocols(name, api string) schema.Field {
	return schema.Field{Name: name, API: api, Exclusive: true, Disrupts: true, Warn: warnOfWidening(name), Fields: []schema.Field{
		{Name: "protocol", API: "IPProtocol", Same: strings.EqualFold, Disrupts: true, Warn: warnOfWidening(name)},
		{Name: "ports", Kind: schema.Set, Disrupts: true, Warn: warnOfWidening(name)},
	}}
}

// sameNetwork holds for two spellings of one range or address.
func sameNetwork(config, state string) bool {
	return strings.Contains(config, "/") == strings.Contains(state, "/") && rangeHolds(config, state) && rangeHolds(state, config)
}

// isProvidedRule holds for the rules that come with the default network or a cluster.
func isProvidedRule(rule cloud.Object, _ *cloud.Index) bool {
	service, isDefault := strings.CutPrefix(cloud.Name(rule.ID), "default-allow-")
	return isGKEs(rule) || (isDefault && cloud.Name(rule.API.Attr("network").Text()) == defaultNetwork &&
		slices.Contains([]string{"icmp", "internal", "rdp", "ssh"}, service))
}
