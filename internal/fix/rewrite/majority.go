package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// motion is a new value for shared text, and the tasks that it would do.
type motion struct {
	// voters are copies of those tasks, with that edit as their one candidate.
	voters []*task
	// readers counts all the values that it changes. isBlocked means that one of them cannot be pinned.
	readers   int
	isBlocked bool
}

type motionKey struct {
	site  site
	value string
}

// keyOf is false for a candidate that does more than give one place a value.
func keyOf(c *candidate) (key motionKey, ok bool) {
	for _, e := range c.edits {
		switch e := e.(type) {
		case putValue:
			if ok = e.alter.op == Set && len(c.sites) == 1; ok {
				key = motionKey{c.sites[0], describe(e.alter.values[0])}
			}
		case setString:
			key, ok = motionKey{c.sites[0], e.text}, true
		}
	}
	return key, ok
}

// supportOf counts the tasks that each edit would do.
func supportOf(tasks []*task) map[motionKey]int {
	support := map[motionKey]int{}
	for _, t := range tasks {
		for key := range t.shared {
			support[key]++
		}
	}
	return support
}

// motionsOf gives each task one vote, for the edit that most others share, unless it made that one.
func motionsOf(tasks []*task) (motions []*motion) {
	support := supportOf(tasks)
	byKey, bySite := map[motionKey]*motion{}, map[site]*motion{}
	var keys []motionKey
	for _, t := range tasks {
		if len(t.shared) == 0 {
			continue
		}
		key := slices.MinFunc(slices.Collect(maps.Keys(t.shared)), func(a, b motionKey) int {
			return cmp.Or(support[b]-support[a], t.shared[a].cost.distance-t.shared[b].cost.distance)
		})
		if support[key] < 2 || (t.goal.refusal == nil && t.current() == t.shared[key]) {
			continue
		}
		if byKey[key] == nil {
			byKey[key], keys = &motion{}, append(keys, key)
		}
		voter := *t
		voter.candidates = []*candidate{t.shared[key]}
		byKey[key].voters = append(byKey[key].voters, &voter)
	}
	slices.SortStableFunc(keys, func(a, b motionKey) int { return len(byKey[b].voters) - len(byKey[a].voters) })
	for _, key := range keys {
		if bySite[key.site] == nil && len(byKey[key].voters) > 1 {
			bySite[key.site], motions = byKey[key], append(motions, byKey[key])
		}
	}
	return motions
}

// sharedEdits are those of a task's candidates that other tasks may have too.
func (t *task) sharedEdits() (shared map[motionKey]*candidate) {
	for _, c := range t.candidates {
		if key, ok := keyOf(c); ok && t.op == Set && shared[key] == nil {
			if shared == nil {
				shared = map[motionKey]*candidate{}
			}
			shared[key] = c
		}
	}
	return shared
}

func votersOf(motions []*motion) (voters []*task) {
	for _, m := range motions {
		voters = append(voters, m.voters...)
	}
	return voters
}

// ballot is the configuration once some motions are made.
type ballot struct {
	motions []*motion
	files   map[string][]byte
	config  *config.Config
	after   *eval.Result
	// back are the goals that would take every reader back to its value.
	back []Goal
}

// count makes the motions, and again without those that most of their readers are against. It is nil if none is left.
func (s *search) count(request Request, motions []*motion) *ballot {
	for len(motions) > 0 {
		voters := votersOf(motions)
		made := applyCandidates(s.files, voters)
		if made.err != nil || len(made.rejected) > 0 {
			return nil
		}
		cfg, err := request.Config.With(made.files)
		if err != nil {
			return nil
		}
		b := &ballot{motions: motions, files: made.files, config: cfg, after: eval.Evaluate(cfg, freeze(request.Resolver, request.Before))}
		back, ok := goalsToward(b.after, request.Before)
		if b.back = back; !ok {
			return nil
		}
		b.tally(request.Before, s.verifier.doubts(voters))
		motions = slices.DeleteFunc(slices.Clone(motions), func(m *motion) bool { return m.isBlocked || 2*len(m.voters) <= m.readers })
		if len(motions) == len(b.motions) {
			return b
		}
	}
	return nil
}

func (b *ballot) tally(before *eval.Result, doubted map[*task]reason) {
	var speakers []*task
	byVoter := map[*task]*motion{}
	for _, m := range b.motions {
		speakers, byVoter[m.voters[0]] = append(speakers, m.voters[0]), m
		m.readers, m.isBlocked = 0, doubted[m.voters[0]].given()
	}
	index := indexSites(speakers)
	for _, g := range b.back {
		for _, change := range g.Changes {
			counted := map[*task]bool{}
			for _, t := range index.behind(before.Instance(g.Addr).Body().Sources(change.Path), map[*eval.Sources]bool{}) {
				if m := byVoter[t]; !counted[t] {
					counted[t], m.readers = true, m.readers+1
					// To give most instances a new key would leave the rest with a filter.
					m.isBlocked = m.isBlocked || (change.Op != Set && !isAskedBy(m, g, change))
				}
			}
		}
	}
}

func isAskedBy(m *motion, g Goal, change Change) bool {
	return slices.ContainsFunc(m.voters, func(t *task) bool { return t.goal.Addr == g.Addr && t.path.HasPrefix(change.Path) })
}

// withPins adds to the goals what keeps every other reader as it is.
func (b *ballot) withPins(request Request) (goals []Goal, pins []Goal) {
	goals, at := slices.Clone(request.Goals), map[string]int{}
	for i, g := range goals {
		at[g.Addr.String()] = i
	}
	for _, g := range b.back {
		i, hasGoal := at[g.Addr.String()]
		g.Changes = slices.DeleteFunc(g.Changes, func(pin Change) bool {
			isAsked := func(own Change) bool {
				return own.Op == Drop || pin.Path.HasPrefix(own.Path) || own.Path.HasPrefix(pin.Path)
			}
			now := valueIn(argsOf(b.after.Instance(g.Addr)), pin.Path)
			return (hasGoal && slices.ContainsFunc(goals[i].Changes, isAsked)) ||
				(request.Settled != nil && now.IsWhollyKnown() && request.Settled(g.Addr, pin.Path, now))
		})
		switch {
		case len(g.Changes) == 0:
			continue
		case hasGoal:
			goals[i].Changes = slices.Concat(goals[i].Changes, g.Changes)
		default:
			goals = append(goals, g)
		}
		pins = append(pins, g)
	}
	return goals, pins
}

// byMajority gives shared text the value that most of its readers have, and pins the rest. It is nil if that is not to be had.
func (s *search) byMajority(request Request, first *solution) *solution {
	var tasks []*task
	for _, g := range s.goals.all {
		tasks = append(tasks, g.tasks...)
	}
	b := s.count(request, motionsOf(tasks))
	if b == nil {
		return nil
	}
	again := request
	again.Config, again.Before, again.Resolver = b.config, b.after, freeze(request.Resolver, request.Before)
	goals, pins := b.withPins(request)
	again.Goals, again.References = goals, referencesFor(pins, request.Before, request.References)
	second, _ := searchFor(again, budgetFor(len(b.after.Instances)))
	for _, g := range goals {
		if second.outcomes[g.Addr].Refusal != nil && first.outcomes[g.Addr].Refusal == nil {
			return nil
		}
	}
	second.files, second.pins = overlaid(b.files, second.files), pins
	if !second.passes(request) {
		return nil
	}
	for _, voter := range votersOf(b.motions) {
		second.retrace(voter.goal.Addr, voter.current().trace)
	}
	second.creditPins(b.motions[0].voters[0].goal.Addr)
	return second
}
