package gcesim

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// kind describes one collection of the API.
type kind struct {
	singular    string
	scopes      []string // of "zones", "regions" and "global"
	labelled    bool
	fingerprint bool
	iam         bool // each object has an IAM policy
	// patchable lists the fields that PATCH and PUT may change.
	patchable []string
	// fixed, if it is not nil, takes the place of patchable: PATCH and PUT may change every field but these.
	fixed []string
	// blank lists the fields that a reply holds as "" when they are not set.
	blank []string
	// usedBy lists the collections whose links to an object block its deletion.
	usedBy []string

	create func(t *tx, r ref, d doc) // completes a new object
	settle func(t *tx, r ref, d doc) // completes it again after insert, PATCH and PUT
	remove func(t *tx, r ref, d doc)
	// seal derives fields just before an object is stored, and returns its claims.
	seal func(r ref, d doc) []string

	verbs map[string]verb
	reads map[string]func(t *tx, c *call) any
}

// verb is a custom method that changes the object d.
type verb func(t *tx, c *call, d doc)

var kinds map[string]*kind

// Handlers insert objects of other kinds, so the table cannot be an initialiser.
func init() {
	kinds = map[string]*kind{
		"addresses":             addressKind(),
		"autoscalers":           autoscalerKind(),
		"backendBuckets":        backendBucketKind(),
		"backendServices":       backendServiceKind(),
		"disks":                 diskKind(),
		"externalVpnGateways":   externalGatewayKind(),
		"firewallPolicies":      firewallPolicyKind(),
		"firewalls":             firewallKind(),
		"forwardingRules":       forwardingRuleKind(),
		"healthChecks":          healthCheckKind(),
		"httpHealthChecks":      legacyHealthCheckKind("httpHealthCheck", 80),
		"httpsHealthChecks":     legacyHealthCheckKind("httpsHealthCheck", 443),
		"images":                imageKind(),
		"instanceGroupManagers": managerKind(),
		"instanceGroups":        groupKind(),
		"instanceTemplates":     templateKind(),
		"instances":             instanceKind(),
		"instantSnapshots":      instantSnapshotKind(),
		"machineImages":         machineImageKind(),
		"networkEndpointGroups": endpointGroupKind(),
		"networks":              networkKind(),
		"operations":            operationKind(),
		"resourcePolicies":      policyKind(),
		"routers":               routerKind(),
		"routes":                routeKind(),
		"securityPolicies":      securityPolicyKind(),
		"serviceAttachments":    serviceAttachmentKind(),
		"snapshots":             snapshotKind(),
		"sslCertificates":       certificateKind(),
		"sslPolicies":           sslPolicyKind(),
		"subnetworks":           subnetworkKind(),
		"targetHttpProxies":     httpProxyKind(),
		"targetHttpsProxies":    httpsProxyKind(),
		"targetInstances":       targetInstanceKind(),
		"targetPools":           targetPoolKind(),
		"targetSslProxies":      sslProxyKind(),
		"targetTcpProxies":      tcpProxyKind(),
		"targetVpnGateways":     classicGatewayKind(),
		"urlMaps":               urlMapKind(),
		"vpnGateways":           vpnGatewayKind(),
		"vpnTunnels":            tunnelKind(),
	}
}

func (k *kind) livesIn(scope string) bool {
	if scope == aggregated {
		return !slices.Equal(k.scopes, []string{global})
	}
	level, _, _ := strings.Cut(scope, "/")
	return slices.Contains(k.scopes, level)
}

// identity lists the fields that the service sets for every kind.
var identity = []string{"kind", "id", "name", "creationTimestamp", "selfLink", "selfLinkWithId", "zone", "region", "params"}

func (k *kind) mayChange(field string) bool {
	if k.fixed == nil {
		return slices.Contains(k.patchable, field)
	}
	return !slices.Contains(k.fixed, field) && !slices.Contains(identity, field)
}

func (k *kind) finish(r ref, d doc) (claims []string) {
	if k.labelled {
		d["labelFingerprint"] = fingerprint(d["labels"])
	}
	for _, field := range k.blank {
		d[field] = d.str(field)
	}
	if k.seal != nil {
		claims = k.seal(r, d)
	}
	if k.fingerprint {
		d.drop("fingerprint")
		d["fingerprint"] = fingerprint(d)
	}
	return claims
}

func (t *tx) serveKind(k *kind, c *call) any {
	c.ref = t.byID(c.ref)
	switch action := c.action(); {
	case action == "list":
		return t.list(k, c)
	case action == "get", action == "wait":
		t.existing(c.ref)
		return t.store.get(c.ref)
	case k.iam && action == "getIamPolicy":
		return getIamPolicy(t, c)
	case k.iam && action == "setIamPolicy" && c.method == http.MethodPost:
		return setIamPolicy(t, c)
	case k.reads[action] != nil:
		return k.reads[action](t, c)
	case c.method == http.MethodGet, c.scope == aggregated, c.collection == "operations":
		t.fail(noSuchMethod(c))
		return nil
	case action == "insert" && c.name == "":
		c.name = c.body.str("name")
		t.applyInsertQuery(c)
		return t.operation(c, t.insert(c.ref, c.body))
	}
	if c.name == "" { // autoscalers are named in the query
		c.name = c.query.Get("autoscaler")
	}
	d := t.edit(c.ref)
	if t.err == nil {
		t.change(k, c, d)
	}
	return t.operation(c, d)
}

// applyInsertQuery moves the sources that an insert names in its query into its body.
func (t *tx) applyInsertQuery(c *call) {
	if image := c.query.Get("sourceImage"); image != "" {
		c.body["sourceImage"] = image
	}
	if template := c.query.Get("sourceInstanceTemplate"); template != "" {
		overrides := c.body.tidy()
		c.body = t.instanceFromTemplate(c.inGlobal().resolve("instanceTemplates", template))
		maps.Copy(c.body, overrides)
	}
	if image := cmp.Or(c.query.Get("sourceMachineImage"), c.body.str("sourceMachineImage")); image != "" {
		c.body["sourceMachineImage"] = image
		c.body = t.instanceFromMachineImage(c)
	}
}

func (t *tx) change(k *kind, c *call, d doc) {
	switch action := c.action(); {
	case k.verbs[action] != nil:
		k.verbs[action](t, c, d)
	case action == "delete":
		t.delete(c.ref)
	case action == "setLabels" && k.labelled:
		t.checkFingerprint(c.body.str("labelFingerprint"), d.str("labelFingerprint"))
		t.checkLabels(c.body.child("labels"))
		d.take(c.body, "labels")
	case (action == "patch" || action == "update") && (k.patchable != nil || k.fixed != nil):
		t.patch(k, c, d)
	default:
		t.fail(noSuchMethod(c))
	}
}

func (t *tx) patch(k *kind, c *call, d doc) {
	t.checkFingerprint(c.body.str("fingerprint"), d.str("fingerprint"))
	if c.method == http.MethodPut {
		maps.DeleteFunc(d, func(key string, _ any) bool { return k.mayChange(key) })
	}
	maps.DeleteFunc(c.body, func(key string, _ any) bool { return !k.mayChange(key) })
	d.merge(c.body)
	if k.settle != nil {
		k.settle(t, c.ref, d.tidy())
	}
}

func operationKind() *kind {
	return &kind{singular: "operation", scopes: []string{"zones", "regions", global}}
}

// operation logs a finished change to target.
func (t *tx) operation(c *call, target doc) doc {
	now := timestamp()
	r := c.sibling("operations", fmt.Sprintf("operation-%d-%012x", time.Now().UnixMilli(), t.store.next()))
	if r.scope == "" {
		r.scope = global
	}
	op := doc{
		"kind": "compute#operation", "id": t.store.newID(), "name": r.name, "selfLink": r.link(),
		"operationType": c.action(), "targetLink": c.link(), "targetId": target["id"], "user": c.user,
		"status": "DONE", "progress": 100, "insertTime": now, "startTime": now, "endTime": now,
	}
	setLocation(r, op)
	t.put(r, op)
	return op
}
