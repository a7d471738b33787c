package gce

import (
	"slices"

	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// instanceFromTemplate is a VM whose template supplies whatever it omits.
func instanceFromTemplate(v schema.Version) schema.Type {
	t := instance(v)
	t.Name, t.NoImport, t.Unlisted, t.Inherits = "google_compute_instance_from_template", true, true, true
	t.Links.Origins = append(t.Links.Origins, "source_instance_template")
	for _, name := range []string{"boot_disk", "machine_type", "network_interface"} {
		schema.Find(t.Fields, name).Required = false
	}
	for _, name := range []string{"attached_disk", "scratch_disk", "service_account"} {
		schema.Find(t.Fields, name).AsAttribute = v.Before("6.0")
	}
	for _, name := range []string{"access_config", "alias_ip_range"} {
		schema.Find(schema.Find(t.Fields, "network_interface").Fields, name).AsAttribute = v.Before("6.0")
	}
	schema.Find(t.Fields, "attached_disk").ActionOf = shiftsForce(false)
	schema.Find(schema.Find(t.Fields, "advanced_machine_features").Fields, "enable_nested_virtualization").Required = false
	t.Fields = append(allComputed(t.Fields), schema.Field{Name: "source_instance_template", Required: true, WriteOnly: true, Action: schema.Replace})
	return t
}

func allComputed(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		field := &fields[i]
		field.Computed, field.Default, field.Fields = !field.Required, value.Null, allComputed(field.Fields)
	}
	return fields
}
