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
}

// candidate is a live object, with the evidence that it is a subject's.
type candidate struct {
	subject  *Subject
	id       string
	weight   int
	evidence []string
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
	found map[*Subject]*searchResult
	// moved maps former ids to new ones; taken holds the new ones.
	moved, taken map[string]*candidate
	// declared are the live objects that a block names, though no state has them.
	declared map[string]bool
	// carried maps what a moved object held to what its match holds instead.
	carried map[string]carriage
	// parts are the attachments in the state, by their owner's id.
	parts map[string][]*Subject
}

type carriage struct {
	to string
	by *candidate
}

func (a *Analysis) findMatches() map[*Subject]*searchResult {
	s := &search{
		Analysis: a, found: map[*Subject]*searchResult{}, moved: map[string]*candidate{},
		taken: map[string]*candidate{}, declared: map[string]bool{},
		carried: map[string]carriage{}, parts: map[string][]*Subject{},
	}
	for _, subject := range a.Subjects {
		if !subject.IsTracked() && subject.Presence == Present {
			s.declared[subject.ID] = true
		}
		if part := subject.Type.Part; part != nil && part.Entry != nil && subject.Entry != nil {
			s.parts[part.Owner(subject.ID)] = append(s.parts[part.Owner(subject.ID)], subject)
		}
	}
	s.applyMatches()
	var collections []string
	for _, t := range a.input.Google.Catalog {
		if t.Identity != nil && !slices.Contains(collections, t.Collection) {
			collections = append(collections, t.Collection)
			s.searchCollection(t)
		}
	}
	for _, subject := range a.Subjects {
		if s.found[subject] == nil && subject.binding.ID == "" {
			s.findWithoutSearch(subject)
		}
	}
	return s.found
}

func (s *search) isFree(id string) bool {
	return s.owners[id] == nil && s.taken[id] == nil && !s.input.isOwnedElsewhere(id)
}

// isEmbedded reports whether an object is part of another address's, as an
// inline boot disk is of its VM.
func (s *search) isEmbedded(t *schema.Type, id string) bool {
	if t.Identity == nil || t.Identity.Holders == nil {
		return false
	}
	return slices.ContainsFunc(t.Identity.Holders(t.Find(id, s.input.Cloud)), func(holderID string) bool {
		holder, config := s.owners[holderID], value.Null
		if moved := s.taken[holderID]; moved != nil {
			holder = moved.subject
		}
		if holder == nil && !s.input.isOwnedElsewhere(holderID) {
			return false
		}
		if holder != nil && holder.Instance != nil {
			config = holder.Config()
		}
		identity := s.input.identityOf(cloud.CollectionOf(holderID))
		return identity != nil && identity.Embeds != nil && identity.Embeds(config, cloud.Object{ID: holderID, API: s.input.Cloud.Get(holderID)}) == id
	})
}

func (s *search) accept(c *candidate) {
	subject := c.subject
	s.found[subject] = &searchResult{matched: c}
	s.moved[subject.ID], s.taken[c.id] = c, c
	if carriage := s.carried[subject.ID]; carriage.to == c.id {
		s.found[subject].follows = carriage.by.subject.Addr
	}
	if identity := subject.Type.Identity; identity != nil && identity.Carries != nil {
		for from, to := range identity.Carries(s.known(subject), subject.Type.Find(c.id, s.input.Cloud)) {
			if from != to {
				s.carried[from] = carriage{to, c}
			}
		}
	}
}

// isLost reports whether a subject's object should be looked for elsewhere.
func (s *search) isLost(subject *Subject) bool {
	if subject.Instance == nil || subject.Type.Identity == nil || s.found[subject] != nil || subject.binding.ID != "" {
		return false
	}
	if subject.Presence != Present || subject.Entry == nil {
		return subject.Presence == Missing
	}
	// The original of a disk that went with its VM may be kept until clean-up.
	carriage, wasCarried := s.carried[subject.ID]
	return wasCarried && subject.Type.Identity.Holders != nil &&
		!slices.ContainsFunc(subject.Type.Identity.Holders(subject.Object()), func(holder string) bool { return holder != carriage.by.subject.ID })
}

func (s *search) searchCollection(t *schema.Type) {
	var lost []*Subject
	for _, subject := range s.Subjects {
		if subject.Type.Collection == t.Collection && s.isLost(subject) {
			lost = append(lost, subject)
			s.Seeking = s.Seeking || s.input.isTargeted(subject.Addr)
		}
	}
	if len(lost) == 0 {
		return
	}
	traits := indexTraits(t, s.input.Cloud, s.isFree, func(id string) bool { return s.owners[id] != nil })
	known := map[*Subject]value.Value{}
	for _, subject := range lost {
		known[subject] = s.known(subject)
		traits.seek(subject.ID, known[subject])
	}
	bySubject, byObject := map[*Subject][]*candidate{}, map[string][]*candidate{}
	for _, subject := range lost {
		for _, c := range s.candidates(subject, known[subject], traits) {
			bySubject[subject] = append(bySubject[subject], c)
			byObject[c.id] = append(byObject[c.id], c)
		}
	}
	for _, subject := range lost {
		s.decide(subject, bySubject[subject], byObject)
	}
	for _, subject := range lost {
		outcome := s.found[subject]
		if outcome == nil || outcome.matched != nil {
			continue
		}
		outcome.nearMisses = slices.DeleteFunc(outcome.nearMisses, func(c *candidate) bool { return !s.isFree(c.id) })
		if len(outcome.nearMisses) > 0 {
			continue
		}
		// One of a crowd may still be it, so it is not known to be deleted.
		isLeft := func(id string) bool { return s.mayBe(subject.Type, id) && !s.isEmbedded(subject.Type, id) }
		for _, seen := range traits.examples(subject.Type.Scope, subject.ID, known[subject], isLeft) {
			example := &candidate{subject: subject, id: seen.id, evidence: []string{seen.Says, commonTrait}}
			outcome.nearMisses = append(outcome.nearMisses, example)
		}
	}
}

// decide acts only on a match that is clearly the best both ways round.
func (s *search) decide(subject *Subject, candidates []*candidate, byObject map[string][]*candidate) {
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Or(b.weight-a.weight, cmp.Compare(a.id, b.id)) })
	outcome := &searchResult{}
	var fits []*candidate
	for _, c := range candidates {
		stronger := slices.IndexFunc(byObject[c.id], func(other *candidate) bool { return other.clearlyBeats(c) })
		switch {
		case stronger >= 0 && c.weight < schema.Convincing:
		case stronger >= 0:
			c.add(0, fmt.Sprintf("but it fits %s better", byObject[c.id][stronger].subject.Addr))
			outcome.nearMisses = append(outcome.nearMisses, c)
		case c.weight < schema.Convincing:
			outcome.nearMisses = append(outcome.nearMisses, c)
		case len(fits) == 0 || !fits[0].clearlyBeats(c):
			fits = append(fits, c)
		}
	}
	fits = s.withoutLeftovers(subject, fits)
	if subject.Presence == Present {
		// Only a proven copy in the same slot supersedes a disk that still exists.
		if len(fits) == 1 && fits[0].id == s.carried[subject.ID].to && fits[0].weight >= schema.Convincing+schema.Strong {
			s.accept(fits[0])
		}
		return
	}
	if len(fits) == 1 {
		tie := slices.IndexFunc(byObject[fits[0].id], func(other *candidate) bool { return other != fits[0] && !fits[0].clearlyBeats(other) })
		if tie < 0 {
			s.accept(fits[0])
			return
		}
		fits[0].add(0, fmt.Sprintf("it fits %s as well", byObject[fits[0].id][tie].subject.Addr))
	}
	outcome.ties = fits
	s.found[subject] = outcome
}

// withoutLeftovers settles a tie between copies of a disk where one is in its
// slot on the moved VM, and nothing uses the others.
func (s *search) withoutLeftovers(subject *Subject, fits []*candidate) []*candidate {
	held := slices.IndexFunc(fits, func(c *candidate) bool { return c.id == s.carried[subject.ID].to })
	isOtherInUse := func(c *candidate) bool {
		return c != fits[held] && len(subject.Type.Identity.Holders(subject.Type.Find(c.id, s.input.Cloud))) > 0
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
func (s *search) findWithoutSearch(subject *Subject) {
	if subject.Instance == nil || subject.ID == "" {
		return
	}
	if part := subject.Type.Part; part != nil && part.Follow != nil {
		var leader *candidate
		id := part.Follow(subject.ID, subject.State().Or(subject.Config()), func(id string) string {
			if s.moved[id] == nil {
				return id
			}
			leader = cmp.Or(leader, s.moved[id])
			return s.moved[id].id
		})
		if id != subject.ID && s.isFree(id) && !subject.Type.Find(id, s.input.Cloud).API.IsNull() {
			s.accept(&candidate{subject: subject, id: id, evidence: []string{fmt.Sprintf("it went with %s", leader.subject.Addr)}})
			s.found[subject].follows = leader.subject.Addr
			return
		}
	}
	isRemade := subject.Type.Pin != "" && subject.Presence == Missing && s.input.Cloud.Has(subject.ID)
	if (isRemade || (subject.Entry == nil && subject.Presence == Present)) && s.isFree(subject.ID) {
		s.accept(&candidate{subject: subject, id: subject.ID})
	}
}
