package gce

import (
	"cmp"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func firewallPolicy(schema.Version) schema.Type {
	return anyFirewallPolicy("google_compute_network_firewall_policy", "global", "network_firewall_policy_id")
}

func regionFirewallPolicy(schema.Version) schema.Type {
	return anyFirewallPolicy("google_compute_region_network_firewall_policy", "regions", "region_network_firewall_policy_id")
}

func anyFirewallPolicy(name, scope, numericID string) schema.Type {
	return schema.Type{
		Name: name, Noun: "firewall policy", Collection: "firewallPolicies", Scope: scope, NumericID: numericID,
		Gcloud: schema.Gcloud{
			Group: "network-firewall-policies", Global: true, Updates: []schema.Setter{setText("description", "--description")},
		},
		Fields: []schema.Field{
			{Name: "policy_type", Declare: schema.Unless("VPC_POLICY")},
			output(numericID, "id"), output("self_link_with_id", ""), creationTime(),
		},
	}
}

func inFirewallPolicy(scope, list, key, idTail string) nested {
	location := map[string]string{"global": "global", "regions": "regions/{place}"}[scope]
	return nested{
		collection: "firewallPolicies", scope: scope, owner: "firewall_policy", segment: list, keys: []string{key},
		stateID: "projects/{project}/" + location + "/firewallPolicies/{owner}/" + idTail,
	}
}

func policyRule(v schema.Version) schema.Type {
	t := anyPolicyRule(v, "google_compute_network_firewall_policy_rule", inFirewallPolicy("global", "rules", "priority", "rules/{key}"))
	if v.Since("6.11") {
		match := schema.Find(t.Fields, "match")
		match.Fields = append(match.Fields,
			inRecordedOrder("src_address_groups", "srcAddressGroups"), inRecordedOrder("dest_address_groups", "destAddressGroups"))
	}
	// Provider and API disagree on whether its name starts with two slashes.
	t.Fields = append(t.Fields, schema.Field{Name: "security_profile_group", Same: sameSince(v, "6.31", func(config, state string) bool {
		single := func(name string) string { return strings.Replace(" "+name, " //", " /", 1) }
		return single(config) == single(state)
	})})
	return t
}

func regionPolicyRule(v schema.Version) schema.Type {
	return anyPolicyRule(v, "google_compute_region_network_firewall_policy_rule", inFirewallPolicy("regions", "rules", "priority", "{key}"))
}

// firstReservedPriority starts the range of the rules that every policy ends with.
const firstReservedPriority = 2147483548

func anyPolicyRule(v schema.Version, name string, place nested) schema.Type {
	deciding := func(name string, within ...schema.Field) schema.Field {
		return schema.Field{Name: name, Disrupts: true, Warn: warnOfPolicyRule, Fields: within}
	}
	tag := schema.Field{Name: "name", Same: sameNameOrPath}
	t := place.complete(schema.Type{
		Name: name, Noun: "firewall policy rule", Part: &schema.Part{BreaksRefresh: v.Since("6.11")},
		Foreign: func(rule cloud.Object, _ *cloud.Index) bool {
			return rule.API.Attr("priority").Int() >= firstReservedPriority
		},
		Fields: []schema.Field{
			deciding("action"), deciding("direction"), deciding("disabled"),
			deciding("target_service_accounts"), deciding("target_secure_tags", tag),
			{Name: "target_forwarding_rules", Same: samePath, Link: schema.Path},
			{Name: "target_type", Declare: schema.Unless("INSTANCES")},
			{Name: "match", NotEmpty: true, Fields: []schema.Field{
				deciding("src_ip_ranges"), deciding("dest_ip_ranges"), deciding("src_fqdns"), deciding("dest_fqdns"),
				deciding("src_region_codes"), deciding("dest_region_codes"), deciding("src_secure_tags", tag),
				deciding("layer4_configs", deciding("ip_protocol"), deciding("ports")),
				{Name: "src_network_context", Declare: schema.Unless("UNSPECIFIED")},
				{Name: "dest_network_context", Declare: schema.Unless("UNSPECIFIED")},
			}},
		},
	})
	if v.Since("6.11") {
		schema.Find(t.Fields, "firewall_policy").Same = sameName
	}
	return t
}

func warnOfPolicyRule(c schema.Change) *diag.Advice {
	if isNew(c) {
		return nil
	}
	return &diag.Advice{Text: "the rule now treats other traffic than was configured; check that it lets through only what it should"}
}

// inRecordedOrder is a list that a refresh keeps in the order of the state, with what is new sorted at its end.
func inRecordedOrder(name, api string) schema.Field {
	return schema.Field{Name: name, Read: func(s schema.Source) value.Value {
		recorded := s.Prior.Attr(name).Texts()
		// Unsigned, the -1 of a new item comes last.
		rank := func(item value.Value) uint { return uint(slices.Index(recorded, item.Text())) }
		return value.List(slices.SortedFunc(slices.Values(s.API.Attr(api).Items()), func(a, b value.Value) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Text(), b.Text()))
		})...)
	}}
}

func policyAssociation(v schema.Version) schema.Type {
	return anyPolicyAssociation(v, "google_compute_network_firewall_policy_association", "global")
}

func regionPolicyAssociation(v schema.Version) schema.Type {
	return anyPolicyAssociation(v, "google_compute_region_network_firewall_policy_association", "regions")
}

func anyPolicyAssociation(v schema.Version, name, scope string) schema.Type {
	target := link("attachment_target", schema.Path)
	if v.Before("6.9") {
		target.Read = func(s schema.Source) value.Value {
			return recordedLink(s.Prior.Attr("attachment_target"), s.API.Attr("attachmentTarget").Text(), s.Cloud)
		}
	}
	return inFirewallPolicy(scope, "associations", "name", "associations/{key}").complete(schema.Type{
		Name: name, Noun: "firewall policy association", Role: schema.NetworkFitting, Fields: []schema.Field{target},
		Part: &schema.Part{BreaksRefresh: v.Since("6.9")},
	})
}
