package survey

import (
	"cmp"
	"fmt"
	"slices"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// required are the collections of the first release, which every custom role
// grants and every snapshot holds. Never add to it: a later collection must not
// break a run that worked without it.
var required = []string{
	"addresses", "autoscalers", "disks", "firewalls", "images", "instanceGroupManagers", "instanceGroups", "instanceTemplates",
	"instances", "networks", "resourcePolicies", "routers", "routes", "snapshots", "subnetworks",
	cloud.Project, cloud.GroupMembers, cloud.ImageFamilies,
}

// Unchecked is something that could not be read, and that leaves the survey complete all the same.
type Unchecked struct {
	// Type is set if the unmanaged objects of a type were not looked for. Otherwise a lookup failed.
	Type string
	// Reason may hold a secret.
	Reason string
}

// Cautions are Unchecked in a sentence for each reason, for a result that has no list of types.
func (s *Survey) Cautions() []string {
	var reasons, sentences []string
	types := map[string][]string{}
	for _, unchecked := range s.Unchecked {
		reasons, types[unchecked.Reason] = including(reasons, unchecked.Reason), append(types[unchecked.Reason], unchecked.Type)
	}
	for _, reason := range reasons {
		if names := listOf(types[reason]); names != "" {
			reason += " (" + names + ")"
		}
		sentences = append(sentences, reason)
	}
	return sentences
}

// isOptional holds for a gap in a later collection that no resource in that project needs.
func (s *source) isOptional(gap gcpclient.Gap) bool {
	d := s.demands[s.index.ProjectID(gap.Project)]
	needs := func(t *schema.Type) bool { return slices.Contains(readsOf(t), gap.Collection) }
	return !slices.Contains(required, gap.Collection) && (d == nil || !slices.ContainsFunc(slices.Concat(d.types, d.configured), needs))
}

// readsOf lists the collections that describe the objects of a type.
func readsOf(t *schema.Type) []string {
	reads := append([]string{t.Collection}, t.Joins...)
	if t.Lookup != "" {
		reads = append(reads, t.Lookup)
	}
	return reads
}

// predates reports whether the snapshot was taken without any try at a later collection.
func (s *source) predates(collection string) bool {
	return s.snapshot != nil && !slices.Contains(required, collection) && !s.tried[collection]
}

func collectionsIn(snapshot *gcpclient.Inventory) map[string]bool {
	tried := map[string]bool{}
	for _, scope := range snapshot.Read {
		tried[scope.Collection] = true
	}
	for _, gap := range snapshot.Gaps {
		tried[gap.Collection] = true
	}
	return tried
}

// readable leaves out the types that the snapshot predates, so that they
// count as not compared, as they did when it was taken.
func (s *source) readable(catalog gce.Catalog) gce.Catalog {
	return slices.DeleteFunc(slices.Clone(catalog), func(t *schema.Type) bool {
		return s.predates(t.Collection) || (t.Lookup != "" && s.predates(t.Lookup))
	})
}

// unsearched names the types whose unmanaged objects may have been overlooked.
func (s *source) unsearched(catalog gce.Catalog) (unchecked []Unchecked) {
	note := func(isAffected func(*schema.Type) bool, why string) {
		for _, t := range catalog {
			if !t.Unlisted && isAffected(t) {
				unchecked = append(unchecked, Unchecked{t.Name, "unmanaged objects were not looked for: " + why})
			}
		}
	}
	note(func(t *schema.Type) bool { return s.predates(t.Collection) }, s.snapshotFile+" does not hold this type; take a new snapshot")
	// A zone that is down, or a project whose VMs cannot be listed, is told of once, as an error.
	type place struct{ project, location string }
	isDown, gaps := map[place]bool{}, s.listGaps()
	for _, gap := range gaps {
		if !s.isOptional(gap) && (gap.Location != "" || gap.Collection == "instances") {
			isDown[place{gap.Project, gap.Location}] = true
		}
	}
	gaps = slices.DeleteFunc(gaps, func(gap gcpclient.Gap) bool {
		return !s.isOptional(gap) || isDown[place{gap.Project, gap.Location}]
	})
	for _, alike := range byCause(gaps) {
		note(func(t *schema.Type) bool {
			return slices.ContainsFunc(alike, func(gap gcpclient.Gap) bool { return slices.Contains(readsOf(t), gap.Collection) })
		}, describeGaps(alike))
	}
	slices.SortFunc(unchecked, func(a, b Unchecked) int { return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Reason, b.Reason)) })
	return unchecked
}

// failedLookups tells of the failed questions that gaps does not.
func (s *source) failedLookups() (unchecked []Unchecked) {
	type cause struct{ collection, reason string }
	var causes []cause
	ids, quoted := map[cause][]string{}, map[cause]string{}
	for _, failed := range s.unanswered() {
		why := failed.notAsked
		switch {
		case s.lacksFamily(failed) || (failed.isError() && len(failed.gaps) > 0):
			continue
		case len(failed.gaps) > 0:
			why = failed.gaps[0].Reason
		}
		c := cause{failed.Collection, particulars.ReplaceAllString(why, "")}
		if ids[c] == nil {
			causes, quoted[c] = append(causes, c), why
		}
		ids[c] = append(ids[c], failed.ID)
	}
	for _, c := range causes {
		reason := fmt.Sprintf("could not look up %s%s: %s", lookedFor[c.collection], listOf(ids[c]), quoted[c])
		unchecked = append(unchecked, Unchecked{Reason: reason})
	}
	return unchecked
}

var lookedFor = map[string]string{
	cloud.GroupMembers: "the members of ", cloud.IAMPolicies: "the IAM policy of ", cloud.InstanceConfigs: "the per-instance configs of ",
}
