package e2e

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

func TestValuesThatOnlyTheApplyTells(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"5.42.0"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t, testbed.Options{Provider: release})
			writeForRelease(t, bed, "testdata/after-apply.txtar", release)
			bed.Apply()
			bed.Write(map[string]string{"terraform.tfvars": "round = 2\n"})
			findings := scanned(t, bed, 2)
			for address, action := range bed.Plan().Actions {
				if got := string(findings[address].Plan); strings.HasPrefix(address, "google_") && !strings.HasPrefix(got+"none", string(action)) {
					t.Errorf("%s: the plan is %s, but scan says %q", address, action, got)
				}
			}
		})
	}
}
