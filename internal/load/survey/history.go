package survey

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"gcedrift/gcpclient"
	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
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
	// whole holds what was read to its end. An empty name stands for all of a project.
	whole map[subject]bool
}

// subject is a name in a project.
type subject struct{ project, name string }

// Subjects are the objects whose operations tell of a finding.
func Subjects(f *drift.Finding) []string {
	if f.Kind == drift.Pending || f.HasNoTable() {
		return nil
	}
	id := f.ID
	if f.Match != nil {
		id = f.Match.ID
	}
	var attrs value.Value
	if f.Comparison != nil {
		attrs = f.Comparison.Live
	} else {
		attrs = f.State()
	}
	return []string{f.Type.Owner(id), f.Type.Owner(f.ID), cloud.Relative(attrs.Get("boot_disk.0.source").Text())}
}

// startHistory reads operations beside everything else: those on a few targets, or else the newest.
func (s *Survey) startHistory(demands map[string]*demand) {
	s.source.log = newLog(s.source)
	if ids := s.targetedIDs(); ids != nil && !s.needs.Inventory {
		s.source.log.ask(demands, ids)
	} else {
		s.source.log.readNewest(demands, s.needs.Inventory)
	}
}

// targetedIDs are those of the targeted objects and their boot disks. There are none if the targets are many.
func (s *Survey) targetedIDs() (ids []string) {
	for _, root := range s.Roots {
		for _, entry := range root.input.State {
			t := root.input.Google.Catalog.Type(entry.Addr.Type)
			if t == nil || !slices.ContainsFunc(s.selection.targets, func(target addr.Target) bool { return target.Contains(entry.Addr) }) {
				continue
			}
			attrs := entry.Attributes()
			if ids = append(ids, t.Owner(t.ID(attrs, schema.Place{})), attrs.Get("boot_disk.0.source").Text()); len(ids) > 2*namesAtOnce {
				return nil
			}
		}
	}
	return ids
}

// askHistory starts to read the operations on all that has been found so far.
func (s *Survey) askHistory() {
	if s.source.log == nil {
		return
	}
	var ids []string
	for _, root := range s.Roots {
		for _, f := range root.Analysis.Findings {
			ids = append(ids, Subjects(f)...)
		}
	}
	for _, unmanaged := range s.Unmanaged {
		ids = append(ids, unmanaged.Type.Owner(unmanaged.Object.ID))
	}
	s.source.log.ask(s.source.demands, ids)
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
	if s.source.log == nil {
		s.source.log = newLog(s.source)
	}
	s.source.log.ask(s.source.demands, slices.Concat(slices.Collect(maps.Values(replaced))...))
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
	history := &History{byTarget: map[string][]Operation{}, whole: map[subject]bool{}}
	if s.source.log == nil {
		return history
	}
	s.askHistory()
	inventory := s.source.snapshot
	if inventory != nil {
		history.noteWhole(inventory, nil)
	} else {
		var lists []*gcpclient.Inventory
		for _, reading := range s.source.log.wait() {
			lists = append(lists, reading.list)
			history.noteWhole(reading.list, reading.names)
		}
		inventory = gcpclient.Merge(lists...)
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

// noteWhole takes a list of the operations on these names, or on all.
func (h *History) noteWhole(list *gcpclient.Inventory, names []string) {
	if names == nil {
		names = []string{""}
	}
	for _, read := range list.Read {
		isLost := func(lost gcpclient.Gap) bool { return lost.Project == read.Project }
		if read.Collection == cloud.Operations && !slices.ContainsFunc(list.Lost, isLost) {
			for _, name := range names {
				h.whole[subject{read.Project, name}] = true
			}
		}
	}
}

// Of lists the operations on any of these objects, newest first. The list is
// nil if there may be some that could not be read.
func (h *History) Of(ids ...string) []Operation {
	var operations []Operation
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		operations = append(operations, h.byTarget[id]...)
		project := cloud.ParseID(id).Project
		if operations == nil && (h.whole[subject{project, ""}] || h.whole[subject{project, cloud.Name(id)}]) {
			operations = []Operation{}
		}
	}
	slices.SortStableFunc(operations, func(a, b Operation) int { return b.Time.Compare(a.Time) })
	return operations
}
