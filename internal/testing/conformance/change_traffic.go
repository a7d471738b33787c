package conformance

import (
	"maps"
	"net/http"
	"path"

	"google.golang.org/api/compute/v1"
)

// editing patches the first item of a list in the object, and sends the others as they are.
func editing(list string, changes ...fields) func(*object) bool {
	return func(o *object) bool {
		items, _ := o.API(http.MethodGet, o.id, "")[list].([]any)
		if len(items) == 0 {
			return false
		}
		maps.Copy(items[0].(fields), oneOf(o.dice, changes...))
		return o.patch(fields{list: items})
	}
}

// posting calls a verb with one of several bodies.
func posting(verb string, bodies ...fields) func(*object) bool {
	return func(o *object) bool { return o.post(verb, oneOf(o.dice, bodies...)) }
}

// attempting is posting for a call that the object may have no room for.
func attempting(verb string, body fields) func(*object) bool {
	return func(o *object) bool {
		_, err := o.Sim.Do(http.MethodPost, o.id+"/"+verb, toJSON(body))
		return err == nil
	}
}

func addBackend(o *object) bool {
	group := o.create(inProject+"zones/us-central1-b/instanceGroups", o.name()+"-spare", fields{})
	backends, _ := o.API(http.MethodGet, o.id, "")["backends"].([]any)
	return o.patch(fields{"backends": append(backends, fields{"group": group})})
}

func switchService(o *object) bool {
	return o.patch(fields{"defaultService": inProject + "global/backendServices/" + o.author.id + "-green"})
}

func editPaths(o *object) bool {
	matchers := read[compute.UrlMap](o.operator, o.id).PathMatchers
	rule := matchers[0].PathRules[0]
	if o.chance(50) {
		o.sets("paths")
		rule.Paths = withOneMore(o.dice, rule.Paths, "/v2/*", "/admin", "/status")
	} else {
		added := &compute.PathRule{Paths: []string{"/" + o.author.id + "/" + string(rune('a'+len(matchers[0].PathRules)))}, Service: rule.Service}
		matchers[0].PathRules = append(matchers[0].PathRules, added)
	}
	return o.patch(fields{"pathMatchers": matchers})
}

// switchPool sends a forwarding rule to the standby, which Terraform may not know.
func switchPool(o *object) bool {
	pool := o.scope() + "/targetPools/" + o.author.id + "-green"
	if !o.exists(pool) {
		o.create(path.Dir(pool), path.Base(pool), fields{})
	}
	return o.post("setTarget", fields{"target": pool})
}

func fromRanges(ranges ...string) fields {
	return fields{"versionedExpr": "SRC_IPS_V1", "config": fields{"srcIpRanges": ranges}}
}

func matching(ports []string, ranges ...string) fields {
	return fields{"match": fields{"srcIpRanges": ranges, "layer4Configs": []fields{{"ipProtocol": "tcp", "ports": ports}}}}
}

func updatePeering(field string) func(*object) bool {
	return func(o *object) bool {
		o.call(http.MethodPatch, o.id+"/updatePeering", fields{"networkPeering": fields{"name": o.name(), field: true}})
		return true
	}
}

func editViewers(o *object) bool {
	policy := read[compute.Policy](o.operator, o.id+"/getIamPolicy")
	if binding := policy.Bindings[0]; len(binding.Members) > 1 && o.chance(40) {
		binding.Members = withOneLess(o.dice, binding.Members)
	} else {
		binding.Members = withOneMore(o.dice, binding.Members, "group:dev@example.com", "group:audit@example.com", "domain:example.com")
	}
	return o.post("setIamPolicy", fields{"policy": policy})
}
