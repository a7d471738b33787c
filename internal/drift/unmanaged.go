package drift

import (
	"slices"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/parallel"
	"gcedrift/internal/resource/schema"
)

// UnmanagedObject is a live object that no state holds.
type UnmanagedObject struct {
	Type   *schema.Type
	Object cloud.Object
}

// ListUnmanaged lists the untracked objects in these projects, given the analyses of
// every state that may hold one. It leaves out what belongs to something else.
func ListUnmanaged(analyses []*Analysis, projects []string) []UnmanagedObject {
	u := unmanagedSearch{Input: analyses[0].input, projects: projects, claimed: map[string]*Resource{}, holds: map[holding]bool{}}
	for _, a := range analyses {
		u.claim(a)
	}
	var found []UnmanagedObject
	for _, t := range u.Google.Catalog {
		if !t.Unlisted {
			each := parallel.Map(u.Cloud.IDs(t.Collection), func(id string) []UnmanagedObject { return u.at(t, id) })
			found = append(found, slices.Concat(each...)...)
		}
	}
	return found
}

// unmanagedSearch knows what the states hold, or would once their matches were adopted.
type unmanagedSearch struct {
	*Input
	projects []string
	claimed  map[string]*Resource
	holds    map[holding]bool
}

// holding is a type of which a state has an object, or a part, at this owner's id.
type holding struct{ typeName, owner string }

func (u unmanagedSearch) claim(a *Analysis) {
	for id, s := range a.owners {
		u.claimed[id], u.holds[holding{s.Type.Name, s.Type.Owner(id)}] = s, true
	}
	for _, f := range a.Findings {
		if f.Match != nil {
			u.claimed[f.Match.ID] = f.Resource
		}
	}
}

// isDescribed reports whether a state has an object, or a larger part that includes it.
func (u unmanagedSearch) isDescribed(t *schema.Type, id string) bool {
	isHeld := func(id string) bool { return u.claimed[id] != nil || u.isOwnedElsewhere(id) }
	return isHeld(id) || (t.Part != nil && t.Part.Within != nil && slices.ContainsFunc(t.Part.Within(id), isHeld))
}

// at lists the unmanaged objects of a type that the live object with this id is or holds.
func (u unmanagedSearch) at(t *schema.Type, id string) (found []UnmanagedObject) {
	if !u.looksAt(t, id) || (t.Part != nil && t.Part.OnlyBeside && !u.holds[holding{t.Name, id}]) {
		return nil
	}
	for _, object := range objectsOf(t, id, u.claimed[id], u.Cloud) {
		if !u.isDescribed(t, object.ID) && (t.Foreign == nil || !t.Foreign(object, u.Cloud)) {
			found = append(found, UnmanagedObject{t, object})
		}
	}
	return found
}

func (u unmanagedSearch) looksAt(t *schema.Type, id string) bool {
	switch place := cloud.ParseID(id); {
	case !slices.Contains(u.projects, place.Project) || (place.Scope != t.Scope && t.Collection != cloud.Project):
		return false
	case !u.Cloud.Covers(id, t.Joins...):
		// What an object belongs to may be in a collection that was not read.
		return false
	case t.Part == nil:
		return true
	case u.holds[holding{t.Part.Whole, id}]:
		return false
	}
	// Parts that take a request for each owner are looked for only where the state has led to that request.
	return t.Lookup == "" || u.Cloud.Answers(cloud.Question{Collection: t.Lookup, ID: id})
}

// Substitutes lists the untracked objects that an adoption would name in place
// of the block that used to make them, as it does a restored boot disk. ListUnmanaged
// leaves those out, as parts of their owners.
func (a *Analysis) Substitutes() []UnmanagedObject {
	var found []UnmanagedObject
	for _, f := range a.Findings {
		id := substituteOf(f)
		if id == "" || a.owners[id] != nil || a.input.isOwnedElsewhere(id) {
			continue
		}
		for _, t := range a.input.Google.Catalog {
			if place := cloud.ParseID(id); t.Collection == place.Collection && t.Scope == place.Scope && t.Part == nil && !t.Unlisted {
				found = append(found, UnmanagedObject{t, t.Find(id, a.input.Cloud)})
			}
		}
	}
	return found
}

func substituteOf(f *Finding) string {
	for _, d := range f.Differences() {
		if block, field := d.Substitute(); field != nil && (d.Origin == Outside || d.Unwanted) {
			return cloud.Relative(block.Block.Live.Attr(field.Name).Text())
		}
	}
	return ""
}

// objectsOf lists the objects of a type that a live object is or holds.
func objectsOf(t *schema.Type, id string, owner *Resource, live *cloud.Index) []cloud.Object {
	switch {
	case t.Part == nil && owner != nil:
		return nil
	case t.Part == nil:
		return []cloud.Object{t.Find(id, live)}
	case t.Part.ListedIn != "" && (owner == nil || !ignores(owner.Instance, addr.Path{}.Attr(t.Part.ListedIn))):
		// The owner's own list describes them.
		return nil
	}
	parts := t.Part.List(cloud.Object{ID: id, API: live.Get(id)}, live)
	if t.Part.ListedIn != "" {
		list := schema.Find(owner.Type.Fields, t.Part.ListedIn)
		parts = slices.DeleteFunc(parts, func(part cloud.Object) bool {
			return slices.ContainsFunc(owner.Config().Attr(list.Name).Items(), isMember(list, part.ID))
		})
	}
	return parts
}
