package survey

import (
	"fmt"
	"sync"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
)

// lookup reads a group's members, a family's newest image or what a data source asks for, once.
func (s *source) lookup(collection, id string) {
	s.mu.Lock()
	if s.looked[id] == nil {
		s.looked[id] = sync.OnceFunc(func() { s.lookupNow(collection, id) })
	}
	once := s.looked[id]
	s.mu.Unlock()
	once()
}

func (s *source) lookupNow(collection, id string) {
	project := cloud.ParseID(id).Project
	if s.snapshot != nil {
		if collection == cloud.ImageFamilies && !s.snapshot.Covers(gcpclient.Scope{Project: project, Collection: collection, Location: id}) {
			s.fail(fmt.Sprintf("%s does not hold %s; take a new snapshot", s.snapshotFile, id))
		}
		return
	}
	// A public image's project is read as whoever reads the root's own.
	reader := s.demands[project]
	if projects := projectsOf(s.demands); reader == nil && len(projects) > 0 {
		reader = s.demands[projects[0]]
	}
	if reader == nil {
		return
	}
	client, err := s.client(reader.credentials)
	switch {
	case err != nil:
		s.fail(err.Error())
	case collection == cloud.Lookups:
		// Without an answer the data source is not known, which the report says where it matters.
		path, filter := cloud.SplitQuestion(id)
		answer := client.Lookup(s.ctx, path, filter)
		s.add(&gcpclient.Inventory{Taken: answer.Taken, Objects: answer.Objects})
	case collection == cloud.ImageFamilies:
		s.add(client.ImageFamilies(s.ctx, id))
	default:
		s.add(client.GroupMembers(s.ctx, id))
	}
}
