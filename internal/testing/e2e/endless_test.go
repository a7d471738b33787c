package e2e

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gcedrift/internal/resource/schema"
	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

const endlessSurroundings = `POST projects/host/global/networks {"name": "shared", "autoCreateSubnetworks": false}
	POST projects/host/regions/us-central1/subnetworks {"name": "apps", "network": "shared", "ipCidrRange": "10.9.0.0/24"}
	POST zones/us-central1-a/disks {"name": "seed", "sizeGb": 10}
	POST zones/us-central1-a/disks/seed/createSnapshot {"name": "seed"}
	POST global/images {"name": "nightly-3", "family": "base", "sourceSnapshot": "seed"}
	POST projects/host/global/images {"name": "build-7", "family": "golden", "sourceSnapshot": "projects/demo-project/global/snapshots/seed"}
	POST zones/us-central1-b/instances {"name": "gateway", "machineType": "e2-small", "networkInterfaces": [{}], "disks": [{"boot": true, "initializeParams": {"sourceImage": "global/images/nightly-3"}}]}
	POST regions/us-central1/resourcePolicies {"name": "office", "instanceSchedulePolicy": {"timeZone": "UTC", "vmStopSchedule": {"schedule": "0 20 * * *"}}}`

func TestWhatNeverSettlesIsAdopted(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"3.51.0", "7.33.0"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t, testbed.Options{Provider: release})
			replayCalls(bed, endlessSurroundings)
			account := bed.API("GET", "projects/host", "")["defaultServiceAccount"].(string)
			number, _, _ := strings.Cut(account, "-")
			bed.Write(map[string]string{"terraform.tfvars": `host_number = "` + number + "\"\n"})
			writeForRelease(t, bed, "testdata/endless.txtar", release)
			bed.Apply()
			expectHazards(t, bed)
			bed.Gcedrift("adopt", "--write").Expect(0)
			expectSettled(t, bed)
		})
	}
}

// writeForRelease leaves out the files such as since-4.33.tf and before-6.2.tf that do not fit a release.
func writeForRelease(t *testing.T, bed *testbed.Bed, archive, release string) {
	t.Helper()
	files, err := txtar.ParseFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	version, _ := schema.ParseVersion(release)
	for _, file := range files.Files {
		side, limit, isLimited := strings.Cut(strings.TrimSuffix(file.Name, ".tf"), "-")
		if !isLimited || version.Before(limit) == (side == "before") {
			bed.Write(map[string]string{file.Name: string(file.Data)})
		}
	}
}

// expectHazards checks that scan predicts each change of the real plan, and calls none a mere edit.
func expectHazards(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	planned, findings := bed.Plan().Changes(), scanned(t, bed, 2)
	for address, action := range planned {
		if f := findings[address]; !strings.HasPrefix(string(f.Plan), string(action)) || f.Severity == reconcile.SeverityInfo {
			t.Errorf("%s: the plan is %s, but scan says %q, %q: %s", address, action, f.Plan, f.Severity, f.Summary)
		}
	}
	for address, f := range findings {
		if planned[address] == "" && f.Severity != reconcile.SeverityInfo {
			t.Errorf("%s: the plan does nothing, but scan says: %s", address, f.Summary)
		}
	}
}
