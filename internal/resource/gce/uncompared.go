package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

// uncompared are the types that have a role, though scan and adopt do not know their fields.
func uncompared() Catalog {
	fromImage := complete(instanceFromTemplate(schema.Version{}), schema.Version{})
	fromImage.Name = "google_compute_instance_from_machine_image"
	config := func(name, scope string) *schema.Type {
		return &schema.Type{Name: name, Role: schema.InstanceConfig, Noun: "per-instance config", Collection: "perInstanceConfigs", Scope: scope}
	}
	return Catalog{
		fromImage,
		config("google_compute_per_instance_config", "zones"),
		config("google_compute_region_per_instance_config", "regions"),
		backup("google_compute_machine_image", "machine image", "machineImages", "global"),
		{Name: "google_compute_router_nat", Role: schema.NetworkFitting},
		{Name: "google_compute_network_peering", Role: schema.NetworkFitting},
		{Name: "google_compute_subnetwork_iam_policy", Role: schema.NetworkFitting},
		{Name: "google_compute_subnetwork_iam_binding", Role: schema.NetworkFitting},
		{Name: "google_compute_subnetwork_iam_member", Role: schema.NetworkFitting},
	}
}

func backup(name, noun, collection, scope string) *schema.Type {
	return &schema.Type{
		Name: name, Role: schema.Backup, Noun: noun, Collection: collection, Scope: scope,
		AtRisk: func(object cloud.Object) []string {
			return []string{"the data in " + noun + " " + cloud.Name(object.ID)}
		},
	}
}
