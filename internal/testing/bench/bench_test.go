//go:build unix

package bench

import (
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	Meter()
	os.Exit(m.Run())
}

// TestFleet runs the benchmark's checks on a small fleet, and times nothing.
func TestFleet(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 60, typedMap).drift(inPlace...)
	f.refresh()
	f.expectFindings(f.affected())
	f.adopt()
	f.expectFindings(nil)
}

func TestAPatternChoosesPartsLevelByLevel(t *testing.T) {
	for pattern, want := range map[string]string{
		"Targets":            "Targets/terraform Targets/scan Targets/roots Targets/surroundings Targets/large Targets/blocks",
		"Targets/scan|large": "Targets/scan Targets/large",
		"Growth/html/1000$":  "Growth/html/1000",
		"scan":               "",
		"(":                  "",
	} {
		chosen, err := choose(pattern)
		var names []string
		for _, p := range chosen {
			names = append(names, p.name)
		}
		if got := strings.Join(names, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q (%v), want %q", pattern, got, err, want)
		}
	}
}
