package gce

import "gcedrift/internal/resource/schema"

func sslPolicy(schema.Version) schema.Type {
	return anySSLPolicy("google_compute_ssl_policy", "global")
}

func regionSSLPolicy(schema.Version) schema.Type {
	return anySSLPolicy("google_compute_region_ssl_policy", "regions")
}

func anySSLPolicy(name, scope string) schema.Type {
	return schema.Type{
		Name: name, Noun: "SSL policy", Collection: "sslPolicies", Scope: scope, Gcloud: schema.Gcloud{Global: true}, Amend: generated,
		Fields: []schema.Field{creationTime()},
	}
}
