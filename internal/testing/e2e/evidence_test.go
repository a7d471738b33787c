package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
)

const homeZone, awayZone = "zones/us-central1-a/", "zones/us-central1-b/"

// restoreAs copies a disk of the home zone into the other one, through a snapshot in a project.
func restoreAs(bed *testbed.Bed, disk, project, snapshot, name string) {
	snapshots := "projects/" + project + "/global/snapshots"
	bed.API("POST", snapshots, fmt.Sprintf(`{"name": %q, "sourceDisk": "projects/%s/%sdisks/%s"}`, snapshot, testbed.Project, homeZone, disk))
	bed.API("POST", awayZone+"disks", fmt.Sprintf(`{"name": %q, "sourceSnapshot": "%s/%s"}`, name, snapshots, snapshot))
}

// editJSON rewrites a file of the Bed.
func editJSON(t *testing.T, bed *testbed.Bed, from, to string, edit func(map[string]any)) {
	t.Helper()
	var document map[string]any
	if err := json.Unmarshal([]byte(bed.Read(from)), &document); err != nil {
		t.Fatal(err)
	}
	edit(document)
	text, _ := json.Marshal(document)
	bed.Write(map[string]string{to: string(text)})
}

func TestAnUnreadSnapshotIsNoEvidence(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	config := diskBlock("cache", "cache") + diskBlock("orders", "orders")
	bed.Write(map[string]string{"main.tf": config})
	bed.Apply()
	bed.API("POST", homeZone+"disks", `{"name": "unrelated", "sizeGb": 10}`)
	restoreAs(bed, "unrelated", "vault", "qa-cache-seed", "qa-cache")
	restoreAs(bed, "orders", "vault", "nightly", "ledger")
	for _, name := range []string{"cache", "orders", "unrelated"} {
		bed.API("DELETE", homeZone+"disks/"+name, "")
	}
	expectUntouched := func(exit int, flags ...string) {
		t.Helper()
		bed.Gcedrift(append([]string{"adopt", "--write", "--remove-deleted", "--partial"}, flags...)...).Expect(exit)
		if got := bed.Read("main.tf"); got != config {
			t.Fatalf("adopt %s edited:\n%s", flags, got)
		}
	}
	expectMentions(t, bed.Gcedrift("scan").Expect(2).Stdout, "what it became is not certain", "which was not read", "--project vault")
	expectUntouched(0)
	allow := bed.Sim.Deny("compute.snapshots.list")
	expectUntouched(1, "--project", "vault")
	allow()

	bed.API("DELETE", awayZone+"disks/qa-cache", "")
	bed.Gcedrift("adopt", "--write", "--remove-deleted", "--script", "adopt.sh", "--project", "vault").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	if got := bed.Read("main.tf"); strings.Contains(got, "cache") || !strings.Contains(got, `"ledger"`) {
		t.Errorf("want cache removed and orders renamed:\n%s", got)
	}
	bed.Plan().ExpectEmpty()
}

func TestAnInventoryOlderThanTheStateIsRefused(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	const firewall = `resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = "default"
  priority      = 900
  source_ranges = ["10.0.0.0/8"]
  allow {
    protocol = "tcp"
  }
}
`
	bed.Write(map[string]string{"main.tf": diskBlock("grown", "grown") + diskBlock("moved", "moved") + firewall})
	bed.Apply()
	// bare.json is a snapshot as earlier releases wrote it.
	snapshot := func() {
		bed.Gcedrift("snapshot", "--output", "live.json").Expect(0)
		editJSON(t, bed, "live.json", "bare.json", func(saved map[string]any) { delete(saved, "states") })
	}
	expectRefused := func(file, why string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			expectMentions(t, bed.Gcedrift(append(strings.Fields(command), "--inventory", file)...).Expect(1).Stderr, file, "is older than", why)
		}
	}

	restoreAs(bed, "moved", testbed.Project, "copy", "moved")
	bed.API("DELETE", homeZone+"disks/moved", "")
	bed.API("POST", homeZone+"disks/grown/resize", `{"sizeGb": 20}`)
	snapshot()
	bed.Gcedrift("adopt", "--inventory", "live.json", "--write", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh; gcedrift scan --inventory live.json; gcedrift scan --inventory bare.json").Expect(0)
	bed.Apply()
	bed.Gcedrift("scan", "--inventory", "live.json").Expect(0)

	editMain(t, bed, "900", "800")
	bed.Apply()
	expectRefused("live.json", "google_compute_firewall.ssh",
		"scan", "adopt --write", "revert", "runbook move google_compute_instance.x --to-zone us-central1-b")

	snapshot()
	editMain(t, bed, "20", "30")
	bed.Apply()
	expectRefused("bare.json", "grown from 20 to 30 GB", "scan", "adopt --write")

	snapshot()
	bed.Write(map[string]string{"new.tf": diskBlock("new", "new")})
	bed.Apply()
	expectRefused("bare.json", "created later", "scan")
	bed.Write(map[string]string{"new.tf": diskBlock("next", "next")})
	bed.Write(map[string]string{"plan.json": bed.Plan().JSON()})
	expectRefused("live.json", "google_compute_disk.new", "guard plan.json")
	snapshot()
	bed.Gcedrift("guard", "plan.json", "--inventory", "live.json", "--allow", "google_compute_disk.new").Expect(0)
}

func TestAnEntryOfAnyTypeHoldsItsObject(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.Write(map[string]string{"main.tf": diskBlock("data", "data")})
	bed.Apply()
	// The notebook's disk would pass for the successor of data.
	restoreAs(bed, "data", testbed.Project, "copy", "lab-data")
	bed.API("DELETE", homeZone+"disks/data", "")
	bed.API("DELETE", "global/snapshots/copy", "")
	for _, name := range []string{"clone", "lab", "granted", "looked-up", "cache"} {
		bed.API("POST", awayZone+"instances", fmt.Sprintf(`{"name": %q, "machineType": "%smachineTypes/e2-small", "networkInterfaces": [{}],
			"disks": [{"boot": true, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}]}`,
			name, awayZone))
	}
	bed.API("POST", awayZone+"instances/lab/attachDisk", `{"source": "`+awayZone+`disks/lab-data"}`)
	const project = "projects/" + testbed.Project + "/"
	// The simulator does not serve these types, so their entries are written here.
	editJSON(t, bed, "terraform.tfstate", "terraform.tfstate", func(state map[string]any) {
		add := func(mode, kind string, attributes map[string]string) {
			state["resources"] = append(state["resources"].([]any), map[string]any{
				"mode": mode, "type": kind, "name": "this", "instances": []any{map[string]any{"attributes": attributes}},
			})
		}
		add("managed", "google_compute_instance_from_machine_image", map[string]string{"id": project + awayZone + "instances/clone"})
		add("managed", "google_notebooks_instance", map[string]string{"id": project + "locations/us-central1-b/instances/lab"})
		add("managed", "google_iap_tunnel_instance_iam_policy", map[string]string{"id": project + awayZone + "instances/granted"})
		add("data", "google_compute_instance", map[string]string{"id": project + awayZone + "instances/looked-up"})
		add("managed", "google_filestore_instance", map[string]string{"id": project + "locations/us-central1-b/instances/cache"})
	})
	findings := reportOf(t, bed.Gcedrift("scan", "--format", "json").Expect(2)).Findings
	if got, want := strings.Join(shortNames(findings), ", "), "disk data, instance cache, instance granted, instance looked-up"; got != want {
		t.Errorf("found %s, want %s", got, want)
	}
	if findings[0].Kind != "deleted" || len(findings[0].Evidence) > 0 {
		t.Errorf("the notebook's disk is a candidate: %+v", findings[0])
	}
	matched := bed.Gcedrift("adopt", "--match", "google_compute_disk.data="+project+awayZone+"disks/lab-data").Expect(1)
	expectMentions(t, matched.Stderr, "belongs to another address")
}
