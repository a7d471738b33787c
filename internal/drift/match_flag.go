package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// applyMatches takes the operator's word, as long as no other address owns the object.
func (s *search) applyMatches() {
	for _, address := range sortedAddresses(s.input.Matches) {
		id, resource := cloud.Relative(s.input.Matches[address]), s.byAddress[address]
		var fault string
		t := resource.typeFor(id)
		switch {
		case resource == nil || resource.Instance == nil:
			fault = "the configuration has no such instance of a compared type"
		case resource.IsTracked() && resource.ID == id:
			continue
		case cloud.ParseID(t.Owner(id)).Scope != t.Scope || cloud.CollectionOf(resource.Type.Owner(id)) != resource.Type.Collection:
			fault = fmt.Sprintf("%s is not the id of a %s, such as %s", id, resource.Type.Noun, resource.ID)
		case t.Find(id, s.input.Cloud).API.IsNull():
			s.Seeking = true
			fault = id + " is not among the live objects that were read"
		case s.owners[id] != nil:
			fault = fmt.Sprintf("%s belongs to %s", id, s.owners[id].Addr)
		case !s.isFree(id) || s.isEmbedded(resource.Type, id):
			fault = id + " belongs to another address"
		default:
			// A new binding is adopted only after every zone was read.
			s.Seeking = true
			s.accept(&candidate{resource: resource, id: id, evidence: []string{"--match names it"}})
			s.found[resource].isGiven = true
			continue
		}
		s.Problems = append(s.Problems, diag.Newf(diag.BadSelection, "--match %s: %s", address, fault))
	}
}

// typeFor is the type that a given id is held against. A part changes its type only along with its owner.
func (s *Resource) typeFor(id string) *schema.Type {
	switch {
	case s == nil:
		return nil
	case s.Type.Part == nil && s.typeAt(id) != nil:
		return s.typeAt(id)
	}
	return s.Type
}

func sortedAddresses[V any](byAddress map[addr.Instance]V) []addr.Instance {
	addresses := make([]addr.Instance, 0, len(byAddress))
	for address := range byAddress {
		addresses = append(addresses, address)
	}
	slices.SortFunc(addresses, addr.Compare)
	return addresses
}
