package eval

import (
	"slices"

	"gcedrift/internal/model/addr"
)

// Feeder is an attribute of one instance that a value is made from.
type Feeder struct {
	Instance  *Instance
	Attribute string
}

// maxFeederSearch bounds the search behind one value, since a table that a
// whole fleet shares would otherwise be walked once for each member.
const maxFeederSearch = 200

// Feeders traces the argument at a path to single instances, nearest first. It
// misses those that are read as part of a whole collection; Reads has their blocks.
func (i *Instance) Feeders(path addr.Path) []Feeder {
	var feeders []Feeder
	queue := []*Sources{i.Body().Sources(path)}
	seen := map[*Sources]bool{}
	for ; len(queue) > 0 && len(seen) < maxFeederSearch; queue = queue[1:] {
		sources := queue[0]
		if seen[sources] {
			continue
		}
		seen[sources], queue = true, append(queue, sources.Inputs[:min(len(sources.Inputs), maxFeederSearch)]...)
		for _, place := range sources.Places {
			if place.Kind != Attribute {
				continue
			}
			if feeder := (Feeder{place.Scope.module.instance(place.Resource), place.Name}); !slices.Contains(feeders, feeder) {
				feeders = append(feeders, feeder)
			}
		}
	}
	return feeders
}

// instance is the one at an address in this module, or nil.
func (m *module) instance(address addr.Instance) *Instance {
	kind := "resource"
	if address.Data {
		kind = "data"
	}
	block := m.node.Module.Named(kind, address.Type, address.Name)
	if block == nil {
		return nil
	}
	r := m.resource(block)
	if index, _, ok := r.instanceAt([]step{{key: address.Key}}); ok && !r.pending {
		return r.instances[index]
	}
	return nil
}

// Trigger is one entry of replace_triggered_by.
type Trigger struct {
	Group Group
	// Instance is nil where every instance of the group is meant.
	Instance *Instance
	// Path, if set, is the one attribute whose change counts.
	Path addr.Path
}

// Triggers evaluates what replace_triggered_by names.
func (i *Instance) Triggers() []Trigger {
	m := i.resource.module
	var triggers []Trigger
	for n, address := range i.ReplaceTriggeredBy {
		block := m.node.Module.Named("resource", address.Type, address.Name)
		if block == nil {
			continue
		}
		trigger := Trigger{Group: Group{Declaration{m.run, m.node, block}, m}, Path: i.triggerPaths[n]}
		if !address.Key.IsZero() || !m.resource(block).repeated() {
			if trigger.Instance = m.instance(address); trigger.Instance == nil {
				continue
			}
		}
		triggers = append(triggers, trigger)
	}
	return triggers
}
