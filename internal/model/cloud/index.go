// Package cloud indexes the live objects that were read, and knows what was
// not, so that absence is never mistaken for deletion. It reads nothing itself.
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
	// IAMPolicies holds the policy of a VM, disk or subnetwork under that object's id.
	IAMPolicies = "iamPolicies"
	// InstanceConfigs holds {"items": [per-instance configs]} under a group manager's id.
	InstanceConfigs = "perInstanceConfigs"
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

// Index never changes, and is safe for concurrent use. The zero Index has read nothing.
type Index struct {
	contents
	// missed is nil unless the index, or the one that it was made from, is Watched.
	missed  *missed
	derived sync.Map
}

// contents are shared among indexes, so With copies what it changes.
type contents struct {
	// Objects stay encoded until asked for: an estate's would fill the memory.
	objects map[string]shelf
	read    map[Scope]bool
	gaps    map[Scope]bool
	// incomplete are the collections that have a gap anywhere.
	incomplete map[string]bool
	// projects holds the ids of projects by their numbers.
	projects map[string]string
}

// New is an empty index that knows the ids of these projects by their numbers.
func New(projects map[string]string) *Index {
	return &Index{contents: contents{projects: maps.Clone(projects)}}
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
	if object := x.find(collection, id); object != nil {
		return object.decode()
	}
	if question := (Question{Collection: collection, ID: id}); isLookedUp(collection) && !x.Answers(question) {
		x.missed.note(question)
	}
	return value.Null
}

// Has reports whether an id or link is live, without decoding it.
func (x *Index) Has(link string) bool { return x.find(CollectionOf(link), x.Canonical(link)) != nil }

func (x *Index) find(collection, id string) *stored { return x.objects[collection].find(id) }

// IDs lists a collection across every project, sorted.
func (x *Index) IDs(collection string) []string { return x.objects[collection].ids() }

// Covers reports whether the place of an id was read, so that an object
// missing from it does not exist, and no joined collection has a gap there.
func (x *Index) Covers(link string, joins ...string) bool {
	id, collection := ParseID(x.Canonical(link)), CollectionOf(link)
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
	isRead, lacks := x.read[Scope{Project: x.ProjectID(project), Collection: collection}], x.incomplete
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
		if x.gaps[Scope{Project: origin.Project, Collection: origin.Collection}] {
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

// Of is the value for an index, built when it is first asked for.
func (d *Derived[T]) Of(x *Index) T {
	build, isKnown := x.derived.Load(d)
	if !isKnown {
		build, _ = x.derived.LoadOrStore(d, sync.OnceValue(func() T { return d.Build(x) }))
	}
	return build.(func() T)()
}
