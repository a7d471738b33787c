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
	ctx      context.Context // It is the command's, and lookups follow until that ends.
	progress func(string)
	// index holds the lists and the answers so far. Each new one is watched afresh.
	index *cloud.Index
	// snapshot is set when no API is to be called.
	snapshot     *gcpclient.Inventory
	snapshotFile string
	// tried are the collections that the snapshot has, or has a gap in.
	tried map[string]bool
	// log is nil unless operations are wanted.
	log *log
	// projectIDs are by number; numbered are the replies that told them, which a snapshot keeps.
	projectIDs map[string]string
	numbered   []gcpclient.Object

	demands map[string]*demand
	// keepsLists leaves the objects in the lists.
	keepsLists bool
	// lists are the latest reading of the projects; replies, what came of each question.
	lists   []*gcpclient.Inventory
	replies map[cloud.Question]reply

	// mu guards these, since projects are read side by side.
	mu       sync.Mutex
	clients  map[string]func() (*gcpclient.Client, error)
	failures map[string]bool
}

func newSource(ctx context.Context, inputs Inputs) (*source, error) {
	s := &source{
		ctx: ctx, progress: inputs.Progress, snapshotFile: inputs.Inventory,
		clients: map[string]func() (*gcpclient.Client, error){}, projectIDs: map[string]string{},
		replies: map[cloud.Question]reply{},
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
	s.tried = collectionsIn(s.snapshot)
	return s, nil
}

// client is shared by all who sign in alike, so that it reads each scope once.
func (s *source) client(as signIn) (*gcpclient.Client, error) {
	if as.refusal != nil {
		return nil, as.refusal
	}
	options := as.options
	key := fmt.Sprintf("%q", []any{
		options.Endpoint, options.AccessToken, options.Credentials,
		options.ImpersonateServiceAccount, options.ImpersonateDelegates, options.QuotaProject,
	})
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

// read starts a new index of the projects. It keeps the answers to earlier questions.
func (s *source) read(demands map[string]*demand, extent extent) {
	s.index, s.demands, s.failures = cloud.New(s.projectIDs), demands, map[string]bool{}
	// A question that failed may be one for a project whose credentials are known only now.
	maps.DeleteFunc(s.replies, func(_ cloud.Question, r reply) bool { return r.answer == nil })
	projects := projectsOf(demands)
	wasRead := make([]bool, len(projects))
	if s.snapshot != nil {
		s.lists = []*gcpclient.Inventory{s.snapshot}
		for i, project := range projects {
			wasRead[i] = s.checkSnapshot(project)
		}
	} else {
		s.lists = make([]*gcpclient.Inventory, len(projects))
		var reading sync.WaitGroup
		for i, project := range projects {
			reading.Go(func() { s.lists[i], wasRead[i] = s.readProject(project, extent) })
		}
		reading.Wait()
	}
	update := s.updateOf(append(s.answers(), s.lists...))
	for i, project := range projects {
		if !wasRead[i] {
			update.Gaps = append(update.Gaps, allOf(project)...)
		}
	}
	s.index = s.index.With(update).Watched()
	if s.snapshot == nil && !s.keepsLists {
		// The index has smaller copies.
		for _, list := range s.lists {
			list.Objects = nil
		}
	}
}

func (s *source) checkSnapshot(project string) (holds bool) {
	holds = slices.ContainsFunc(s.snapshot.Read, func(read gcpclient.Scope) bool { return s.index.ProjectID(read.Project) == project })
	if !holds {
		s.fail(fmt.Sprintf("%s does not hold project %s; take a new snapshot", s.snapshotFile, project))
	}
	return holds
}

// readProject reports false if the inventory's gaps do not tell all that is unread.
func (s *source) readProject(project string, extent extent) (_ *gcpclient.Inventory, wasRead bool) {
	d := s.demands[project]
	client, err := s.client(d.credentials)
	if err != nil {
		s.fail(err.Error())
		return &gcpclient.Inventory{}, false
	}
	request := gcpclient.Request{Project: project, Collections: everything(), MayBeUnused: !d.isUsed}
	switch {
	case s.isUnnamed(project):
		probe := request
		probe.Collections = []string{cloud.Project}
		if inventory := client.List(s.ctx, probe); len(inventory.Gaps) > 0 {
			return inventory, false
		}
		// Compute is not enabled there.
	case extent == narrow:
		request.Collections, request.Zones = d.types.Collections(), d.zones
	case extent == wholeSoon && d.isCrowded():
		crowded := request
		crowded.CrowdedZones = d.zones
		// After a gap the plain lists have the last word, in case it was the filter that failed.
		if inventory := client.List(s.ctx, crowded); !slices.ContainsFunc(inventory.Gaps, isFiltered) {
			return inventory, true
		}
	}
	return client.List(s.ctx, request), true
}

func isFiltered(gap gcpclient.Gap) bool {
	return gap.Collection == "instances" || gap.Collection == "disks"
}

var everything = sync.OnceValue(func() []string {
	collections := append(gce.ForRelease(schema.Version{}).Collections(), lineageCollections...)
	slices.Sort(collections)
	return slices.Compact(collections)
})

// updateOf spells inventories as the index keeps them, with projects by their ids.
func (s *source) updateOf(inventories []*gcpclient.Inventory) (update cloud.Update) {
	for _, inventory := range inventories {
		for _, object := range inventory.Objects {
			if object.Collection == cloud.Project {
				if object.ID = s.index.Canonical(object.ID); cloud.IsNumber(cloud.ProjectOf(object.ID)) {
					continue
				}
			}
			update.Objects = append(update.Objects, cloud.Encoded{Collection: object.Collection, ID: object.ID, JSON: object.JSON})
		}
		for _, scope := range inventory.Read {
			scope.Project = s.index.ProjectID(scope.Project)
			update.Read = append(update.Read, cloud.Scope(scope))
		}
		for _, gap := range inventory.Gaps {
			project := s.index.ProjectID(gap.Project)
			update.Gaps = append(update.Gaps, cloud.Scope{Project: project, Collection: gap.Collection, Location: gap.Location})
		}
	}
	return update
}

// allOf is every scope of a project. As gaps, they keep what may have moved there from passing for deleted.
func allOf(project string) (scopes []cloud.Scope) {
	for _, collection := range everything() {
		scopes = append(scopes, cloud.Scope{Project: project, Collection: collection})
	}
	return scopes
}

func (s *source) fail(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[message] = true
}

// Inventory is all that was read of the cloud, and a record of the states that go with it. It takes Needs.Inventory.
func (s *Survey) Inventory() *gcpclient.Inventory {
	if s.source.snapshot != nil {
		return gcpclient.Merge(s.source.snapshot)
	}
	beside := &gcpclient.Inventory{Objects: s.source.numbered}
	for _, failed := range s.source.unanswered() {
		if failed.isError() {
			beside.Gaps = append(beside.Gaps, failed.gaps...)
		}
	}
	for _, root := range s.Roots {
		beside.States = append(beside.States, root.record())
	}
	readings := append(slices.Concat(s.source.lists, s.source.answers()), beside)
	if s.source.log != nil {
		readings = append(readings, s.source.log.unfiltered()...)
	}
	return gcpclient.Merge(readings...)
}
