//go:build unix

package bench

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const (
	small = 1_000
	large = 10_000
)

// TestFleet runs the benchmarks' checks on a small fleet, and times nothing.
func TestFleet(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 60, typedMap).drift(inPlace...)
	f.refresh()
	f.expectFindings(f.affected())
	f.adopt()
	f.expectFindings(nil)
}

// BenchmarkTargets has the runs that have a target. Each times its own
// processes, so it needs -benchtime 1x.
func BenchmarkTargets(b *testing.B) {
	part(b, "terraform", func(b *testing.B) {
		results.add(refreshRun, newFleet(b, small, typedMap).drift(inPlace...).slowed().refresh())
	})
	part(b, "scan", func(b *testing.B) {
		f := newFleet(b, small, typedMap).drift(inPlace...)
		f.expectFindings(f.affected())
		f.expectFindings(f.drifted[:1], "--target", f.drifted[0])
		f.slowed()
		results.add(scanRun, typical(5, func() cost { return f.scan() }))
		results.add(targetRun, typical(5, func() cost { return f.scan("--target", f.drifted[0]) }))
		results.add(adoptRun, typical(5, f.adopt))
		f.expectFindings(nil)
		f.expectEveryZoneCovered()
	})
	part(b, "roots", func(b *testing.B) {
		f := newFleet(b, small, typedMap).drift(inPlace...)
		f.Bed = f.In("estate")
		for members := range slices.Chunk(f.members, small/100) {
			f.writeRoot(f.In(members[0].name()), members)
		}
		f.expectFindings(f.affected(), "--recursive")
		f.slowed()
		results.add(rootsRun, typical(3, func() cost { return f.scan("--recursive") }))
	})
	part(b, "large", func(b *testing.B) {
		f := newFleet(b, large, typedMap).drift(inPlace...)
		f.expectFindings(f.affected())
		f.slowed()
		results.add(largeScanRun, typical(3, func() cost { return f.scan() }))
		results.add(largeAdoptRun, typical(3, f.adopt))
		f.Sim.SetLatency(0, 0)
		f.expectFindings(nil)
	})
}

// BenchmarkGrowth looks for work that grows faster than the fleet, in the
// cases that are hardest to adopt. The API answers at once.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []int{small, large} {
		label := func(what string) string { return fmt.Sprintf("%s, N = %d,000", what, size/1000) }
		part(b, fmt.Sprint("html/", size), func(b *testing.B) {
			results.add(label("`scan --format html`"), newFleet(b, size, typedMap).drift(inPlace...).scan("--format", "html"))
		})
		part(b, fmt.Sprint("count/", size), func(b *testing.B) {
			f := newFleet(b, size, counted).drift(inPlace...)
			f.expectFindings(f.affected())
			results.add(label("`adopt --write`, exceptions to `count`"), f.adopt())
			f.expectFindings(nil)
		})
		part(b, fmt.Sprint("moves/", size), func(b *testing.B) {
			f := newFleet(b, size, typedMap).drift((*fleet).move)
			f.expectFindings(f.affected())
			results.add(label("`adopt --write`, moved VMs"), f.adopt())
		})
	}
}

func part(b *testing.B, name string, run func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		run(b)
		b.ReportMetric(0, "ns/op") // The time of the whole, with its set-up, means nothing.
	})
}

func (f *fleet) scan(args ...string) cost {
	spent, _ := f.measure(2, "gcedrift", append([]string{"scan"}, args...)...)
	return spent
}

// adopt starts from the files as they were applied.
func (f *fleet) adopt() cost {
	f.Write(f.layout.files(f.members))
	spent, _ := f.measure(0, "gcedrift", "adopt", "--write")
	return spent
}

var changedOutside = regexp.MustCompile(`(?m)^  # (\S+) has (changed|been deleted)`)

// refresh runs Terraform with its default settings, without the harness's
// tuning. That it finds the drift and nothing else proves the stamped state.
func (f *fleet) refresh() cost {
	f.Init()
	f.Setenv("TF_DISABLE_PLUGIN_TLS", "")
	terraform := filepath.Join(testbed.Repo(), ".tools", "cli", "bin", "terraform")
	spent, result := f.measure(0, terraform, "plan", "-refresh-only", "-no-color")
	var found []string
	for _, match := range changedOutside.FindAllStringSubmatch(result.Stdout, -1) {
		found = append(found, match[1])
	}
	if len(found) > len(f.drifted) {
		_, report, _ := strings.Cut(result.Stdout, "Note:")
		f.t.Logf("%.4000s", report)
	}
	f.expectSame("Terraform", found, f.drifted)
	return spent
}

// expectEveryZoneCovered hides a disk far from an otherwise clean fleet.
func (f *fleet) expectEveryZoneCovered() {
	f.API("POST", "zones/asia-east1-c/disks", `{"name": "stray"}`)
	f.expectFindings([]string{"projects/" + testbed.Project + "/zones/asia-east1-c/disks/stray"})
}
