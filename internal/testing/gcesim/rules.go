package gcesim

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Firewall policies and security policies both hold rules, each known by its priority.

const lastPriority = math.MaxInt32

func (t *tx) rule(c *call, policy doc) doc {
	priority := cmp.Or(c.query.Get("priority"), "0")
	rule := policy.find("rules", "priority", priority)
	if rule == nil { // a 400, so the provider does not take the rule for deleted
		t.fail(invalid("Invalid value for field 'priority': '%s'. The policy does not contain a rule at priority %[1]s.", priority))
		return doc{}
	}
	return rule
}

func getRule(t *tx, c *call) any { return t.rule(c, t.view(c.ref)) }

// editRules is a verb that changes a policy's rules and then completes them.
func editRules(edit verb) verb {
	return func(t *tx, c *call, d doc) {
		edit(t, c, d)
		kinds[c.collection].settle(t, c.ref, d.tidy())
	}
}

func addRule(_ *tx, c *call, d doc) { d.add("rules", c.body) }

func patchRule(t *tx, c *call, d doc) {
	rule := t.rule(c, d)
	rule.dropMasked(c.query.Get("updateMask"))
	// A security rule matches by an expression or by ranges, and the new way ends the old.
	if sent := c.body.child("match"); len(sent.child("expr")) > 0 {
		rule.child("match").drop("config", "versionedExpr")
	} else if len(sent.child("config")) > 0 {
		rule.child("match").drop("expr")
	}
	rule.merge(c.body)
}

func removeRule(t *tx, c *call, d doc) {
	priority := t.rule(c, d).str("priority")
	t.require(priority != strconv.Itoa(lastPriority), "The default rule cannot be removed.")
	d.removeWhere("rules", "priority", priority)
}

// dropMasked clears the fields that an update mask names, in either spelling, so that the request replaces them.
func (d doc) dropMasked(mask string) {
	for field := range strings.SplitSeq(mask, ",") {
		holder, steps := d, strings.Split(strings.ReplaceAll(field, "_", ""), ".")
		for i, step := range steps {
			var next doc
			for key := range holder {
				if !strings.EqualFold(key, step) {
					continue
				}
				if next = holder.child(key); i == len(steps)-1 {
					delete(holder, key)
				}
			}
			holder = next
		}
	}
}

func (t *tx) orderRules(policy doc, kindName string) {
	seen := map[int]bool{}
	for _, rule := range policy.children("rules") {
		rule["kind"], rule["priority"] = kindName, rule.num("priority")
		t.require(!seen[rule.num("priority")], "Cannot have rules with the same priorities.")
		seen[rule.num("priority")] = true
		t.requireField(rule, "action")
	}
	slices.SortFunc(policy.list("rules"), func(a, b any) int { return cmp.Compare(asDoc(a).num("priority"), asDoc(b).num("priority")) })
}

func describeRules(_ ref, policy doc) []string {
	for _, rule := range policy.children("rules") {
		rule["description"] = rule.str("description")
	}
	return nil
}
