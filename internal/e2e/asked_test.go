package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testbed"
)

// changedByHand applies an archive's root and then makes its calls. Each folder
// below registry becomes a git repository.
func changedByHand(t *testing.T, options testbed.Options, archive string) *testbed.Bed {
	t.Helper()
	t.Parallel()
	bed, files := testbed.New(t, options), filesOf(t, archive)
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

	bed.Gcedrift("undo", "--auto-approve").Expect(0)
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
