package gcesim

// States that the service reaches by itself, and no call can ask for.

// Hold leaves a VM in a status that it would pass through, such as PROVISIONING,
// STAGING, STOPPING, SUSPENDING or REPAIRING. Calls that need it running or
// stopped are refused until Hold gives it such a status again.
func (s *Sim) Hold(vm, status string) error {
	return s.alter(vm, func(d doc) { d["status"] = status })
}

// Age drops a field, given by the steps of its path, from an object, as if that
// had been made before the service had the field. A change may fill it in.
func (s *Sim) Age(link string, path ...string) error {
	return s.alter(link, func(d doc) {
		for _, step := range path[:len(path)-1] {
			d = d.child(step)
		}
		d.drop(path[len(path)-1])
	})
}

func (s *Sim) alter(link string, change func(doc)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.begin()
	d := t.edit(parseLink(link))
	if t.err != nil {
		return t.err
	}
	change(d)
	t.commit()
	return nil
}
