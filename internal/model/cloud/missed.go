package cloud

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Question asks for an object of a collection that is read one object at a time.
type Question struct {
	Collection, ID string
	// Filter goes with the path of a list in Lookups. It may hold a secret.
	Filter string
}

// Answers reports whether the index has the object asked for, or knows that there is none.
func (x *Index) Answers(q Question) bool {
	return x.find(q.Collection, LookupID(q.ID, q.Filter)) != nil || x.read[Scope{x.ProjectID(ParseID(q.ID).Project), q.Collection, q.ID}]
}

// Watched is the same index with an empty list of Missing questions. The
// indexes that With makes of it add to that list too.
func (x *Index) Watched() *Index {
	return &Index{contents: x.contents, missed: &missed{questions: map[Question]bool{}}}
}

// Missing lists what a Watched index was asked and could not answer. Whoever
// asked took it as unknown, and may do better once it has been read.
func (x *Index) Missing() []Question {
	if x.missed == nil {
		return nil
	}
	x.missed.mu.Lock()
	defer x.missed.mu.Unlock()
	return slices.SortedFunc(maps.Keys(x.missed.questions), func(a, b Question) int {
		return cmp.Or(cmp.Compare(a.Collection, b.Collection), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Filter, b.Filter))
	})
}

// missed has no bearing on any answer.
type missed struct {
	mu        sync.Mutex
	questions map[Question]bool
}

func (m *missed) note(q Question) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.questions[q] = true
}
