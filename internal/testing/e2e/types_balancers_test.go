package e2e

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

// One apply serves each release: its objects are changed and adopted, and then imported from nothing.
func TestEveryTypeOfBalancersAndVPNs(t *testing.T) {
	t.Parallel()
	for version, parts := range map[string][]string{"4.84.0": {"main"}, "5.42.0": {"main"}, "7.33.0": {"main", "newest"}} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release, err := schema.ParseVersion(version)
			testbed.Check(t, err)
			bed, files := testbed.New(t, testbed.Options{Provider: version}), filesOf(t, "every-type-balancers.txtar")
			for _, part := range parts {
				bed.Write(map[string]string{part + ".tf": files[part+".tf"]})
			}
			bed.Apply()
			expectPredicted(t, bed.Gcedrift("scan", "--format=json"), nil)

			for _, part := range parts {
				replayCalls(bed, files[part+".calls"])
			}
			plan := bed.Plan()
			expectSameRefresh(t, bed, gce.ForRelease(release), plan)
			expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(2), plan.Changes())

			if adopt := bed.Gcedrift("adopt", "--write", "--script", "adopt.sh"); adopt.Exit != 0 {
				t.Errorf("adopt exits %d:\n%s%s", adopt.Exit, adopt.Stdout, adopt.Stderr)
			}
			bed.Sh("sh adopt.sh").Expect(0)
			var adopted strings.Builder
			for _, part := range parts {
				adopted.Write(diff.Diff(part+".tf", []byte(files[part+".tf"]), part+".tf", []byte(bed.Read(part+".tf"))))
			}
			bed.Golden("testdata/every-type-balancers-"+version+".diff", adopted.String())
			expectChanges(t, bed.Plan(), nil)

			for _, name := range []string{"main.tf", "newest.tf", "terraform.tfstate"} {
				testbed.Check(t, os.RemoveAll(bed.Path(name)))
			}
			expectImported(t, bed, version)
		})
	}
}

// expectChanges lets the test go on after a plan that does something else.
func expectChanges(t *testing.T, plan *testbed.Plan, want actions) {
	t.Helper()
	for address, action := range plan.Changes() {
		if action != want[address] {
			t.Errorf("%s: the plan is %s:\n%s", address, action, plan.Text())
			return
		}
	}
}

func expectImported(t *testing.T, bed *testbed.Bed, version string) {
	t.Helper()
	result := bed.Gcedrift("adopt", "--unmanaged", "--import-blocks", "--write", "--format=json")
	adoption := jsonOf[reconcile.Adoption](t, result)
	var refused []string
	for _, refusal := range adoption.Refusals {
		refused = append(refused, strings.TrimPrefix(refusal.Finding.Type, "google_compute_"))
		expectMentions(t, refusal.Reason, "secret")
	}
	// The API does not return their keys.
	if want := []string{"region_ssl_certificate", "ssl_certificate", "vpn_tunnel", "vpn_tunnel"}; !slices.Equal(slices.Sorted(slices.Values(refused)), want) {
		t.Errorf("refused are %q, want %q", refused, want)
	}
	if version == "7.33.0" {
		bed.Golden("testdata/every-type-balancers.tf.golden", bed.Read("adopted.tf"))
	}
	// An import leaves labels untracked.
	announced := actions{}
	for _, fix := range adoption.Fixes {
		if strings.Contains(fix.Remains, "label") {
			announced[fix.Finding.Type+"."+strings.ReplaceAll(path.Base(fix.Finding.Object), "-", "_")] = testbed.Update
		}
	}
	expectChanges(t, bed.Plan(), announced)
}

func TestAHealthCheckIsReverted(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": `
resource "google_compute_health_check" "web" {
  name               = "web"
  check_interval_sec = 10

  http_health_check {
    request_path = "/healthz"
  }

  log_config {
    enable = true
  }
}

resource "google_compute_region_health_check" "db" {
  name = "db"

  tcp_health_check {
    port    = 5432
    request = "ping"
  }
}
`})
	bed.Apply()
	replayCalls(bed, `PATCH global/healthChecks/web {"checkIntervalSec":30,"timeoutSec":9,"description":"Slow","logConfig":{"enable":false}}
PATCH global/healthChecks/web {"httpHealthCheck":{"requestPath":"/","host":"example.com","proxyHeader":"PROXY_V1"}}
PATCH regions/us-central1/healthChecks/db {"healthyThreshold":4,"unhealthyThreshold":9,"tcpHealthCheck":{"request":"hi","response":"ok"}}`)
	bed.Gcedrift("scan").Expect(2)
	bed.Gcedrift("revert", "--script", "revert.sh").Expect(0)
	bed.Sh("sh revert.sh").Expect(0)
	bed.Plan().ExpectEmpty()
}
