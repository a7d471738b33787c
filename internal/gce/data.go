package gce

import (
	"gcedrift/internal/cloud"
	"gcedrift/internal/schema"
	"gcedrift/internal/value"
)

// Query is a data source as the next plan would read it.
type Query struct {
	Type string
	// Config holds the arguments, all known. State is the last reading, or null.
	Config, State value.Value
	Defaults      schema.Place
	Version       schema.Version
	Cloud         *cloud.Index
}

// Answer is what the next plan would read. With neither Attributes nor Failure,
// that is not known.
type Answer struct {
	// Attributes are only those that were worked out afresh.
	Attributes value.Value
	// Failure says why the plan would fail, as when nothing matches.
	Failure string
}

// ReadData reads a data source afresh.
func ReadData(q Query) Answer {
	family := FamilyLookedUp(q.Type, q.Config, q.Defaults)
	if family == "" {
		return Answer{}
	}
	image := q.Cloud.In(cloud.ImageFamilies, family)
	if image.IsNull() {
		return Answer{}
	}
	return Answer{Attributes: WithImage(value.Null, image)}
}
