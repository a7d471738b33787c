package harm

import (
	"cmp"
	"flag"
	"fmt"
	"strings"
	"testing"
)

var (
	scenariosFlag = flag.Int("scenarios", 0, "how many scenarios to play (default: a slice)")
	seedFlag      = flag.Uint64("seed", 1, "decides the scenarios")
	onlyFlag      = flag.String("only", "", "play only these scenarios, such as h017,h204, and print their stories")
	keepFlag      = flag.String("keep", "", "save each scenario's files, reports and plans in this folder")
	binaryFlag    = flag.String("binary", "", "judge the gcedrift at this absolute path")
	storiesFlag   = flag.Bool("stories", false, "print every scenario's story")
)

const sliceScenarios = 24

func TestHarm(t *testing.T) { hunt(t, Hunt) }

func TestRepositories(t *testing.T) { hunt(t, HuntRepositories) }

func hunt(t *testing.T, play func(*testing.T, Options) []Result) {
	if testing.Short() {
		t.Skip("runs real Terraform")
	}
	options := Options{Seed: *seedFlag, Scenarios: cmp.Or(*scenariosFlag, sliceScenarios), Keep: *keepFlag, Binary: *binaryFlag}
	if *onlyFlag != "" {
		options.Only, options.Scenarios = strings.Split(*onlyFlag, ","), max(*scenariosFlag, 2000)
	}
	results := play(t, options)
	if len(results) == 0 {
		t.Fatal("no scenario matches the flags")
	}
	for _, r := range results {
		if len(r.Faults) > 0 || *storiesFlag || *onlyFlag != "" {
			fmt.Printf("%s on %s\n  %s\n", r.ID, r.Provider, strings.Join(r.Story, "\n  "))
		}
		for _, remark := range r.Remarks {
			fmt.Printf("%s: %s\n", r.ID, remark)
		}
		if r.Unbuilt != "" {
			t.Errorf("%s could not be built: %s", r.ID, r.Unbuilt)
		}
		if len(r.Faults) > 0 {
			t.Errorf("%s: %s; play it alone with -seed %d -only %s", r.ID, r.Faults[0].Kind, options.Seed, r.ID)
		}
	}
	fmt.Printf("\nSeed %d\n\n%s\n", options.Seed, Table(results))
}
