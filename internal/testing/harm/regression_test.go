package harm

import (
	"strings"
	"testing"
)

// Each of these scenarios once showed a harmful fix, of a kind that no other test has.
func TestScenariosThatOnceShowedHarm(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real Terraform")
	}
	t.Parallel()
	for seed, ids := range map[uint64][]string{103: {"h035", "h128", "h541", "h556"}, 104: {"h225", "h471"}, 105: {"h481"}, 106: {"h353"}} {
		for _, r := range Hunt(t, Options{Seed: seed, Scenarios: 600, Only: ids}) {
			if len(r.Faults) > 0 || r.counts[adoptions] == 0 {
				t.Errorf("%s of seed %d: %s\n%s", r.ID, seed, r.Unbuilt, strings.Join(r.Story, "\n"))
			}
		}
	}
}
