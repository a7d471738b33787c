package survey

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"gcedrift/gcpclient"
	"gcedrift/internal/cloud"
	"gcedrift/internal/gce"
	"gcedrift/internal/schema"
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

	mu       sync.Mutex
	clients  map[string]func() (*gcpclient.Client, error)
	demands  map[string]*demand
	looked   map[string]func()
	readings []*gcpclient.Inventory
	failures map[string]bool
}

func newSource(ctx context.Context, inputs Inputs) (*source, error) {
	s := &source{ctx: ctx, progress: inputs.Progress, snapshotFile: inputs.Inventory, clients: map[string]func() (*gcpclient.Client, error){}}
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
func (s *source) client(options gcpclient.Options) (*gcpclient.Client, error) {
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
	s.readings, s.looked, s.failures = nil, map[string]func(){}, map[string]bool{}
	if s.snapshot != nil {
		s.add(s.snapshot)
		for project := range demands {
			if !slices.ContainsFunc(s.snapshot.Read, func(read gcpclient.Scope) bool { return read.Project == project }) {
				s.fail(fmt.Sprintf("%s does not hold project %s; take a new snapshot", s.snapshotFile, project))
				s.markUnread(project)
			}
		}
		return
	}
	var reading sync.WaitGroup
	for project, d := range demands {
		request := gcpclient.Request{Project: project, Collections: everything()}
		if extent == narrow {
			request.Collections, request.Zones = d.types.Collections(), d.zones
		} else if extent == wholeSoon && d.isCrowded() {
			request.CrowdedZones = d.zones
		}
		reading.Go(func() {
			inventory := s.list(d, request)
			// The plain lists have the last word, in case it was the filter that failed.
			if len(inventory.Gaps) > 0 && request.CrowdedZones != nil {
				request.CrowdedZones = nil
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
		s.index.Add(object.Collection, object.ID, object.JSON)
	}
	for _, scope := range inventory.Read {
		s.index.MarkRead(cloud.Scope(scope))
	}
	for _, gap := range inventory.Gaps {
		s.index.MarkGap(cloud.Scope{Project: gap.Project, Collection: gap.Collection, Location: gap.Location})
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

// gaps says what could not be read, one sentence for each place and cause.
func (s *source) gaps() []string {
	type cause struct{ where, reason string }
	collections := map[cause][]string{}
	for _, reading := range s.readings {
		for _, gap := range reading.Gaps {
			c := cause{strings.TrimSuffix("project "+gap.Project+", "+gap.Location, ", "), gap.Reason}
			collections[c] = append(collections[c], gap.Collection)
		}
	}
	gaps := slices.Collect(maps.Keys(s.failures))
	for c, names := range collections {
		slices.Sort(names)
		gaps = append(gaps, fmt.Sprintf("could not read %s in %s: %s", strings.Join(slices.Compact(names), ", "), c.where, c.reason))
	}
	slices.Sort(gaps)
	return gaps
}

// Inventory is all that was read of the cloud.
func (s *Survey) Inventory() *gcpclient.Inventory {
	readings := slices.Clone(s.source.readings)
	if s.source.history != nil && s.source.snapshot == nil {
		readings = append(readings, s.source.history())
	}
	return gcpclient.Merge(readings...)
}
