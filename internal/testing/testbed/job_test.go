package testbed_test

import (
	"fmt"
	"os"
	"testing"

	"gcedrift/internal/testing/testbed"
)

func TestAJobEndsAtAFatalErrorAndStillCleansUp(t *testing.T) {
	var dir string
	err := testbed.Job(t.Context(), func(job testbed.T) {
		dir = job.TempDir()
		job.Cleanup(func() { job.Errorf("fourth") })
		job.Cleanup(func() { job.Fatalf("third") })
		job.Errorf("first")
		job.Fatalf("second")
		job.Errorf("never")
	})
	if got, want := fmt.Sprint(err), "first\nsecond\nthird\nfourth"; got != want {
		t.Errorf("the error is %q, want %q", got, want)
	}
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("the folder is left: %v", err)
	}
}
