package gce

import (
	"cmp"
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// nested describes a type whose objects are the entries of a list in another
// object. Their ids are OWNER/SEGMENT/KEY. The provider's own ids would not do,
// since a router's NAT and its interface may have the same one.
type nested struct {
	// collection and scope are the owner's, and owner is the argument that names it.
	collection, scope, owner string
	// segment is the list's name in the API, unless entries is set.
	segment string
	entries func(owner cloud.Object, live *cloud.Index) value.Value
	// keys are the arguments that tell the entries apart. apiKeys are the API's names for them, if those differ.
	keys, apiKeys []string
	// stateID and importID spell the provider's ids with {project}, {place}, {owner} and {key}.
	// importID defaults to stateID.
	stateID, importID string
}

// complete adds to a type what places its objects.
func (n nested) complete(t schema.Type) schema.Type {
	t.Collection, t.Scope = n.collection, n.scope
	if t.Part == nil {
		t.Part = &schema.Part{}
	}
	t.Part.ID, t.Part.Owner, t.Part.List, t.Part.Follow = n.id, ownerOf, n.list, withOwner
	t.Part.Import = func(id string, defaults schema.Place) string {
		form := cmp.Or(n.importID, n.stateID)
		if !strings.Contains(form, "{project}") && cloud.ProjectOf(id) != defaults.Project {
			return ""
		}
		return n.spell(form, id)
	}
	place := ownerPlaceFields(t.ScopeAttribute(), ownerOf)
	schema.Find(place, "id").Read = func(s schema.Source) value.Value {
		return s.Prior.Attr("id").Or(value.String(n.spell(n.stateID, s.Object.ID)))
	}
	t.Fields = slices.Concat(t.Fields, place, []schema.Field{{
		Name: n.owner, Same: sameNameOrPath, Link: schema.BareName, Resolve: itsOwner,
		Read: fromOwner(n.owner, ownerOf, func(owner cloud.ID) string { return owner.Name }),
	}})
	return t
}

// ownerOf is the owner of a part whose id goes on from the owner's.
func ownerOf(id string) string {
	if owner := cloud.ParseID(id); owner.Name != "" {
		return owner.String()
	}
	return ""
}

// withOwner is the Follow of such a part.
func withOwner(id string, _ value.Value, moved func(string) string) string {
	return moved(ownerOf(id)) + strings.TrimPrefix(id, ownerOf(id))
}

func itsOwner(_ string, owner cloud.ID) cloud.ID { return owner }

func (n nested) id(attrs value.Value, defaults schema.Place) string {
	// The state leaves out a region or zone that is the default one, but its id has it.
	place := n.recorded(attrs, "{place}")
	defaults.Region, defaults.Zone = cmp.Or(defaults.Region, place), cmp.Or(defaults.Zone, place)
	defaults.Project = cmp.Or(defaults.Project, n.recorded(attrs, "{project}"))
	owner := cloud.ParseID(defaults.ID(attrs, n.scope, n.collection, attrs.Attr(n.owner)))
	// The link to a group may be that of its manager.
	owner.Collection = n.collection
	segments := []string{owner.String(), n.segment}
	for _, key := range n.keys {
		segments = append(segments, attrs.Attr(key).Text())
	}
	if owner.Name == "" || slices.Contains(segments, "") {
		return ""
	}
	return strings.Join(segments, "/")
}

// recorded is one variable segment of the id in the state, or "".
func (n nested) recorded(attrs value.Value, variable string) string {
	at, segments := slices.Index(strings.Split(n.stateID, "/"), variable), strings.Split(attrs.Attr("id").Text(), "/")
	if at < 0 || at >= len(segments) {
		return ""
	}
	return segments[at]
}

func (n nested) spell(form, id string) string {
	owner := cloud.ParseID(id)
	key := strings.TrimPrefix(id, owner.String()+"/"+n.segment+"/")
	return strings.NewReplacer("{project}", owner.Project, "{place}", owner.Place, "{owner}", owner.Name, "{key}", key).Replace(form)
}

func (n nested) list(owner cloud.Object, live *cloud.Index) []cloud.Object {
	listed, keys := owner.API.Attr(n.segment), n.keys
	if n.entries != nil {
		listed = n.entries(owner, live)
	}
	if n.apiKeys != nil {
		keys = n.apiKeys
	}
	var parts []cloud.Object
	for _, entry := range listed.Items() {
		id := owner.ID + "/" + n.segment
		for _, key := range keys {
			// The API may leave out a number that is zero.
			id += "/" + cmp.Or(entry.Attr(key).Text(), "0")
		}
		parts = append(parts, cloud.Object{ID: id, API: entry})
	}
	return parts
}

// withForeignOwner is a Foreign for the parts of what GKE made.
func withForeignOwner(part cloud.Object, live *cloud.Index) bool {
	owner := ownerOf(part.ID)
	return isGKEs(cloud.Object{ID: owner, API: live.Get(owner)})
}

// defaulted is a field that the provider reads as its default when the API has nothing.
func defaulted(name string) schema.Field {
	return schema.Field{Name: name, Amend: func(field *schema.Field) {
		api, usual := field.API, field.Default
		field.Read = func(s schema.Source) value.Value {
			if read := s.API.Get(api); !read.IsEmpty() {
				return read
			}
			return usual
		}
	}}
}

// stateOnly is a field that the API lacks, and that an import sets to its default.
func stateOnly(name string) schema.Field {
	return schema.Field{Name: name, Unreported: true, Amend: func(field *schema.Field) {
		usual := field.Default
		field.Read = func(s schema.Source) value.Value { return s.Prior.Attr(name).Or(usual) }
	}}
}

// placeOfOwner reads a zone or region that every refresh fills in.
func placeOfOwner(s schema.Source) value.Value { return value.String(cloud.ParseID(s.Object.ID).Place) }
