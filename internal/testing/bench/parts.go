//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/testing/testbed"
)

const (
	small = 1_000
	large = 10_000
)

// part is a fleet and the runs on it.
type part struct {
	name string
	run  func(testbed.T, *table)
}

// parts under Targets have a target, as Estate has, which takes minutes. Those under Growth look for work that grows
// faster than the fleet, in the cases that are hardest to adopt; their API answers at once.
var parts = slices.Concat([]part{
	{"Targets/terraform", measureTerraform},
	{"Targets/scan", measureOneRoot},
	{"Targets/roots", measureManyRoots},
	{"Targets/surroundings", measureSurroundings},
	{"Targets/large", measureLarge},
	{"Targets/blocks", measureBlocks},
	{"Estate", measureEstate},
	{"Units", measureUnits},
}, growthParts(small), growthParts(large))

// Run runs the parts that a pattern chooses, and prints their costs. A failed
// check is an error; a missed target is only printed. The program must call Meter first.
func Run(ctx context.Context, pattern string, w io.Writer) error {
	chosen, err := choose(pattern)
	if err != nil {
		return err
	}
	results := &table{costs: map[string]cost{}}
	var failures []error
	for _, p := range chosen {
		if ctx.Err() != nil {
			break
		}
		fmt.Fprintln(w, p.name)
		if err := testbed.Job(ctx, func(t testbed.T) { p.run(t, results) }); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	results.print(w)
	return errors.Join(append(failures, ctx.Err())...)
}

// choose reads a pattern as go test does: a regular expression for each level of a name.
func choose(pattern string) ([]part, error) {
	chosen := slices.Clone(parts)
	for level, text := range strings.Split(pattern, "/") {
		expression, err := regexp.Compile(text)
		if err != nil {
			return nil, err
		}
		chosen = slices.DeleteFunc(chosen, func(p part) bool {
			levels := strings.Split(p.name, "/")
			return level >= len(levels) || !expression.MatchString(levels[level])
		})
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no part matches %q; try Targets, Targets/scan, Estate, Units or Growth", pattern)
	}
	return chosen, nil
}

func measureTerraform(t testbed.T, results *table) {
	results.add(refreshRun, newFleet(t, small, typedMap).drift(inPlace...).slowed().refresh())
}

func measureOneRoot(t testbed.T, results *table) {
	f := newFleet(t, small, typedMap).drift(inPlace...)
	f.expectFindings(f.affected())
	f.expectFindings(f.drifted[:1], "--target", f.drifted[0])
	f.slowed().expectHistory()
	results.add(scanRun, typical(5, func() cost { return f.scan() }))
	unfiltered := f.withoutLinkFilter()
	unfiltered.expectFindings(f.affected())
	results.add(unfilteredRun, typical(5, func() cost { return unfiltered.scan() }))
	results.add(targetRun, typical(5, func() cost { return f.scan("--target", f.drifted[0]) }))
	results.add(adoptRun, typical(5, f.adopt))
	f.expectFindings(nil)
	f.expectEveryZoneCovered(unfiltered)
}

func measureManyRoots(t testbed.T, results *table) {
	f := newFleet(t, small, typedMap).drift(inPlace...)
	f.Bed = f.In("estate")
	for members := range slices.Chunk(f.members, small/100) {
		f.writeRoot(f.In(members[0].name()), members)
	}
	f.expectFindings(f.affected(), "--recursive")
	f.slowed()
	results.add(rootsRun, typical(3, func() cost { return f.scan("--recursive") }))
}

func measureLarge(t testbed.T, results *table) {
	f := newFleet(t, large, typedMap).drift(inPlace...)
	f.expectFindings(f.affected())
	f.slowed()
	results.add(largeScanRun, typical(5, func() cost { return f.scan() }))
	results.add(largeAdoptRun, typical(5, f.adopt))
	f.Sim.SetLatency(0, 0)
	f.expectFindings(nil)
}

// measureBlocks moves every VM of a root that has a block for each VM and each disk.
func measureBlocks(t testbed.T, results *table) {
	f := newFleet(t, small, separate).driftAll((*fleet).move)
	f.expectFindings(f.affected())
	results.add(blocksRun, typical(3, f.adopt))
	f.expectZonesWritten()
}

func growthParts(size int) []part {
	label := func(what string) string { return fmt.Sprintf("%s, N = %d,000", what, size/1000) }
	return []part{
		{fmt.Sprint("Growth/html/", size), func(t testbed.T, results *table) {
			results.add(label("`scan --format html`"), newFleet(t, size, typedMap).drift(inPlace...).scan("--format", "html"))
		}},
		{fmt.Sprint("Growth/count/", size), func(t testbed.T, results *table) {
			f := newFleet(t, size, counted).drift(inPlace...)
			f.expectFindings(f.affected())
			results.add(label("`adopt --write`, exceptions to `count`"), f.adopt())
			f.expectFindings(nil)
		}},
		{fmt.Sprint("Growth/splat/", size), func(t testbed.T, results *table) {
			f := newFleet(t, size, splatted).drift(inPlace...)
			f.expectFindings(f.affected())
			results.add(label(splatRun), typical(3, func() cost { return f.scan() }))
		}},
		{fmt.Sprint("Growth/moves/", size), func(t testbed.T, results *table) {
			f := newFleet(t, size, typedMap).drift((*fleet).move)
			f.expectFindings(f.affected())
			results.add(label("`adopt --write`, moved VMs"), f.adopt())
		}},
	}
}
