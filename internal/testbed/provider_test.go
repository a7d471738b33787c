package testbed_test

import (
	"os"
	"testing"

	"gcedrift/internal/testbed"
)

func writeEveryType(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	archive, err := os.ReadFile("testdata/every-type.txtar")
	if err != nil {
		t.Fatal(err)
	}
	bed.WriteTxtar(string(archive))
}

func TestEveryTypeAppliesAndPlansEmpty(t *testing.T) {
	for _, version := range testbed.Providers {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t, testbed.Options{Provider: version})
			writeEveryType(t, bed)
			if version == "3.51.0" {
				bed.Write(map[string]string{"rest.tf": ""})
			}
			bed.Apply()
			bed.Plan().ExpectEmpty()
			if os.Getenv("FULL") != "" {
				bed.Apply("-var=changed=true")
				bed.Plan("-var=changed=true").ExpectEmpty()
				bed.Apply("-var=changed=true", "-destroy")
			}
		})
	}
}
