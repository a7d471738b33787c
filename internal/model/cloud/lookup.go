package cloud

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"gcedrift/internal/model/value"
)

// Lookups holds the API's answers to what data sources ask, each under its LookupID.
const Lookups = "lookups"

// isLookedUp reports whether a collection is read object by object, when one is
// first asked for.
func isLookedUp(collection string) bool {
	return collection == GroupMembers || collection == ImageFamilies || collection == Lookups
}

const filterMark = "?filter="

// LookupID names the answer for an object's id, or for a list and its filter.
// Snapshots keep ids as they are and a filter can hold a secret, so it is hashed.
func LookupID(path, filter string) string {
	if filter == "" {
		return path
	}
	return fmt.Sprintf("%s%s%x", path, filterMark, sha256.Sum256([]byte(filter)))
}

// SplitQuestion gives the path and filter of what Index.Lookup is asked for in Lookups.
func SplitQuestion(question string) (path, filter string) {
	path, filter, _ = strings.Cut(question, filterMark)
	return path, filter
}

// Ask is the API's answer for an object's id, or for a list and its filter, as
// gcpclient.Client.Lookup describes it. It is null if there is none.
func (x *Index) Ask(path, filter string) value.Value {
	id := LookupID(path, filter)
	// Many data sources can share one long list.
	if answer, decoded := x.derived.Load(id); decoded {
		return answer.(value.Value)
	}
	if x.encoded(Lookups, id) == nil && x.Lookup != nil {
		x.Lookup(Lookups, path+filterMark+filter)
	}
	answer, _ := value.FromJSON(x.encoded(Lookups, id)) // What is missing gives null.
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
	image = x.In(ImageFamilies, family)
	x.mu.RLock()
	defer x.mu.RUnlock()
	return image, !image.IsNull() || x.read[Scope{ParseID(family).Project, ImageFamilies, family}]
}
