package survey

import (
	"slices"
	"sync"

	"gcedrift/gcpclient"
)

// A list of every zone comes one page after another, while the lists of single
// zones come side by side. So in a crowded project the comparison starts from a
// preview of the state's own zones, and waits for the whole list only when it
// asks for something that the preview lacks.

// longCollections are those that grow with a fleet.
var longCollections = []string{"disks", "instances"}

// pageSize is the most objects that Compute lists in one reply.
const pageSize = 500

func isLong(collection string) bool { return slices.Contains(longCollections, collection) }

func (d *demand) isCrowded() bool { return d.zonal > pageSize && len(d.zones) > 1 }

// preview is only a head start: if it fails, the whole list has the last word.
// It has a client of its own, since the shared one would keep a second copy of
// every object.
func (s *source) preview(project string, d *demand) {
	client, err := gcpclient.New(s.ctx, d.credentials)
	if err != nil {
		return
	}
	inventory := client.List(s.ctx, gcpclient.Request{Project: project, Collections: longCollections, Zones: d.zones})
	if len(inventory.Gaps) == 0 {
		s.addToIndex(inventory)
	}
}

func (s *source) listLater(project string, d *demand) {
	listed := make(chan *gcpclient.Inventory, 1)
	go func() { listed <- s.list(d, gcpclient.Request{Project: project, Collections: longCollections}) }()
	s.later = append(s.later, sync.OnceValue(func() *gcpclient.Inventory {
		inventory := <-listed
		s.add(inventory)
		return inventory
	}))
}

func (s *source) await(collection string) {
	if isLong(collection) {
		s.finish()
	}
}

// finish waits for the lists in the background, and reports whether they have
// no gap, which is what a comparison from a preview took for granted.
func (s *source) finish() (complete bool) {
	complete = true
	for _, list := range s.later {
		complete = len(list().Gaps) == 0 && complete
	}
	return complete
}
