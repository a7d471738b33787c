package drift

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// maxSharers is how many objects may have a trait that still tells one from the
// rest. A commoner trait is no evidence, and so pairs no crowd with another.
const maxSharers = 4

const commonTrait = "but that is true of others too"

// sighting is a trait of one live object.
type sighting struct {
	id string
	schema.Trait
}

// traitIn is a trait within one project or, with no project, anywhere.
// Environments repeat names, so a trait may be rare only at home.
type traitIn struct{ key, project string }

func placesOf(key, id string) []traitIn {
	return slices.Compact([]traitIn{{key: key}, {key, cloud.ParseID(id).Project}})
}

// traitIndex holds the traits of one collection's live objects.
type traitIndex struct {
	t    *schema.Type
	live *cloud.Index
	free map[traitIn][]sighting
	// seekers and owners count the objects that are looked for, and those that have an address.
	seekers, owners map[traitIn]int
	// uncounted are the owned objects, until a match depends on their traits.
	uncounted []string
	shown     map[exampleKey][]sighting
}

type exampleKey struct {
	trait, scope string
}

// indexTraits looks among the free objects. Of the others, isOwn picks those that can make a trait common.
func indexTraits(t *schema.Type, live *cloud.Index, isFree, isOwn func(id string) bool) *traitIndex {
	x := &traitIndex{
		t: t, live: live, free: map[traitIn][]sighting{},
		seekers: map[traitIn]int{}, owners: map[traitIn]int{}, shown: map[exampleKey][]sighting{},
	}
	for _, id := range live.IDs(t.Collection) {
		if isFree(id) {
			for _, trait := range x.observed(id) {
				for _, place := range placesOf(trait.Key, id) {
					x.free[place] = append(x.free[place], sighting{id, trait})
				}
			}
		} else if isOwn(id) {
			x.uncounted = append(x.uncounted, id)
		}
	}
	return x
}

func (x *traitIndex) observed(id string) []schema.Trait {
	return x.t.Identity.Observed(cloud.Object{ID: id, API: x.live.Get(id)}, x.live)
}

// seek counts an object that will be looked for.
func (x *traitIndex) seek(id string, known value.Value) {
	tally(x.seekers, id, x.t.Identity.Recorded(id, known))
}

func tally(counts map[traitIn]int, id string, traits []schema.Trait) {
	for i, trait := range traits {
		if !slices.ContainsFunc(traits[:i], func(earlier schema.Trait) bool { return earlier.Key == trait.Key }) {
			for _, place := range placesOf(trait.Key, id) {
				counts[place]++
			}
		}
	}
}

func (x *traitIndex) isRare(place traitIn) bool {
	sharers, last := 0, ""
	for _, seen := range x.free[place] {
		if seen.id != last {
			if sharers, last = sharers+1, seen.id; sharers > maxSharers {
				return false
			}
		}
	}
	if sharers == 0 || x.seekers[place] > maxSharers {
		return false
	}
	// A disk that two VMs hold at once identifies neither.
	if kind, disk, _ := strings.Cut(place.key, " "); kind != "copy" && x.isShared(disk) {
		return false
	}
	for _, id := range x.uncounted {
		tally(x.owners, id, x.observed(id))
	}
	x.uncounted = nil
	return sharers+x.owners[place] <= maxSharers
}

func (x *traitIndex) isShared(id string) bool {
	return cloud.CollectionOf(id) == "disks" && x.live.Has(id) && x.live.Get(id).Attr("users").Len() > 1
}

// telling lists the free objects' sightings of the rare traits of one that is looked for.
func (x *traitIndex) telling(id string, known value.Value) []sighting {
	var found []sighting
	for _, trait := range x.t.Identity.Recorded(id, known) {
		places := placesOf(trait.Key, id)
		if i := slices.IndexFunc(places, x.isRare); i >= 0 {
			found = append(found, x.free[places[i]]...)
		}
	}
	return found
}

// examples are a few objects that share a common trait with one
// that is looked for. Within a scope, keep must always give the same answer.
func (x *traitIndex) examples(scope string, id string, known value.Value, keep func(id string) bool) []sighting {
	for _, trait := range x.t.Identity.Recorded(id, known) {
		if x.isRare(traitIn{key: trait.Key}) {
			continue
		}
		key := exampleKey{trait.Key, scope}
		few, done := x.shown[key]
		if !done {
			for _, seen := range x.free[traitIn{key: trait.Key}] {
				if len(few) < maxNearMisses && (len(few) == 0 || few[len(few)-1].id != seen.id) && keep(seen.id) {
					few = append(few, seen)
				}
			}
			x.shown[key] = few
		}
		if len(few) > 0 {
			return few
		}
	}
	return nil
}
