package testbed_test

import (
	"os"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

func TestBalancersAndPartsThroughTheirLife(t *testing.T) {
	t.Parallel()
	archive, err := os.ReadFile("testdata/more-types.txtar")
	testbed.Check(t, err)
	for version, tooNew := range map[string]map[string]string{
		"4.84.0": {"since5.tf": "", "since7.tf": ""}, "5.42.0": {"since7.tf": ""}, "7.33.0": nil,
	} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t, testbed.Options{Provider: version})
			bed.WriteTxtar(string(archive))
			bed.Write(tooNew)
			bed.Apply()
			bed.Plan().ExpectEmpty()

			bed.Setenv("TF_VAR_changed", "true")
			if out := bed.Apply().Stdout; !strings.Contains(out, "Resources: 0 added") || strings.Contains(out, ", 0 changed") {
				t.Errorf("the changes were not made in place:\n%s", out)
			}
			bed.Plan().ExpectEmpty()

			bed.Apply("-destroy")
			for _, collection := range []string{"instances", "disks", "forwardingRules", "backendServices", "firewallPolicies"} {
				left, _ := bed.Sim.Do("GET", "projects/"+testbed.Project+"/aggregated/"+collection, "")
				if strings.Contains(string(left), "creationTimestamp") {
					t.Errorf("%s are left after a destroy:\n%s", collection, left)
				}
			}
		})
	}
}
