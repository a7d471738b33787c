// Package cloud indexes the live objects that were read, and knows what was
// not, so that absence is never mistaken for deletion.
package cloud

import (
	"maps"
	"slices"
	"sync"

	"gcedrift/internal/model/value"
)

// Collections that are not lists of a project's resources.
const (
	// Project holds one object a project, with the id projects/P.
	Project = "project"
	// GroupMembers holds {"instances": [links]} under an instance group's id.
	GroupMembers = "instanceGroupMembers"
	// ImageFamilies holds the newest image under projects/P/global/images/family/F.
	ImageFamilies = "imageFamilies"
	// Operations holds Compute's recent operations.
	Operations = "operations"
)

// Object is a live object as the API describes it.
type Object struct {
	ID  string
	API value.Value
}

// Scope is a collection of a project, at one location or, with none, at all.
type Scope struct{ Project, Collection, Location string }

// Index is safe for concurrent use. The zero Index has read nothing.
type Index struct {
	// Lookup, if set, reads and adds an object of GroupMembers or
	// ImageFamilies when it is first asked for. It may be asked again.
	Lookup func(collection, id string)

	mu sync.RWMutex
	// Objects stay encoded until asked for: an estate's would fill the memory.
	objects map[string]map[string]*stored
	read    map[Scope]bool
	gaps    map[Scope]bool
	// incomplete are the collections that have a gap anywhere.
	incomplete map[string]bool
	// projects holds the ids of projects by their numbers.
	projects map[string]string
	derived  sync.Map
}

// Add records an object as the API's JSON.
func (x *Index) Add(collection, id string, json []byte) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.objects == nil {
		x.objects = map[string]map[string]*stored{}
	}
	if x.objects[collection] == nil {
		x.objects[collection] = map[string]*stored{}
	}
	x.objects[collection][id] = &stored{json: json}
}

// MarkRead records that a scope was listed.
func (x *Index) MarkRead(scope Scope) { mark(x, &x.read, scope) }

// MarkGap records that a listing lacks a scope.
func (x *Index) MarkGap(scope Scope) {
	mark(x, &x.gaps, scope)
	mark(x, &x.incomplete, scope.Collection)
}

func mark[Key comparable](x *Index, set *map[Key]bool, key Key) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if *set == nil {
		*set = map[Key]bool{}
	}
	(*set)[key] = true
}

// Get is the object at an id or link of a listed collection, or null.
func (x *Index) Get(link string) value.Value {
	return x.In(CollectionOf(link), x.Canonical(link))
}

// CollectionOf is the collection that lists an id or link.
func CollectionOf(link string) string {
	id := ParseID(link)
	if id.Project != "" && id.Scope == "" {
		return Project
	}
	return id.Collection
}

// In is the object of a collection with that id, or null.
func (x *Index) In(collection, id string) value.Value {
	object := x.find(collection, id)
	if object == nil && x.Lookup != nil && isLookedUp(collection) {
		x.Lookup(collection, id)
		object = x.find(collection, id)
	}
	if object == nil {
		return value.Null
	}
	return object.decode()
}

// Has reports whether an id or link is live, without decoding it.
func (x *Index) Has(link string) bool { return x.find(CollectionOf(link), x.Canonical(link)) != nil }

func (x *Index) encoded(collection, id string) []byte {
	if object := x.find(collection, id); object != nil {
		return object.json
	}
	return nil
}

func (x *Index) find(collection, id string) *stored {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.objects[collection][id]
}

// IDs lists a collection across every project, sorted.
func (x *Index) IDs(collection string) []string {
	x.mu.RLock()
	defer x.mu.RUnlock()
	ids := make([]string, 0, len(x.objects[collection]))
	for id := range x.objects[collection] {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

// Covers reports whether the place of an id was read, so that an object
// missing from it does not exist, and no joined collection has a gap there.
func (x *Index) Covers(link string, joins ...string) bool {
	id, collection := ParseID(x.Canonical(link)), CollectionOf(link)
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, needed := range append([]string{collection}, joins...) {
		for _, location := range []string{"", id.Location(), "regions/" + id.Region()} {
			if x.gaps[Scope{id.Project, needed, location}] {
				return false
			}
		}
	}
	return x.read[Scope{id.Project, collection, ""}] || x.read[Scope{id.Project, collection, id.Location()}]
}

// CoversAll reports whether a collection was read everywhere in a project, and
// no project has a gap in it or in what identifies its objects, so that a moved
// object cannot be hiding.
func (x *Index) CoversAll(project, collection string) bool {
	project = x.ProjectID(project)
	x.mu.RLock()
	isRead, lacks := x.read[Scope{Project: project, Collection: collection}], maps.Clone(x.incomplete)
	x.mu.RUnlock()
	if collection != "instances" && collection != "disks" {
		return isRead && !lacks[collection]
	}
	// A VM is known by its disks, and a disk by its VM and by what it was copied from.
	return isRead && !lacks["instances"] && !lacks["disks"] && (!lacks["snapshots"] && !lacks["images"] || !hasOriginInGap.Of(x))
}

var hasOriginInGap = Derived[bool]{Build: func(x *Index) bool {
	for _, id := range slices.Concat(x.IDs("disks"), x.IDs("images")) {
		object := x.Get(id)
		origin := ParseID(x.Canonical(object.Attr("sourceSnapshot").Or(object.Attr("sourceImage")).Text()))
		x.mu.RLock()
		isInGap := x.gaps[Scope{Project: origin.Project, Collection: origin.Collection}]
		x.mu.RUnlock()
		if isInGap {
			return true
		}
	}
	return false
}}

// Derived caches something worked out from the whole index, such as a reverse
// lookup, so that asking once per object stays linear.
type Derived[T any] struct {
	Build func(*Index) T
}

type derivedKey struct {
	derived any
	size    int
}

// Of is the value for an index; it is built again after objects are added.
func (d *Derived[T]) Of(x *Index) T {
	x.mu.RLock()
	key := derivedKey{derived: d}
	for collection, objects := range x.objects {
		if !isLookedUp(collection) {
			key.size += len(objects)
		}
	}
	x.mu.RUnlock()
	build, _ := x.derived.LoadOrStore(key, sync.OnceValue(func() T { return d.Build(x) }))
	return build.(func() T)()
}
