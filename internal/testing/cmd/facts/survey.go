package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gcedrift/internal/resource/facts"
)

// table is the facts of one type in one release, by dotted path. It is empty if the release lacks the type.
type table map[string]facts.Facts

// tables are by type.
type tables map[string]table

// release is one that can be asked.
type release struct {
	facts.Release
	version string
}

// survey finds the facts of some types in every release, and asks as few as it can.
type survey struct {
	releases []release
	// found is by release. One that was not asked has the facts of those around it.
	found map[facts.Release]tables
	// cache is a directory that keeps each release's answers.
	cache string
	open  func(version string) *provider
}

// run asks the anchors about everything, and then halves each stretch whose ends differ.
// It misses a fact that changes and changes back between two releases that it asks.
func (s *survey) run(types, anchors []string) error {
	last := -1
	for i, r := range s.releases {
		if i > 0 && i < len(s.releases)-1 && !slices.Contains(anchors, r.version) {
			continue
		}
		if err := s.ask(r, types, nil, nil); err != nil {
			return err
		}
		if last >= 0 {
			if err := s.bisect(s.releases[last:i+1], types); err != nil {
				return err
			}
		}
		last = i
	}
	return nil
}

func (s *survey) bisect(stretch []release, types []string) error {
	if len(stretch) <= 2 {
		return nil
	}
	before, after := s.found[stretch[0].Release], s.found[stretch[len(stretch)-1].Release]
	var changed []string
	for _, name := range types {
		if !maps.Equal(before[name], after[name]) {
			changed = append(changed, name)
			continue
		}
		for _, r := range stretch {
			s.found[r.Release][name] = before[name]
		}
	}
	if len(changed) == 0 {
		return nil
	}
	middle := len(stretch) / 2
	if err := s.ask(stretch[middle], changed, before, after); err != nil {
		return err
	}
	if err := s.bisect(stretch[:middle+1], changed); err != nil {
		return err
	}
	return s.bisect(stretch[middle:], changed)
}

// ask finds the facts of one release. It plans only for the arguments on which the releases around it differ.
func (s *survey) ask(r release, types []string, before, after tables) error {
	path := filepath.Join(s.cache, r.version+".json")
	answers := tables{}
	if text, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(text, &answers); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	known := len(answers)
	p := s.open(r.version)
	defer p.stop()
	for _, name := range types {
		if answers[name] == nil {
			var err error
			if answers[name], err = askType(p, name, before[name], after[name]); err != nil {
				return fmt.Errorf("provider %s: %w", r.version, err)
			}
		}
		s.found[r.Release][name] = answers[name]
	}
	if len(answers) == known {
		return nil
	}
	log.Printf("asked %s about %d types", r.version, len(answers)-known)
	text, err := json.Marshal(answers)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

func askType(p *provider, name string, before, after table) (table, error) {
	found := table{}
	root, err := p.declared(name)
	if root == nil {
		return found, err
	}
	var open []*argument
	root.walk(func(a *argument) {
		if settled := before[a.path()]; settled == after[a.path()] && settled.Kind == a.Kind && a.agrees(settled) {
			found[a.path()] = settled
		} else {
			open = append(open, a)
		}
	})
	if err := p.probeTogether(open); err != nil {
		return nil, err
	}
	for _, a := range open {
		if found[a.path()], err = p.probe(a); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// agrees reports whether the schema says nothing against these facts.
func (a *argument) agrees(f facts.Facts) bool {
	if a.parent != nil && a.parent.isAttribute {
		return true
	}
	f.Replaces, f.Untold, f.Default, f.Computed = false, false, "", f.Computed && a.isAttribute
	return f == a.Facts
}
