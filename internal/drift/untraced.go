package drift

import (
	"fmt"
	"slices"
	"time"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// untraced is a live VM or disk that no state holds, and that was copied through something unread.
type untraced struct {
	id, origin string
	created    time.Time
}

// noteUntraced keeps the missing VMs and disks from passing for deleted while
// one of those copies may be what they became.
func (a *Analysis) noteUntraced() {
	var copies map[string][]untraced
	for _, f := range a.Findings {
		isGone := f.Kind == Deleted || (f.Kind == Conflict && f.MayHaveMoved && f.IsTracked() && f.Group == "")
		if !f.Type.Stateful || f.Presence != Missing || (!isGone && f.Kind != Pending) {
			continue
		}
		if copies == nil {
			copies = a.untracedCopies()
		}
		// The newest come first, and a copy is younger than its original.
		created, suspects := gce.RecordedCreation(f.State()), copies[f.Type.Collection]
		for _, suspect := range suspects[:min(len(suspects), maxNearMisses)] {
			if !suspect.created.After(created) {
				break
			}
			if isGone && !f.MayHaveMoved {
				// The advice for a deletion does not hold.
				f.Advice = nil
			}
			// A block that was never applied is no drift, but must not be removed on a guess.
			if f.MayHaveMoved = true; isGone {
				f.suspect(suspect, a.input.Cloud)
			}
		}
	}
}

func (f *Finding) suspect(suspect untraced, live *cloud.Index) {
	f.doubtDeletion()
	f.Evidence = append(f.Evidence,
		fmt.Sprintf("%s may be a copy of it: it was made from %s, which was not read", suspect.id, suspect.origin))
	advice := diag.Advice{
		Text: "if it became that one, say so by adding this to scan and adopt", Commands: []shell.Command{matchFlag(f.Addr, suspect.id)},
	}
	if project := cloud.ProjectOf(suspect.origin); !live.Has("projects/" + project) {
		advice = diag.Advice{Text: "to find out, add this to scan and adopt", Commands: []shell.Command{{"--project", project}}}
	} else if f.typeAt(suspect.id) == nil {
		return
	}
	if !slices.ContainsFunc(f.Advice, func(given diag.Advice) bool {
		return len(given.Commands) == 1 && slices.Equal(given.Commands[0], advice.Commands[0])
	}) {
		f.Advice = slices.Insert(f.Advice, 0, advice)
	}
}

// untracedCopies lists them by collection, newest first.
func (a *Analysis) untracedCopies() map[string][]untraced {
	live, taken := a.input.Cloud, map[string]bool{}
	for _, f := range a.Findings {
		if f.Match != nil {
			taken[f.Match.ID] = true
		}
	}
	isHeld := func(id string) bool { return a.owners[id] != nil || taken[id] || a.input.isOwnedElsewhere(id) }
	copies := map[string][]untraced{}
	for _, t := range a.input.Google.Catalog.Having(schema.VM, schema.Disk) {
		if t.Unlisted || t.Scope != "zones" {
			continue // Another type walks the same collection.
		}
		for _, id := range live.IDs(t.Collection) {
			if isHeld(id) {
				continue
			}
			object := t.Find(id, live)
			origin := gce.UnreadOrigin(object, live)
			// What a VM or a group makes for itself from an image is no copy of anything.
			if origin != "" && (cloud.CollectionOf(origin) != "images" || !t.Foreign(object, live)) {
				copies[t.Collection] = append(copies[t.Collection], untraced{id, origin, gce.Creation(object)})
			}
		}
		slices.SortStableFunc(copies[t.Collection], func(x, y untraced) int { return y.created.Compare(x.created) })
	}
	return copies
}
