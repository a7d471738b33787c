package cloud

import (
	"maps"
	"slices"

	"gcedrift/internal/model/packed"
)

// Update is what an index is to gain and lose.
type Update struct {
	// Gone are the ids of listed objects to take out. That comes first.
	Gone    []string
	Objects []Encoded
	// Read are the scopes that were listed, and Gaps those that a listing lacks.
	Read, Gaps []Scope
}

// Encoded is an object as the API's JSON, which must be valid.
type Encoded struct {
	Collection, ID string
	JSON           []byte
}

// With is the index after an update. It shares the objects that stay, so its
// cost does not grow with their number.
func (x *Index) With(update Update) *Index {
	changes := map[string]map[string]*stored{}
	change := func(collection, id string, object *stored) {
		if changes[collection] == nil {
			changes[collection] = map[string]*stored{}
		}
		changes[collection][id] = object
	}
	for _, id := range update.Gone {
		change(CollectionOf(id), id, nil)
	}
	texts := make([][]byte, len(update.Objects))
	for i, object := range update.Objects {
		texts[i] = object.JSON
	}
	for i, text := range packed.Alike(texts) {
		change(update.Objects[i].Collection, update.Objects[i].ID, &stored{json: text, isLarge: len(texts[i]) >= largeObject})
	}
	next := &Index{contents: x.contents, missed: x.missed}
	next.objects = map[string]shelf{}
	maps.Copy(next.objects, x.objects)
	for collection, changed := range changes {
		next.objects[collection] = x.objects[collection].with(changed)
	}
	var incomplete []string
	for _, gap := range update.Gaps {
		incomplete = append(incomplete, gap.Collection)
	}
	next.read, next.gaps, next.incomplete = union(x.read, update.Read), union(x.gaps, update.Gaps), union(x.incomplete, incomplete)
	return next
}

// WithObject is the index with one more object.
func (x *Index) WithObject(collection, id string, json []byte) *Index {
	return x.With(Update{Objects: []Encoded{{collection, id, json}}})
}

func union[Key comparable](set map[Key]bool, more []Key) map[Key]bool {
	if len(more) == 0 {
		return set
	}
	joined := make(map[Key]bool, len(set)+len(more))
	maps.Copy(joined, set)
	for _, key := range more {
		joined[key] = true
	}
	return joined
}

// shelf is a collection as it was first filled, and the changes since. A nil object is gone.
type shelf struct{ first, changed map[string]*stored }

func (s shelf) with(changes map[string]*stored) shelf {
	if s.first == nil {
		return shelf{first: changes}
	}
	changed := make(map[string]*stored, len(s.changed)+len(changes))
	maps.Copy(changed, s.changed)
	maps.Copy(changed, changes)
	return shelf{s.first, changed}
}

func (s shelf) find(id string) *stored {
	if object, isChanged := s.changed[id]; isChanged {
		return object
	}
	return s.first[id]
}

func (s shelf) ids() []string {
	ids := make([]string, 0, len(s.first)+len(s.changed))
	ids = slices.AppendSeq(slices.AppendSeq(ids, maps.Keys(s.first)), maps.Keys(s.changed))
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return s.find(id) == nil })
}
