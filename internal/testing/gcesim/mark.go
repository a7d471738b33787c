package gcesim

import "strconv"

// marks stand for the data on disks and in their copies. The API never shows them.
type marks struct {
	of     map[ref]string
	writes int
}

// Mark stands for the data of a disk, snapshot or image, given by its link. A
// VM adds to the marks of the disks that it can write whenever it starts, stops
// or is changed while it runs, and a copy begins with the mark of its source.
// So one holds all the data of another if the other's mark is a prefix of its own.
func (s *Sim) Mark(link string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.marks.of[parseLink(link)]
}

// carryMarks runs while the store still holds the objects as they were before the call.
func (t *tx) carryMarks() {
	m := &t.sim.marks
	if m.of == nil {
		m.of = map[ref]string{}
	}
	for _, r := range t.order {
		if d := t.edits[r]; t.store.get(r) == nil {
			for _, field := range []string{"sourceDisk", "sourceSnapshot", "sourceInstantSnapshot", "sourceImage"} {
				if d.has(field) {
					m.of[r] = m.of[parseLink(d.str(field))]
				}
			}
		}
	}
	for _, r := range t.order {
		if r.collection == "instances" {
			m.write(t.before(r))
			m.write(t.edits[r])
		}
	}
	for _, r := range t.order {
		if t.edits[r] == nil {
			delete(m.of, r)
		}
	}
}

func (m *marks) write(vm doc) {
	if vm.str("status") != running {
		return
	}
	for _, attached := range vm.children("disks") {
		if attached.has("source") && attached.str("mode") == "READ_WRITE" {
			m.writes++
			m.of[parseLink(attached.str("source"))] += strconv.Itoa(m.writes) + "."
		}
	}
}
