package survey

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/parallel"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/statedoc"
)

// holding is an object that a state holds.
type holding struct {
	id string
	// t is nil for a type that is not compared.
	t     *schema.Type
	entry addr.Instance
	// provider is as the state spells it.
	provider string
	// link has the project's id, where id may have its number.
	link string
}

func holdingsOf(entries []*drift.Entry, catalog gce.Catalog) []holding {
	holdings := parallel.Map(entries, func(entry *drift.Entry) (held []holding) {
		if entry.Addr.Data {
			return nil
		}
		t := catalog.Type(entry.Addr.Type)
		attrs := placeOf(t, entry)
		if t != nil {
			id := t.ID(attrs, schema.Place{})
			held = []holding{{id: id, t: t, entry: entry.Addr, provider: entry.Provider, link: attrs.Attr("self_link").Text()}}
			// A per-instance config also stands for its VM.
			if t.Role != schema.InstanceConfig {
				return held
			}
		}
		for _, id := range slices.Compact(gce.Holds(entry.Addr.Type, attrs)) {
			held = append(held, holding{id: id, entry: entry.Addr})
		}
		return held
	})
	return slices.DeleteFunc(slices.Concat(holdings...), func(held holding) bool { return held.id == "" })
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// placeOf decodes no more of an entry than its id needs, since listing waits for it.
func placeOf(t *schema.Type, entry *drift.Entry) value.Value {
	var place struct {
		Project  string `json:"project"`
		Zone     string `json:"zone"`
		Region   string `json:"region"`
		Name     string `json:"name"`
		Location string `json:"location"`
		ID       string `json:"id"`
		Link     string `json:"self_link"`
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = entry.JSON.Into(*buffer)
	if (t != nil && t.Part != nil) || json.Unmarshal(*buffer, &place, jsontext.AllowDuplicateNames(true)) != nil {
		return entry.Attributes()
	}
	return value.Object(map[string]value.Value{
		"project": value.String(place.Project), "zone": value.String(place.Zone),
		"region": value.String(place.Region), "name": value.String(place.Name),
		"location": value.String(place.Location), "id": value.String(place.ID), "self_link": value.String(place.Link),
	})
}

// Dispute is an address whose object another entry holds too.
type Dispute struct {
	Root     *Root
	Resource *drift.Resource
	// Others name the other entries, each with its root.
	Others []string
}

type claim struct {
	// root is nil for a workspace that is not being scanned.
	root     *Root
	rootName string
	entry    addr.Instance
	// isOpaque marks the claim of a type that is not compared, which no analysis sees.
	isOpaque bool
}

// claims are the entries of every state that was read, by id.
type claims struct {
	byID map[string][]claim
	// elsewhere are the objects of the repository's other roots. Those are read only at times, so no dispute rests on them.
	elsewhere map[string]bool
}

func newClaims(roots []*Root, elsewhere []holding, live *cloud.Index) *claims {
	c := &claims{byID: map[string][]claim{}, elsewhere: map[string]bool{}}
	add := func(root *Root, name string, holdings []holding) {
		for _, held := range holdings {
			for _, id := range held.ids(live) {
				c.byID[id] = append(c.byID[id], claim{root, name, held.entry, held.t == nil})
			}
		}
	}
	isAdded := map[string]bool{}
	for _, root := range roots {
		add(root, root.Name(), root.holdings)
		isAdded[root.location] = true
	}
	for _, root := range roots {
		for _, location := range slices.Sorted(maps.Keys(root.workspaces)) {
			if other := root.workspaces[location]; !isAdded[location] {
				add(nil, rootName(root.Dir, other.name), other.holdings)
				isAdded[location] = true
			}
		}
	}
	for _, held := range elsewhere {
		for _, id := range held.ids(live) {
			c.elsewhere[id] = true
		}
	}
	return c
}

// ids are those of the live objects that an entry stands for.
func (h holding) ids(live *cloud.Index) []string {
	id := live.Canonical(h.id)
	if cloud.IsNumber(cloud.ProjectOf(id)) && h.link != "" {
		id = cloud.WithProject(id, cloud.ParseID(h.link).Project)
	}
	if h.t == nil {
		return withDisks(id, live)
	}
	return []string{id}
}

// vmsByRegion finds a VM that is known only by its region and name.
var vmsByRegion = cloud.Derived[map[string]string]{Build: func(live *cloud.Index) map[string]string {
	ids := map[string]string{}
	for _, id := range live.IDs("instances") {
		vm := cloud.ParseID(id)
		vm.Scope, vm.Place = "regions", vm.Region()
		ids[vm.String()] = id
	}
	return ids
}}

// withDisks is an id and, if it is a VM's, those of the disks that were made with it.
func withDisks(id string, live *cloud.Index) []string {
	place := cloud.ParseID(id)
	if place.Collection != "instances" {
		return []string{id}
	}
	if place.Scope == "regions" {
		id = cmp.Or(vmsByRegion.Of(live)[id], id)
	}
	return append(gce.OwnDisks(cloud.Object{ID: id, API: live.Get(id)}), id)
}

// isHeldOutside reports whether an entry that a root's analysis does not see holds an object.
func (c *claims) isHeldOutside(root *Root, id string) bool {
	return c.elsewhere[id] || slices.ContainsFunc(c.byID[id], func(held claim) bool { return held.root != root || held.isOpaque })
}

// checkWorkspaces reports whether the states of all other workspaces were read.
// If not, it makes a gap of that where something would be adopted on the strength of it.
func (s *Survey) checkWorkspaces() bool {
	allRead := true
	for _, root := range s.Roots {
		if root.unreadWorkspace == nil {
			continue
		}
		allRead = false
		hasMoved := func(f *drift.Finding) bool { return f.Match != nil && f.Match.ID != f.Match.FormerID }
		if s.needs.NoState || slices.ContainsFunc(root.Analysis.Findings, hasMoved) {
			s.source.fail(root.unreadWorkspace.Error())
			for _, doubted := range s.Roots {
				doubted.Analysis = doubted.Analysis.WithGaps(allOf(""))
			}
		}
	}
	return allRead
}

func (c *claims) disputes(roots []*Root) []Dispute {
	var disputes []Dispute
	for _, root := range roots {
		for _, resource := range root.Analysis.Resources {
			isHeld := resource.Entry != nil && resource.Presence == drift.Present
			if !isHeld || len(c.byID[resource.ID]) < 2 || !root.Analysis.IsTargeted(resource.Addr) {
				continue
			}
			// Terraform lets several resources grant the same role.
			if part := resource.Type.Part; part != nil && part.Overwrites {
				continue
			}
			dispute := Dispute{Root: root, Resource: resource}
			for _, held := range c.byID[resource.ID] {
				isRival := !held.isOpaque || statedoc.Family(held.entry.Type) == statedoc.Family(resource.Type.Name)
				if isRival && (held.root != root || held.entry != resource.Entry.Addr) {
					dispute.Others = append(dispute.Others, held.entry.String()+" in "+held.rootName)
				}
			}
			if len(dispute.Others) > 0 {
				disputes = append(disputes, dispute)
			}
		}
	}
	return disputes
}
