package drift

import (
	"cmp"
	"fmt"
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// searchResult is what became of an object that is not where Terraform looks.
type searchResult struct {
	// matched is the one live object that it became, if there is one.
	matched *candidate
	// ties fit too well to choose between; nearMisses, too poorly to act on.
	ties, nearMisses []*candidate
	follows          addr.Instance
	loss             *Loss
	// isGiven means that the operator named the match, or the one that it follows.
	isGiven bool
}

// candidate is a live object, with the evidence that it is a resource's.
type candidate struct {
	resource *Resource
	id       string
	weight   int
	evidence []string
	// isTraced means that more than its name and shape speaks for it.
	isTraced bool
	descent  descent
	// as is set for a part, to the type that it has on its new owner.
	as *schema.Type
}

// descent is how well a candidate is known to have been copied from a resource's object.
type descent int

const (
	unrelated descent = iota
	// restored is from a snapshot that is gone, so only names tell of what.
	restored
	copied
)

// typeOf is the type that describes the candidate.
func (c *candidate) typeOf() *schema.Type {
	return cmp.Or(c.as, c.resource.typeFor(c.id))
}

func (c *candidate) add(weight int, says string) {
	if !slices.Contains(c.evidence, says) {
		c.weight += weight
		c.evidence = append(c.evidence, says)
	}
}

// clearlyBeats holds when one more piece of evidence would not reverse the order.
func (c *candidate) clearlyBeats(other *candidate) bool { return c.weight >= other.weight+schema.Hint }

// search finds matches, one type at a time, so that a VM's move can vouch
// for its disks.
type search struct {
	*Analysis
	found map[*Resource]*searchResult
	// moved maps former ids to new ones; taken holds the new ones.
	moved, taken map[string]*candidate
	// declared are the live objects that a block names, though no state has them.
	declared map[string]bool
	// carried maps what a moved object held to what its match holds instead.
	carried map[string]carriage
	// parts are the attachments and memberships, by their owner's id.
	parts        map[string][]*Resource
	movedByBlock map[addr.Instance][]*Resource
}

func (a *Analysis) findMatches() map[*Resource]*searchResult {
	s := &search{
		Analysis: a, found: map[*Resource]*searchResult{}, moved: map[string]*candidate{},
		taken: map[string]*candidate{}, declared: map[string]bool{},
		carried: map[string]carriage{}, parts: map[string][]*Resource{}, movedByBlock: map[addr.Instance][]*Resource{},
	}
	a.swaps = map[*Resource][]swap{}
	for _, resource := range a.Resources {
		if !resource.IsTracked() && resource.Presence == Present {
			s.declared[resource.ID] = true
		}
		if part := resource.Type.Part; part != nil && part.Entry != nil && resource.ID != "" {
			s.parts[part.Owner(resource.ID)] = append(s.parts[part.Owner(resource.ID)], resource)
		}
	}
	a.noteTrades()
	s.applyMatches()
	var collections []string
	for _, t := range a.input.Google.Catalog {
		if t.Identity != nil && !slices.Contains(collections, t.Collection) {
			collections = append(collections, t.Collection)
			if t.Role == schema.Disk {
				s.noteSwaps()
			}
			s.searchCollection(t)
		}
	}
	for _, resource := range a.Resources {
		if s.found[resource] == nil && resource.binding.ID == "" {
			s.findWithoutSearch(resource)
		}
	}
	a.matched = s.taken
	return s.found
}

func (s *search) isFree(id string) bool {
	return s.owners[id] == nil && s.taken[id] == nil && !s.input.isOwnedElsewhere(id)
}

// isEmbedded reports whether an object is part of another address's, as an
// inline boot disk is of its VM.
func (s *search) isEmbedded(t *schema.Type, id string) bool {
	if t.Role != schema.Disk {
		return false
	}
	return slices.ContainsFunc(t.Identity.Holders(t.Find(id, s.input.Cloud), s.input.Cloud), func(holderID string) bool {
		holder, config := s.owners[holderID], value.Null
		if moved := s.taken[holderID]; moved != nil {
			holder = moved.resource
		}
		if holder == nil && !s.input.isOwnedElsewhere(holderID) {
			return false
		}
		if holder != nil && holder.Instance != nil {
			config = holder.Config()
		}
		identity := s.input.identityOf(cloud.CollectionOf(holderID))
		return identity != nil && identity.Embeds != nil &&
			identity.Embeds(config, cloud.Object{ID: holderID, API: s.input.Cloud.Get(holderID)}) == id
	})
}

func (s *search) accept(c *candidate) {
	resource := c.resource
	s.found[resource] = &searchResult{matched: c}
	s.moved[resource.ID], s.taken[c.id] = c, c
	s.movedByBlock[resource.Addr.Block()] = append(s.movedByBlock[resource.Addr.Block()], resource)
	if leader := s.leaderOf(c); leader != nil {
		s.follow(resource, leader)
	}
	s.noteSwap(c, true)
	s.noteCarried(resource, c.id, false)
}

// isLost reports whether a resource's object should be looked for elsewhere.
func (s *search) isLost(resource *Resource) bool {
	if resource.Instance == nil || resource.Type.Identity == nil || s.found[resource] != nil || resource.binding.ID != "" ||
		s.wentTo[resource] != nil {
		return false
	}
	if resource.Presence == Missing || resource.Entry == nil {
		return resource.Presence == Missing
	}
	// An original may be kept until clean-up.
	return resource.isInDownZone() || s.isSetAside(resource) || s.isDeserted(resource)
}

func (s *search) searchCollection(t *schema.Type) {
	var lost []*Resource
	for _, resource := range s.Resources {
		if resource.Type.Collection == t.Collection && s.isLost(resource) {
			lost = append(lost, resource)
			s.Seeking = s.Seeking || s.input.isTargeted(resource.Addr)
		}
	}
	if len(lost) == 0 {
		return
	}
	traits := indexTraits(t, s.input.Cloud, s.isFree, func(id string) bool { return s.owners[id] != nil })
	known := map[*Resource]value.Value{}
	for _, resource := range lost {
		known[resource] = s.known(resource)
		traits.seek(resource.ID, known[resource])
	}
	byResource, byObject := map[*Resource][]*candidate{}, map[string][]*candidate{}
	for _, resource := range lost {
		for _, c := range s.candidates(resource, known[resource], traits) {
			byResource[resource] = append(byResource[resource], c)
			byObject[c.id] = append(byObject[c.id], c)
		}
	}
	for _, resource := range lost {
		s.decide(resource, byResource[resource], byObject)
	}
	for _, resource := range lost {
		outcome := s.found[resource]
		if outcome == nil || outcome.matched != nil {
			continue
		}
		outcome.nearMisses = slices.DeleteFunc(outcome.nearMisses, func(c *candidate) bool { return !s.isFree(c.id) })
		if len(outcome.nearMisses) > 0 || !resource.Type.Stateful {
			continue
		}
		// One of a crowd may still be it, so it is not known to be deleted.
		isLeft := func(id string) bool { return s.mayBe(resource, id) && !s.isEmbedded(resource.Type, id) }
		for _, seen := range traits.examples(resource.Type.Scope, resource.ID, known[resource], isLeft) {
			example := &candidate{resource: resource, id: seen.id, evidence: []string{seen.Says, commonTrait}}
			outcome.nearMisses = append(outcome.nearMisses, example)
		}
	}
}

// decide acts only on a match that is clearly the best both ways round.
func (s *search) decide(resource *Resource, candidates []*candidate, byObject map[string][]*candidate) {
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Or(b.weight-a.weight, cmp.Compare(a.id, b.id)) })
	outcome := &searchResult{}
	var fits []*candidate
	for _, c := range candidates {
		stronger := slices.IndexFunc(byObject[c.id], func(other *candidate) bool { return other.clearlyBeats(c) })
		switch {
		case stronger >= 0 && c.weight < schema.Convincing:
		case stronger >= 0:
			c.add(0, fmt.Sprintf("but it fits %s better", byObject[c.id][stronger].resource.Addr))
			outcome.nearMisses = append(outcome.nearMisses, c)
		case c.weight < schema.Convincing:
			outcome.nearMisses = append(outcome.nearMisses, c)
		case len(fits) == 0 || !fits[0].clearlyBeats(c):
			fits = append(fits, c)
		}
	}
	fits = s.withoutLeftovers(resource, fits)
	if len(fits) == 1 {
		isClose := func(other *candidate) bool { return other != fits[0] && !fits[0].clearlyBeats(other) }
		if tie := slices.IndexFunc(byObject[fits[0].id], isClose); tie >= 0 {
			fits[0].add(0, fmt.Sprintf("it fits %s as well", byObject[fits[0].id][tie].resource.Addr))
		} else if resource.Presence == Missing || s.supersedes(fits[0]) {
			s.accept(fits[0])
			return
		}
	}
	if resource.Presence != Missing {
		s.noteUnsure(resource, slices.Concat(fits, outcome.nearMisses))
		return
	}
	outcome.ties = fits
	s.found[resource] = outcome
}

// noteUnsure keeps the candidates of an object that may still exist, for the report to offer.
func (s *search) noteUnsure(resource *Resource, candidates []*candidate) {
	for _, c := range candidates {
		s.noteSwap(c, false)
	}
	if resource.isInDownZone() {
		s.found[resource] = &searchResult{nearMisses: candidates}
	}
}

// withoutLeftovers settles a tie between copies of a disk where one is in its
// slot on the moved VM, and nothing uses the others.
func (s *search) withoutLeftovers(resource *Resource, fits []*candidate) []*candidate {
	held := slices.IndexFunc(fits, func(c *candidate) bool { return c.id == s.carriageOf(resource).to })
	isOtherInUse := func(c *candidate) bool {
		return c != fits[held] && len(resource.Type.Identity.Holders(resource.Type.Find(c.id, s.input.Cloud), s.input.Cloud)) > 0
	}
	if held < 0 || slices.ContainsFunc(fits, isOtherInUse) {
		return fits
	}
	for _, c := range fits {
		if c != fits[held] {
			fits[held].add(0, c.id+" fits as well, but nothing uses it")
		}
	}
	return fits[held : held+1]
}

// findWithoutSearch handles what needs no evidence: a part goes where its owner
// went, and an untracked object at the configured id is the one configured.
func (s *search) findWithoutSearch(resource *Resource) {
	if resource.Instance == nil || resource.ID == "" {
		return
	}
	if s.followOwner(resource) || s.findFailover(resource) {
		return
	}
	if s.noteLoss(resource); s.found[resource] != nil {
		return
	}
	isRemade := resource.Type.Pin != "" && resource.Presence == Missing && s.input.Cloud.Has(resource.ID)
	isUntracked := resource.Entry == nil && resource.Presence == Present
	if (!isRemade && !isUntracked) || !s.isFree(resource.ID) {
		return
	}
	c := &candidate{resource: resource, id: resource.ID}
	if resource.IsTracked() || resource.Type.Part != nil || s.input.UnreadState == "" {
		s.accept(c)
		return
	}
	c.add(0, "it has the configured name")
	s.doubtLikeness(c)
	s.found[resource] = &searchResult{nearMisses: []*candidate{c}}
}
