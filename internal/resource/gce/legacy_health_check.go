package gce

import "gcedrift/internal/resource/schema"

func httpHealthCheck(schema.Version) schema.Type {
	return legacyHealthCheck("google_compute_http_health_check", "httpHealthChecks")
}

func httpsHealthCheck(schema.Version) schema.Type {
	return legacyHealthCheck("google_compute_https_health_check", "httpsHealthChecks")
}

func legacyHealthCheck(name, collection string) schema.Type {
	return schema.Type{
		Name: name, Noun: "legacy health check", Collection: collection, Scope: "global", Foreign: madeByGKE,
		Fields: []schema.Field{creationTime()},
	}
}
