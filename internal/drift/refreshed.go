package drift

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// A refresh records a change by hand in the state, and from then on the three values
// are those of an unapplied edit. This file finds the other evidence of such a change.

// ReplacedByEdits lists the objects whose operations Input.Operations should hold.
func (a *Analysis) ReplacedByEdits() []string {
	var ids []string
	for _, f := range a.Findings {
		if (!f.Type.Stateful && f.isReplacedByEdit()) || f.isStuckOnEdit() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func (f *Finding) isReplacedByEdit() bool {
	return f.Entry != nil && f.Match == nil &&
		anyOf(f.Differences(), func(d *Difference) bool { return d.Origin == Edit && d.Action.Destroys() && !d.Unwanted })
}

// isStuckOnEdit holds for a running VM with an edit that needs a stop, which its block does not allow.
func (f *Finding) isStuckOnEdit() bool {
	return f.Entry != nil && f.Match == nil && f.Action == schema.Stop && !f.mayStop() &&
		anyOf(f.Differences(), func(d *Difference) bool { return d.Origin == Edit && d.Action == schema.Stop })
}

func (f *Finding) mayStop() bool {
	return f.Comparison.Config.Attr("allow_stopping_for_update").True() || f.Comparison.Live.Attr("current_status").Text() != "RUNNING"
}

// wasAltered holds for what an edit seems to replace, if Compute has logged an operation
// that could have made the difference, and no visible drift accounts for that operation.
// So it does for a VM that was stopped, although its block does not let Terraform do that.
func (a *Analysis) wasAltered(f *Finding) bool {
	if slices.Contains(a.input.Operations[f.ID], "stop") && f.isStuckOnEdit() {
		return true
	}
	return !f.Type.Stateful && f.isReplacedByEdit() && slices.ContainsFunc(a.input.Operations[f.ID], func(operation string) bool {
		switch operation {
		case "delete":
			return !f.Comparison.Recreated
		case "patch", "update", "switchToCustomMode":
			return f.Comparison.asRecorded
		default:
			return false
		}
	})
}

// UnsetSourceOf finds the live attribute that has a resource replaced although no
// configuration sets it, such as a disk's size in a keeper. Its Forecast is nil if there is none.
func (a *Analysis) UnsetSourceOf(f *Forecast) Cause {
	if f.Action != schema.Replace || f.Tainted {
		return Cause{}
	}
	for range maxChain {
		next := a.mainCause(f).Forecast
		if next == nil {
			break
		}
		if f = next; f.Tainted || (f.Resource != nil && f.Action != schema.Replace) {
			return Cause{}
		}
	}
	recorded, given := f.before, argumentsOf(f.Instance)
	if f.Resource != nil {
		recorded = f.Resource.State()
	}
	causes, _ := a.Causes(f, f.Changes[:min(len(f.Changes), maxChain)])
	for _, c := range causes {
		if was := recorded.At(c.Argument); c.Argument != nil && !was.IsNull() && a.mayHaveMoved(c, was, given.At(c.Argument)) {
			return c
		}
	}
	return Cause{}
}

// mayHaveMoved reports whether a part of a cause's attribute that nothing configures
// can account for the step from what its reader has recorded to what it is given now.
func (a *Analysis) mayHaveMoved(c Cause, was, given value.Value) bool {
	_, isLookedUp := c.movedOn[c.Attribute]
	isLive := c.Resource != nil && c.Resource.Entry != nil && !slices.Contains(placeAttributes, c.Attribute)
	if c.isUnborn() || (!isLive && !isLookedUp) {
		return false
	}
	attribute, configured := a.Planned(c.Forecast, c.Attribute), leavesOf(nil, argumentsOf(c.Instance).Attr(c.Attribute))
	isSingle := !attribute.IsList() && !attribute.IsObject()
	return slices.ContainsFunc(leavesOf(nil, attribute), func(leaf string) bool {
		// A single value may reach its reader through a sum or a hash.
		return !slices.Contains(configured, leaf) && !strings.Contains(was.String(), leaf) &&
			(isSingle || strings.Contains(given.String(), leaf))
	})
}

// placeAttributes change only when an entry is bound to another object.
var placeAttributes = []string{"id", "self_link", "name", "project", "region", "zone"}

func leavesOf(found []string, v value.Value) []string {
	for _, item := range v.Items() {
		found = leavesOf(found, item)
	}
	for _, attr := range v.All() {
		found = leavesOf(found, attr)
	}
	if text := v.Text(); text != "" {
		found = append(found, text)
	}
	return found
}

// laterCopies are the near misses of a VM or disk that the state lacks, though a snapshot
// shows that it once existed: the unmanaged copies that were made since, of whatever origin.
func (a *Analysis) laterCopies(f *Finding) []*candidate {
	if f.IsTracked() || f.Presence != Missing || f.Type.Identity == nil {
		return nil
	}
	snapshot, taken := gce.LastSnapshotOf(f.ID, a.input.Cloud)
	if snapshot == "" {
		return nil
	}
	var candidates []*candidate
	for _, object := range gce.CopiesSince(f.Type, f.ID, taken, a.input.Cloud) {
		if a.owners[object.ID] == nil && a.matched[object.ID] == nil && !a.input.isOwnedElsewhere(object.ID) {
			says := fmt.Sprintf("it is a copy, made since snapshot %s was taken of this %s", snapshot, f.Type.Noun)
			candidates = append(candidates, &candidate{resource: f.Resource, id: object.ID, evidence: []string{says}})
		}
	}
	return candidates
}
