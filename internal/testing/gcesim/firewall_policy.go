package gcesim

import (
	"slices"
	"strconv"
	"strings"
)

func firewallPolicyKind() *kind {
	return &kind{
		singular: "firewallPolicy", scopes: []string{"regions", global}, fingerprint: true,
		patchable: []string{"description", "rules"}, blank: []string{"description"},
		create: func(_ *tx, r ref, d doc) {
			d.drop("rules", "associations")
			d.defaults(doc{"policyType": "VPC_POLICY"})
			d["selfLinkWithId"] = r.sibling(r.collection, d.str("id")).link()
		},
		settle: settleFirewallPolicy, seal: describeRules,
		remove: func(t *tx, r ref, d doc) {
			for _, association := range d.children("associations") {
				t.fail(inUse(r, parseLink(association.str("attachmentTarget"))))
			}
		},
		verbs: map[string]verb{
			"addRule": editRules(addRule), "patchRule": editRules(patchRule), "removeRule": editRules(removeRule),
			"addAssociation": addAssociation,
			"removeAssociation": func(t *tx, c *call, d doc) {
				t.dissociate(c.ref, d, t.association(c, d).str("attachmentTarget"))
			},
		},
		reads: map[string]func(*tx, *call) any{
			"getRule":        getRule,
			"getAssociation": func(t *tx, c *call) any { return t.association(c, t.view(c.ref)) },
		},
	}
}

// lastRules are the rules that every firewall policy ends with, from the lowest priority up.
var lastRules = []struct{ description, direction, field, ranges string }{
	{"default ingress rule", "INGRESS", "srcIpRanges", "0.0.0.0/0"},
	{"default egress rule", "EGRESS", "destIpRanges", "0.0.0.0/0"},
	{"default ingress rule ipv6", "INGRESS", "srcIpRanges", "::/0"},
	{"default egress rule ipv6", "EGRESS", "destIpRanges", "::/0"},
}

func settleFirewallPolicy(t *tx, r ref, d doc) {
	// The provider sends the last rules back as a list within the list.
	d["rules"] = slices.DeleteFunc(d.list("rules"), func(rule any) bool { return asDoc(rule) == nil })
	for i, rule := range lastRules {
		if d.find("rules", "priority", strconv.Itoa(lastPriority-i)) == nil {
			d.add("rules", doc{
				"priority": lastPriority - i, "action": "goto_next", "description": rule.description, "direction": rule.direction,
				"enableLogging": false, "match": doc{rule.field: []any{rule.ranges}, "layer4Configs": []any{doc{"ipProtocol": "all"}}},
			})
		}
	}
	t.orderRules(d, "compute#firewallPolicyRule")
	total := 0
	for _, rule := range d.children("rules") {
		rule.defaults(doc{"direction": "INGRESS"})
		t.linkEach(rule, "targetResources", r.inGlobal(), "networks")
		match := rule.child("match")
		t.requireField(match, "layer4Configs")
		for _, tag := range append(match.children("srcSecureTags"), rule.children("targetSecureTags")...) {
			tag["state"] = "EFFECTIVE"
		}
		tuples := 0
		for key := range match {
			tuples += len(match.list(key))
		}
		rule["ruleTupleCount"] = tuples
		total += tuples
	}
	d["ruleTupleCount"] = total
}

func (t *tx) association(c *call, policy doc) doc {
	association := policy.find("associations", "name", c.query.Get("name"))
	if association == nil {
		t.fail(invalid("Invalid value for field 'name': '%s'. An association with that name does not exist.", c.query.Get("name")))
		return doc{}
	}
	return association
}

// addAssociation lets a network have one global policy, and one in each region.
func addAssociation(t *tx, c *call, d doc) {
	association := c.body.tidy()
	t.requireField(association, "attachmentTarget")
	t.link(association, "attachmentTarget", c.inGlobal(), "networks")
	network := parseLink(association.str("attachmentTarget"))
	association.defaults(doc{"name": "network-" + network.name})
	for _, other := range t.store.mentioning(c.collection, network) {
		if other.scope == c.scope && t.view(other).find("associations", "attachmentTarget", network.link()) != nil {
			t.require(strings.EqualFold(c.query.Get("replaceExistingAssociation"), "true"), "'%s' is already associated with '%s'.", network, other)
			t.dissociate(other, t.edit(other), network.link())
		}
	}
	t.require(d.find("associations", "name", association.str("name")) == nil, "An association with that name already exists.")
	d.add("associations", doc{"name": association["name"], "attachmentTarget": network.link()})
	if !c.regional() {
		t.edit(network)["firewallPolicy"] = c.link()
	}
}

func (t *tx) dissociate(r ref, policy doc, network string) {
	policy.removeWhere("associations", "attachmentTarget", network)
	if !r.regional() {
		t.edit(parseLink(network)).drop("firewallPolicy")
	}
}
