package gcesim

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// record is one version of an object, kept as the JSON that a read returns.
type record struct {
	ref
	raw     []byte
	created uint64   // rank in order of creation
	claims  []string // see store.claims
	lasting []string // the claims that pass to the next version

	maskText string // the last partial response, since listings repeat it
	masked   []byte
}

// bucket is one collection in one scope of one project.
type bucket struct {
	byName map[string]*record
	names  []string // sorted; nil when stale
}

type store struct {
	buckets map[ref]*bucket
	// claims maps what only one object may hold, such as an IP address, to its holder.
	claims   map[string]ref
	counters map[string]int
	serial   uint64
}

func newStore() *store {
	return &store{buckets: map[ref]*bucket{}, claims: map[string]ref{}, counters: map[string]int{}}
}

func (s *store) get(r ref) *record {
	if b := s.buckets[r.sibling(r.collection, "")]; b != nil {
		return b.byName[r.name]
	}
	return nil
}

func (s *store) put(rec *record) {
	key := rec.sibling(rec.collection, "")
	b := s.buckets[key]
	if b == nil {
		b = &bucket{byName: map[string]*record{}}
		s.buckets[key] = b
	}
	if old := b.byName[rec.name]; old != nil {
		s.release(old)
		rec.created, rec.lasting = old.created, old.lasting
	} else {
		rec.created, b.names = s.next(), nil
	}
	b.byName[rec.name] = rec
	rec.claims = append(rec.claims, rec.lasting...)
	for _, claim := range rec.claims {
		s.claims[claim] = rec.ref
	}
}

func (s *store) remove(r ref) {
	if old := s.get(r); old != nil {
		s.release(old)
		b := s.buckets[r.sibling(r.collection, "")]
		delete(b.byName, r.name)
		b.names = nil
	}
}

func (s *store) release(old *record) {
	for _, claim := range old.claims {
		if s.claims[claim] == old.ref {
			delete(s.claims, claim)
		}
	}
}

func (s *store) dropCollection(collection string) {
	maps.DeleteFunc(s.buckets, func(key ref, _ *bucket) bool { return key.collection == collection })
}

// sorted returns a collection's objects by name.
func (s *store) sorted(collection ref) []*record {
	b := s.buckets[collection]
	if b == nil {
		return nil
	}
	if b.names == nil {
		b.names = slices.Sorted(maps.Keys(b.byName))
	}
	records := make([]*record, len(b.names))
	for i, name := range b.names {
		records[i] = b.byName[name]
	}
	return records
}

// mentioning returns the objects of a collection, in any project, that hold a link to target.
func (s *store) mentioning(collection string, target ref) []ref {
	needle := []byte(strconv.Quote(target.link()))
	var found []ref
	for key, b := range s.buckets {
		if key.collection != collection {
			continue
		}
		for _, rec := range b.byName {
			if rec.ref != target && bytes.Contains(rec.raw, needle) {
				found = append(found, rec.ref)
			}
		}
	}
	slices.SortFunc(found, func(a, b ref) int { return strings.Compare(a.String(), b.String()) })
	return found
}

func (s *store) next() uint64 {
	s.serial++
	return s.serial
}

// newID returns a unique id. Like the service's, nearly all exceed 2^53, so a
// client that reads one as a float loses digits.
func (s *store) newID() string {
	const oddMultiplier = 0x9E3779B97F4A7C15
	return strconv.FormatUint(s.next()*oddMultiplier&(1<<63-1), 10)
}

// pacific is the offset in which the service writes its timestamps.
var pacific = time.FixedZone("", -8*60*60)

const timeLayout = "2006-01-02T15:04:05.000-07:00"

func timestamp() string { return time.Now().In(pacific).Format(timeLayout) }
