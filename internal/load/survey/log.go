package survey

import (
	"slices"
	"sync"
	"time"

	"gcedrift/gcpclient"
	"gcedrift/internal/model/cloud"
)

const (
	// namesAtOnce is how many objects one filter names.
	namesAtOnce = 20
	// mostNames bounds those of a project, since each filter goes through its whole log.
	mostNames = 10 * namesAtOnce
	// slowToCompare is how many zonal objects take longer to compare than the log's further pages take to read.
	slowToCompare = 10 * pageSize
)

// log reads Compute's operations in the background. Pages come one after another,
// so of a long log it reads the first, and asks by name for the rest that is wanted.
type log struct {
	source *source
	// newest and recent give a project's first page, and its first few.
	newest, recent map[string]func() *gcpclient.Inventory
	asked          map[string]map[string]bool
	pending        []chan logReading
	readings       []logReading
}

type logReading struct {
	// names are nil if the list had no filter.
	names []string
	list  *gcpclient.Inventory
}

func newLog(s *source) *log {
	return &log{
		source: s, asked: map[string]map[string]bool{},
		newest: map[string]func() *gcpclient.Inventory{}, recent: map[string]func() *gcpclient.Inventory{},
	}
}

func (l *log) list(d *demand, request gcpclient.Request) *gcpclient.Inventory {
	client, err := l.source.client(d.credentials)
	if err != nil {
		return &gcpclient.Inventory{} // The reading of the project reports why.
	}
	request.Collections = []string{cloud.Operations}
	return client.List(l.source.ctx, request)
}

func (l *log) recentOf(project string, d *demand) func() *gcpclient.Inventory {
	if l.recent[project] == nil {
		l.recent[project] = sync.OnceValue(func() *gcpclient.Inventory { return l.list(d, gcpclient.Request{Project: project}) })
	}
	return l.recent[project]
}

func (l *log) start(read func() logReading) {
	done := make(chan logReading, 1)
	l.pending = append(l.pending, done)
	go func() { done <- read() }()
}

// readNewest starts on each project's first page, or on as many as are ever read.
func (l *log) readNewest(demands map[string]*demand, all bool) {
	if l.source.snapshot != nil {
		return
	}
	for project, d := range demands {
		newest := sync.OnceValue(func() *gcpclient.Inventory {
			return l.list(d, gcpclient.Request{Project: project, NewestOperations: true})
		})
		if all || d.zonal > slowToCompare {
			newest = l.recentOf(project, d)
		}
		l.newest[project] = newest
		l.start(func() logReading { return logReading{list: newest()} })
	}
}

// ask starts on the operations of these objects, unless the newest are all that there are.
func (l *log) ask(demands map[string]*demand, ids []string) {
	if l.source.snapshot != nil {
		return
	}
	fresh := map[string][]string{}
	for _, id := range ids {
		project, name := cloud.ParseID(id).Project, cloud.Name(id)
		if demands[project] == nil || name == "" || l.asked[project][name] {
			continue
		}
		if l.asked[project] == nil {
			l.asked[project] = map[string]bool{}
		}
		l.asked[project][name], fresh[project] = true, append(fresh[project], name)
	}
	for project, names := range fresh {
		slices.Sort(names)
		if len(l.asked[project]) > mostNames {
			l.askIn(project, demands[project], nil)
			continue
		}
		for some := range slices.Chunk(names, namesAtOnce) {
			l.askIn(project, demands[project], some)
		}
	}
}

// askIn reads the first few pages where there are no names, or the filter fails.
func (l *log) askIn(project string, d *demand, names []string) {
	newest, recent := l.newest[project], l.recentOf(project, d)
	l.start(func() logReading {
		if newest != nil && !isPartial(newest()) {
			return logReading{list: &gcpclient.Inventory{}}
		}
		if names == nil {
			return logReading{list: recent()}
		}
		list := l.list(d, gcpclient.Request{Project: project, OperationsOn: names})
		switch {
		case isWhole(list):
			return logReading{names, list}
		case isWhole(recent()):
			return logReading{list: recent()}
		default:
			return logReading{list: gcpclient.Merge(recent(), list)}
		}
	})
}

func isWhole(list *gcpclient.Inventory) bool   { return len(list.Read) > 0 && len(list.Lost) == 0 }
func isPartial(list *gcpclient.Inventory) bool { return len(list.Read) > 0 && len(list.Lost) > 0 }

// wait returns what has been read, once all has or patience has run out.
func (l *log) wait() []logReading {
	deadline := time.After(historyPatience)
	for _, done := range l.pending {
		select {
		case reading := <-done:
			l.readings = append(l.readings, reading)
		case <-deadline:
			// The others are taken only if they are there.
			deadline = time.After(0)
			if len(done) > 0 {
				l.readings = append(l.readings, <-done)
			}
		}
	}
	l.pending = nil
	return l.readings
}

// unfiltered is what a snapshot keeps of the log.
func (l *log) unfiltered() (lists []*gcpclient.Inventory) {
	for _, reading := range l.wait() {
		if reading.names == nil {
			lists = append(lists, reading.list)
		}
	}
	return lists
}
