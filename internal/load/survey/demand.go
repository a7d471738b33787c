package survey

import (
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/terraform/eval"
)

// demand is a project to read, and whom to read it as.
type demand struct {
	credentials signIn
	// types and zones are those of the state's objects there.
	types gce.Catalog
	zones []string
	// configured are the types that the configuration would put there. They are known after an analysis.
	configured gce.Catalog
	// zonal counts those that are in a zone.
	zonal int
	// isUsed means that a state has objects there.
	isUsed bool
}

// pageSize is the most objects that Compute lists in one reply.
const pageSize = 500

func (d *demand) isCrowded() bool { return d.zonal > pageSize && len(d.zones) > 1 }

// demands are the projects that the roots use, by id. Those that only the
// configuration names are known once it has been analysed.
func (s *Survey) demands() map[string]*demand {
	w := wants{s, map[string]*demand{}}
	// A project is read as the provider of the state's objects there, if it has any.
	for _, root := range s.Roots {
		w.addHeld(root)
	}
	for _, root := range s.Roots {
		w.addNamed(root)
		if root.Analysis != nil {
			w.addConfigured(root)
		}
	}
	return w.demands
}

// wants gathers demands.
type wants struct {
	survey  *Survey
	demands map[string]*demand
}

func (w wants) add(root *Root, project string, provider func() *eval.Provider) *demand {
	if project == "" {
		return &demand{}
	}
	as := func() signIn { return root.signInOf(provider()) }
	if cloud.IsNumber(project) {
		project = w.survey.source.projectID(project, as)
	}
	if w.demands[project] == nil {
		w.demands[project] = &demand{credentials: as()}
	}
	return w.demands[project]
}

func (w wants) addHeld(root *Root) {
	for _, held := range root.holdings {
		if held.t == nil {
			continue
		}
		id := cloud.ParseID(held.t.Owner(held.id))
		d := w.add(root, id.Project, func() *eval.Provider { return root.providerNamed(held.provider) })
		d.isUsed, d.types = true, including(d.types, held.t)
		if id.Scope == "zones" {
			d.zonal, d.zones = d.zonal+1, including(d.zones, id.Place)
		}
	}
}

// addNamed adds the projects that an object may have moved to, or an unmanaged one may be in.
func (w wants) addNamed(root *Root) {
	main := func() *eval.Provider { return root.providerNamed("") }
	w.add(root, drift.PlaceOf(main(), root.input.Environment).Project, main)
	for _, project := range w.survey.inputs.Projects {
		w.add(root, project, main)
	}
	for _, id := range w.survey.selection.matches {
		w.add(root, cloud.ParseID(id).Project, main)
	}
}

func (w wants) addConfigured(root *Root) {
	for _, resource := range root.Analysis.Resources {
		if resource.Instance != nil && resource.Presence != drift.Present {
			project := cloud.ParseID(resource.Type.Owner(resource.ConfiguredID())).Project
			d := w.add(root, project, func() *eval.Provider { return resource.Instance.Provider })
			d.configured = including(d.configured, resource.Type)
		}
	}
}

func including[List ~[]Item, Item comparable](list List, item Item) List {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func projectsOf(demands map[string]*demand) []string { return slices.Sorted(maps.Keys(demands)) }

// providerNamed finds the block of a provider as the state spells it, or else
// the root's default Google provider.
func (r *Root) providerNamed(address string) *eval.Provider {
	source, alias, _ := strings.Cut(address, `"]`)
	name, alias := cloud.Name(source), strings.TrimPrefix(alias, ".")
	for _, fits := range []func(*eval.Provider) bool{
		func(p *eval.Provider) bool { return p.Name == name && p.Alias == alias },
		func(p *eval.Provider) bool { return p.Name == "google" && p.Alias == "" },
		func(p *eval.Provider) bool { return strings.HasPrefix(p.Name, "google") },
	} {
		if i := slices.IndexFunc(r.providers, fits); i >= 0 {
			return r.providers[i]
		}
	}
	return &eval.Provider{}
}
