package gce

import (
	"strings"
	"testing"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const (
	zoneA  = "projects/p/zones/us-central1-a/"
	zoneB  = "projects/p/zones/us-central1-b/"
	region = "projects/p/regions/us-central1/"
	global = "projects/p/global/"
)

func releaseOf(t *testing.T, version string) schema.Version {
	t.Helper()
	v, err := schema.ParseVersion(version)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func catalogOf(t *testing.T, version string) Catalog {
	t.Helper()
	return ForRelease(releaseOf(t, version))
}

func typeOf(t *testing.T, version, name string) *schema.Type {
	t.Helper()
	return catalogOf(t, version).Type("google_compute_" + name)
}

// fieldAt finds a field by its type's short name and its path: "disk.size".
func fieldAt(t *testing.T, version, path string) *schema.Field {
	t.Helper()
	steps := strings.Split(path, ".")
	field := &schema.Field{Fields: typeOf(t, version, steps[0]).Fields}
	for _, step := range steps[1:] {
		if field = schema.Find(field.Fields, step); field == nil {
			t.Fatalf("provider %s has no %s", version, path)
		}
	}
	return field
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	parsed, err := value.FromJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return parsed
}

// indexOf holds objects, given as JSON by id.
func indexOf(objects map[string]string) *cloud.Index {
	live := new(cloud.Index)
	for id, json := range objects {
		live = live.WithObject(cloud.CollectionOf(id), id, []byte(json))
	}
	return live
}

// changeOf is a change to one top-level field, between two resources in JSON.
func changeOf(t *testing.T, field, config, live string) schema.Change {
	t.Helper()
	resource := schema.Values{Config: parse(t, config), Live: parse(t, live)}
	return schema.Change{
		Values: schema.Values{Config: resource.Config.Attr(field), Live: resource.Live.Attr(field)},
		Block:  resource, Resource: resource, Cloud: new(cloud.Index),
	}
}
