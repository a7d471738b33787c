package drift

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
)

// applyMatches takes the operator's word, as long as no other address owns the object.
func (s *search) applyMatches() {
	for _, address := range sortedAddresses(s.input.Matches) {
		id, resource := cloud.Relative(s.input.Matches[address]), s.byAddress[address]
		var fault string
		switch {
		case resource == nil || resource.Instance == nil:
			fault = "the configuration has no such instance of a compared type"
		case resource.IsTracked() && resource.ID == id:
			continue
		case cloud.ParseID(resource.Type.Owner(id)).Scope != resource.Type.Scope || cloud.CollectionOf(resource.Type.Owner(id)) != resource.Type.Collection:
			fault = fmt.Sprintf("%s is not the id of a %s, such as %s", id, resource.Type.Noun, resource.ID)
		case resource.Type.Find(id, s.input.Cloud).API.IsNull():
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
			continue
		}
		s.Problems = append(s.Problems, diag.Newf(diag.BadSelection, "--match %s: %s", address, fault))
	}
}

func sortedAddresses[V any](byAddress map[addr.Instance]V) []addr.Instance {
	addresses := make([]addr.Instance, 0, len(byAddress))
	for address := range byAddress {
		addresses = append(addresses, address)
	}
	slices.SortFunc(addresses, addr.Compare)
	return addresses
}
