package gce

import "gcedrift/internal/resource/schema"

// instanceFromTemplate is a VM whose template supplies whatever it omits.
func instanceFromTemplate(v schema.Version) schema.Type {
	t := instance(v)
	t.Name, t.NoImport, t.Unlisted, t.Inherits = "google_compute_instance_from_template", true, true, true
	t.Links.Origins = append(t.Links.Origins, "source_instance_template")
	schema.Find(t.Fields, "attached_disk").ActionOf = shiftsForce(false)
	schema.Find(schema.Find(t.Fields, "advanced_machine_features").Fields, "enable_nested_virtualization").Required = false
	// A plan hides that these are computed.
	schema.Find(schema.Find(t.Fields, "service_account").Fields, "email").Computed = true
	schema.Find(schema.Find(t.Fields, "scheduling").Fields, "node_affinities").Computed = true
	t.Fields = append(t.Fields, schema.Field{Name: "source_instance_template", WriteOnly: true, Ignore: ignoreSelf("source_instance_template")})
	return t
}
