package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

func TestTerragruntUnits(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"}).In("infra")
	bed.Write(filesOf(t, "terragrunt.txtar"))
	bed.Setenv("TG_NON_INTERACTIVE", "true")
	const commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first"
	bed.Sh("(cd ../catalog && " + commit + " && git tag v1) && git init -q").Expect(0)
	bed.Sh("terragrunt run --all --working-dir live -- apply && " + commit).Expect(0)
	// A nightly job starts without any cache.
	bed.Sh("git clean -qfdx && gcedrift scan --recursive").Expect(0)

	changeByHand(bed, `
POST A/disks/data/resize {"sizeGb": 50}
POST A/instances/app/stop
POST A/instances/app/setMachineType {"machineType": "e2-medium"}
POST A/instances/app/start`)
	rebuildInZoneB(bed, "web")
	var found []string
	for _, f := range reportOf(t, bed.Gcedrift("scan", "--recursive", "--format=json").Expect(2)).Findings {
		if f.Address != nil {
			found = append(found, fmt.Sprintf("%s %s %s:%d", f.Root, f.Kind, f.Location.File, f.Location.Line))
		}
	}
	bed.Golden("testdata/terragrunt/findings.txt", strings.Join(found, "\n")+"\n")

	data := bed.In("live/data")
	expectMentions(t, data.Sh("terragrunt run -- plan -out=tfplan >/dev/null && gcedrift guard tfplan").Expect(2).Stdout, "google_compute_disk.this")
	data.Gcedrift("scan", "--plan").Expect(2)
	bed.Golden("testdata/terragrunt/data.txt", bed.Gcedrift("adopt", "live/data", "--write").Expect(0).Stdout)
	bed.Golden("testdata/terragrunt/app.txt", bed.Gcedrift("adopt", "live/app", "--write").Expect(0).Stdout)

	before := bed.Files()
	bed.Gcedrift("adopt", "live/web", "--apply", "--auto-approve").Expect(0)
	bed.Gcedrift("undo", "live/web", "--auto-approve").Expect(0)
	if !maps.Equal(before, bed.Files()) {
		t.Error("undo has not restored the files")
	}
	bed.Golden("testdata/terragrunt/web.txt", bed.Gcedrift("adopt", "live/web", "--write", "--script=../adopt.sh").Expect(0).Stdout)
	bed.Sh("sh ../adopt.sh && gcedrift scan --recursive").Expect(0)
	bed.Sh("terragrunt run --all --working-dir live -- plan -detailed-exitcode").Expect(0)
}
