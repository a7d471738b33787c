package gce

import (
	"slices"

	"gcedrift/internal/model/addr"
)

// origins are the arguments that only say what an object was first made from.
var origins = map[string][]string{
	"google_compute_instance":               {"image", "snapshot"},
	"google_compute_instance_from_template": {"image", "snapshot", "source_instance_template"},
	"google_compute_instance_template":      {"source_image", "source_snapshot"},
	"google_compute_disk":                   {"image", "snapshot", "source_disk"},
	"google_compute_region_disk":            {"image", "snapshot", "source_disk"},
	"google_compute_snapshot":               {"source_disk", "zone"},
	"google_compute_image":                  {"source_disk", "source_image", "source_snapshot"},
}

// IsOrigin reports whether an argument only says what the object was first made from.
func IsOrigin(resourceType string, path addr.Path) bool {
	return slices.Contains(origins[resourceType], path[len(path)-1].Name)
}
