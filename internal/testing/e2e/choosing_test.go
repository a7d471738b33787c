package e2e

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const labelledVM = `
-- main.tf --
resource "google_compute_instance" "db" {
  name         = "db"
  machine_type = "e2-small"
  zone         = "us-central1-a"
  tags         = ["db"]
  labels       = { team = "shop" }

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_disk" "data" {
  name = "data"
  size = 10
}
`

func TestAnOperatorChoosesWhatToKeep(t *testing.T) {
	const vm, disk = "google_compute_instance.db", "google_compute_disk.data"
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, labelledVM)
	changeByHand(bed, `
POST A/instances/db/setLabels {"labels": {"team": "shop", "scanned": "today"}}
POST A/instances/db/setTags {"items": ["db", "debug"]}
POST A/disks/data/resize {"sizeGb": 60}`)
	expectMentions(t, reasonsOf(previewed(t, bed, 2, "--only=tags"))[disk], "size is left out", "harm")
	reverted := bed.Gcedrift("revert", "--only=tags").Expect(0).Stdout
	if expectMentions(t, reverted, "remove-tags"); strings.Contains(reverted, "remove-labels") {
		t.Errorf("revert puts back more than the tags:\n%s", reverted)
	}

	rebuildInZoneB(bed, "db") // which loses its tags
	expectMentions(t, reasonsOf(previewed(t, bed, 2, "--except=zone"))[vm], "zone belongs to the move")
	adopted := bed.Gcedrift("adopt", "--except=tags", "--ignore=labels.scanned", "--keep-image", "--write", "--script=adopt.sh").Expect(0)
	bed.Golden("testdata/choosing.txt", adopted.Stdout)
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().Expect(actions{vm: testbed.Update})

	// The 60 in the file is gcedrift's own, and so no edit to conflict with.
	bed.API("POST", homeZone+"disks/data/resize", `{"sizeGb": 80}`)
	bed.Gcedrift("adopt", "--target", disk, "--write").Expect(0)
	editMain(t, bed, "size = 80", "size = 90")
	bed.API("POST", homeZone+"disks/data/resize", `{"sizeGb": 100}`)
	expectMentions(t, bed.Gcedrift("adopt", "--target", disk).Expect(2).Stdout, "--prefer-live")
	bed.Gcedrift("adopt", "--target", disk, "--prefer-live", "--write").Expect(0)
	bed.Apply()
	expectSettled(t, bed)
}

func TestTheLiveValueIsNotAlwaysTheTruth(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "6.49.2"})
	bed.Write(filesOf(t, "not-the-truth.txtar"))
	bed.Sh("cd ../spool && git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first").Expect(0)
	editMain(t, bed, "SPOOL", "git::file://"+bed.Path("../spool"))
	bed.Apply()
	changeByHand(bed, `
POST A/instances/worker/stop
POST A/disks/spool/createSnapshot {"name": "monday"}
DELETE A/disks/spool
POST A/disks {"name": "spool", "sourceSnapshot": "global/snapshots/monday"}
DELETE global/instanceTemplates/base
POST global/instanceTemplates {"name": "base", "properties": {"machineType": "e2-medium", "networkInterfaces": [{"network": "global/networks/default"}], `+
		`"disks": [{"boot": true, "autoDelete": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}}`)
	adopted := bed.Gcedrift("adopt", "--include-pending", "--write", "--script=adopt.sh").Expect(0).Stdout
	bed.Golden("testdata/not-the-truth.txt", strings.ReplaceAll(adopted, bed.Path("../spool"), "SPOOL"))
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().ExpectEmpty()
}
