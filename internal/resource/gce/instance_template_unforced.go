package gce

import (
	"strings"

	"gcedrift/internal/resource/schema"
)

// unforced are the arguments of a template for which the provider plans an
// update, from one release until another, although no template can be updated.
var unforced = []struct{ path, since, until string }{
	{"advanced_machine_features.turbo_mode", "", ""},
	{"confidential_instance_config.enable_confidential_compute", "", "3.73"},
	{"network_interface.igmp_query", "", ""},
	{"network_interface.internal_ipv6_prefix_length", "", "5.6"},
	{"network_interface.ipv6_access_config", "", "5.6"},
	{"network_interface.ipv6_access_config.network_tier", "", "5.6"},
	{"network_interface.ipv6_address", "", "5.6"},
	{"network_interface.stack_type", "", "5.6"},
	{"resource_manager_tags", "", "5.17"},
	{"scheduling.instance_termination_action", "", "4.33"},
	{"scheduling.local_ssd_recovery_timeout", "", "5.6"},
	{"scheduling.min_node_cpus", "", "5.6"},
	{"scheduling.node_affinities", "3.66", ""},
	{"scheduling.node_affinities.key", "3.66", ""},
	{"scheduling.node_affinities.operator", "3.66", ""},
	{"scheduling.node_affinities.values", "3.66", ""},
}

func spareUnforced(fields []schema.Field, v schema.Version) {
	at := func(path string) *schema.Field {
		field := &schema.Field{Fields: fields}
		for name := range strings.SplitSeq(path, ".") {
			field = schema.Find(field.Fields, name)
		}
		return field
	}
	for _, argument := range unforced {
		if (argument.since == "" || v.Since(argument.since)) && (argument.until == "" || v.Before(argument.until)) {
			at(argument.path).Action = schema.Update
		}
	}
	// Another number of affinities still replaces the template.
	at("scheduling.node_affinities").ActionOf = func(schema.Change) schema.Action { return schema.Replace }
}
