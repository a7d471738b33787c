package cloud

import (
	"crypto/sha256"
	"fmt"

	"gcedrift/internal/model/value"
)

// Lookups holds the API's answers to what data sources ask, each under its LookupID.
const Lookups = "lookups"

// isLookedUp reports whether a collection is read object by object, and only as far as it is needed.
func isLookedUp(collection string) bool {
	switch collection {
	case GroupMembers, ImageFamilies, IAMPolicies, InstanceConfigs, Lookups:
		return true
	}
	return false
}

// LookupID names the answer for an object's id, or for a list and its filter.
// Snapshots keep ids as they are and a filter can hold a secret, so it is hashed.
func LookupID(path, filter string) string {
	if filter == "" {
		return path
	}
	return fmt.Sprintf("%s?filter=%x", path, sha256.Sum256([]byte(filter)))
}

// Ask is the API's answer for an object's id, or for a list and its filter, as
// gcpclient.Client.Lookup describes it. It is null if there is none.
func (x *Index) Ask(path, filter string) value.Value {
	id := LookupID(path, filter)
	// Many data sources can share one long list.
	if answer, decoded := x.derived.Load(id); decoded {
		return answer.(value.Value)
	}
	encoded := x.find(Lookups, id)
	if encoded == nil {
		x.missed.note(Question{Lookups, path, filter})
		return value.Null
	}
	answer := encoded.decode()
	if answer.Attr("items").Len() > 1 {
		x.derived.Store(id, answer)
	}
	return answer
}

// Find is the object with this id, from the lists if they cover it and else
// from the API. It is null if the object does not exist or was not read.
func (x *Index) Find(id string) (object value.Value, wasRead bool) {
	if x.Has(id) || x.Covers(id) {
		return x.Get(id), true
	}
	answer := x.Ask(id, "")
	return answer.Get("items.0"), !answer.IsNull()
}

// Newest is the newest image of the family projects/P/global/images/family/F.
// It is null if the family has none or was not read.
func (x *Index) Newest(family string) (image value.Value, wasRead bool) {
	return x.In(ImageFamilies, family), x.Answers(Question{Collection: ImageFamilies, ID: family})
}
