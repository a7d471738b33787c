package survey

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gcedrift/internal/addr"
	"gcedrift/internal/drift"
	"gcedrift/internal/gce"
	"gcedrift/internal/parallel"
	"gcedrift/internal/schema"
	"gcedrift/internal/value"
)

// holding is an object that a state holds.
type holding struct {
	id    string
	t     *schema.Type
	entry addr.Instance
	// provider is as the state spells it.
	provider string
}

func holdingsOf(entries []*drift.Entry, catalog gce.Catalog) []holding {
	holdings := parallel.Map(entries, func(entry *drift.Entry) holding {
		t := catalog.Type(entry.Addr.Type)
		if t == nil || entry.Addr.Data {
			return holding{}
		}
		return holding{id: t.ID(placeOf(t, entry), schema.Place{}), t: t, entry: entry.Addr, provider: entry.Provider}
	})
	return slices.DeleteFunc(holdings, func(held holding) bool { return held.id == "" })
}

// placeOf decodes no more of an entry than its id needs, since listing waits for it.
func placeOf(t *schema.Type, entry *drift.Entry) value.Value {
	var place struct {
		Project string `json:"project"`
		Zone    string `json:"zone"`
		Region  string `json:"region"`
		Name    string `json:"name"`
	}
	if t.Part != nil || json.Unmarshal(entry.JSON, &place, jsontext.AllowDuplicateNames(true)) != nil {
		return entry.Attributes()
	}
	return value.Object(map[string]value.Value{
		"project": value.String(place.Project), "zone": value.String(place.Zone),
		"region": value.String(place.Region), "name": value.String(place.Name),
	})
}

// Dispute is an address whose object another entry holds too.
type Dispute struct {
	Root    *Root
	Subject *drift.Subject
	// Others name the other entries, each with its root.
	Others []string
}

type claim struct {
	// root is nil for a workspace that is not being scanned.
	root     *Root
	rootName string
	entry    addr.Instance
}

// claims are the entries of every state that was read, by id.
type claims struct{ byID map[string][]claim }

func newClaims(roots []*Root) *claims {
	c := &claims{byID: map[string][]claim{}}
	add := func(root *Root, name string, holdings []holding) {
		for _, held := range holdings {
			c.byID[held.id] = append(c.byID[held.id], claim{root, name, held.entry})
		}
	}
	for _, root := range roots {
		add(root, root.Name(), root.holdings)
		for _, workspace := range slices.Sorted(maps.Keys(root.neighbours)) {
			add(nil, rootName(root.Dir, workspace), root.neighbours[workspace])
		}
	}
	return c
}

func (c *claims) isHeldOutside(root *Root, id string) bool {
	return slices.ContainsFunc(c.byID[id], func(held claim) bool { return held.root != root })
}

func (c *claims) disputes(roots []*Root) []Dispute {
	var disputes []Dispute
	for _, root := range roots {
		for _, subject := range root.Analysis.Subjects {
			if subject.Entry == nil || subject.Presence != drift.Present || len(c.byID[subject.ID]) < 2 || !root.Analysis.IsTargeted(subject.Addr) {
				continue
			}
			dispute := Dispute{Root: root, Subject: subject}
			for _, held := range c.byID[subject.ID] {
				if held.root != root || held.entry != subject.Entry.Addr {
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
