package survey

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
)

var (
	// particulars are the parts of a reason that differ among the requests which fail for one cause.
	particulars = regexp.MustCompile(`'[^']*'|"[^"]*"|compute\.\w+\.\w+|(projects|zones|regions)/[\w/.:-]+|[\w-]*\d[\w-]{3,}`)
	permission  = regexp.MustCompile(`compute\.\w+\.\w+`)
)

// gaps says what could not be read and was needed.
func (s *source) gaps() []string {
	sentences := slices.Collect(maps.Keys(s.failures))
	gaps := slices.DeleteFunc(s.listGaps(), s.isOptional)
	for _, failed := range s.unanswered() {
		if failed.isError() {
			gaps = append(gaps, failed.gaps...)
		}
		if s.lacksFamily(failed) {
			sentences = append(sentences, fmt.Sprintf("%s does not hold %s; take a new snapshot", s.snapshotFile, failed.ID))
		}
	}
	for _, alike := range byCause(gaps) {
		sentences = append(sentences, describeGaps(alike))
	}
	slices.Sort(sentences)
	return sentences
}

func (s *source) lacksFamily(failed reply) bool {
	return s.snapshot != nil && failed.Collection == cloud.ImageFamilies
}

func (s *source) listGaps() (gaps []gcpclient.Gap) {
	for _, list := range s.lists {
		gaps = append(gaps, list.Gaps...)
	}
	return gaps
}

// byCause groups the gaps of one project that have one cause.
func byCause(gaps []gcpclient.Gap) [][]gcpclient.Gap {
	type cause struct{ project, reason string }
	groups := map[cause][]gcpclient.Gap{}
	for _, gap := range gaps {
		c := cause{gap.Project, particulars.ReplaceAllString(gap.Reason, "")}
		groups[c] = append(groups[c], gap)
	}
	return slices.Collect(maps.Values(groups))
}

// describeGaps quotes one of the replies, and names the permissions that they all asked for.
func describeGaps(gaps []gcpclient.Gap) string {
	var collections, locations, permissions, reasons []string
	for _, gap := range gaps {
		collections, locations = append(collections, gap.Collection), append(locations, gap.Location)
		permissions, reasons = append(permissions, permission.FindString(gap.Reason)), append(reasons, gap.Reason)
	}
	where, reason := "project "+gaps[0].Project, slices.Min(reasons)
	if !slices.Contains(locations, "") {
		where += ", " + listOf(locations)
	}
	if first := permission.FindString(reason); first != "" {
		reason = strings.Replace(reason, first, listOf(permissions), 1)
	}
	return fmt.Sprintf("could not read %s in %s: %s", listOf(collections), where, reason)
}

// listOf sorts names, drops repeats, and counts those that would make the list long.
func listOf(names []string) string {
	const most = 5
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}
