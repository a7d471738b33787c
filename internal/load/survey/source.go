package survey

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// lineageCollections tell where a moved disk came from, and are in any full reading.
var lineageCollections = []string{"snapshots", "images"}

// source is the cloud, as the API or a snapshot tells it.
type source struct {
	ctx      context.Context // Lookups happen during evaluation, which takes none.
	progress func(string)
	index    *cloud.Index
	// snapshot is set when no API is to be called.
	snapshot     *gcpclient.Inventory
	snapshotFile string
	history      func() *gcpclient.Inventory
	historyOf    []string
	// projectIDs are by number; numbered are the replies that told them, which a snapshot keeps.
	projectIDs map[string]string
	numbered   []gcpclient.Object

	mu       sync.Mutex
	clients  map[string]func() (*gcpclient.Client, error)
	demands  map[string]*demand
	looked   map[string]func()
	readings []*gcpclient.Inventory
	failures map[string]bool
}

func newSource(ctx context.Context, inputs Inputs) (*source, error) {
	s := &source{
		ctx: ctx, progress: inputs.Progress, snapshotFile: inputs.Inventory,
		clients: map[string]func() (*gcpclient.Client, error){}, projectIDs: map[string]string{},
	}
	if inputs.Inventory == "" {
		return s, nil
	}
	file, err := os.Open(inputs.Inventory)
	if err != nil {
		return nil, fmt.Errorf("--inventory: %w", err)
	}
	defer file.Close()
	if s.snapshot, err = gcpclient.ReadSnapshot(file); err != nil {
		return nil, fmt.Errorf("%s: %w", inputs.Inventory, err)
	}
	return s, nil
}

// client is shared by all who sign in alike, so that it reads each scope once.
func (s *source) client(as signIn) (*gcpclient.Client, error) {
	if as.refusal != nil {
		return nil, as.refusal
	}
	options := as.options
	key := fmt.Sprintf("%q", []any{options.Endpoint, options.AccessToken, options.Credentials, options.ImpersonateServiceAccount, options.ImpersonateDelegates, options.QuotaProject})
	options.Progress = func(p gcpclient.Progress) {
		s.progress(fmt.Sprintf("reading the cloud: %d objects in %d requests", p.Objects, p.Requests))
	}
	s.mu.Lock()
	if s.clients[key] == nil {
		s.clients[key] = sync.OnceValues(func() (*gcpclient.Client, error) { return gcpclient.New(s.ctx, options) })
	}
	connect := s.clients[key]
	s.mu.Unlock()
	return connect()
}

// extent is how much of each project to read.
type extent int

const (
	// narrow is the zones and collections of the state's objects.
	narrow extent = iota
	whole
	// wholeSoon is whole, with the zones of a crowded project read side by side.
	wholeSoon
)

// read starts a new index of the projects.
func (s *source) read(demands map[string]*demand, extent extent) {
	s.index, s.demands = &cloud.Index{Lookup: s.lookup}, demands
	s.index.NameProjects(maps.Clone(s.projectIDs))
	s.readings, s.looked, s.failures = nil, map[string]func(){}, map[string]bool{}
	if s.snapshot != nil {
		s.add(s.snapshot)
		for project := range demands {
			if !slices.ContainsFunc(s.snapshot.Read, func(read gcpclient.Scope) bool { return s.index.ProjectID(read.Project) == project }) {
				s.fail(fmt.Sprintf("%s does not hold project %s; take a new snapshot", s.snapshotFile, project))
				s.markUnread(project)
			}
		}
		return
	}
	var reading sync.WaitGroup
	for project, d := range demands {
		request := gcpclient.Request{Project: project, Collections: everything(), MayBeUnused: !d.isUsed}
		switch {
		case s.isUnnamed(project):
			request.Collections = []string{cloud.Project}
		case extent == narrow:
			request.Collections, request.Zones = d.types.Collections(), d.zones
		case extent == wholeSoon && d.isCrowded():
			request.CrowdedZones = d.zones
		}
		reading.Go(func() {
			inventory := s.list(d, request)
			// The plain lists have the last word, in case it was the filter that failed.
			if len(inventory.Gaps) > 0 && request.CrowdedZones != nil {
				request.CrowdedZones = nil
				inventory = s.list(d, request)
			}
			if s.isUnnamed(project) && len(inventory.Gaps) > 0 {
				s.markUnread(project)
			} else if s.isUnnamed(project) {
				// Compute is not enabled there.
				request.Collections = everything()
				inventory = s.list(d, request)
			}
			s.add(inventory)
		})
	}
	reading.Wait()
}

var everything = sync.OnceValue(func() []string {
	collections := append(gce.ForRelease(schema.Version{}).Collections(), lineageCollections...)
	slices.Sort(collections)
	return slices.Compact(collections)
})

func (s *source) list(d *demand, request gcpclient.Request) *gcpclient.Inventory {
	client, err := s.client(d.credentials)
	if err != nil {
		s.fail(err.Error())
		s.markUnread(request.Project)
		return &gcpclient.Inventory{}
	}
	return client.List(s.ctx, request)
}

func (s *source) add(inventory *gcpclient.Inventory) {
	s.mu.Lock()
	s.readings = append(s.readings, inventory)
	s.mu.Unlock()
	for _, object := range inventory.Objects {
		if object.Collection == cloud.Project {
			if object.ID = s.index.Canonical(object.ID); cloud.IsNumber(cloud.ProjectOf(object.ID)) {
				continue
			}
		}
		s.index.Add(object.Collection, object.ID, object.JSON)
	}
	for _, scope := range inventory.Read {
		scope.Project = s.index.ProjectID(scope.Project)
		s.index.MarkRead(cloud.Scope(scope))
	}
	for _, gap := range inventory.Gaps {
		s.index.MarkGap(cloud.Scope{Project: s.index.ProjectID(gap.Project), Collection: gap.Collection, Location: gap.Location})
	}
}

// markUnread keeps what may have moved to a project from passing for deleted.
func (s *source) markUnread(project string) {
	for _, collection := range everything() {
		s.index.MarkGap(cloud.Scope{Project: project, Collection: collection})
	}
}

func (s *source) fail(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[message] = true
}

// Inventory is all that was read of the cloud, and a record of the states that go with it.
func (s *Survey) Inventory() *gcpclient.Inventory {
	if s.source.snapshot != nil {
		return gcpclient.Merge(s.source.snapshot)
	}
	beside := &gcpclient.Inventory{Objects: s.source.numbered}
	for _, root := range s.Roots {
		beside.States = append(beside.States, root.record())
	}
	readings := append(slices.Clone(s.source.readings), beside)
	if s.source.history != nil {
		readings = append(readings, s.source.history())
	}
	return gcpclient.Merge(readings...)
}
