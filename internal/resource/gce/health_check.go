package gce

import (
	"strings"

	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func healthCheck(v schema.Version) schema.Type {
	return anyHealthCheck("google_compute_health_check", "global", v.Since("3.71"))
}

func regionHealthCheck(v schema.Version) schema.Type {
	return anyHealthCheck("google_compute_region_health_check", "regions", v.Since("4.2"))
}

// anyHealthCheck is told whether a refresh records logging that was never set up as off.
func anyHealthCheck(name, scope string, recordsNoLogs bool) schema.Type {
	return schema.Type{
		Name: name, Noun: "health check", Collection: "healthChecks", Scope: scope, Foreign: madeByGKE,
		Gcloud: healthCheckGcloud(), Amend: generated,
		Fields: []schema.Field{
			probe("http", 80), probe("https", 443), probe("http2", 443), probe("tcp", 80), probe("ssl", 443),
			probe("grpc", 0), probe("grpc_tls", 0),
			{Name: "log_config", Read: func(s schema.Source) value.Value {
				if recordsNoLogs {
					return value.Null.With("enable", value.Bool(s.API.Get("logConfig.enable").True()))
				}
				return s.API.Attr("logConfig")
			}},
			output("type", ""),
			output("health_check_id", "id"),
			creationTime(),
		},
	}
}

const probeSuffix = "_health_check"

// probe is the block for one protocol. The provider overlooks the port that Compute fills in.
func probe(protocol string, usualPort int64) schema.Field {
	filler := "proxy_header"
	if usualPort == 0 {
		filler = "port"
	}
	return neverEmpty(filler, schema.Field{Name: protocol + probeSuffix, Exclusive: true, Fields: []schema.Field{
		{Name: "port", SuppressDiff: func(c schema.Change) bool {
			how := c.Block.Config.Attr("port_specification").Or(c.Block.Live.Attr("port_specification")).Text()
			return c.Config.IsEmpty() && c.Live.Int() == usualPort && (how == "" || how == "USE_FIXED_PORT")
		}},
	}})
}

// healthCheckGcloud has no flag for a port: gcloud would set port_specification with it.
func healthCheckGcloud() schema.Gcloud {
	inSeconds := func(field, flag string) schema.Setter {
		setter := setText(field, flag)
		setter.Flag.Spell = inUnit("s")
		return setter
	}
	updates := []schema.Setter{
		setText("description", "--description"),
		inSeconds("check_interval_sec", "--check-interval"),
		inSeconds("timeout_sec", "--timeout"),
		setText("healthy_threshold", "--healthy-threshold"),
		setText("unhealthy_threshold", "--unhealthy-threshold"),
		schema.SetBy("log_config.enable", "update", "--enable-logging", schema.AsSwitch),
		setText("grpc_health_check.grpc_service_name", "--grpc-service-name"),
	}
	for _, protocol := range []string{"http", "https", "http2", "tcp", "ssl"} {
		names := []string{"proxy_header", "request", "response"}
		if strings.HasPrefix(protocol, "http") {
			names = []string{"proxy_header", "host", "request_path", "response"}
		}
		for _, name := range names {
			updates = append(updates, setText(protocol+probeSuffix+"."+name, "--"+strings.ReplaceAll(name, "_", "-")))
		}
	}
	return schema.Gcloud{Global: true, Updates: updates, Variant: "type"}
}
