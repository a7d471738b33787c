package survey

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/gcpclient"
	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/parallel"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// A snapshot that is older than the state shows Terraform's own later work as
// drift, and adopting that would undo it.

// refuseNewerStates takes out the roots whose states are newer than the snapshot.
func (s *Survey) refuseNewerStates() error {
	if s.source.snapshot == nil {
		return nil
	}
	s.Roots = slices.DeleteFunc(s.Roots, func(root *Root) bool {
		why := s.source.newsIn(root)
		if why != "" {
			s.Failures = append(s.Failures, root.failure(diag.StaleInventory, s.source.tooOld("the state", why)))
		}
		return why != ""
	})
	if len(s.Roots) == 0 {
		return joined(s.Failures)
	}
	return nil
}

func (s *source) tooOld(than, why string) error {
	return fmt.Errorf("%s, taken %s, is older than %s: %s. Take a new one with `gcedrift snapshot`, or leave out --inventory",
		s.snapshotFile, s.snapshot.Taken.UTC().Format("2006-01-02 15:04 UTC"), than, why)
}

// newsIn tells what a root's state knows that the snapshot does not, or is "".
func (s *source) newsIn(root *Root) string {
	resources := root.recordedResources()
	proof := firstReason(resources, func(resource *drift.Resource) string {
		return s.proofOfAge(resource.Type, resource.State(), resource.Object())
	})
	if proof != "" {
		return proof
	}
	// Roots that were copied share a lineage, so any of its records may be this one's.
	why := ""
	for _, record := range s.snapshot.States {
		if record.Lineage != root.State.Lineage || record.Workspace != root.Config.Workspace {
			continue
		}
		if root.State.Serial <= record.Serial {
			return ""
		}
		if why = changeSince(record, resources); why == "" {
			return ""
		}
	}
	if why == "" {
		return s.unexplained(root, resources)
	}
	return why
}

// firstReason names the first resource that gives a reason, with that reason, or is "". An untouched one has none.
func firstReason(resources []*drift.Resource, reasonOf func(*drift.Resource) string) string {
	resources = slices.DeleteFunc(slices.Clone(resources), (*drift.Resource).IsUntouched)
	reasons := parallel.Map(resources, reasonOf)
	if i := slices.IndexFunc(reasons, func(reason string) bool { return reason != "" }); i >= 0 {
		return resources[i].Entry.Addr.String() + ": " + reasons[i]
	}
	return ""
}

// proofOfAge needs no record of the state, so it serves for any snapshot.
func (s *source) proofOfAge(t *schema.Type, attrs value.Value, object cloud.Object) string {
	if !gce.IsRecorded(t, attrs, object) && !s.snapshot.Taken.IsZero() && gce.RecordedCreation(attrs).After(s.snapshot.Taken) {
		return "it was created later"
	}
	return gce.Outgrown(t, attrs, object, s.index)
}

// recordedResources are those that have a current state entry, and whose place was read.
func (r *Root) recordedResources() []*drift.Resource {
	return slices.DeleteFunc(slices.Clone(r.Analysis.Resources), func(resource *drift.Resource) bool {
		return resource.Entry == nil || resource.IsDeposed() || resource.Presence == drift.Unread
	})
}

// record is what a snapshot keeps of the root's state.
func (r *Root) record() gcpclient.StateRecord {
	record := gcpclient.StateRecord{
		Lineage: r.State.Lineage, Workspace: r.Config.Workspace, Serial: r.State.Serial,
		Salt: rand.Text(), Entries: map[string]gcpclient.EntryRecord{},
	}
	resources := r.recordedResources()
	for i, entry := range entryRecords(resources, record.Salt) {
		record.Entries[resources[i].Entry.Addr.String()] = entry
	}
	return record
}

// bindingAttributes are those that repoint and untrack edit.
var bindingAttributes = []string{
	"id", "self_link", "self_link_unique", "project", "zone", "region", "name", "instance", "disk", "instance_group",
	"instance_id", "disk_id", "labels", schema.TrackedLabels, schema.LiveLabels,
}

func entryRecords(resources []*drift.Resource, salt string) []gcpclient.EntryRecord {
	return parallel.Map(resources, func(resource *drift.Resource) gcpclient.EntryRecord { return entryRecord(resource, salt) })
}

func entryRecord(resource *drift.Resource, salt string) gcpclient.EntryRecord {
	digest := func(ofBinding bool) string {
		attrs := maps.Clone(resource.State().Attrs())
		maps.DeleteFunc(attrs, func(name string, attr value.Value) bool {
			return attr.IsNull() || slices.Contains(bindingAttributes, name) != ofBinding
		})
		whole := secret.Digest(salt, string(value.Object(attrs).JSON()))
		return whole[len(whole)-16:]
	}
	record := gcpclient.EntryRecord{Binding: digest(true), Values: digest(false), Number: resource.State().Attr(resource.Type.NumericID).Text()}
	if resource.Presence == drift.Present {
		record.ID = resource.ID
	}
	return record
}

// changeSince judges a state whose serial has risen. An apply or a refresh reads
// every object anew, so it leaves the snapshot sound only if the two now agree.
// State commands read nothing, so what disagreed before them may still disagree.
func changeSince(record gcpclient.StateRecord, resources []*drift.Resource) string {
	agrees := parallel.Map(resources, (*drift.Resource).IsAsRecorded)
	entries := entryRecords(resources, record.Salt)
	left, held, wasEdited, disagreeing := maps.Clone(record.Entries), map[string]bool{}, false, ""
	for i, resource := range resources {
		address, now := resource.Entry.Addr.String(), entries[i]
		earlier := address
		if _, found := record.Entries[address]; !found {
			// Making a block optional moves its entry to index 0.
			earlier, wasEdited = strings.TrimSuffix(address, "[0]"), true
		}
		was := record.Entries[earlier]
		delete(left, earlier)
		held[resource.ID], wasEdited = true, wasEdited || was.ID != now.ID || (was.Values == now.Values && was.Binding != now.Binding)
		switch {
		case agrees[i]:
		case was.Values != now.Values || (now.Number != "" && now.Number != was.Number) || (now.ID == "" && was.Binding != now.Binding):
			return address + ": Terraform has changed or read it since"
		case disagreeing == "":
			disagreeing = address
		}
	}
	for _, address := range slices.Sorted(maps.Keys(left)) {
		if id := left[address].ID; id != "" && !held[id] {
			return address + ": it has left the state since, and may be gone"
		}
	}
	if disagreeing != "" && !wasEdited && len(left) == 0 {
		return disagreeing + ": Terraform has run since, and may have put it back as configured"
	}
	return ""
}

// CheckAge refuses a snapshot that is older than what a plan's refresh found: an
// object with these attributes or, if those are null, none for the recorded ones.
func (r *Reading) CheckAge(address string, t *schema.Type, refreshed, recorded value.Value) error {
	id := r.Index.Canonical(t.ID(refreshed.Or(recorded), schema.Place{}))
	if r.source.snapshot == nil || id == "" || t.Part != nil || !r.Index.Covers(id) {
		return nil
	}
	object, why := t.Find(id, r.Index), ""
	switch {
	case refreshed.IsNull() && gce.IsRecorded(t, recorded, object):
		why = "it has been deleted or moved since"
	case refreshed.IsNull():
	// A program may save a part of an inventory. What gcedrift saves has operations or states.
	case !gce.IsRecorded(t, refreshed, object) && (r.source.hasOperations(id) || len(r.source.snapshot.States) > 0):
		why = "the plan found it, and the snapshot lacks it"
	case t.Collection == "instances" && !object.API.IsNull() && hasNewDisk(refreshed, object):
		why = "a disk has been attached to it since"
	default:
		why = r.source.proofOfAge(t, refreshed, object)
	}
	if why == "" {
		return nil
	}
	return r.source.tooOld("the plan", address+": "+why)
}

func hasNewDisk(attrs value.Value, vm cloud.Object) bool {
	return slices.ContainsFunc(attrs.Attr("attached_disk").Items(), func(attached value.Value) bool {
		return !slices.ContainsFunc(vm.API.Attr("disks").Items(), func(disk value.Value) bool {
			return secret.Equal(cloud.Name(disk.Attr("source").Text()), cloud.Name(attached.Attr("source").Text()))
		})
	})
}
