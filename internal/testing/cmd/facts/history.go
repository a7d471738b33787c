package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/resource/facts"
)

// note is a line of unasked.txt: what the provider's source says of a release that cannot be asked.
type note struct {
	since facts.Release
	types []string
	// path is "" for the whole type.
	path string
	// given is nil where the argument, and all within it, is as in the next release that was asked.
	given *facts.Facts
}

// parseNotes reads lines of the form RELEASE TYPE[,TYPE...] [PATH [FACTS]].
func parseNotes(text string) ([]note, error) {
	var notes []note
	for i, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		n, err := parseNote(words)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		notes = append(notes, n)
	}
	slices.SortStableFunc(notes, func(a, b note) int { return cmp.Compare(a.since, b.since) })
	return notes, nil
}

func parseNote(words []string) (note, error) {
	since, err := facts.ParseRelease(words[0])
	if err != nil || len(words) < 2 {
		return note{}, fmt.Errorf("%q is not a release and a type", strings.Join(words, " "))
	}
	n := note{since: since, types: strings.Split(words[1], ",")}
	if len(words) > 2 {
		n.path = words[2]
	}
	if len(words) > 3 {
		n.given = new(facts.Facts)
		*n.given, err = facts.ParseFacts(strings.Join(words[3:], " "))
	}
	return n, err
}

// timeline is one type's table in each release at which it may change.
type timeline map[facts.Release]table

func (t timeline) releases() []facts.Release { return slices.Sorted(maps.Keys(t)) }

// annotate adds the releases that the notes tell of, which are in order.
func (t timeline) annotate(typeName string, notes []note) error {
	asked := t.releases()
	notes = slices.DeleteFunc(slices.Clone(notes), func(n note) bool {
		return !slices.Contains(n.types, strings.TrimPrefix(typeName, facts.Prefix))
	})
	isWithin := func(path, block string) bool { return block == "" || strings.HasPrefix(path+".", block+".") }
	for _, n := range notes {
		next, isAsked := slices.BinarySearch(asked, n.since)
		if isAsked || next == 0 || (n.given == nil && next == len(asked)) {
			return fmt.Errorf("%s %s: a note needs a release that is not asked, and facts if no later one is", n.since, typeName)
		}
		if t[n.since] == nil {
			all := t.releases()
			position, _ := slices.BinarySearch(all, n.since)
			t[n.since] = maps.Clone(t[all[position-1]])
		}
		now := t[n.since]
		was := maps.Clone(now)
		if n.given != nil {
			now[n.path] = *n.given
		} else {
			maps.DeleteFunc(now, func(path string, _ facts.Facts) bool { return isWithin(path, n.path) })
			for path, f := range t[asked[next]] {
				if isWithin(path, n.path) {
					now[path] = f
				}
			}
		}
		if maps.Equal(was, now) {
			return fmt.Errorf("%s %s %s: the note changes nothing", n.since, typeName, n.path)
		}
	}
	return nil
}

// history gives the argument at a path, in the releases that have its block. Inner
// arguments keep the order of an earlier file, if there is one, and new ones come last.
func (t timeline) history(name, path string, releases []facts.Release, earlier *facts.Argument) *facts.Argument {
	a := &facts.Argument{Name: name}
	var present []facts.Release
	var last facts.Facts
	inner := map[string]facts.Facts{}
	for i, r := range releases {
		f := t[r][path]
		if f != last {
			a.History, last = append(a.History, facts.Step{Since: r, Facts: f}), f
			if i == 0 {
				a.History[0].Since = 0
			}
		}
		if f.Kind.IsBlock() {
			present = append(present, r)
			for other, f := range t[r] {
				if name := other[strings.LastIndex(other, ".")+1:]; name != "" && join(path, name) == other {
					inner[name] = f
				}
			}
		}
	}
	earlier = cmp.Or(earlier, new(facts.Argument))
	rank := func(name string) int {
		if i := slices.Index(earlier.Inner, earlier.Find(name)); i >= 0 {
			return i
		}
		return len(earlier.Inner) + usualRank(name, inner[name])
	}
	for _, name := range slices.SortedFunc(maps.Keys(inner), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		a.Inner = append(a.Inner, t.history(name, join(path, name), present, earlier.Find(name)))
	}
	return a
}

// usualRank orders new arguments as people write them.
func usualRank(name string, f facts.Facts) int {
	return slices.Index([]bool{
		name == "name", name == "description", f.Required && !f.Kind.IsBlock(), !f.Output && !f.Kind.IsBlock(), f.Required, !f.Output, true,
	}, true)
}

// tableOf is what a type's file says of one release.
func tableOf(root *facts.Argument, r facts.Release) table {
	found := table{}
	var add func(a *facts.Argument, path string)
	add = func(a *facts.Argument, path string) {
		if f := a.In(r); f.Kind != facts.Absent {
			found[path] = f
			for _, inner := range a.Inner {
				add(inner, join(path, inner.Name))
			}
		}
	}
	add(root, "")
	return found
}
