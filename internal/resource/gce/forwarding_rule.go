package gce

import (
	"net/netip"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

func forwardingRule(v schema.Version) schema.Type {
	t := anyForwardingRule(v, "3.65")
	t.Name, t.Scope = "google_compute_forwarding_rule", "regions"
	target := schema.Find(t.Fields, "target")
	if v.Since("6.15") {
		target.Same = func(config, state string) bool { return samePath(config, state) || sameByNumber(config, state) }
	}
	if v.Since("7.33") {
		target.ActionOf = replacesIf(func(c schema.Change) bool { return isAttachment(c.Config.Text()) && isAttachment(c.Live.Text()) })
	}
	if v.Since("7.3") {
		t.Fields = append(t.Fields, schema.Field{Name: "allow_global_access", ActionOf: replacesIf(func(c schema.Change) bool {
			return c.Block.Config.Attr("load_balancing_scheme").Text() == "INTERNAL_MANAGED"
		})})
	}
	return t
}

func globalForwardingRule(v schema.Version) schema.Type {
	t := anyForwardingRule(v, "3.58")
	t.Name, t.Scope = "google_compute_global_forwarding_rule", "global"
	return t
}

// anyForwardingRule takes the release from which an address may be given by name or link.
func anyForwardingRule(v schema.Version, linksSince string) schema.Type {
	return schema.Type{
		Noun: "forwarding rule", Role: schema.Frontend, Collection: "forwardingRules", Joins: []string{"addresses"}, Foreign: madeByGKE,
		Gcloud: schema.Gcloud{Global: true}, Amend: generated,
		Links: schema.Links{Remote: []string{"target"}},
		Fields: []schema.Field{
			{Name: "ip_address", API: "IPAddress", Same: sameSince(v, linksSince, sameFrontAddress), Disrupts: true,
				Declare: isReservedAddress, Ephemeral: isEphemeralAddress},
			{Name: "ip_protocol", API: "IPProtocol", Same: strings.EqualFold, Declare: schema.Unless("TCP")},
			{Name: "ip_version", Declare: schema.Unless("IPV4")},
			{Name: "port_range", Disrupts: true, Declare: schema.Unless("1-65535"),
				Same: func(config, state string) bool { return state == config+"-"+config }},
			{Name: "ports", Disrupts: true},
			{Name: "target", Same: samePath, Link: schema.Path, Disrupts: true},
			{Name: "backend_service", Same: sameNameOrPath, Link: schema.NameOrPath, Disrupts: true},
			// Private Service Connect has no scheme, and "" says so.
			{Name: "load_balancing_scheme", Ignore: func(schema.Change) []string { return nil }},
			networkLink(),
			link("subnetwork", schema.NameOrPath),
			{Name: "network_tier", Declare: schema.Unless("PREMIUM")},
			{Name: "ip_collection", Same: func(config, state string) bool {
				_, given, isLink := strings.Cut(config, "regions/")
				return isLink && strings.HasSuffix(state, "regions/"+given)
			}},
			{Name: "labels", NoAttribution: true},
			{Name: "service_directory_registrations", Fields: []schema.Field{{Name: "namespace", Declare: schema.Unless("goog-psc-default")}}},
			{Name: "no_automate_dns_zone", WriteOnly: true},
			{Name: "recreate_closed_psc", WriteOnly: true},
			{Name: "psc_connection_status"},
			output("forwarding_rule_id", "id"),
			output("service_name", ""),
			creationTime(),
		},
	}
}

// sameFrontAddress lets any name or link stand for the address in the state, as the provider does.
func sameFrontAddress(config, state string) bool {
	given, givenBits, _ := strings.Cut(config, "/")
	actual, actualBits, _ := strings.Cut(state, "/")
	if _, err := netip.ParseAddr(given); err != nil {
		return actual != ""
	}
	return sameAddress(given, actual) && (givenBits == "" || actualBits == "" || givenBits == actualBits)
}

func isAttachment(link string) bool { return cloud.ParseID(link).Collection == "serviceAttachments" }
