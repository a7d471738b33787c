package gcpclient

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Inventory is what was read, and what could not be. An object that it lacks
// is known to be absent only where Covers says so.
type Inventory struct {
	// Taken is when the earliest of its lists began.
	Taken time.Time `json:"taken"`
	// Objects are ordered by collection and ID, but operations newest first.
	// Their JSON is shared with the Client's cache and must not be changed.
	Objects []Object `json:"objects"`
	Read    []Scope  `json:"read"`
	// Gaps make the inventory incomplete.
	Gaps []Gap `json:"gaps"`
	// Lost are the gaps in "operations", which only tell who changed what.
	// A list that was cut short is both in Read and here.
	Lost []Gap `json:"lost"`
	// States are the Terraform states that were read just before, if any were.
	States []StateRecord `json:"states,omitempty"`
}

// StateRecord tells, later, whether a state has changed since an inventory was taken.
type StateRecord struct {
	Lineage   string `json:"lineage"`
	Workspace string `json:"workspace"`
	Serial    uint64 `json:"serial"`
	// Salt is that of the digests.
	Salt string `json:"salt"`
	// Entries are by address.
	Entries map[string]EntryRecord `json:"entries"`
}

// EntryRecord is one entry of a state.
type EntryRecord struct {
	// ID is that of its object, or "" if that was not live.
	ID string `json:"id,omitempty"`
	// Number is the numeric id that the entry held, if any.
	Number string `json:"number,omitempty"`
	// Binding is a digest of the attributes that gcedrift's state commands edit; Values, of the others.
	Binding string `json:"binding"`
	Values  string `json:"values"`
}

// Object is one Compute Engine object, exactly as the API described it.
type Object struct {
	// ID is as in projects/p/zones/us-central1-a/disks/data.
	ID         string          `json:"id"`
	Collection string          `json:"collection"`
	JSON       json.RawMessage `json:"json"`
}

// Scope is a part of a project that was listed.
type Scope struct {
	Project    string `json:"project"`
	Collection string `json:"collection"`
	// Location is "" for everywhere, or "zones/z", "regions/r" or "global".
	// For GroupMembers, ImageFamilies and Details it is the ID asked for.
	Location string `json:"location,omitempty"`
}

// Gap is a part of a project that could not be read. It beats any Scope.
type Gap struct {
	Project    string `json:"project"`
	Collection string `json:"collection"`
	Location   string `json:"location,omitempty"`
	Reason     string `json:"reason"`
}

func (s Scope) gap(reason string) Gap { return Gap{s.Project, s.Collection, s.Location, reason} }
func (g Gap) scope() Scope            { return Scope{g.Project, g.Collection, g.Location} }

// Covers reports whether all of a scope was read.
func (inv *Inventory) Covers(scope Scope) bool {
	everywhere := Scope{Project: scope.Project, Collection: scope.Collection}
	spoils := func(gap Gap) bool {
		return gap.Project == scope.Project && gap.Collection == scope.Collection &&
			(gap.Location == scope.Location || gap.Location == "" || scope.Location == "")
	}
	return (slices.Contains(inv.Read, scope) || slices.Contains(inv.Read, everywhere)) && !slices.ContainsFunc(inv.Gaps, spoils)
}

// Merge joins inventories into a new one; nil ones are skipped. Of two objects
// with one ID and collection, the later argument's is kept.
func Merge(inventories ...*Inventory) *Inventory {
	merged := &Inventory{}
	for _, inv := range slices.Backward(inventories) {
		if inv == nil {
			continue
		}
		if !inv.Taken.IsZero() && (merged.Taken.IsZero() || inv.Taken.Before(merged.Taken)) {
			merged.Taken = inv.Taken
		}
		merged.Objects = append(merged.Objects, inv.Objects...)
		merged.Read = append(merged.Read, inv.Read...)
		merged.Gaps = append(merged.Gaps, inv.Gaps...)
		merged.Lost = append(merged.Lost, inv.Lost...)
		merged.States = append(merged.States, inv.States...)
	}
	merged.Objects = ordered(merged.Objects)
	merged.Read = unique(merged.Read, compareScopes)
	merged.Gaps = unique(merged.Gaps, compareGaps)
	merged.Lost = unique(merged.Lost, compareGaps)
	return merged
}

func ordered(objects []Object) []Object {
	type key struct{ collection, id string }
	seen := make(map[key]bool, len(objects))
	started := map[string]time.Time{}
	objects = slices.DeleteFunc(objects, func(object Object) bool {
		repeated := seen[key{object.Collection, object.ID}]
		seen[key{object.Collection, object.ID}] = true
		if !repeated && object.Collection == operations {
			started[object.ID], _ = time.Parse(time.RFC3339, textMember(object.JSON, "insertTime"))
		}
		return repeated
	})
	slices.SortFunc(objects, func(a, b Object) int {
		if a.Collection == operations && b.Collection == operations {
			return cmp.Or(started[b.ID].Compare(started[a.ID]), strings.Compare(b.ID, a.ID))
		}
		return cmp.Or(strings.Compare(a.Collection, b.Collection), strings.Compare(a.ID, b.ID))
	})
	return objects
}

func unique[T comparable](list []T, compare func(a, b T) int) []T {
	slices.SortFunc(list, compare)
	return slices.Compact(list)
}

func compareScopes(a, b Scope) int {
	return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Collection, b.Collection), cmp.Compare(a.Location, b.Location))
}

func compareGaps(a, b Gap) int {
	return cmp.Or(compareScopes(a.scope(), b.scope()), strings.Compare(a.Reason, b.Reason))
}
