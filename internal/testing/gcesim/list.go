package gcesim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxPageSize = 500

// pager cuts one page out of a run of scopes.
type pager struct {
	room        int
	filter      filter
	newestFirst bool
	// The page starts at this object. The scope is cleared once it is reached.
	fromScope, fromName string
	nextToken           string
}

func (t *tx) newPager(c *call) *pager {
	p := &pager{room: maxPageSize}
	if text := c.query.Get("maxResults"); text != "" {
		n, err := strconv.Atoi(text)
		t.require(err == nil && n >= 0, "Invalid value for field 'maxResults': '%s'.", text)
		if n > 0 {
			p.room = min(n, maxPageSize)
		}
	}
	var err error
	p.filter, err = parseFilter(c.query.Get("filter"))
	t.require(err == nil, "Invalid value for field 'filter': '%s'. Invalid list filter expression.", c.query.Get("filter"))

	order := c.query.Get("orderBy")
	p.newestFirst = order == "creationTimestamp desc"
	t.require(order == "" || order == "name" || p.newestFirst, "Invalid value for field 'orderBy': '%s'.", order)
	t.require(!p.newestFirst || c.query.Get("filter") == "", "Specifying both a list filter and sort order is not currently supported.")

	token, err := base64.RawURLEncoding.DecodeString(c.query.Get("pageToken"))
	t.require(err == nil, "Invalid value for field 'pageToken'.")
	p.fromScope, p.fromName, _ = strings.Cut(string(token), " ")
	return p
}

// take returns the part of a scope's objects that falls on the page.
func (p *pager) take(s *store, collection ref) []*record {
	if p.nextToken != "" || (p.fromScope != "" && p.fromScope != collection.scope) {
		return nil
	}
	records := s.sorted(collection)
	if p.newestFirst {
		slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(b.created, a.created) })
	}
	if p.fromScope != "" {
		records, p.fromScope = p.resume(records), ""
	}
	var page []*record
	for _, rec := range records {
		if p.filter != nil && !p.filter(mustDecode(rec.raw)) {
			continue
		}
		if p.room == 0 {
			p.nextToken = base64.RawURLEncoding.EncodeToString([]byte(rec.scope + " " + rec.name))
			break
		}
		page = append(page, rec)
		p.room--
	}
	return page
}

func (p *pager) resume(records []*record) []*record {
	start := slices.IndexFunc(records, func(rec *record) bool {
		return rec.name == p.fromName || (!p.newestFirst && rec.name > p.fromName)
	})
	if start < 0 {
		return nil
	}
	return records[start:]
}

func (t *tx) list(k *kind, c *call) any {
	p := t.newPager(c)
	if t.err != nil {
		return nil
	}
	out := doc{"kind": "compute#" + k.singular + "List", "id": c.String(), "selfLink": c.link()}
	if c.scope == aggregated {
		t.aggregate(k, c, p, out)
	} else if p.filter != nil && t.sim.overFilterQuota[c.scope] {
		out.merge(filterQuotaWarning(c.scope))
	} else if page := p.take(t.store, c.ref); page != nil {
		out["items"], t.listed = page, len(page)
	}
	if p.nextToken != "" {
		out["nextPageToken"] = p.nextToken
	}
	return out
}

func (t *tx) aggregate(k *kind, c *call, p *pager, out doc) {
	out["kind"] = "compute#" + k.singular + "AggregatedList"
	items := out.ensure("items")
	for _, scope := range allScopes {
		if !k.livesIn(scope) {
			continue
		}
		collection := ref{c.project, scope, c.collection, ""}
		if t.sim.unreachable[scope] {
			if c.query.Get("returnPartialSuccess") != "true" {
				t.fail(unavailable(scope))
			}
			if p.fromScope == scope {
				p.fromScope = ""
			}
			items[scope] = scopeWarning("UNREACHABLE", "The scope '%s' could not be reached.", scope)
			out.add("unreachables", collection.scopeLink())
		} else if p.filter != nil && t.sim.overFilterQuota[scope] {
			if p.fromScope == scope {
				p.fromScope = ""
			}
			items[scope] = filterQuotaWarning(scope)
		} else if page := p.take(t.store, collection); page != nil {
			items[scope] = doc{c.collection: page}
			t.listed += len(page)
		} else {
			items[scope] = scopeWarning("NO_RESULTS_ON_PAGE", "There are no results for scope '%s' on this page.", scope)
		}
	}
}

func filterQuotaWarning(scope string) doc {
	return scopeWarning("LIST_OVERHEAD_QUOTA_EXCEED", "The filter has used up its quota in scope '%s'.", scope)
}

func scopeWarning(code, format, scope string) doc {
	return doc{"warning": doc{"code": code, "message": fmt.Sprintf(format, scope), "data": []any{doc{"key": "scope", "value": scope}}}}
}

// pageOf answers a list of computed items, such as a group's members.
func (t *tx) pageOf(c *call, kindName, key string, items []any) doc {
	p := t.newPager(c)
	if p.filter != nil {
		items = slices.DeleteFunc(items, func(item any) bool { return !p.filter(asDoc(item)) })
	}
	start, _ := strconv.Atoi(p.fromScope)
	start = max(0, min(start, len(items)))
	end := min(start+p.room, len(items))
	t.listed = end - start
	out := doc{"kind": kindName, key: items[start:end]}
	if end < len(items) {
		out["nextPageToken"] = base64.RawURLEncoding.EncodeToString([]byte(strconv.Itoa(end)))
	}
	return out.tidy()
}
