package survey

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gcedrift/gcpclient"
)

var (
	// particulars are the parts of a reason that differ among the requests which fail for one cause.
	particulars = regexp.MustCompile(`'[^']*'|"[^"]*"|compute\.\w+\.\w+|(projects|zones|regions)/[\w/.:-]+|[\w-]*\d[\w-]{3,}`)
	permission  = regexp.MustCompile(`compute\.\w+\.\w+`)
)

// gaps says what could not be read, one sentence for each project and cause.
func (s *source) gaps() []string {
	type cause struct{ project, reason string }
	byCause := map[cause][]gcpclient.Gap{}
	for _, reading := range s.readings {
		for _, gap := range reading.Gaps {
			c := cause{gap.Project, particulars.ReplaceAllString(gap.Reason, "")}
			byCause[c] = append(byCause[c], gap)
		}
	}
	sentences := slices.Collect(maps.Keys(s.failures))
	for _, gaps := range byCause {
		sentences = append(sentences, describeGaps(gaps))
	}
	slices.Sort(sentences)
	return sentences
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
