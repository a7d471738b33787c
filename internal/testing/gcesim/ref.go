package gcesim

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	linkPrefix = "https://www.googleapis.com/compute/v1/"
	global     = "global"
	aggregated = "aggregated"
)

// ref names an object, or a collection when name is empty, or a project when
// collection is empty too.
type ref struct {
	project    string
	scope      string // "zones/Z", "regions/R" or "global"
	collection string
	name       string
}

func (r ref) String() string {
	return path.Join("projects", r.project, r.scope, r.collection, r.name)
}

func (r ref) link() string { return linkPrefix + r.String() }

func (r ref) scopeLink() string { return ref{project: r.project, scope: r.scope}.link() }

func (r ref) zonal() bool { return strings.HasPrefix(r.scope, "zones/") }

func (r ref) regional() bool { return strings.HasPrefix(r.scope, "regions/") }

func (r ref) sibling(collection, name string) ref {
	return ref{r.project, r.scope, collection, name}
}

// inRegion is r moved to the region that holds its zone.
func (r ref) inRegion() ref {
	if r.zonal() {
		r.scope = "regions/" + path.Base(r.scope[:strings.LastIndex(r.scope, "-")])
	}
	return r
}

func (r ref) inGlobal() ref {
	r.scope = global
	return r
}

// resolve reads a full link, a partial one or a bare name. What it leaves out
// comes from r.
func (r ref) resolve(collection, text string) ref {
	text, _, _ = strings.Cut(text, "?")
	parts := strings.Split(text, "/")
	out := r.sibling(collection, parts[len(parts)-1])
	for i, part := range parts[:len(parts)-1] {
		switch part {
		case "projects":
			out.project = parts[i+1]
		case "zones", "regions":
			if i+2 < len(parts) {
				out.scope = part + "/" + parts[i+1]
			}
		case global:
			out.scope = global
		}
	}
	return out
}

// parseLink reads a link that the simulator wrote.
func parseLink(link string) ref {
	return ref{}.resolve(path.Base(path.Dir(link)), link)
}

// call is one parsed request.
type call struct {
	ref
	method string
	path   string
	verb   string
	query  url.Values
	fields *mask
	body   doc
	user   string
}

func parseCall(method, urlPath string, query url.Values, body []byte) (*call, *Error) {
	c := &call{method: method, path: urlPath, query: query}
	parts := strings.Split(strings.Trim(urlPath, "/"), "/")
	if len(parts) < 2 || parts[0] != "projects" {
		return nil, noSuchMethod(c)
	}
	if parts[1] == "projects" && len(parts) > 2 { // provider 3.x doubles the word
		parts = parts[1:]
	}
	c.project = parts[1]
	if !c.route(parts[2:]) {
		return nil, noSuchMethod(c)
	}
	if (c.zonal() || c.regional()) && !knownScopes[c.scope] {
		return nil, invalid("Invalid value for field 'zone' or 'region': '%s'. Unknown location.", path.Base(c.scope))
	}
	var err error
	if c.body, err = decode(body); err != nil {
		return nil, &Error{http.StatusBadRequest, "parseError", "Invalid JSON payload received: " + err.Error()}
	}
	if c.fields, err = parseMask(query.Get("fields")); err != nil {
		return nil, invalid("Invalid field selection: %v", err)
	}
	return c, nil
}

// route reads what follows the project in a path.
func (c *call) route(parts []string) bool {
	switch {
	case len(parts) == 0:
		return true
	case parts[0] == global || parts[0] == aggregated:
		c.scope, parts = parts[0], parts[1:]
	case parts[0] == "zones" || parts[0] == "regions":
		if len(parts) > 2 {
			c.scope, parts = parts[0]+"/"+parts[1], parts[2:]
		}
	case len(parts) == 3 && strings.HasPrefix(parts[0], "targetHttp"): // some verbs of global proxies name no scope
		c.scope = global
	default:
		c.verb = parts[0]
		return len(parts) == 1
	}
	if len(parts) == 0 || len(parts) > 3 {
		return false
	}
	parts = append(parts, "", "")
	c.collection, c.name, c.verb = parts[0], parts[1], parts[2]
	return true
}

// writes reports whether the call would change something. A few reads are POSTs.
func (c *call) writes() bool {
	return c.method != http.MethodGet && c.verb != "wait" && c.verb != "getHealth" && !strings.HasPrefix(c.verb, "list")
}

// action names the call as the operations log and IAM do.
func (c *call) action() string {
	switch {
	case c.verb != "" && c.name != "family":
		return c.verb
	case c.method == http.MethodGet && c.name == "" && c.collection != "":
		return "list"
	case c.method == http.MethodPost:
		return "insert"
	case c.method == http.MethodPut:
		return "update"
	}
	return strings.ToLower(c.method)
}

// These collections have permissions of their own for their global or their regional objects.
var (
	globalPermissions = []string{"addresses", "forwardingRules", "networkEndpointGroups"}
	regionPermissions = []string{
		"backendBuckets", "backendServices", "firewallPolicies", "healthChecks", "networkEndpointGroups", "securityPolicies",
		"sslCertificates", "sslPolicies", "targetHttpProxies", "targetHttpsProxies", "targetTcpProxies", "urlMaps",
	}
)

// permission is the IAM permission that the call needs.
func (c *call) permission() string {
	collection, action := c.collection, c.action()
	switch {
	case collection == "":
		collection = "projects"
	case collection == "operations" && c.zonal():
		collection = "zoneOperations"
	case collection == "operations" && c.regional():
		collection = "regionOperations"
	case collection == "operations":
		collection = "globalOperations"
	case c.scope == global && slices.Contains(globalPermissions, collection):
		collection = "global" + strings.ToUpper(collection[:1]) + collection[1:]
	case c.regional() && slices.Contains(regionPermissions, collection):
		collection = "region" + strings.ToUpper(collection[:1]) + collection[1:]
	}
	switch action {
	case "insert":
		action = "create"
	case "patch":
		action = "update"
	case "wait", "getHealth", "getRule", "getAssociation", "listPerInstanceConfigs", "listNetworkEndpoints":
		action = "get"
	case "listInstances", "listManagedInstances":
		action = "list"
	}
	return "compute." + collection + "." + action
}
