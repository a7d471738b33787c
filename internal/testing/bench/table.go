//go:build unix

package bench

import (
	"fmt"
	"io"
)

// The runs that the targets compare.
const (
	refreshRun    = "`terraform plan -refresh-only`, N = 1,000"
	scanRun       = "`scan`, N = 1,000"
	unfilteredRun = "`scan`, N = 1,000, if the `selfLink` filter is ignored"
	blocksRun     = "`adopt --write`, 2,000 blocks that all moved"
	tenthRun      = "`scan --recursive`, N = 10,000 in 5 projects"
	estateRun     = "`scan --recursive`, N = 100,000 in 50 projects"
	splatRun      = "`scan`, disks found by a splat"
	targetRun     = "`scan --target`, N = 1,000"
	adoptRun      = "`adopt --write`, N = 1,000"
	largeScanRun  = "`scan`, N = 10,000"
	largeAdoptRun = "`adopt --write`, N = 10,000"
	rootsRun      = "`scan --recursive`, N = 1,000 in 100 roots"
	unitsRun      = "`scan --recursive`, N = 1,000 in 200 Terragrunt units"
	fewUnitsRun   = "`scan --recursive` on 20 of those units"
	terragruntRun = "`terragrunt run --all plan` on the same 20"
	aloneRun      = "`adopt --write`, N = 2"
	amongRun      = "`adopt --write`, N = 2, among 500 other roots"
)

// table gathers the costs of whichever parts ran.
type table struct {
	names []string
	costs map[string]cost
}

func (t *table) add(name string, spent cost) {
	if _, known := t.costs[name]; !known {
		t.names = append(t.names, name)
	}
	t.costs[name] = spent
}

// target bounds a figure that is worked out from two runs.
type target struct {
	measure   string
	run, base string
	figure    func(run, base cost) float64
	unit      string
	atLeast   bool
	bound     float64
}

func wallRatio(run, base cost) float64    { return run.Wall.Seconds() / base.Wall.Seconds() }
func extraWall(run, base cost) float64    { return (run.Wall - base.Wall).Seconds() }
func cpuRatio(run, base cost) float64     { return run.CPU.Seconds() / base.CPU.Seconds() }
func requestRatio(run, base cost) float64 { return float64(run.Requests) / float64(base.Requests) }
func requestShare(run, base cost) float64 { return 100 * requestRatio(run, base) }
func cpuTime(run, _ cost) float64         { return run.CPU.Seconds() }
func peakMiB(run, _ cost) float64         { return float64(run.PeakMiB) }
func peakGiB(run, _ cost) float64         { return float64(run.PeakMiB) / 1024 }

var targets = []target{
	{"Wall time, Terraform's refresh over `scan`", refreshRun, scanRun, wallRatio, "×", true, 55},
	{"The same, if the `selfLink` filter is ignored", refreshRun, unfilteredRun, wallRatio, "×", true, 30},
	{"Requests, `scan` over Terraform's refresh", scanRun, refreshRun, requestShare, "%", false, 2},
	{"Wall time, `adopt --write` over `scan`", adoptRun, scanRun, wallRatio, "×", false, 1.5},
	{"CPU time of `scan`, N = 10,000 over N = 1,000", largeScanRun, scanRun, cpuRatio, "×", false, 12},
	{"CPU time of `adopt --write`, N = 10,000 over N = 1,000", largeAdoptRun, adoptRun, cpuRatio, "×", false, 12},
	{"Peak memory of `scan`, N = 10,000", largeScanRun, largeScanRun, peakGiB, " GiB", false, 0.4},
	{"Peak memory of `adopt --write`, N = 10,000", largeAdoptRun, largeAdoptRun, peakGiB, " GiB", false, 0.4},
	{"CPU time of `adopt --write`, 2,000 moved blocks", blocksRun, blocksRun, cpuTime, " s", false, 6.33},
	{"Peak memory of that", blocksRun, blocksRun, peakMiB, " MiB", false, 305},
	{"CPU time of `scan`, 50 projects over 5", estateRun, tenthRun, cpuRatio, "×", false, 12},
	{"Peak memory of `scan`, N = 100,000", estateRun, estateRun, peakGiB, " GiB", false, 3},
	{"CPU time of a splat, N = 10,000 over N = 1,000", splatRun + ", N = 10,000", splatRun + ", N = 1,000", cpuRatio, "×", false, 15},
	{"Requests, 100 roots over one root", rootsRun, scanRun, requestRatio, "×", false, 1},
	{"Wall time that 500 other roots add to `adopt`", amongRun, aloneRun, extraWall, " s", false, 1},
}

// print writes Markdown. It leaves out a target whose runs were not made.
func (t *table) print(w io.Writer) {
	if len(t.names) == 0 {
		return
	}
	fmt.Fprint(w, "\n| Run | Wall time | CPU time | Peak memory | Requests |\n|---|--:|--:|--:|--:|\n")
	for _, name := range t.names {
		c := t.costs[name]
		fmt.Fprintf(w, "| %s | %.2f s | %.2f s | %d MiB | %d |\n", name, c.Wall.Seconds(), c.CPU.Seconds(), c.PeakMiB, c.Requests)
	}
	header := "\n| Measure | Target | Measured | Holds |\n|---|---|--:|---|\n"
	for _, target := range targets {
		run, hasRun := t.costs[target.run]
		if base, hasBase := t.costs[target.base]; hasRun && hasBase {
			fmt.Fprint(w, header, target.row(run, base))
			header = ""
		}
	}
}

func (t target) row(run, base cost) string {
	figure := t.figure(run, base)
	limit, holds := "at most", figure <= t.bound
	if t.atLeast {
		limit, holds = "at least", figure >= t.bound
	}
	verdict := "**no**"
	if holds {
		verdict = "yes"
	}
	return fmt.Sprintf("| %s | %s %g%s | %.2f%s | %s |\n", t.measure, limit, t.bound, t.unit, figure, t.unit, verdict)
}
