package survey

import (
	"slices"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
)

// LacksOnly reports whether all that Gaps tell of lies in the zones of these ids. A zone is down for every project at once.
func (s *Survey) LacksOnly(ids []string) bool {
	isThere := func(location string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return cloud.ParseID(id).Location() == location })
	}
	isElsewhere := func(gap gcpclient.Gap) bool { return !s.source.isOptional(gap) && !isThere(gap.Location) }
	return len(s.source.failures) == 0 && !slices.ContainsFunc(s.source.listGaps(), isElsewhere) &&
		!slices.ContainsFunc(s.source.unanswered(), func(failed reply) bool {
			return failed.isError() && (len(failed.gaps) > 0 || s.source.lacksFamily(failed)) && !isThere(cloud.ParseID(failed.ID).Location())
		})
}
