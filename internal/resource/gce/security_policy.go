package gce

import (
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

func securityPolicy(v schema.Version) schema.Type {
	ddosDefence := func(c schema.Change) bool {
		return v.Since("7.27") && c.Config.IsEmpty() &&
			!c.Resource.Live.Get("adaptive_protection_config.0.layer_7_ddos_defense_config.0.enable").True()
	}
	return schema.Type{
		Name: "google_compute_security_policy", Noun: "security policy", Collection: "securityPolicies", Scope: "global",
		Gcloud: schema.Gcloud{Global: true}, Amend: declareComputed,
		Fields: []schema.Field{
			{Name: "type", Declare: schema.Unless("CLOUD_ARMOR")},
			{Name: "rule", API: "rules", Warn: warnOfRules, Fields: []schema.Field{
				{Name: "action", Warn: warnOfRules},
				{Name: "match", Fields: []schema.Field{{Name: "expr_options", Read: ifHolding("exprOptions", "recaptchaOptions")}}},
				{Name: "header_action", Read: ifHolding("headerAction", "requestHeadersToAdds")},
				wafExclusions(),
			}},
			{Name: "adaptive_protection_config", SuppressDiff: ddosDefence, Fields: []schema.Field{
				{Name: "layer_7_ddos_defense_config", SuppressDiff: ddosDefence},
			}},
		},
	}
}

func regionSecurityPolicy(schema.Version) schema.Type {
	return schema.Type{
		Name: "google_compute_region_security_policy", Noun: "security policy", Collection: "securityPolicies", Scope: "regions",
		Amend: generated,
		Fields: []schema.Field{
			// The rules are a list in the schema, but the provider ignores their order. A plan hides that they are computed.
			{Name: "rules", Kind: schema.BlockSet, Computed: true, Warn: warnOfRules,
				Fields: []schema.Field{{Name: "action", Warn: warnOfRules}, wafExclusions()}},
			output("policy_id", "id"),
		},
	}
}

func warnOfRules(schema.Change) *diag.Advice {
	return &diag.Advice{Text: "the security policy's rules were changed outside Terraform; check what they now let through"}
}

// ifHolding reads an object only while something is in one of its fields.
func ifHolding(api, field string) func(schema.Source) value.Value {
	return func(s schema.Source) value.Value {
		if s.API.Attr(api).Attr(field).Len() == 0 {
			return value.Null
		}
		return s.API.Attr(api)
	}
}

func wafExclusions() schema.Field {
	excluded := func(name, api string) schema.Field {
		return schema.Field{Name: name, API: api + "ToExclude", Fields: []schema.Field{{Name: "operator", API: "op"}, {Name: "value", API: "val"}}}
	}
	return schema.Field{Name: "preconfigured_waf_config", NotEmpty: true, Fields: []schema.Field{
		{Name: "exclusion", API: "exclusions", Fields: []schema.Field{
			excluded("request_header", "requestHeaders"), excluded("request_cookie", "requestCookies"),
			excluded("request_uri", "requestUris"), excluded("request_query_param", "requestQueryParams"),
		}},
	}}
}
