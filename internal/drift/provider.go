package drift

import (
	"cmp"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/eval"
)

// Release is the installed release of a provider, and the types as it has them.
type Release struct {
	Version schema.Version
	Catalog gce.Catalog
}

// providerDefaults is what a provider block lends to its resources.
type providerDefaults struct {
	Release
	place         schema.Place
	defaultLabels value.Value
	// attributes means that the provider keeps its attribution label where it
	// is live; attributesAlways, that it also adds it.
	attributes, attributesAlways bool
}

// PlaceOf is the default project, region and zone of a provider block, which
// falls back on those of the environment.
func PlaceOf(provider *eval.Provider, environment schema.Place) schema.Place {
	or := func(name, fallback string) string {
		if given := ProviderArgument(provider, name); !given.IsEmpty() {
			return cloud.Name(given.Text())
		}
		return fallback
	}
	place := schema.Place{
		Project: or("project", environment.Project), Region: or("region", environment.Region), Zone: or("zone", environment.Zone),
	}
	place.Region = cmp.Or(place.Region, cloud.RegionOf(place.Zone))
	return place
}

// ProviderArgument is an argument of a provider block, or null.
func ProviderArgument(provider *eval.Provider, name string) value.Value {
	if given, ok := provider.Args[name]; ok {
		return value.FromCty(given, eval.AfterApply)
	}
	return value.Null
}

func (in *Input) defaultsOf(provider *eval.Provider) *providerDefaults {
	release := in.releaseOf(provider.Name)
	attributes := ProviderArgument(provider, "add_terraform_attribution_label").Or(value.Bool(release.Version.Since("6.0")))
	return &providerDefaults{
		Release:          release,
		place:            in.placeOf(provider),
		defaultLabels:    withoutNulls(ProviderArgument(provider, "default_labels")),
		attributes:       attributes.True(),
		attributesAlways: ProviderArgument(provider, "terraform_attribution_label_addition_strategy").Text() == "PROACTIVE",
	}
}

// DefaultPlace is where a new resource in the root module would be created.
func (a *Analysis) DefaultPlace() schema.Place {
	for _, provider := range a.Evaluation.Providers {
		if provider.Name == "google" && provider.Alias == "" {
			return a.input.placeOf(provider)
		}
	}
	return a.input.placeOf(&eval.Provider{})
}

// placeOf has the project's id, even where the provider is given its number.
func (in *Input) placeOf(provider *eval.Provider) schema.Place {
	place := PlaceOf(provider, in.Environment)
	place.Project = in.Cloud.ProjectID(place.Project)
	return place
}

// releaseOf takes a provider's name, or its address as state spells it.
func (in *Input) releaseOf(provider string) Release {
	if strings.Contains(provider, "google-beta") {
		return in.GoogleBeta
	}
	return in.Google
}
