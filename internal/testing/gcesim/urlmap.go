package gcesim

func urlMapKind() *kind {
	return &kind{
		singular: "urlMap", scopes: []string{"regions", global}, fingerprint: true, fixed: []string{},
		usedBy: []string{"targetHttpProxies", "targetHttpsProxies"},
		settle: settleURLMap,
	}
}

func settleURLMap(t *tx, r ref, d doc) {
	t.linkServices(r, d)
	for _, level := range append(d.children("pathMatchers"), d) {
		ways := 0
		for _, given := range []bool{
			level.has("defaultService"), level.has("defaultUrlRedirect"), level.child("defaultRouteAction").has("weightedBackendServices"),
		} {
			if given {
				ways++
			}
		}
		t.require(ways == 1, "'%s' needs exactly one of a default service, a default redirect and weighted services.", level.str("name"))
	}
	for _, rule := range d.children("hostRules") {
		matcher := rule.str("pathMatcher")
		t.require(d.find("pathMatchers", "name", matcher) != nil, "A host rule names the path matcher '%s', which does not exist.", matcher)
	}
}

// linkServices expands every reference to a backend, at any depth.
func (t *tx) linkServices(r ref, d doc) {
	for key := range d {
		switch key {
		case "defaultService", "service", "backendService", "errorService":
			t.link(d, key, r, "backendServices", "backendBuckets")
		default:
			for _, child := range append(d.children(key), d.child(key)) {
				t.linkServices(r, child)
			}
		}
	}
}
