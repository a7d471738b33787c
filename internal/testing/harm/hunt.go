package harm

import (
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
)

// Options choose what to play.
type Options struct {
	Seed      uint64
	Scenarios int
	// Only holds the ids of the scenarios to play, if not all.
	Only []string
	// Keep is a folder in which to save files, reports and plans.
	Keep string
	// Binary is a gcedrift to judge in place of this checkout's.
	Binary string
}

// Result is what came of one scenario.
type Result struct {
	ID, Provider string
	// Story has a line for each thing that happened.
	Story  []string
	Faults []Fault
	// Remarks are the shortcomings that break no guarantee.
	Remarks []string
	// Unbuilt is the error of a first apply that failed, which is the generator's fault.
	Unbuilt string

	counts map[figure]int
	doubt  *doubt
	// controlApplied means that the user's edits alone could be applied.
	controlApplied bool
}

// Fault is a broken guarantee.
type Fault struct {
	Kind   Kind
	Detail string
}

// doubt is a failed apply that the user's edits of some round may have caused alone.
type doubt struct {
	round   int
	problem string
}

// Hunt plays scenarios and returns their results in order.
func Hunt(t *testing.T, options Options) (results []Result) {
	var runs []*run
	for n := range options.Scenarios {
		if s := generate(options.Seed, n); len(options.Only) == 0 || slices.Contains(options.Only, s.id) {
			runs = append(runs, newRun(s, noControl))
		}
	}
	playAll(t, options, runs)
	settleDoubts(t, options, runs)
	for _, r := range runs {
		results = append(results, r.Result)
	}
	return results
}

const noControl = -1

func newRun(s *scenario, controlFrom int) *run {
	return &run{scenario: s, controlFrom: controlFrom, Result: Result{ID: s.id, Provider: s.provider, counts: map[figure]int{}}}
}

// settleDoubts plays each doubted scenario again without the drift. If its apply then runs, the fault is adopt's.
func settleDoubts(t *testing.T, options Options, runs []*run) {
	var doubted, controls []*run
	for _, r := range runs {
		if r.doubt != nil {
			doubted, controls = append(doubted, r), append(controls, newRun(r.scenario, r.doubt.round))
		}
	}
	options.Keep = ""
	playAll(t, options, controls)
	for i, r := range doubted {
		if controls[i].controlApplied {
			r.blame(applyFails, r.doubt.problem)
		} else {
			r.count(editsFail)
			r.tell("  the user's edits cannot be applied without the drift either")
		}
	}
}

func playAll(t *testing.T, options Options, runs []*run) {
	inBatches(t, runs, func(r *run) *Result { return &r.Result }, func(t *testing.T, batch []*run) { play(t, options, batch) })
}

// inBatches plays scenarios of one provider together, each batch as a subtest.
func inBatches[Scenario any](t *testing.T, scenarios []Scenario, of func(Scenario) *Result, play func(*testing.T, []Scenario)) {
	byProvider := map[string][]Scenario{}
	for _, s := range scenarios {
		byProvider[of(s).Provider] = append(byProvider[of(s).Provider], s)
	}
	var group errgroup.Group
	// An apply mostly sleeps.
	group.SetLimit(3 * runtime.GOMAXPROCS(0))
	for provider, all := range byProvider {
		for batch := range slices.Chunk(all, batchSize) {
			group.Go(func() error {
				t.Run(provider+"-"+of(batch[0]).ID, func(t *testing.T) { play(t, batch) })
				return nil
			})
		}
	}
	_ = group.Wait() // A failure is the subtest's.
}
