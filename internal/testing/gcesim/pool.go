package gcesim

import (
	"path"
	"slices"
	"strconv"
)

func targetPoolKind() *kind {
	return &kind{
		singular: "targetPool", scopes: []string{"regions"}, blank: []string{"description"},
		usedBy: []string{"forwardingRules", "instanceGroupManagers", "targetPools"},
		settle: func(t *tx, r ref, d doc) {
			d.defaults(doc{"sessionAffinity": "NONE"})
			t.linkEach(d, "healthChecks", r.inGlobal(), "httpHealthChecks")
			t.require(len(d.list("healthChecks")) < 2, "A target pool can have only one health check.")
			t.link(d, "backupPool", r, "targetPools")
			t.link(d, "securityPolicy", r, "securityPolicies")
			for i, text := range d.strings("instances") { // which need not exist
				d.list("instances")[i] = r.resolve("instances", text).link()
			}
		},
		verbs: map[string]verb{
			"addInstance": editPool("instances", "instance", true), "removeInstance": editPool("instances", "instance", false),
			"addHealthCheck": editPool("healthChecks", "healthCheck", true), "removeHealthCheck": editPool("healthChecks", "healthCheck", false),
			"setSecurityPolicy": sets("securityPolicy"),
			"setBackup": func(t *tx, c *call, d doc) {
				if ratio, err := strconv.ParseFloat(c.query.Get("failoverRatio"), 64); err == nil {
					d["failoverRatio"] = ratio
				}
				setsFrom("backupPool", "target")(t, c, d)
			},
		},
	}
}

// editPool adds links to one of a pool's lists, or removes them.
func editPool(list, field string, add bool) verb {
	return func(t *tx, c *call, d doc) {
		for _, item := range c.body.children(list) {
			link := c.resolve(path.Base(path.Dir(item.str(field))), item.str(field)).link()
			d.removeString(list, link)
			if add {
				d.add(list, link)
			}
		}
		kinds[c.collection].settle(t, c.ref, d.tidy())
	}
}

// syncPools puts a manager's VMs into its target pools, and takes out those that have left.
func (t *tx) syncPools(r ref, d doc) {
	for _, link := range slices.Concat(t.before(r).strings("targetPools"), d.strings("targetPools")) {
		pool := t.edit(parseLink(link))
		current := t.view(membersOf(r)).strings("instances")
		for _, member := range slices.Concat(t.before(membersOf(r)).strings("instances"), current) {
			pool.removeString("instances", member)
		}
		if d.contains("targetPools", link) {
			for _, member := range current {
				pool.add("instances", member)
			}
		}
	}
}

func targetInstanceKind() *kind {
	return &kind{
		singular: "targetInstance", scopes: []string{"zones"}, usedBy: []string{"forwardingRules"},
		create: func(t *tx, r ref, d doc) {
			d.defaults(doc{"natPolicy": "NO_NAT"})
			t.link(d, "instance", r, "instances")
			t.link(d, "network", r.inGlobal(), "networks")
		},
	}
}
