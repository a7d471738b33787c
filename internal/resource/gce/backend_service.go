package gce

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func backendService(v schema.Version) schema.Type {
	t := anyBackendService(v, samePath, v.Before("6.0"))
	t.Name, t.Scope = "google_compute_backend_service", "global"
	return t
}

func regionBackendService(v schema.Version) schema.Type {
	sameGroup := func(config, state string) bool {
		return samePath(config, state) || (v.Since("7.1") && strings.EqualFold(strings.Trim(cloud.Relative(config), "/"), cloud.Relative(state)))
	}
	t := anyBackendService(v, sameGroup, v.Since("3.85") && v.Before("6.0"))
	t.Name, t.Scope = "google_compute_region_backend_service", "regions"
	return t
}

// anyBackendService is told whether a refresh leaves out an Identity-Aware Proxy that is off.
func anyBackendService(v schema.Version, sameGroup func(config, state string) bool, dropsIdleProxy bool) schema.Type {
	sameTLSPolicy := sameNameOrPath
	if v.Since("5.39") {
		sameTLSPolicy = func(config, state string) bool { return sameByNumber(state, config) }
	}
	return schema.Type{
		Noun: "backend service", Role: schema.Balancer, Collection: "backendServices", Foreign: madeByGKE,
		Gcloud: schema.Gcloud{Global: true}, Amend: generated,
		Links: schema.Links{Remote: []string{"backend.group", "ha_policy.leader.backend_group"}},
		Fields: []schema.Field{
			{Name: "backend", API: "backends", Disrupts: true, Fields: []schema.Field{
				{Name: "group", Same: sameGroup, Link: schema.Path, Disrupts: true},
			}},
			{Name: "health_checks", Same: samePath, Link: schema.Path},
			{Name: "port_name", Declare: schema.Unless("http")},
			{Name: "session_affinity", Declare: schema.Unless("NONE")},
			{Name: "timeout_sec", Declare: schema.Unless("30")},
			{Name: "connection_draining_timeout_sec", Read: func(s schema.Source) value.Value {
				if s.API.Attr("connectionDraining").Len() == 0 {
					return s.Prior.Attr("connection_draining_timeout_sec")
				}
				return s.API.Get("connectionDraining.drainingTimeoutSec")
			}},
			{Name: "enable_cdn", API: "enableCDN"},
			cdnPolicy(),
			{Name: "consistent_hash", Read: func(s schema.Source) value.Value {
				if policy := s.API.Attr("localityLbPolicy").Text(); policy != "" && policy != "MAGLEV" && policy != "RING_HASH" {
					return value.Null
				}
				return s.API.Attr("consistentHash")
			}},
			identityAwareProxy(v, dropsIdleProxy),
			backendLogs(v),
			securityPolicyLink("security_policy"),
			securityPolicyLink("edge_security_policy"),
			networkLink(),
			{Name: "security_settings", Fields: []schema.Field{
				{Name: "client_tls_policy", Same: sameTLSPolicy},
				{Name: "aws_v4_authentication", Fields: []schema.Field{{Name: "access_key", WriteOnly: true, Secret: true}}},
			}},
			{Name: "ha_policy", Fields: []schema.Field{
				{Name: "fast_ip_move", API: "fastIPMove"},
				{Name: "leader", Fields: []schema.Field{link("backend_group", schema.Path)}},
			}},
			output("generated_id", "id"),
			creationTime(),
		},
	}
}

func backendBucket(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_backend_bucket", Noun: "backend bucket", Collection: "backendBuckets", Scope: "global", Amend: generated,
		Fields: []schema.Field{{Name: "bucket_name", Disrupts: true}, cdnPolicy(), securityPolicyLink("edge_security_policy"), creationTime()},
	}
}

func cdnPolicy() schema.Field {
	return schema.Field{Name: "cdn_policy", Declare: func(c schema.Change) bool { return c.Block.Live.Attr("enable_cdn").True() }}
}

func securityPolicyLink(name string) schema.Field {
	field := link(name, schema.Path)
	field.Warn = func(c schema.Change) *diag.Advice {
		if !c.Live.IsEmpty() {
			return nil
		}
		return &diag.Advice{Text: "the backend is no longer behind a security policy; check that this was meant"}
	}
	return field
}

func identityAwareProxy(v schema.Version, dropsIdle bool) schema.Field {
	warn := func(c schema.Change) *diag.Advice {
		if !c.Live.IsEmpty() {
			return nil
		}
		return &diag.Advice{Text: "the backend is no longer behind Identity-Aware Proxy; check that this was meant"}
	}
	return schema.Field{
		Name: "iap", Warn: warn, Declare: func(c schema.Change) bool { return c.Live.Get("0.enabled").True() },
		Read: func(s schema.Source) value.Value {
			if enabled := s.API.Get("iap.enabled"); dropsIdle && !enabled.IsNull() && !enabled.True() {
				return value.Null
			}
			return s.API.Attr("iap")
		},
		Fields: []schema.Field{
			{Name: "enabled", Warn: warn},
			{Name: "oauth2_client_id", Same: sameSince(v, "7.29", emptyOr(" "))},
			{Name: "oauth2_client_secret", WriteOnly: true, Secret: true},
		},
	}
}

func backendLogs(v schema.Version) schema.Field {
	return schema.Field{
		Name: "log_config", Declare: func(c schema.Change) bool { return c.Live.Get("0.enable").True() },
		Fields: []schema.Field{
			// The provider goes by the configured switch. Where that differs from the live one, it plans an update anyway.
			{Name: "sample_rate", SuppressDiff: func(c schema.Change) bool { return v.Since("4.0") && !c.Block.Live.Attr("enable").True() }},
			{Name: "optional_mode", Declare: schema.Unless("EXCLUDE_ALL_OPTIONAL")},
			{Name: "request_headers", API: "loggingHttpRequestHeaders"},
			{Name: "response_headers", API: "loggingHttpResponseHeaders"},
		},
		Amend: func(logs *schema.Field) { keepFilled("enable", logs.Fields) },
	}
}
