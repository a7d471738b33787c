package gce

import (
	"cmp"

	"gcedrift/internal/cloud"
	"gcedrift/internal/schema"
	"gcedrift/internal/value"
)

// FamilyLookedUp is the id of the image family that a data source reads at
// every plan, or "" if it reads none.
func FamilyLookedUp(dataType string, config value.Value, defaults schema.Place) string {
	family, project := config.Attr("family").Text(), config.Attr("project")
	if dataType != "google_compute_image" || family == "" || project.IsUnknown() {
		return ""
	}
	return "projects/" + cmp.Or(project.Text(), defaults.Project) + "/global/images/family/" + family
}

// WithImage is the state of that data source once it has read this image.
func WithImage(state, image value.Value) value.Value {
	id := cloud.Relative(image.Attr("selfLink").Text())
	return state.
		With("id", value.String(id)).
		With("self_link", value.String(cloud.Link(id))).
		With("name", image.Attr("name")).
		With("image_id", image.Attr("id")).
		With("disk_size_gb", image.Attr("diskSizeGb").AsNumber())
}
