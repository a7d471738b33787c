package conformance

import (
	"os"
	"testing"
)

// TestConformance runs a slice of the suite: 60 generated scenarios and the fixed ones, on two providers.
func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real Terraform")
	}
	if err := Run(t.Context(), Options{Seed: 1, Scenarios: 150, Providers: []string{"4.84.0", "7.33.0"}}, os.Stdout); err != nil {
		t.Error(err)
	}
}
