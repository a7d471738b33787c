package gcesim

import "strconv"

func securityPolicyKind() *kind {
	return &kind{
		singular: "securityPolicy", scopes: []string{"regions", global}, labelled: true, fingerprint: true,
		fixed:  []string{"type", "labels", "labelFingerprint"},
		usedBy: []string{"backendServices", "backendBuckets", "targetPools"},
		settle: settleSecurityPolicy, seal: describeRules,
		verbs: map[string]verb{
			"addRule": editRules(addRule), "patchRule": editRules(patchRule), "removeRule": editRules(removeRule),
			"patch": func(t *tx, c *call, d doc) {
				if len(c.body.list("rules")) == 0 {
					c.body["rules"] = d["rules"]
				}
				t.checkFingerprint(c.body.str("fingerprint"), d.str("fingerprint"))
				c.body.drop("fingerprint")
				d.dropMasked(c.query.Get("updateMask"))
				t.patch(kinds[c.collection], c, d)
			},
		},
		reads: map[string]func(*tx, *call) any{"getRule": getRule},
	}
}

func settleSecurityPolicy(t *tx, _ ref, d doc) {
	d.defaults(doc{"type": "CLOUD_ARMOR"})
	if d.find("rules", "priority", strconv.Itoa(lastPriority)) == nil {
		t.require(!d.has("rules"), "Every security policy must have a default rule at priority %d.", lastPriority)
		d.add("rules", doc{
			"priority": lastPriority, "action": "allow", "description": "default rule",
			"match": doc{"versionedExpr": "SRC_IPS_V1", "config": doc{"srcIpRanges": []any{"*"}}},
		})
	}
	t.orderRules(d, "compute#securityPolicyRule")
	for _, rule := range d.children("rules") {
		rule.defaults(doc{"preview": false})
	}
	if defence := d.child("adaptiveProtectionConfig").child("layer7DdosDefenseConfig"); defence.flag("enable") {
		defence.defaults(doc{"ruleVisibility": "STANDARD"})
	}
}
