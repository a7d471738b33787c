package conformance

import (
	"os"
	"slices"
	"testing"
)

// TestConformance runs a slice of the suite: one root for each situation, and the fixed scenarios on two providers.
func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real Terraform")
	}
	stages := []stage{
		{"4.84.0", asApplied}, {"7.33.0", asApplied}, {"7.33.0", defaultLabels}, {"4.84.0", unappliedEdit},
		{"4.84.0", inEnvironment}, {"4.84.0", refreshed}, {"4.84.0", withUnmanaged},
	}
	options := Options{Seed: 1, Scenarios: 180, Providers: providers}
	scenarios, err := options.chosen()
	if err == nil {
		scenarios = slices.DeleteFunc(scenarios, func(s *scenario) bool { return !slices.Contains(stages, s.stage) })
		err = runAll(t.Context(), scenarios, options, os.Stdout)
	}
	if err != nil {
		t.Error(err)
	}
}
