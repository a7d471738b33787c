package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"gcedrift/internal/testing/testbed"
)

// Options choose what to run.
type Options struct {
	Seed uint64
	// Scenarios is how many to generate, before Providers and Only choose among them.
	Scenarios int
	// Providers and Only hold the versions and the scenario ids to run, if not all.
	Providers, Only []string
	// Keep is the absolute path of a folder in which to save each root.
	Keep string
	// OptIn adopts with the flags that remove blocks and copy modules.
	OptIn bool
	// PlanOnly switches the tables off, and adopts through --plan alone.
	PlanOnly bool
}

const (
	// FullRun is the number of scenarios from which every target is enforced.
	FullRun = 2000
	// Terraform's cost for each resource grows with the size of a root.
	maxPerRoot = 48
)

// Run runs the scenarios, and prints their faults and the figures. It fails if a
// figure misses its target, a fixed scenario has a fault, or a root cannot be run.
func Run(ctx context.Context, options Options, w io.Writer) error {
	if len(options.Providers) == 0 {
		options.Providers = providers
	}
	scenarios, err := options.chosen()
	if err != nil {
		return err
	}
	return runAll(ctx, scenarios, options, w)
}

func runAll(ctx context.Context, scenarios []*scenario, options Options, w io.Writer) error {
	verdicts, err := runRoots(ctx, rootsOf(scenarios), options, w)
	failures := []error{err}
	if missing := len(scenarios) - len(verdicts); missing > 0 {
		failures = append(failures, fmt.Errorf("%d scenarios did not run to the end, so the figures are not complete", missing))
	}
	var generated, fixed []*verdict
	for _, v := range verdicts {
		if v.fixed {
			fixed = append(fixed, v)
		} else {
			generated = append(generated, v)
		}
	}
	printSummary(w, options, generated, fixed)
	return errors.Join(slices.Concat(failures, options.misses(generated, fixed))...)
}

// misses has an error for each target that is not met.
func (o Options) misses(generated, fixed []*verdict) (errs []error) {
	for _, v := range fixed {
		if len(v.faults()) > 0 {
			errs = append(errs, fmt.Errorf("the fixed scenario %s failed on %s", v.id, v.provider))
		}
	}
	isFull := len(generated) >= FullRun
	for _, f := range o.figures() {
		if text, met := f.over(generated); !met && (isFull || !f.fullRunOnly) {
			errs = append(errs, fmt.Errorf("%s: %s, but it must be %s", f.name, text, f.target()))
		}
	}
	if !isFull || o.OptIn || o.PlanOnly {
		return errs
	}
	for _, s := range strataOf(generated) {
		if text, met := emptiedInStratum.over(s.verdicts); !met {
			errs = append(errs, fmt.Errorf("%s, %s: %s, but it must be %s", s.dimension, s.name, text, emptiedInStratum.target()))
		}
	}
	return errs
}

func (o Options) chosen() (scenarios []*scenario, err error) {
	for _, provider := range o.Providers {
		if !slices.Contains(providers, provider) {
			return nil, fmt.Errorf("the provider %s is not one of %v", provider, providers)
		}
		if !o.PlanOnly {
			scenarios = append(scenarios, fixedScenarios(provider)...)
		}
	}
	for n := range o.Scenarios {
		s, err := generate(o.Seed, n)
		if err != nil {
			return nil, err
		}
		scenarios = append(scenarios, s)
	}
	scenarios = slices.DeleteFunc(scenarios, func(s *scenario) bool {
		// A plan alone knows nothing of what no state holds.
		if o.PlanOnly && (s.situation == refreshed || s.situation == withUnmanaged) {
			return true
		}
		return !slices.Contains(o.Providers, s.provider) || (len(o.Only) > 0 && !slices.Contains(o.Only, s.id))
	})
	if len(scenarios) == 0 {
		return nil, errors.New("no scenario matches the flags")
	}
	return scenarios, nil
}

// rootsOf shares the scenarios out, largest root first so that the cores stay busy.
func rootsOf(scenarios []*scenario) []*root {
	byStage := map[stage][]*scenario{}
	for _, s := range scenarios {
		byStage[s.stage] = append(byStage[s.stage], s)
	}
	var roots []*root
	for stage, all := range byStage {
		count := (len(all) + maxPerRoot - 1) / maxPerRoot
		for part := range slices.Chunk(all, (len(all)+count-1)/count) {
			roots = append(roots, &root{stage: stage, name: stage.provider + "-" + part[0].id, scenarios: part})
		}
	}
	slices.SortFunc(roots, func(a, b *root) int { return cmp.Or(len(b.scenarios)-len(a.scenarios), cmp.Compare(a.name, b.name)) })
	return roots
}

// runRoots returns the verdicts of the roots that ran to the end, and the errors of the others.
// It prints the faults of each root as that ends.
func runRoots(ctx context.Context, roots []*root, options Options, w io.Writer) ([]*verdict, error) {
	verdicts, errs := make([][]*verdict, len(roots)), make([]error, len(roots))
	var group errgroup.Group
	var printing sync.Mutex
	// An apply mostly sleeps.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, r := range roots {
		group.Go(func() error {
			err := testbed.Job(ctx, func(t testbed.T) {
				seen := (&run{root: r, Options: options, t: t}).observe()
				for _, s := range r.scenarios {
					verdicts[i] = append(verdicts[i], options.judge(s, seen))
				}
			})
			if err != nil {
				errs[i] = fmt.Errorf("root %s: %w", r.name, err)
			}
			printing.Lock()
			defer printing.Unlock()
			for _, v := range verdicts[i] {
				printVerdict(w, v, len(options.Only) > 0)
			}
			return nil
		})
	}
	_ = group.Wait() // One root's failure stops no other.
	all := slices.Concat(verdicts...)
	return all, errors.Join(append(errs, ctx.Err())...)
}
