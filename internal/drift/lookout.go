package drift

import (
	"cmp"
	"maps"
	"slices"

	"gcedrift/internal/cloud"
	"gcedrift/internal/schema"
	"gcedrift/internal/value"
)

// Lookout weighs the evidence of a move for a caller that has the attributes
// of objects, but no configuration to analyse.
type Lookout struct {
	live      *cloud.Index
	isFree    func(id string) bool
	sightings map[string]map[string][]sighting
	// carried maps what a moved object held to what its successor holds instead.
	carried map[string]string
}

// Lookalike is a live object that may be the one looked for.
type Lookalike struct {
	ID string
	// Weight is on the scale of schema.Convincing.
	Weight   int
	Evidence []string
}

// NewLookout looks among the live objects that isFree accepts.
func NewLookout(live *cloud.Index, isFree func(id string) bool) *Lookout {
	return &Lookout{live: live, isFree: isFree, sightings: map[string]map[string][]sighting{}, carried: map[string]string{}}
}

// Find lists, best first, what shares a trait with the object that is known by
// this id and these attributes. The type must have an Identity.
func (l *Lookout) Find(t *schema.Type, id string, known value.Value) []Lookalike {
	if l.sightings[t.Collection] == nil {
		l.sightings[t.Collection] = observe(t, l.live, l.isFree)
	}
	byID := map[string]*candidate{}
	note := func(id string, weight int, says string) {
		if cloud.ParseID(id).Scope == t.Scope && l.isFree(id) && l.live.Has(id) {
			byID[id] = cmp.Or(byID[id], &candidate{id: id})
			byID[id].add(weight, says)
		}
	}
	for _, trait := range t.Identity.Recorded(id, known) {
		for _, seen := range l.sightings[t.Collection][trait.Key] {
			note(seen.id, seen.Weight, seen.Says)
		}
	}
	note(l.carried[id], schema.Strong, "the twin of its VM holds it in the same slot")
	var found []Lookalike
	for _, c := range byID {
		c.weighShape(t, known, l.live)
		found = append(found, Lookalike{ID: c.id, Weight: c.weight, Evidence: c.evidence})
	}
	slices.SortFunc(found, func(a, b Lookalike) int { return cmp.Or(b.Weight-a.Weight, cmp.Compare(a.ID, b.ID)) })
	return found
}

// Accept lets a successor vouch, in later searches, for what it carries.
func (l *Lookout) Accept(t *schema.Type, recorded value.Value, successor string) {
	if t.Identity.Carries != nil {
		maps.Copy(l.carried, t.Identity.Carries(recorded, t.Find(successor, l.live)))
	}
}
