package conformance

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

var (
	scenariosFlag = flag.Int("scenarios", 0, "how many scenarios to generate (default: a slice, on two providers)")
	seedFlag      = flag.Uint64("seed", 1, "decides the scenarios")
	providerFlag  = flag.String("provider", "", "run only the scenarios of these versions, such as 4.84.0,7.33.0")
	onlyFlag      = flag.String("only", "", "run only these scenarios, such as s017,f004")
	keepFlag      = flag.String("keep", "", "save each root's files, inventory, plans and reports in this folder")
)

const (
	fullRun        = 400
	sliceScenarios = 150
	sliceProviders = "4.84.0,7.33.0"
	// Terraform's cost for each resource grows with the size of a root.
	maxPerRoot = 60
)

func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real Terraform")
	}
	scenarios, versions := chosenScenarios(t)
	var generated, fixed []*verdict
	for _, v := range run(t, rootsOf(scenarios)) {
		report(t, v)
		if v.fixed {
			fixed = append(fixed, v)
		} else {
			generated = append(generated, v)
		}
	}
	if missing := len(scenarios) - len(generated) - len(fixed); missing > 0 {
		t.Errorf("%d scenarios did not run to the end, so the figures are not complete", missing)
	}
	passed := slices.DeleteFunc(slices.Clone(fixed), func(v *verdict) bool { return len(v.faults()) > 0 })
	fmt.Printf("\nSeed %d, %d scenarios\n\n%s\nFixed scenarios passed: %d of %d\n\nRefusals with both flags:\n%s\nRefusals with neither:\n%s\nShapes: %s\n\nChanges: %s\n\n",
		*seedFlag, len(generated), tableOf(generated, versions), len(passed), len(fixed),
		refusalsOf(generated, func(v *verdict) *outcome { return v.asked }), refusalsOf(generated, func(v *verdict) *outcome { return v.plain }),
		drawnIn(generated, func(v *verdict) []string { return v.shape }), drawnIn(generated, func(v *verdict) []string { return v.changes }))
	for _, f := range figures {
		if text, met := f.over(generated, ""); !met && (len(generated) >= fullRun || !f.fullRunOnly) {
			t.Errorf("%s: %s, but it must be %s", f.name, text, f.target())
		}
	}
}

func report(t *testing.T, v *verdict) {
	lines := v.faults()
	if v.fixed && len(lines) > 0 {
		t.Fail()
	}
	refusals, how := v.asked.refusals, "refused"
	if len(refusals) == 0 {
		refusals, how = v.plain.refusals, "refused unless asked"
	}
	for _, refusal := range refusals {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", how, *refusal.Finding.Address, refusal.Reason))
	}
	if len(lines) > 0 || *onlyFlag != "" {
		fmt.Printf("%s\n    %s\n", v.scenario, strings.Join(lines, "\n    "))
	}
}

func chosenScenarios(t *testing.T) (scenarios []*scenario, versions []string) {
	count, named := *scenariosFlag, *providerFlag
	switch {
	case count > 0:
	case *onlyFlag != "":
		count = 1000
	default:
		count, named = sliceScenarios, cmp.Or(named, sliceProviders)
	}
	versions = strings.Split(cmp.Or(named, strings.Join(providers, ",")), ",")
	for _, provider := range versions {
		if !slices.Contains(providers, provider) {
			t.Fatalf("-provider %s is not one of %v", provider, providers)
		}
		scenarios = append(scenarios, fixedScenarios(t, provider)...)
	}
	for n := range count {
		s, err := generate(*seedFlag, n)
		if err != nil {
			t.Fatal(err)
		}
		scenarios = append(scenarios, s)
	}
	scenarios = slices.DeleteFunc(scenarios, func(s *scenario) bool {
		return !slices.Contains(versions, s.provider) || (*onlyFlag != "" && !slices.Contains(strings.Split(*onlyFlag, ","), s.id))
	})
	if len(scenarios) == 0 {
		t.Fatal("no scenario matches the flags")
	}
	return scenarios, versions
}

// rootsOf shares the scenarios out, largest root first so that the cores stay busy.
func rootsOf(scenarios []*scenario) []*root {
	bySetting := map[setting][]*scenario{}
	for _, s := range scenarios {
		bySetting[s.setting] = append(bySetting[s.setting], s)
	}
	var roots []*root
	for setting := range maps.Keys(bySetting) {
		all := bySetting[setting]
		count := (len(all) + maxPerRoot - 1) / maxPerRoot
		for part := range slices.Chunk(all, (len(all)+count-1)/count) {
			roots = append(roots, &root{setting, setting.String() + "-" + part[0].id, part})
		}
	}
	slices.SortFunc(roots, func(a, b *root) int { return cmp.Or(len(b.scenarios)-len(a.scenarios), cmp.Compare(a.name, b.name)) })
	return roots
}

func run(t *testing.T, roots []*root) []*verdict {
	verdicts := make([][]*verdict, len(roots))
	var group errgroup.Group
	// An apply mostly sleeps.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, r := range roots {
		group.Go(func() error {
			t.Run(r.name, func(t *testing.T) {
				seen := r.observe(t)
				for _, s := range r.scenarios {
					verdicts[i] = append(verdicts[i], judge(s, seen))
				}
			})
			return nil
		})
	}
	_ = group.Wait() // A failure is the subtest's.
	return slices.SortedStableFunc(slices.Values(slices.Concat(verdicts...)), func(a, b *verdict) int { return cmp.Compare(a.id, b.id) })
}
