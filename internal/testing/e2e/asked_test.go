package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/testbed"
)

// changedByHand applies an archive's root and then makes its calls. Each folder
// below registry becomes a git repository.
func changedByHand(t *testing.T, options testbed.Options, archive string) *testbed.Bed {
	t.Helper()
	t.Parallel()
	bed, files := testbed.New(t, options), filesOf(t, archive)
	bed.Sh("mkdir registry").Expect(0)
	for name, text := range files {
		bed.Write(map[string]string{name: strings.ReplaceAll(text, "$TOP", bed.Dir)})
	}
	bed.Sh(`for repository in $(find registry -name '*.git' -prune); do (
		cd "$repository"; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm release; git tag v2.1.0
	) done`).Expect(0)
	bed.Apply()
	replayCalls(bed, files["calls"])
	return bed
}

// expectDoneOnlyIfAsked checks that adopt refuses without the flag, and that with it both
// --apply and the script end in a plan that has nothing to say, not even of a move.
func expectDoneOnlyIfAsked(t *testing.T, bed *testbed.Bed, flag, golden string) {
	t.Helper()
	expectMentions(t, bed.Gcedrift("adopt").Expect(2).Stdout, flag)
	bed.Golden("testdata/"+golden, bed.Gcedrift("adopt", flag).Expect(0).Stdout)

	planned, listed, tree := bed.Plan().Changes(), bed.Terraform("state", "list").Stdout, treeOf(bed)
	bed.Gcedrift("adopt", flag, "--apply", "--auto-approve").Expect(0)
	bed.Terraform("plan", "-detailed-exitcode")

	// Undo must not download anything, which might be another release by now.
	bed.Sh("mv registry .away").Expect(0)
	bed.Gcedrift("undo", "--auto-approve").Expect(0)
	bed.Sh("mv .away registry").Expect(0)
	bed.Plan().Expect(planned)
	if diff := cmp.Diff(listed+tree, bed.Terraform("state", "list").Stdout+treeOf(bed)); diff != "" {
		t.Errorf("after undo (-want +got):\n%s", diff)
	}

	bed.Gcedrift("adopt", flag, "--write", "--script", "adopt.sh").Expect(0)
	bed.Sh("sh adopt.sh; sh adopt.sh").Expect(0)
	bed.Terraform("plan", "-detailed-exitcode")
	expectSettled(t, bed)
}

// treeOf lists the folders of a root, and the text of its configuration.
func treeOf(bed *testbed.Bed) string {
	return bed.Sh(`find . -name '.?*' -prune -o -type d -print -o -name '*.tf' -exec cksum {} + | sort`).Expect(0).Stdout
}

func TestDeletedObjectsAreRemovedWhenAsked(t *testing.T) {
	bed := changedByHand(t, testbed.Options{}, "deleted.txtar")
	expectDoneOnlyIfAsked(t, bed, "--remove-deleted", "deleted.golden")
}

func TestDownloadedModuleIsCopiedWhenAsked(t *testing.T) {
	bed := changedByHand(t, testbed.Options{Provider: "4.84.0"}, "vendored.txtar")
	expectDoneOnlyIfAsked(t, bed, "--vendor-modules", "vendored.golden")
}

// Terraform infers no move to index 0 for a resource that one of the root's moved blocks names.
func TestCountInASharedModuleOnlyMovesAnotherRoot(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, testbed.Options{Provider: "4.84.0"})
	bed.WriteTxtar(`
-- dev/main.tf --
module "db" {
  source = "../disks"
  name   = "dev"
}
-- prod/main.tf --
module "db" {
  source = "../disks"
  name   = "prod"
}

moved {
  from = google_compute_disk.data
  to   = module.db.google_compute_disk.data
}
-- disks/main.tf --
variable "name" {}

resource "google_compute_disk" "data" {
  name = "${var.name}-data"
}

resource "google_compute_disk" "logs" {
  name = "${var.name}-logs"
}
`)
	dev, prod := bed.In("dev"), bed.In("prod")
	dev.Apply()
	prod.Apply()
	bed.API("DELETE", "zones/us-central1-a/disks/dev-data", "")
	dev.Gcedrift("adopt", "--remove-deleted", "--apply", "--auto-approve").Expect(0)
	prod.Plan().ExpectEmpty()
}
