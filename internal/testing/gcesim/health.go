package gcesim

import "strings"

// probes gives, for each type of health check, the field with its settings and the default port.
var probes = map[string]struct {
	field string
	port  int
}{
	"HTTP": {"httpHealthCheck", 80}, "HTTPS": {"httpsHealthCheck", 443}, "HTTP2": {"http2HealthCheck", 443},
	"TCP": {"tcpHealthCheck", 80}, "SSL": {"sslHealthCheck", 443},
	"GRPC": {field: "grpcHealthCheck"}, "GRPC_WITH_TLS": {field: "grpcTlsHealthCheck"},
}

func healthCheckKind() *kind {
	return &kind{
		singular: "healthCheck", scopes: []string{"regions", global}, fixed: []string{},
		usedBy: []string{"backendServices", "instanceGroupManagers"},
		settle: settleHealthCheck,
	}
}

func settleHealthCheck(t *tx, _ ref, d doc) {
	t.settleIntervals(d)
	probe, known := probes[d.str("type")]
	t.require(known, "Invalid value for field 'resource.type': '%s'.", d.str("type"))
	for _, other := range probes {
		t.require(other == probe || !d.has(other.field), "A health check of type %s cannot have '%s'.", d.str("type"), other.field)
	}
	settings := d.ensure(probe.field)
	if how := settings.str("portSpecification"); how == "USE_SERVING_PORT" || how == "USE_NAMED_PORT" {
		t.require(!settings.has("port"), "A health check with %s cannot have a port.", how)
	} else if probe.port != 0 && !settings.has("portName") {
		settings.defaults(doc{"port": probe.port})
	}
	if probe.port != 0 {
		settings.defaults(doc{"proxyHeader": "NONE"})
	}
	if strings.HasPrefix(d.str("type"), "HTTP") {
		settings.defaults(doc{"requestPath": "/"})
	}
}

func (t *tx) settleIntervals(d doc) {
	d.defaults(doc{"checkIntervalSec": 5, "timeoutSec": 5, "healthyThreshold": 2, "unhealthyThreshold": 2})
	t.require(d.num("timeoutSec") <= d.num("checkIntervalSec"), "timeoutSec must not be greater than checkIntervalSec.")
}

func legacyHealthCheckKind(singular string, port int) *kind {
	return &kind{
		singular: singular, scopes: []string{global}, fixed: []string{}, blank: []string{"description", "host"},
		usedBy: []string{"backendServices", "targetPools", "instanceGroupManagers"},
		settle: func(t *tx, _ ref, d doc) {
			t.settleIntervals(d)
			d.defaults(doc{"port": port, "requestPath": "/"})
		},
	}
}
