package drift

import (
	"cmp"
	"maps"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// Lookout weighs the evidence of a move for a caller that has the attributes
// of objects, but no configuration to analyse.
type Lookout struct {
	live   *cloud.Index
	isFree func(id string) bool
	traits map[string]*traitIndex
	// carried maps what a moved object held to what its match holds instead.
	carried map[string]string
}

// Candidate is a live object that may be the one looked for.
type Candidate struct {
	ID string
	// Weight is on the scale of schema.Convincing.
	Weight   int
	Evidence []string
}

// NewLookout looks among the live objects that isFree accepts.
func NewLookout(live *cloud.Index, isFree func(id string) bool) *Lookout {
	return &Lookout{live: live, isFree: isFree, traits: map[string]*traitIndex{}, carried: map[string]string{}}
}

func (l *Lookout) traitsOf(t *schema.Type) *traitIndex {
	if l.traits[t.Collection] == nil {
		l.traits[t.Collection] = indexTraits(t, l.live, l.isFree, func(string) bool { return true })
	}
	return l.traits[t.Collection]
}

// Expect announces a Find, so that a trait which many searches share counts for none of them.
func (l *Lookout) Expect(t *schema.Type, id string, known value.Value) { l.traitsOf(t).seek(id, known) }

// Find lists, best first, what shares a rare trait with the object that is known by
// this id and these attributes. The type must have an Identity.
func (l *Lookout) Find(t *schema.Type, id string, known value.Value) []Candidate {
	byID := map[string]*candidate{}
	note := func(id string, weight int, says string) {
		if cloud.ParseID(id).Scope == t.Scope && l.isFree(id) && l.live.Has(id) {
			byID[id] = cmp.Or(byID[id], &candidate{id: id})
			byID[id].add(weight, says)
		}
	}
	for _, seen := range l.traitsOf(t).telling(id, known) {
		note(seen.id, seen.Weight, seen.Says)
	}
	note(l.carried[id], schema.Strong, "the twin of its VM holds it in the same slot")
	var found []Candidate
	for _, c := range byID {
		c.weighShape(t, known, l.live)
		found = append(found, Candidate{ID: c.id, Weight: c.weight, Evidence: c.evidence})
	}
	if len(found) == 0 {
		inScope := func(id string) bool { return cloud.ParseID(id).Scope == t.Scope }
		for _, seen := range l.traitsOf(t).examples(t.Scope, id, known, inScope) {
			found = append(found, Candidate{ID: seen.id, Evidence: []string{seen.Says, commonTrait}})
		}
	}
	slices.SortFunc(found, func(a, b Candidate) int { return cmp.Or(b.Weight-a.Weight, cmp.Compare(a.ID, b.ID)) })
	return found
}

// Accept lets a match vouch, in later searches, for what it carries.
func (l *Lookout) Accept(t *schema.Type, recorded value.Value, matched string) {
	if t.Identity.Carries != nil {
		maps.Copy(l.carried, t.Identity.Carries(recorded, t.Find(matched, l.live), l.live))
	}
}
