package gce

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

// uncompared are the types that have a role, though scan and adopt do not know their fields.
func uncompared() Catalog {
	fromImage := complete(instanceFromTemplate(schema.Version{}), schema.Version{})
	fromImage.Name = "google_compute_instance_from_machine_image"
	return Catalog{fromImage, {
		Name: "google_compute_machine_image", Role: schema.Backup, Noun: "machine image", Collection: "machineImages", Scope: "global",
		AtRisk: func(object cloud.Object) []string {
			return []string{"the data in machine image " + cloud.Name(object.ID)}
		},
	}}
}
