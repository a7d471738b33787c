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
func (s *Survey) demands(inputs Inputs, selection selection) map[string]*demand {
	demands := map[string]*demand{}
	want := func(root *Root, project string, provider func() *eval.Provider) *demand {
		if project == "" {
			return &demand{}
		}
		if cloud.IsNumber(project) {
			project = s.source.projectID(project, func() signIn { return root.signInOf(provider(), inputs) })
		}
		if demands[project] == nil {
			demands[project] = &demand{credentials: root.signInOf(provider(), inputs)}
		}
		return demands[project]
	}
	for _, root := range s.Roots {
		for _, held := range root.holdings {
			if held.t == nil {
				continue
			}
			id := cloud.ParseID(held.t.Owner(held.id))
			d := want(root, id.Project, func() *eval.Provider { return root.providerNamed(held.provider) })
			if d.isUsed = true; !slices.Contains(d.types, held.t) {
				d.types = append(d.types, held.t)
			}
			if id.Scope != "zones" {
				continue
			}
			if d.zonal++; !slices.Contains(d.zones, id.Place) {
				d.zones = append(d.zones, id.Place)
			}
		}
	}
	for _, root := range s.Roots {
		main := func() *eval.Provider { return root.providerNamed("") }
		// The default project is where a VM may have moved to, or an unmanaged object may be.
		want(root, drift.PlaceOf(main(), root.input.Environment).Project, main)
		for _, project := range inputs.Projects {
			want(root, project, main)
		}
		for _, id := range selection.matches {
			want(root, cloud.ParseID(id).Project, main)
		}
		if root.Analysis == nil {
			continue
		}
		for _, resource := range root.Analysis.Resources {
			if resource.Instance != nil && resource.Presence != drift.Present {
				want(root, cloud.ParseID(resource.Type.Owner(resource.ConfiguredID())).Project, func() *eval.Provider { return resource.Instance.Provider })
			}
		}
	}
	return demands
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
