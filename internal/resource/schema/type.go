// Package schema is the vocabulary in which package gce describes resource
// types, and the provider's refresh as those descriptions drive it.
package schema

import (
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
)

// Type is how one release of the provider treats a resource type.
type Type struct {
	Name string
	// Since is the first provider release that has the type, or "" if all do. ForRelease sets it.
	Since string
	// Noun is what a sentence calls the object.
	Noun string
	Role Role
	// Collection and Scope ("zones", "regions" or "global") place the object in
	// the API. A Part has those of its owner.
	Collection, Scope string
	// Joins are further collections that reading the object needs.
	Joins []string
	// Lookup is a collection that is read object by object, under the owner's id.
	Lookup string
	// Part is set for a type that stands for part of another object.
	Part *Part
	// Fields are the rules for some arguments and outputs, until ForRelease
	// completes them. It knows project, zone, region and name unless the type is a Part.
	Fields []Field
	// Amend has the last word on the completed fields.
	Amend func([]Field)
	// NotCompared gives the reason for each configurable attribute that Fields
	// lack, by dotted path without indexes.
	NotCompared map[string]string
	Links       Links
	Gcloud      Gcloud

	// NumericID is the state attribute that tells one incarnation from the next.
	NumericID string
	// Gone reports that the provider would not recognise the live object as the
	// one in state, although its name is the same.
	Gone func(Source) bool
	// Pin is the state attribute that Gone goes by; without it, the name decides.
	Pin string
	// Identity is set for a type whose objects are looked for when they move.
	Identity *Identity
	// Counterpart names the regional type of a zonal disk or of one of its parts, and the reverse.
	Counterpart string
	// NoImport marks a type without an importer.
	NoImport bool
	// Inherits marks a VM that takes what it omits from a template or a machine image.
	Inherits bool

	// Stateful marks VMs and disks: destroying one is never a harmless edit.
	Stateful bool
	// AtRisk names the data that is lost when the object is destroyed.
	AtRisk func(cloud.Object) []string
	// Broken tells of a live fault that no plan shows, and of its repair.
	Broken func(Change, cloud.Object) *Fault
	// Foreign reports that an untracked object belongs to something else.
	Foreign func(cloud.Object, *cloud.Index) bool
	// Unlisted types are never proposed for untracked objects, because another
	// type describes the same objects.
	Unlisted bool
}

// Fault is something wrong with a live object.
type Fault struct {
	Summary, Effect string
	Repair          diag.Advice
}

// Part describes attachments, memberships and the like.
type Part struct {
	// Template is the id in the state, with each variable segment in braces and
	// named after the attribute that holds it. Without it, no state edit re-points the part.
	Template string
	// ID makes the import id from state or configuration, or "" if it cannot.
	ID func(attrs value.Value, defaults Place) string
	// Owner is the id of the object that holds the part with this id.
	Owner func(id string) string
	// List finds the parts of an owner. Fields read from the objects it makes.
	List func(owner cloud.Object, live *cloud.Index) []cloud.Object
	// Follow is a part's id once the objects it names have moved.
	Follow func(id string, attrs value.Value, moved func(id string) string) string
	// ListedIn is the owner's field that lists the same parts, by the last
	// segment of their ids.
	ListedIn string
	// Entry, if set, gives a part as an item of that list, or else of the owner's list KnownAs, which is not compared.
	Entry   func(id string, attrs value.Value) value.Value
	KnownAs string
	// Whole is the type, with the same owner, that describes all these parts at once.
	Whole string
	// Within lists the ids of larger parts that describe this one too.
	Within func(id string) []string
	// OnlyBeside parts are listed as unmanaged only on an owner of which a state has another.
	OnlyBeside bool
	// Overwrites means that creating the part succeeds whatever is live, so one that is not in the state is not looked for.
	Overwrites bool
	// MayBeEmpty means that the provider reads a part that its owner lacks as an empty one.
	MayBeEmpty bool
	// BreaksRefresh means that the provider fails on a part that its owner lacks.
	BreaksRefresh bool
	// Import replaces the id in an import, or returns "" if no id would do.
	Import func(id string, defaults Place) string
	// InTheWay lists the objects that keep a new part, with this id and these arguments, from being made.
	InTheWay func(id string, config value.Value, live *cloud.Index) []string
}

// Identity is how an object is recognised under another id.
type Identity struct {
	// Recorded and Observed give the traits of an object as Terraform knew it,
	// and of a live one. A shared Key is evidence that they are the same.
	Recorded func(id string, attrs value.Value) []Trait
	Observed func(cloud.Object, *cloud.Index) []Trait
	// Shape lists the dotted paths of attributes that a move normally keeps.
	Shape []string
	// Grows is the one of them, if any, that is often made larger.
	Grows string
	// Slots are the blocks whose source is an object that this one holds.
	Slots []string
	// Carries pairs what the object held with what its match holds instead.
	Carries func(attrs value.Value, matched cloud.Object, live *cloud.Index) map[string]string
	// Alias, if set, is what Carries knows the object by, in place of its id.
	Alias func(attrs value.Value) string
	// Leaders is the argument that names the objects which this one serves, and goes along with.
	Leaders string
	// Embeds is the id of an object that this one's block owns without an
	// address of its own, or "".
	Embeds func(config value.Value, live cloud.Object) string
	// Holders are the ids of the objects that use this one.
	Holders func(cloud.Object, *cloud.Index) []string
}

// Trait is a mark of identity. Weight and Says are those of the observed one.
type Trait struct {
	Key    string
	Weight int
	Says   string
}

// Weights of evidence. A match needs Convincing in all.
const (
	Proof      = 100
	Convincing = 50
	Strong     = 30
	Hint       = 20
	Trace      = 10
)

// Place is the provider's default project, region and zone.
type Place struct{ Project, Region, Zone string }

// ScopeAttribute is "zone", "region" or "".
func (t *Type) ScopeAttribute() string {
	if t.Scope == "global" {
		return ""
	}
	return strings.TrimSuffix(t.Scope, "s")
}

// ID is the id that state or configuration gives an object, or "" if unknown.
func (t *Type) ID(attrs value.Value, defaults Place) string {
	if t.Part != nil {
		return t.Part.ID(attrs, defaults)
	}
	return defaults.ID(attrs, t.Scope, t.Collection, attrs.Attr("name"))
}

// ID places a name by the project, zone or region in attrs, else by p. A name
// that is a link places itself. The result is "" if any part is unknown.
func (p Place) ID(attrs value.Value, scope, collection string, name value.Value) string {
	if id := cloud.ParseID(name.Text()); id.Name != "" {
		return id.String()
	}
	or := func(attribute, fallback string) string {
		if given := attrs.Attr(attribute); !given.IsEmpty() {
			return cloud.Name(given.Text())
		}
		return fallback
	}
	id := cloud.ID{Project: or("project", p.Project), Scope: scope, Collection: collection, Name: cloud.Name(name.Text())}
	switch scope {
	case "zones":
		id.Place = or("zone", p.Zone)
	case "regions":
		id.Place = or("region", p.Region)
	}
	if id.Project == "" || id.Name == "" || (id.Place == "" && scope != "global") {
		return ""
	}
	return id.String()
}

// Owner is the id of the API object that is, or holds, the object with this id.
func (t *Type) Owner(id string) string {
	if t.Part != nil {
		return t.Part.Owner(id)
	}
	return id
}

// ImportID is what Terraform imports the object by, or "" if it cannot.
func (t *Type) ImportID(id string, defaults Place) string {
	switch {
	case t.NoImport:
		return ""
	case t.Part != nil && t.Part.Import != nil:
		return t.Part.Import(id, defaults)
	default:
		return id
	}
}

// WasRead reports whether all that describes the object with this id was read,
// or the object is known not to exist.
func (t *Type) WasRead(id string, live *cloud.Index) bool {
	owner := t.Owner(id)
	return live.Covers(owner, t.Joins...) && (t.Lookup == "" || !live.Has(owner) || !live.In(t.Lookup, owner).IsNull())
}

// Find is the live object with this id; its API is null if there is none.
func (t *Type) Find(id string, live *cloud.Index) cloud.Object {
	owner := cloud.Object{ID: t.Owner(id), API: live.Get(t.Owner(id))}
	if t.Part == nil {
		return owner
	}
	if !owner.API.IsNull() {
		for _, part := range t.Part.List(owner, live) {
			if part.ID == id {
				return part
			}
		}
		if t.Part.MayBeEmpty {
			return cloud.Object{ID: id, API: value.Object(nil)}
		}
	}
	return cloud.Object{ID: id}
}
