package e2e

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

func archiveAt(t *testing.T, path string) string {
	t.Helper()
	archive, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(archive)
}

func TestScanFollowsTheGraph(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, archiveAt(t, "testdata/graph.txtar"))
	bed.Write(map[string]string{"terraform.tfvars": `round = "2"`, "shrinking/main.tf": "", "variables.tf": `
variable "marked" {
  default   = "same"
  sensitive = true
}

variable "listed" {
  default = ["same"]
  type    = list(string)
}`})
	bed.Terraform("taint", "random_string.tainted")

	planned := bed.Plan().Changes()
	maps.DeleteFunc(planned, func(address string, _ testbed.Action) bool {
		return !strings.Contains(address, "google_compute_") || strings.Contains(address, "data.")
	})
	report, predicted := reportOf(t, bed.Gcedrift("scan", "--format=json").Expect(2)), actions{}
	var chains strings.Builder
	for _, f := range report.Findings {
		predicted[*f.Address] = testbed.Action(f.Plan)
		if f.Plan == reconcile.ActionReplace {
			chains.WriteString(*f.Address + ": " + string(f.Severity) + "\n  " + strings.Join(f.Causes, "\n  ") + "\n")
		}
		if strings.Contains(f.Object, "safe") {
			t.Errorf("%s is safe, but: %s", *f.Address, f.Summary)
		}
	}
	if diff := cmp.Diff(planned, predicted); diff != "" {
		t.Errorf("(-planned +predicted):\n%s", diff)
	}
	for _, source := range report.NotChecked {
		chains.WriteString("not checked: " + source.Address + " feeds " + strings.Join(*source.Feeds, ", ") + "\n")
	}
	bed.Golden("testdata/graph.golden", chains.String())
}

func moveDisk(bed *testbed.Bed, name string) {
	bed.API("POST", "zones/us-central1-a/disks/"+name+"/createSnapshot", `{"name": "`+name+`-move"}`)
	bed.API("POST", "zones/us-central1-b/disks", `{"name": "`+name+`", "sourceSnapshot": "global/snapshots/`+name+`-move"}`)
}

func reasonsOf(adoption reconcile.Adoption) map[string]string {
	reasons := map[string]string{}
	for _, refusal := range adoption.Refusals {
		reasons[*refusal.Finding.Address] = refusal.Reason
	}
	return reasons
}

func TestAdoptFollowsEachFixToItsReaders(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, archiveAt(t, "testdata/knock_on.txtar"))
	const disks = "zones/us-central1-a/disks/"
	for _, name := range []string{"kept-0", "kept-1", "kept-2"} {
		setLabel(t, bed, disks+name, "tier", "b")
	}
	setLabel(t, bed, disks+"repeated-over", "shard", "b")
	setLabel(t, bed, disks+"shown", "owner", "")
	for _, name := range []string{"provisioned", "listed", "listed-by-id"} {
		bed.API("POST", disks+name+"/resize", `{"sizeGb": 60}`)
	}
	moveDisk(bed, "backed-up")
	bed.API("DELETE", disks+"backed-up", "")
	moveDisk(bed, "member")
	bed.API("DELETE", "zones/us-central1-a/instances/member", "")
	bed.API("POST", "zones/us-central1-b/instances", `{"name": "member", "machineType": "zones/us-central1-b/machineTypes/e2-small",
		"disks": [{"boot": true, "autoDelete": true, "source": "zones/us-central1-b/disks/member"}], "networkInterfaces": [{}]}`)

	const harms = "adopting it would make the plan "
	want := map[string]string{
		"google_compute_disk.kept[1]":       harms + "replace google_compute_disk.named_by_keeper, through random_id.suffix",
		"google_compute_disk.provisioned":   harms + "replace null_resource.grow_file_system",
		"google_compute_disk.repeated_over": harms + `delete google_compute_disk.shard["a"]`,
		"google_compute_disk.shown":         "with the live values, the plan would fail the evaluation of output.owner",
		"google_compute_instance.member": "adopting it would leave google_compute_instance_group.members unable to apply: " +
			"its instances would name member in us-central1-b, while it stays in us-central1-a",
	}
	preview := previewed(t, bed, 2)
	if diff := cmp.Diff(want, reasonsOf(preview)); diff != "" {
		t.Fatalf("refusals of the preview (-want +got):\n%s", diff)
	}
	expectMentions(t, preview.Warnings[0].Text, "local_file.inventory")

	// Without Terraform, only the fix that reaches the other type is refused.
	blind := previewedWrite(t, bed, "--terraform-bin", "false")
	if reasons := reasonsOf(blind); len(reasons) != len(want)+1 || !strings.Contains(reasons["google_compute_disk.listed"], "local_file.inventory") {
		t.Fatalf("refusals without Terraform: %q", reasons)
	}
	rehearsed := previewedWrite(t, bed)
	want["google_compute_disk.listed"] = "with it adopted, the real plan would replace local_file.inventory"
	if diff := cmp.Diff(want, reasonsOf(rehearsed)); diff != "" {
		t.Fatalf("refusals after the rehearsal (-want +got):\n%s", diff)
	}

	for _, refusal := range rehearsed.Refusals {
		for _, advice := range refusal.Advice {
			for _, command := range advice.Commands {
				bed.Sh(command).Expect(0)
			}
		}
	}
	bed.Gcedrift("adopt", "--write", "--partial", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh").Expect(0)
	bed.Plan().Expect(actions{
		"null_resource.grow_file_system": testbed.Replace, "local_file.inventory": testbed.Replace,
		"null_resource.always": testbed.Replace, "google_compute_disk.shown": testbed.Update,
		"google_compute_disk.kept[1]": testbed.Update, "google_compute_disk.repeated_over": testbed.Update,
		"google_compute_instance.member": testbed.Create, "google_compute_instance_group.members": testbed.Update,
	})
}

// previewedWrite runs an adopt --write that must refuse, and so change nothing.
func previewedWrite(t *testing.T, bed *testbed.Bed, args ...string) reconcile.Adoption {
	t.Helper()
	return previewed(t, bed, 2, append([]string{"--write"}, args...)...)
}

func TestRehearsalExcusesOnlyOwnEdits(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, `
-- note.txt --
one
-- main.tf --
resource "google_compute_disk" "data" {
  name = "data"
  size = 10
}

resource "local_file" "edited" {
  filename = "edited.txt"
  content  = "one"
}

resource "google_compute_address" "unrelated" {
  name = "unrelated"
}

resource "local_file" "address" {
  filename = "address.txt"
  content  = google_compute_address.unrelated.users == null ? "" : google_compute_address.unrelated.creation_timestamp
}
`)
	bed.API("POST", "zones/us-central1-a/disks/data/resize", `{"sizeGb": 60}`)
	editMain(t, bed, `content  = "one"`, `content  = "two"`)
	bed.API("DELETE", "regions/us-central1/addresses/unrelated", "")
	bed.API("POST", "regions/us-central1/addresses", `{"name": "unrelated"}`)

	allowed := map[string]bool{}
	for _, action := range previewed(t, bed, 2, "--verify").Rehearsal.Actions {
		allowed[action.Address] = action.Allowed
	}
	if diff := cmp.Diff(map[string]bool{"local_file.edited": true, "local_file.address": false}, allowed); diff != "" {
		t.Errorf("allowed (-want +got):\n%s", diff)
	}
}

func TestOwnWorkIsNoOutsideChange(t *testing.T) {
	bed := applied(t, testbed.Options{Provider: "4.84.0"}, `
-- main.tf --
resource "google_compute_disk" "boot" {
  name  = "boot"
  image = "debian-cloud/debian-12"
  size  = 10
}

resource "google_compute_disk" "data" {
  name = "data"
}

resource "google_compute_disk" "loose" {
  name = "loose"
}

resource "google_compute_instance" "db" {
  name         = "db"
  machine_type = "e2-small"

  boot_disk {
    source = google_compute_disk.boot.name
  }

  network_interface {
    network = "default"
  }

  lifecycle {
    ignore_changes = [attached_disk]
  }
}

resource "google_compute_attached_disk" "data" {
  disk     = google_compute_disk.data.id
  instance = google_compute_instance.db.id
}
`)
	expectNoFinding := func(when string) {
		t.Helper()
		for address, f := range scanned(t, bed, 0) {
			t.Errorf("%s, %s: %s", when, address, f.Summary)
		}
	}
	expectNoFinding("after the first apply")
	editMain(t, bed, "size  = 10", "size  = 20")
	bed.Apply()
	expectNoFinding("after an apply that grew the boot disk")
}
