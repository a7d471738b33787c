package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"gcedrift/internal/testing/testbed"
	"gcedrift/reconcile"
)

var resourceHeader = regexp.MustCompile(`(?m)^resource "(\w+)" "(\w+)"`)

func TestEveryPartChangedOutsideAndImported(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"4.84.0", "5.42.0", "7.33.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			bed, files := testbed.New(t, testbed.Options{Provider: version}), filesOf(t, "every-type-parts.txtar")
			names := []string{"owners.tf", "kept.tf", "parts.tf"}
			for _, name := range names {
				bed.Write(map[string]string{name: files[name]})
			}
			bed.Apply()
			expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(0), nil)

			replayCalls(bed, files["parts.calls"])
			plan, scan := bed.Plan(), bed.Gcedrift("scan", "--format=json").Expect(2)
			expectPredicted(t, scan, plan.Changes())

			bed.Gcedrift("adopt", "--write").Expect(0)
			bed.Plan().ExpectEmpty()
			var adopted strings.Builder
			for _, name := range names {
				adopted.Write(diff.Diff(name, []byte(files[name]), name, []byte(bed.Read(name))))
			}
			bed.Golden("testdata/every-type-parts-"+version+".diff", adopted.String())

			expectImportedAgain(t, bed, files["parts.tf"])
			bed.Golden("testdata/every-type-parts-"+version+".tf.golden", bed.Read("adopted.tf"))
		})
	}
}

// expectImportedAgain forgets the resources of parts.tf, and has adopt find those and no others.
func expectImportedAgain(t *testing.T, bed *testbed.Bed, parts string) {
	t.Helper()
	var addresses, want, got []string
	for _, header := range resourceHeader.FindAllStringSubmatch(parts, -1) {
		addresses, want = append(addresses, header[1]+"."+header[2]), append(want, header[1])
	}
	bed.Terraform(append([]string{"state", "rm"}, addresses...)...)
	bed.Write(map[string]string{"parts.tf": ""})
	adopt := bed.Gcedrift("adopt", "--unmanaged", "--import-blocks", "--write", "--format=json").Expect(0)
	for _, fix := range jsonOf[reconcile.Adoption](t, adopt).Fixes {
		got = append(got, fix.Finding.Type)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("adopt imports %q, want %q", got, want)
	}
	bed.Plan().ExpectEmpty()
}

const vmWithAccess = `
data "google_iam_policy" "users" {
  binding {
    role    = "roles/compute.networkUser"
    members = ["group:sre@example.com"]
  }
}

resource "google_compute_subnetwork_iam_policy" "default" {
  subnetwork  = "default"
  policy_data = data.google_iam_policy.users.policy_data
}
resource "google_compute_instance_iam_member" "login" {
  instance_name = google_compute_instance.db.name
  zone          = google_compute_instance.db.zone
  role          = "roles/compute.osLogin"
  member        = "user:ada@example.com"
}

resource "google_compute_instance_iam_binding" "admins" {
  instance_name = google_compute_instance.db.name
  zone          = "us-central1-c"
  role          = "roles/compute.admin"
  members       = ["group:sre@example.com"]
}
`

func TestIAMFollowsAMovedVM(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{})
	bed.WriteTxtar(oneVM + vmWithAccess)
	bed.Apply()
	bed.Gcedrift("scan").Expect(0)
	refused := bed.Gcedrift("runbook", "move", "google_compute_instance.db", "--to-zone=us-central1-a").Expect(2)
	expectMentions(t, refused.Stdout, "google_compute_instance_iam_member.login", "cannot take it along")

	moveVM(bed, "db")
	// The new VM has no policy yet, which is left for an apply.
	left := bed.Gcedrift("adopt").Expect(0)
	expectMentions(t, left.Stdout, "google_compute_instance_iam_binding.admins", "did not go along with VM db")

	bed.API("POST", "zones/us-central1-a/instances/db/setIamPolicy", `{"policy": {"bindings": [
		{"role": "roles/compute.osLogin", "members": ["user:ada@example.com"]},
		{"role": "roles/compute.admin", "members": ["group:sre@example.com"]}]}}`)
	bed.Gcedrift("adopt", "--write", "--script", "adopt.sh").Expect(0)
	// The second run finds nothing left to do.
	bed.Sh("sh adopt.sh && sh adopt.sh").Expect(0)
	bed.Plan().ExpectEmpty()

	bed.API("POST", "zones/us-central1-a/instances/db/setIamPolicy", `{"policy": {"bindings": []}}`)
	expectPredicted(t, bed.Gcedrift("scan", "--format=json").Expect(2), bed.Plan().Changes())
	expectMentions(t, bed.Gcedrift("adopt").Expect(2).Stdout, "nothing is left of it")
	expectMentions(t, bed.Gcedrift("revert").Expect(2).Stdout, "knows no gcloud command")
	withoutBinding, _, _ := strings.Cut(bed.Read("main.tf"), `resource "google_compute_instance_iam_binding"`)
	bed.Write(map[string]string{"main.tf": withoutBinding})
	bed.Terraform("state", "rm", "google_compute_instance_iam_binding.admins")
	bed.Gcedrift("adopt", "--remove-deleted", "--apply", "--auto-approve").Expect(0)
	bed.Plan().ExpectEmpty()
}
