package gcesim

import "strings"

func httpProxyKind() *kind {
	return &kind{
		singular: "targetHttpProxy", scopes: []string{"regions", global}, fingerprint: true, fixed: []string{},
		usedBy: []string{"forwardingRules"},
		settle: settleHTTPProxy,
		verbs:  map[string]verb{"setUrlMap": sets("urlMap")},
	}
}

func settleHTTPProxy(t *tx, r ref, d doc) {
	t.requireField(d, "urlMap")
	t.link(d, "urlMap", r, "urlMaps")
	t.require(parseLink(d.str("urlMap")).scope == r.scope, "The URL map of '%s' must be in the same scope.", r)
}

func httpsProxyKind() *kind {
	return &kind{
		singular: "targetHttpsProxy", scopes: []string{"regions", global}, fingerprint: true, fixed: []string{},
		usedBy: []string{"forwardingRules"},
		settle: func(t *tx, r ref, d doc) {
			settleHTTPProxy(t, r, d)
			t.settleTLS(r, d)
			d.defaults(doc{"tlsEarlyData": "DISABLED"})
			if !r.regional() {
				d.defaults(doc{"quicOverride": "NONE"})
			}
		},
		verbs: map[string]verb{
			"setUrlMap": sets("urlMap"), "setSslCertificates": sets("sslCertificates"), "setSslPolicy": sets("sslPolicy"),
			"setQuicOverride": sets("quicOverride"), "setCertificateMap": sets("certificateMap"),
		},
	}
}

func (t *tx) settleTLS(r ref, d doc) {
	t.link(d, "sslPolicy", r, "sslPolicies")
	for i, text := range d.strings("sslCertificates") {
		if _, rest, _ := strings.Cut(text, "projects/"); strings.Contains(rest, "/locations/") {
			d.list("sslCertificates")[i] = "//certificatemanager.googleapis.com/projects/" + rest
		} else {
			d.list("sslCertificates")[i] = t.expand(text, r, []string{"sslCertificates"})
		}
	}
}

func tcpProxyKind() *kind {
	return &kind{
		singular: "targetTcpProxy", scopes: []string{"regions", global}, usedBy: []string{"forwardingRules"},
		settle: settleTCPProxy,
		verbs:  map[string]verb{"setBackendService": sets("service"), "setProxyHeader": sets("proxyHeader")},
	}
}

func settleTCPProxy(t *tx, r ref, d doc) {
	t.link(d, "service", r, "backendServices")
	d.defaults(doc{"proxyHeader": "NONE"})
}

func sslProxyKind() *kind {
	return &kind{
		singular: "targetSslProxy", scopes: []string{global}, usedBy: []string{"forwardingRules"},
		settle: func(t *tx, r ref, d doc) {
			settleTCPProxy(t, r, d)
			t.settleTLS(r, d)
		},
		verbs: map[string]verb{
			"setBackendService": sets("service"), "setProxyHeader": sets("proxyHeader"), "setSslPolicy": sets("sslPolicy"),
			"setSslCertificates": sets("sslCertificates"), "setCertificateMap": sets("certificateMap"),
		},
	}
}
