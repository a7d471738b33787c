package survey

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
)

// historyPatience is how long a finished comparison waits for the operations.
const historyPatience = 5 * time.Second

// Operation is a change that Compute made to an object.
type Operation struct {
	User string    `json:"user"`
	Type string    `json:"operationType"`
	Time time.Time `json:"insertTime"`
}

// History is Compute's recent operations.
type History struct {
	byTarget map[string][]Operation
	// whole are the projects whose list was read to its end.
	whole map[string]bool
	// names, if any, are the only ones whose operations were read.
	names []string
}

// targetedNames are those of the targeted objects and their boot disks, whose
// operations fit one short page. There are none if the targets are many.
func (s *Survey) targetedNames(selection selection) []string {
	const most = 20
	var names []string
	for _, root := range s.Roots {
		for _, entry := range root.input.State {
			t := root.input.Google.Catalog.Type(entry.Addr.Type)
			if t == nil || !slices.ContainsFunc(selection.targets, func(target addr.Target) bool { return target.Contains(entry.Addr) }) {
				continue
			}
			attrs := entry.Attributes()
			names = append(names, cloud.Name(t.Owner(t.ID(attrs, schema.Place{}))), cloud.Name(attrs.Get("boot_disk.0.source").Text()))
			if len(names) > 2*most {
				return nil
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// startHistory reads the operations, on these names or on all, beside everything else.
func (s *source) startHistory(demands map[string]*demand, names []string) {
	if s.snapshot != nil {
		s.history = func() *gcpclient.Inventory { return s.snapshot }
		return
	}
	s.historyOf = names
	readings := make(chan *gcpclient.Inventory, len(demands))
	for project, d := range demands {
		go func() {
			var reading *gcpclient.Inventory
			if client, err := s.client(d.credentials); err == nil {
				request := gcpclient.Request{Project: project, Collections: []string{cloud.Operations}, OperationsOn: names}
				reading = client.List(s.ctx, request)
			}
			readings <- reading
		}()
	}
	s.history = sync.OnceValue(func() *gcpclient.Inventory {
		var all []*gcpclient.Inventory
		deadline := time.After(historyPatience)
		for range demands {
			select {
			case reading := <-readings:
				all = append(all, reading)
			case <-deadline:
				return gcpclient.Merge(all...)
			}
		}
		return gcpclient.Merge(all...)
	})
}

// readOperationsOfReplaced gives each root the operations on what its edits seem to replace.
// It reports whether there are any to weigh.
func (s *Survey) readOperationsOfReplaced() (found bool) {
	replaced := map[*Root][]string{}
	for _, root := range s.Roots {
		if ids := root.Analysis.ReplacedByEdits(); len(ids) > 0 {
			replaced[root] = ids
		}
	}
	if len(replaced) == 0 {
		return false
	}
	if s.source.history == nil {
		s.source.startHistory(s.source.demands, nil)
	}
	history := s.History()
	for root, ids := range replaced {
		root.input.Operations = map[string][]string{}
		for _, id := range ids {
			for _, operation := range history.Of(id) {
				root.input.Operations[id] = append(root.input.Operations[id], operation.Type)
				found = found || operation.Type != "insert"
			}
		}
	}
	return found
}

// History waits for the operations. It is empty unless Needs asked for them.
func (s *Survey) History() *History {
	history := &History{byTarget: map[string][]Operation{}, whole: map[string]bool{}, names: s.source.historyOf}
	if s.source.history == nil {
		return history
	}
	inventory := s.source.history()
	for _, read := range inventory.Read {
		history.whole[read.Project] = history.whole[read.Project] || read.Collection == cloud.Operations
	}
	for _, lost := range inventory.Lost {
		history.whole[lost.Project] = false
	}
	for _, object := range inventory.Objects {
		var operation struct {
			Operation
			TargetLink string
			Error      json.RawMessage
		}
		if object.Collection == cloud.Operations && json.Unmarshal(object.JSON, &operation) == nil && operation.Error == nil {
			target := cloud.Relative(operation.TargetLink)
			history.byTarget[target] = append(history.byTarget[target], operation.Operation)
		}
	}
	return history
}

// Of lists the operations on any of these objects, newest first. The list is
// nil if there may be some that could not be read.
func (h *History) Of(ids ...string) []Operation {
	var operations []Operation
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		operations = append(operations, h.byTarget[id]...)
		if operations == nil && h.whole[cloud.ParseID(id).Project] && (h.names == nil || slices.Contains(h.names, cloud.Name(id))) {
			operations = []Operation{}
		}
	}
	slices.SortStableFunc(operations, func(a, b Operation) int { return b.Time.Compare(a.Time) })
	return operations
}
