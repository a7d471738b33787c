package drift

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// mayBe reports whether a live object is one that a resource could have become.
func (s *search) mayBe(resource *Resource, id string) bool {
	return resource.typeAt(id) != nil && s.isFree(id) && !s.declared[id] && s.input.Cloud.Has(id)
}

// descents are what the kinds of a disk's traits show.
var descents = map[string]descent{"copy": copied, "snapshot": restored, "restored": restored}

// candidates weighs every free object that shares a rare trait with a resource.
func (s *search) candidates(resource *Resource, known value.Value, traits *traitIndex) []*candidate {
	byID := map[string]*candidate{}
	note := func(id string, weight int, says string, isTraced bool) {
		if !s.mayBe(resource, id) {
			return
		}
		if byID[id] == nil {
			byID[id] = &candidate{resource: resource, id: id}
		}
		byID[id].add(weight, says)
		byID[id].isTraced = byID[id].isTraced || isTraced
	}
	for _, seen := range traits.telling(resource.ID, known) {
		note(seen.id, seen.Weight, seen.Says, seen.Weight >= schema.Strong && !strings.HasPrefix(seen.Key, "name "))
		if kind, _, _ := strings.Cut(seen.Key, " "); byID[seen.id] != nil {
			byID[seen.id].descent = max(byID[seen.id].descent, descents[kind])
		}
	}
	if carriage := s.carriageOf(resource); carriage.to != "" {
		note(carriage.to, schema.Strong, fmt.Sprintf("%s now holds it in the same slot", carriage.holder.Addr), true)
	}
	if id := resource.ConfiguredID(); id != resource.ID {
		note(id, schema.Strong, "the configuration already names it", true)
	}
	var candidates []*candidate
	for _, c := range byID {
		if s.isEmbedded(resource.Type, c.id) {
			continue
		}
		c.weighShape(resource.Type, known, s.input.Cloud)
		c.doubtNamesake(resource.ID)
		s.doubtLikeness(c)
		s.doubtFollower(c, known)
		if s.weighSwap(c, known) && (resource.Type.Stateful || c.weight > 0) {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// doubtLikeness keeps name and shape from making a match while a state that may hold the object is unread.
func (s *search) doubtLikeness(c *candidate) {
	if s.input.UnreadState != "" && !c.isTraced {
		c.add(0, "but the state of "+s.input.UnreadState+" could not be read, and may hold it")
		c.weight = min(c.weight, schema.Convincing-schema.Trace)
	}
}

// weighShape adds the evidence of likeness, and takes away for an object that
// is too old to be a match.
func (c *candidate) weighShape(t *schema.Type, known value.Value, index *cloud.Index) {
	live := t.Refresh(known, t.Find(c.id, index), index)
	var alike, unlike []string
	for _, path := range t.Identity.Shape {
		before, now := known.Get(path), live.Get(path)
		name := path[strings.LastIndexByte(path, '.')+1:]
		switch {
		case before.IsEmpty() || before.IsUnknown():
		case looksAlike(before, now):
			alike = append(alike, name)
		default:
			unlike = append(unlike, name)
		}
	}
	if len(alike) > 0 && len(alike) >= len(unlike) {
		c.add(schema.Hint, "it has the same "+strings.Join(alike, ", "))
	} else if len(unlike) > 0 {
		// After a refresh the size may be all that is known, and a larger one tells nothing.
		hasOnlyGrown := slices.Equal(unlike, []string{t.Identity.Grows}) && live.Get(unlike[0]).Int() > known.Get(unlike[0]).Int()
		c.doubt("but it differs in "+strings.Join(unlike, ", "), len(c.evidence) == 1 && !hasOnlyGrown)
	}
	born := gce.Creation(t.Find(c.id, index))
	if c.weight < schema.Proof && !born.IsZero() && !born.After(gce.RecordedCreation(known)) {
		c.add(-schema.Convincing, fmt.Sprintf("but it is older than the %s that it would succeed", t.Noun))
	}
}

// doubtNamesake wants more than the bare minimum of an object in another
// project, since environments repeat names and shapes.
func (c *candidate) doubtNamesake(formerID string) {
	if c.weight == schema.Convincing && cloud.ParseID(c.id).Project != cloud.ParseID(formerID).Project {
		c.doubt("but it is in another project", true)
	}
}

// doubt notes a reason against a match. One that counts turns a bare match into a near miss.
func (c *candidate) doubt(says string, counts bool) {
	if c.add(0, says); counts {
		c.weight -= schema.Trace
	}
}

// looksAlike overlooks the order of a list and the place in a link.
func looksAlike(a, b value.Value) bool {
	if a.IsList() {
		return slices.Equal(slices.Sorted(slices.Values(a.Texts())), slices.Sorted(slices.Values(b.Texts())))
	}
	return value.Equal(a, b) || (a.Text() != "" && cloud.Name(a.Text()) == cloud.Name(b.Text()))
}
