package gcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/api/googleapi"
)

// Request names what to list in one project.
type Request struct {
	Project string
	// Collections are named as in the objects' links, such as instances, disks or
	// urlMaps, and each has its zonal, regional and global objects. There are
	// also "project", the project itself, and "operations", the newest changes.
	Collections []string
	// Zones, if any, narrows the lists to these zones, their regions and global
	// objects. They are read side by side, which is faster than reading everywhere.
	Zones []string
	// CrowdedZones, when Zones is empty, have their instances and disks listed
	// side by side with the rest, since one list's pages come one after another.
	CrowdedZones []string
	// OperationsOn, if any, narrows "operations" to the objects with these names.
	OperationsOn []string
	// NewestOperations reads one page of "operations", and not three.
	NewestOperations bool
	// MayBeUnused takes a project in which the Compute API is not enabled for an
	// empty one. Leave it unset where objects are known to be.
	MayBeUnused bool
}

// Who made a change is a nicety, and gets little time.
const (
	maxOperationPages = 3
	operationPatience = 2 * time.Second
	operationFields   = "selfLink,operationType,targetLink,targetId,user,insertTime,status,httpErrorStatusCode,error/errors/code"
)

// listing is one paged call.
type listing struct {
	scope      Scope
	send       request
	decode     decoder
	options    []googleapi.CallOption
	permission string
	patience   time.Duration
	// maxPages is 0 for no limit.
	maxPages int
	// suffices, if set, may end the list after a page that is not its last.
	suffices func(page) bool
}

// List reads the collections side by side. It returns soon after ctx ends,
// with a Gap for whatever is unfinished.
func (c *Client) List(ctx context.Context, request Request) *Inventory {
	var jobs []job
	known := collectionsOf(c.api)
	for _, name := range request.Collections {
		scope := Scope{Project: request.Project, Collection: name}
		kind, ok := known[name]
		switch {
		case request.Project == "":
			jobs = append(jobs, refused(scope, "no project is named"))
		case name == project:
			jobs = append(jobs, c.projectJob(scope))
		case !ok:
			jobs = append(jobs, refused(scope, "there is no such collection"))
		default:
			jobs = append(jobs, c.listJobs(kind, scope, request)...)
		}
	}
	inv := c.runAll(ctx, jobs)
	if request.MayBeUnused && len(inv.Objects) == 0 {
		inv.Gaps = slices.DeleteFunc(inv.Gaps, func(gap Gap) bool {
			_, isEmpty := c.unused.Load(gap)
			if isEmpty {
				inv.Read = append(inv.Read, gap.scope())
			}
			return isEmpty
		})
	}
	return inv
}

// explain gives the reason of a gap, and remembers if the project does not use Compute Engine.
func (c *Client) explain(scope Scope, err error, permission string) string {
	why := reason(err, permission)
	if reply, ok := errors.AsType[*googleapi.Error](err); ok && isDisabled(reply) {
		// A quota project whose API is disabled gives the same reply, with its own name.
		words := strings.FieldsFunc(reply.Message, func(r rune) bool { return strings.ContainsRune(" .)", r) })
		if !c.chargesAnother || slices.Contains(words, scope.Project) {
			c.unused.Store(scope.gap(why), true)
		}
	}
	return why
}

// anyOf is a pattern for a filter, whose eq and ne match a whole field with RE2.
func anyOf(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, regexp.QuoteMeta(name))
	}
	return "(" + strings.Join(quoted, "|") + ")"
}

func refused(scope Scope, why string) job {
	return job{scope: scope, read: func(context.Context) *Inventory { return failed(scope, why) }}
}

func (c *Client) listJobs(kind collection, scope Scope, asked Request) []job {
	var jobs []job
	zones, filter := asked.Zones, ""
	if scope.Collection == operations && len(asked.OperationsOn) > 0 {
		filter = `targetLink eq ".*/` + anyOf(asked.OperationsOn) + `"`
	}
	add := func(location string, send request, aggregated bool) {
		at := Scope{scope.Project, scope.Collection, location}
		l := c.listing(kind, at, send, aggregated, filter)
		if asked.NewestOperations && scope.Collection == operations {
			l.maxPages = 1
		}
		jobs = append(jobs, c.jobOf(l, filter))
	}
	if kind.aggregated == nil {
		add("", kind.global(scope.Project), false)
		return jobs
	}
	if len(zones) == 0 {
		if (scope.Collection == "instances" || scope.Collection == "disks") && len(asked.CrowdedZones) > 0 {
			for _, zone := range asked.CrowdedZones {
				add("zones/"+zone, kind.zonal(scope.Project, zone), false)
			}
			return append(jobs, c.restJob(kind, scope, jobs))
		}
		add("", kind.aggregated(scope.Project), true)
	}
	if kind.global != nil && (len(zones) > 0 || kind.globalApart) {
		add("global", kind.global(scope.Project), false)
	}
	for _, zone := range zones {
		if kind.zonal != nil {
			add("zones/"+zone, kind.zonal(scope.Project, zone), false)
		}
		if dash := strings.LastIndexByte(zone, '-'); kind.regional != nil && dash > 0 {
			add("regions/"+zone[:dash], kind.regional(scope.Project, zone[:dash]), false)
		}
	}
	return jobs
}

func (c *Client) jobOf(l listing, filter string) job {
	return job{scope: l.scope, filter: filter, maxPages: l.maxPages, read: func(ctx context.Context) *Inventory { return c.list(ctx, l) }}
}

func (c *Client) listing(kind collection, scope Scope, send request, aggregated bool, filter string) listing {
	l := listing{scope: scope, send: send, decode: decodeList, patience: c.patience, permission: kind.permission(scope)}
	fields := "items(" + operationFields + "),nextPageToken,warning"
	if aggregated {
		l.decode = decodeAggregated(scope.Collection)
		l.options = append(l.options, googleapi.QueryParameter("returnPartialSuccess", "true"))
		fields = "items/*/operations(" + operationFields + "),items/*/warning,nextPageToken,unreachables,warning"
	}
	// The API takes a filter or an order, but not both.
	if filter != "" {
		l.options = append(l.options, googleapi.QueryParameter("filter", filter))
	} else if scope.Collection == operations {
		l.options = append(l.options, googleapi.QueryParameter("orderBy", "creationTimestamp desc"))
	}
	if scope.Collection == operations {
		l.options = append(l.options, googleapi.QueryParameter("fields", fields))
		l.maxPages, l.patience = maxOperationPages, min(c.patience, operationPatience)
	}
	return l
}

func (kind collection) permission(scope Scope) string {
	name := scope.Collection
	switch level, _, _ := strings.Cut(scope.Location, "/"); {
	case level == "regions":
		name = cmp.Or(kind.regionalAs, name)
	case name == operations && level == "zones":
		name = "zoneOperations"
	case name == operations:
		name = "globalOperations"
	case level == "global":
		name = cmp.Or(kind.globalAs, name)
	}
	return "compute." + name + ".list"
}

// list keeps the pages that came before a failure, beside the gap.
func (c *Client) list(ctx context.Context, l listing) *Inventory {
	pages := make(chan page, 1)
	var err error
	go func() {
		defer close(pages)
		err = c.eachPage(ctx, l, func(p page) { pages <- p })
	}()
	inv := &Inventory{}
	for p := range pages {
		inv.addPage(l.scope, p)
	}
	if err != nil {
		inv.miss(l.scope, c.explain(l.scope, err, l.permission))
	}
	if err == nil || errors.Is(err, errCutShort) {
		inv.Read = []Scope{l.scope}
	}
	return inv
}

var errCutShort = errors.New("older ones were left unread")

func (c *Client) eachPage(ctx context.Context, l listing, use func(page)) error {
	options := l.options
	seen := map[string]bool{}
	for {
		p, err := c.fetch(ctx, l.patience, l.send, options, l.decode)
		if err != nil {
			return err
		}
		use(p)
		switch {
		case p.next == "" || (l.suffices != nil && l.suffices(p)):
			return nil
		case seen[p.next]:
			return errors.New("the API sent the same page token twice")
		case len(seen)+1 == l.maxPages:
			return fmt.Errorf("after %d pages, %w", l.maxPages, errCutShort)
		}
		seen[p.next] = true
		options = append([]googleapi.CallOption{googleapi.QueryParameter("pageToken", p.next)}, l.options...)
	}
}

func (inv *Inventory) addPage(scope Scope, p page) {
	for _, item := range p.items {
		id := idOf(textMember(item, "selfLink"))
		if id == "" {
			inv.miss(scope, "the API listed an object without a selfLink")
			continue
		}
		inv.Objects = append(inv.Objects, Object{id, scope.Collection, []byte(item)})
	}
	for location, why := range p.unread {
		missed := scope
		if location != "" {
			missed.Location = location
		}
		inv.miss(missed, why)
	}
}
