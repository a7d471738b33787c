package gcpclient

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// fewRepeats is how many objects are sooner listed again than every other place is asked.
const fewRepeats = 3 * 500

// restJob lists a collection everywhere but in the crowded zones, which have jobs of their own.
func (c *Client) restJob(kind collection, scope Scope, crowded []job) job {
	var zones []string
	for _, zonal := range crowded {
		zones = append(zones, strings.TrimPrefix(zonal.scope.Location, "zones/"))
	}
	isCrowded := func(location string) bool {
		return slices.ContainsFunc(crowded, func(zonal job) bool { return zonal.scope.Location == location })
	}
	// Every object has a selfLink, where a regional disk has no zone.
	filter := `selfLink ne ".*/zones/` + anyOf(zones) + `/.*"`
	return job{scope: scope, filter: filter, read: func(ctx context.Context) *Inventory {
		l := c.listing(kind, scope, kind.aggregated(scope.Project), true, filter)
		var rest *Inventory
		var wasWeighed bool
		l.suffices = func(p page) bool {
			isRepeated := func(item jsontext.Value) bool { return isCrowded(locationIn(textMember(item, "selfLink"))) }
			if wasWeighed || !slices.ContainsFunc(p.items, isRepeated) {
				return false
			}
			// The service has ignored the filter.
			if wasWeighed = true; len(c.runAll(ctx, crowded).Objects) > fewRepeats {
				rest = c.listPlaces(ctx, kind, scope, p.locations, isCrowded)
			}
			return rest != nil
		}
		if listed := c.list(ctx, l); rest == nil {
			return listed
		}
		return rest
	}}
}

// listPlaces asks the project's zones and regions, and these further ones, side by side. It is nil unless all of them answer.
func (c *Client) listPlaces(ctx context.Context, kind collection, scope Scope, further []string, skips func(string) bool) *Inventory {
	all := collection{global: whole(c.api.Zones.List)}
	zones := c.runAll(ctx, c.listJobs(all, Scope{Project: scope.Project, Collection: "zones"}, Request{}))
	if len(zones.Gaps) > 0 || len(zones.Objects) == 0 {
		return nil
	}
	places := map[string]bool{}
	for _, location := range further {
		places[location] = true
	}
	for _, zone := range zones.Objects {
		places[locationIn(zone.ID)], places[locationIn(textMember(zone.JSON, "region"))] = true, true
	}
	var jobs []job
	for _, location := range slices.Sorted(maps.Keys(places)) {
		scope.Location = location
		switch level, name, _ := strings.Cut(location, "/"); {
		case skips(location):
		case level == "zones":
			jobs = append(jobs, c.jobOf(c.listing(kind, scope, kind.zonal(scope.Project, name), false, ""), ""))
		case level == "regions" && kind.regional != nil:
			jobs = append(jobs, c.jobOf(c.listing(kind, scope, kind.regional(scope.Project, name), false, ""), ""))
		case level == "":
			return nil
		}
	}
	rest := c.runAll(ctx, jobs)
	if len(rest.Gaps) > 0 {
		return nil
	}
	rest.Read = []Scope{{Project: scope.Project, Collection: scope.Collection}}
	return rest
}
