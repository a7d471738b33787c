package gcesim

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// guardedBy lists the fields that name a security policy. Only their own verbs change them.
var guardedBy = []string{"securityPolicy", "edgeSecurityPolicy"}

func backendServiceKind() *kind {
	return &kind{
		singular: "backendService", scopes: []string{"regions", global}, fingerprint: true,
		fixed: guardedBy, blank: []string{"description"},
		usedBy: []string{"urlMaps", "targetTcpProxies", "targetSslProxies", "forwardingRules"},
		create: func(_ *tx, _ ref, d doc) { d.drop(guardedBy...) },
		settle: settleBackendService,
		reads:  map[string]func(*tx, *call) any{"getHealth": groupHealth},
		verbs: map[string]verb{
			"setSecurityPolicy":     sets("securityPolicy"),
			"setEdgeSecurityPolicy": setsFrom("edgeSecurityPolicy", "securityPolicy"),
			"update": func(t *tx, c *call, d doc) {
				c.body.defaults(doc{"iap": d["iap"]}) // even a PUT leaves it alone
				t.patch(kinds[c.collection], c, d)
			},
		},
	}
}

func settleBackendService(t *tx, r ref, d doc) {
	d.defaults(doc{
		"loadBalancingScheme": "EXTERNAL", "timeoutSec": 30, "sessionAffinity": "NONE", "affinityCookieTtlSec": 0,
		"connectionDraining": doc{"drainingTimeoutSec": 0},
	})
	scheme := d.str("loadBalancingScheme")
	passthrough := r.regional() && !strings.HasSuffix(scheme, "MANAGED")
	if passthrough {
		d.defaults(doc{"protocol": "TCP"})
	} else {
		d.defaults(doc{"protocol": "HTTP", "enableCDN": false})
	}
	if scheme != "INTERNAL" {
		d.defaults(doc{"port": 80, "portName": "http"})
	}
	t.linkEach(d, "healthChecks", r.inGlobal(), "healthChecks", "httpHealthChecks", "httpsHealthChecks")
	t.require(len(d.list("healthChecks")) < 2, "A backend service can have only one health check.")
	t.link(d, "network", r.inGlobal(), "networks")
	for _, field := range guardedBy {
		t.link(d, field, r, "securityPolicies")
	}
	t.settleBackends(r, d, passthrough)
	if d.flag("enableCDN") {
		everything := doc{"includeHost": true, "includeProtocol": true, "includeQueryString": true}
		d.defaults(doc{"cdnPolicy": doc{"cacheKeyPolicy": everything}})
		settleCaching(d.child("cdnPolicy"))
	}
	if logs := d.child("logConfig"); logs.flag("enable") {
		logs.defaults(doc{"sampleRate": 1, "optionalMode": "EXCLUDE_ALL_OPTIONAL"})
	} else {
		logs.drop("sampleRate")
	}
	if iap := d.child("iap"); iap != nil {
		if !iap.has("oauth2ClientSecret") {
			iap.defaults(doc{"oauth2ClientSecretSha256": t.before(r).child("iap")["oauth2ClientSecretSha256"]})
		}
		if iap.has("oauth2ClientSecret") || !iap.has("oauth2ClientSecretSha256") {
			sum := sha256.Sum256([]byte(iap.str("oauth2ClientSecret")))
			iap["oauth2ClientSecretSha256"] = hex.EncodeToString(sum[:])
		}
		iap.drop("oauth2ClientSecret")
	}
}

func (t *tx) settleBackends(r ref, d doc, passthrough bool) {
	seen := map[string]bool{}
	for _, backend := range d.children("backends") {
		t.requireField(backend, "group")
		t.link(backend, "group", r, "instanceGroups", "networkEndpointGroups")
		group := parseLink(backend.str("group"))
		t.require(!seen[group.link()], "The group '%s' is a backend twice.", group)
		seen[group.link()] = true
		t.require(d.has("healthChecks") || group.collection != "instanceGroups", "A backend service with instance groups needs a health check.")
		if passthrough {
			backend.defaults(doc{"balancingMode": "CONNECTION"})
			t.require(backend.str("balancingMode") == "CONNECTION", "The balancing mode of a passthrough backend must be CONNECTION.")
		} else {
			backend.defaults(doc{"balancingMode": "UTILIZATION", "capacityScaler": 1})
		}
	}
}

func settleCaching(policy doc) {
	policy.defaults(doc{
		"cacheMode": "CACHE_ALL_STATIC", "negativeCaching": false, "requestCoalescing": true,
		"serveWhileStale": 0, "signedUrlCacheMaxAgeSec": "0",
	})
	switch policy.str("cacheMode") {
	case "CACHE_ALL_STATIC":
		policy.defaults(doc{"clientTtl": 3600, "defaultTtl": 3600, "maxTtl": 86400})
	case "FORCE_CACHE_ALL":
		policy.defaults(doc{"clientTtl": 3600, "defaultTtl": 3600})
	}
}

func backendBucketKind() *kind {
	return &kind{
		singular: "backendBucket", scopes: []string{"regions", global},
		fixed: guardedBy, blank: []string{"description"}, usedBy: []string{"urlMaps"},
		create: func(_ *tx, _ ref, d doc) { d.drop(guardedBy...) },
		settle: func(t *tx, r ref, d doc) {
			t.requireField(d, "bucketName")
			t.link(d, "edgeSecurityPolicy", r, "securityPolicies")
			d.defaults(doc{"enableCdn": false})
			if d.flag("enableCdn") {
				settleCaching(d.ensure("cdnPolicy"))
			}
		},
		verbs: map[string]verb{"setEdgeSecurityPolicy": setsFrom("edgeSecurityPolicy", "securityPolicy")},
	}
}

// groupHealth takes a VM that runs for one that passes its health check.
func groupHealth(t *tx, c *call) any {
	group := c.resolve("instanceGroups", c.body.str("group"))
	t.require(t.view(c.ref).find("backends", "group", group.link()) != nil, "The group '%s' is not a backend of '%s'.", group, c.ref)
	health := doc{"kind": "compute#backendServiceGroupHealth"}
	for _, link := range t.view(membersOf(group)).strings("instances") {
		state := "UNHEALTHY"
		if t.view(parseLink(link)).str("status") == running {
			state = "HEALTHY"
		}
		health.add("healthStatus", doc{"instance": link, "healthState": state})
	}
	return health
}
