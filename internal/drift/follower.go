package drift

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// A follower is an object without data, such as a group or an address, that is made anew beside something that has moved.

// leadersOf lists the ids that a follower names in its Identity.Leaders, as they were before any move.
func (s *search) leadersOf(resource *Resource) (ids []string) {
	name := resource.Type.Identity.Leaders
	if name == "" {
		return nil
	}
	for _, link := range stringsIn(nil, s.withParts(resource, resource.State()).Attr(name)) {
		ids = append(ids, cloud.Relative(link))
	}
	if len(ids) > 0 {
		return ids
	}
	// A refresh has dropped them from the state.
	for _, link := range stringsIn(nil, resource.Config().Attr(name)) {
		ids = append(ids, cloud.Relative(link))
	}
	if _, isUnknown := resource.Config().Attr(name).FirstUnknown(); isUnknown {
		for _, read := range resource.Instance.Declaration().Reads(func(argument string) bool { return argument == name }) {
			for _, leader := range s.movedByBlock[read.Addr().Block()] {
				if cloud.ParseID(leader.ID).Location() == cloud.ParseID(resource.ID).Location() {
					ids = append(ids, leader.ID)
				}
			}
		}
	}
	return ids
}

// withLeadersMoved names, in what is known of a follower, the objects that its leaders became.
func (s *search) withLeadersMoved(resource *Resource, known value.Value) value.Value {
	name := resource.Type.Identity.Leaders
	var now []value.Value
	for _, id := range s.leadersOf(resource) {
		if moved := s.moved[id]; moved != nil {
			id = moved.id
		}
		now = append(now, value.String(id))
	}
	switch {
	case len(now) == 0:
		return known
	case schema.Find(resource.Type.Fields, name).Kind == schema.String:
		return known.With(name, now[0])
	}
	return known.With(name, value.List(now...))
}

// isDeserted holds for a follower that may still exist, though all that it served has gone elsewhere.
func (s *search) isDeserted(resource *Resource) bool {
	if len(s.moved) == 0 || resource.Type.Identity.Leaders == "" {
		return false
	}
	hasLeft := func(id string) bool {
		return s.moved[id] != nil && cloud.ParseID(s.moved[id].id).Location() != cloud.ParseID(resource.ID).Location()
	}
	staying := s.leadersOf(resource)
	if !slices.ContainsFunc(staying, hasLeft) {
		return false
	}
	if resource.Presence == Present {
		staying = stringsIn(nil, resource.Refresh(value.Null, resource.Object()).Attr(resource.Type.Identity.Leaders))
	}
	return !slices.ContainsFunc(staying, func(link string) bool { return !hasLeft(cloud.Relative(link)) })
}

// leaderOf is the resource whose move took a candidate's along, or nil.
func (s *search) leaderOf(c *candidate) *Resource {
	if carriage := s.carriageOf(c.resource); carriage.to == c.id && !carriage.inPlace {
		return carriage.holder
	}
	if c.resource.Type.Identity == nil {
		return nil
	}
	for _, id := range s.leadersOf(c.resource) {
		if moved := s.moved[id]; moved != nil && cloud.ParseID(moved.id).Location() == cloud.ParseID(c.id).Location() {
			return moved.resource
		}
	}
	return nil
}

// doubtFollower wants a leader, or else a recorded object that is known to be the older one.
// Likeness alone says little: one template or one VM often serves several groups.
func (s *search) doubtFollower(c *candidate, known value.Value) {
	switch {
	case c.resource.Type.Stateful || s.leaderOf(c) != nil:
	case c.resource.Entry == nil:
		c.weight = min(c.weight, schema.Hint)
	case c.weight >= schema.Convincing && gce.RecordedCreation(known).IsZero() && cloud.Name(c.id) != cloud.Name(c.resource.ID):
		c.add(0, "but nothing shows that it is the newer of the two")
		c.weight = schema.Convincing - schema.Trace
	}
}

// followOwner finds a part on the object that its owner became, as a part of that object's type.
func (s *search) followOwner(resource *Resource) bool {
	part := resource.Type.Part
	if part == nil || part.Follow == nil || (!resource.IsTracked() && part.Overwrites) {
		return false
	}
	id, t, leader := s.followed(resource)
	if id == resource.ID || t == nil || !s.isFree(id) || t.Find(id, s.input.Cloud).API.Len() == 0 {
		return false
	}
	s.accept(&candidate{resource: resource, id: id, as: t, evidence: []string{"it went with " + leader.resource.Addr.String()}})
	s.follow(resource, leader.resource)
	return true
}

// followed is a part's id and type after the moves so far, and the first of those that it follows. The type may be nil.
func (s *search) followed(resource *Resource) (id string, t *schema.Type, leader *candidate) {
	id = resource.Type.Part.Follow(resource.ID, resource.State().Or(resource.Config()), func(id string) string {
		if s.moved[id] == nil {
			return id
		}
		if leader == nil {
			leader = s.moved[id]
		}
		return s.moved[id].id
	})
	t = resource.Type
	if owner := s.moved[t.Owner(resource.ID)]; owner != nil {
		t = resource.typeAt(owner.id)
	}
	return id, t, leader
}

func (s *search) follow(resource, leader *Resource) {
	s.found[resource].follows = leader.Addr
	s.found[resource].isGiven = s.found[leader].isGiven
}
