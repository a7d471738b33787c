package gce

import (
	"strings"

	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func httpProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_target_http_proxy", "HTTP", "targetHttpProxies", "global")
}

func regionHTTPProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_region_target_http_proxy", "HTTP", "targetHttpProxies", "regions")
}

func httpsProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_target_https_proxy", "HTTPS", "targetHttpsProxies", "global")
}

func regionHTTPSProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_region_target_https_proxy", "HTTPS", "targetHttpsProxies", "regions")
}

func tcpProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_target_tcp_proxy", "TCP", "targetTcpProxies", "global")
}

func regionTCPProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_region_target_tcp_proxy", "TCP", "targetTcpProxies", "regions")
}

func sslProxy(schema.Version) schema.Type {
	return targetProxy("google_compute_target_ssl_proxy", "SSL", "targetSslProxies", "global")
}

func targetProxy(name, protocol, collection, scope string) schema.Type {
	return schema.Type{
		Name: name, Noun: protocol + " proxy", Collection: collection, Scope: scope, Foreign: madeByGKE,
		Gcloud: schema.Gcloud{Global: protocol != "SSL"},
		Fields: []schema.Field{
			link("url_map", schema.NameOrPath),
			{Name: "backend_service", API: "service", Same: sameNameOrPath, Link: schema.NameOrPath},
			{Name: "ssl_certificates", Same: sameNameOrPath, Link: schema.NameOrPath, Disrupts: true},
			{Name: "certificate_manager_certificates", Same: sameName, Disrupts: true, Read: certificates(true)},
			link("ssl_policy", schema.NameOrPath),
			{Name: "server_tls_policy", Same: sameNameOrPath},
			{Name: "quic_override", Read: readOr("quicOverride", "NONE")},
			{Name: "tls_early_data", Declare: schema.Unless("DISABLED")},
			output("proxy_id", "id"),
			creationTime(),
		},
		Amend: func(fields []schema.Field) {
			generated(fields)
			if schema.Find(fields, "certificate_manager_certificates") != nil {
				schema.Find(fields, "ssl_certificates").Read = certificates(false)
			}
		},
	}
}

// certificates shares the API's one list out between two arguments, by its first entry.
func certificates(ofManager bool) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		all := s.API.Attr("sslCertificates")
		if strings.Contains(all.Index(0).Text(), "//certificatemanager.googleapis.com/") != ofManager {
			return value.Null
		}
		return all
	}
}
