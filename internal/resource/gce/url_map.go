package gce

import "gcedrift/internal/resource/schema"

func urlMap(schema.Version) schema.Type { return anyURLMap("google_compute_url_map", "global") }

func regionURLMap(schema.Version) schema.Type {
	return anyURLMap("google_compute_region_url_map", "regions")
}

func anyURLMap(name, scope string) schema.Type {
	return schema.Type{
		Name: name, Noun: "URL map", Collection: "urlMaps", Scope: scope, Foreign: madeByGKE, Gcloud: schema.Gcloud{Global: true},
		Fields: []schema.Field{output("map_id", "id"), creationTime()},
		Amend: func(fields []schema.Field) {
			generated(fields)
			schema.Walk(fields, amendRouting)
		},
	}
}

// amendRouting goes by name, since the same blocks recur at every level of a map.
func amendRouting(field *schema.Field) {
	switch field.Name {
	case "host_rule", "path_rule":
		field.API, field.Disrupts = field.API+"s", true
	case "test", "error_response_rule":
		field.API += "s"
	case "path_matcher":
		// A host rule names its matcher under the same word.
		if field.Kind.IsBlock() {
			field.API, field.Key, field.InAPIOrder, field.Disrupts = "pathMatchers", "name", true, true
		}
	case "route_rules":
		field.Key, field.InAPIOrder, field.Disrupts = "priority", true, true
	case "hosts", "paths":
		field.Disrupts = true
	case "default_service", "service", "backend_service", "error_service":
		field.Same, field.Link = sameNameOrPath, schema.Path
	case "cache_policy":
		schema.Walk(field.Fields, func(inner *schema.Field) { inner.WriteOnly = inner.Name == "nanos" })
	}
}
