package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
	"gcedrift/reconcile"
)

// The provider that starts quickest; nothing here depends on its version.
var safetyTools = testbed.Options{Provider: "4.84.0"}

// Adopting its drift edits both files and re-points two entries with hostile keys.
const safetyRoot = `
-- main.tf --
variable "disks" {
  type = map(object({ name = string, zone = string }))
}

resource "google_compute_disk" "moved" {
  for_each = var.disks
  name     = each.value.name
  zone     = each.value.zone
  size     = 10
}

resource "google_compute_disk" "grown" {
  name = "grown"
  size = 10
}
-- terraform.tfvars --
disks = {
  "it's $(touch pwned) \"$${x}\"" = { name = "one", zone = "us-central1-c" }
  "a\nEND\n; touch pwned # é \\"  = { name = "two", zone = "us-central1-c" }
}
`

// site is a drifted root, and a way to see its state without Terraform.
type site struct {
	*testbed.Bed
	t     *testing.T
	state func() string
	// lock and unlock act for someone else, on a remote backend.
	lock, unlock func()
}

func driftedSite(t *testing.T, backend string, state func() string) site {
	t.Helper()
	s := site{Bed: testbed.New(t, safetyTools), t: t, state: state}
	if state == nil {
		s.state = func() string { return s.Read("terraform.tfstate") }
	}
	s.WriteTxtar(safetyRoot)
	s.Write(map[string]string{"backend.tf": backend})
	s.Apply()
	for _, name := range []string{"one", "two"} {
		s.API("POST", "zones/us-central1-c/disks/"+name+"/createSnapshot", fmt.Sprintf(`{"name":%q}`, name))
		s.API("DELETE", "zones/us-central1-c/disks/"+name, "")
		s.API("POST", "zones/us-central1-a/disks", fmt.Sprintf(`{"name":%q,"sourceSnapshot":"global/snapshots/%[1]s"}`, name))
	}
	s.API("POST", "zones/us-central1-a/disks/grown/resize", `{"sizeGb":60}`)
	return s
}

// picture is the configuration byte for byte, and the state resource for resource.
type picture struct {
	Files     map[string]string
	Lineage   string
	Resources []map[string]any
}

func (s site) picture() picture {
	s.t.Helper()
	var p picture
	if err := json.Unmarshal([]byte(s.state()), &p); err != nil {
		s.t.Fatal(err)
	}
	p.Files = s.Files()
	maps.DeleteFunc(p.Files, func(name, _ string) bool { return strings.Contains(name, "tfstate") || name == "adopt.sh" })
	return p
}

func (s site) expect(want picture, when string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.picture()); diff != "" {
		s.t.Fatalf("%s (-want +got):\n%s", when, diff)
	}
}

func (s site) adoptNow(args ...string) testbed.Result {
	s.t.Helper()
	return s.Gcedrift(append([]string{"adopt", "--apply", "--auto-approve"}, args...)...)
}

// wrapper returns the flag for a Terraform that first runs some shell text.
func (s site) wrapper(text string) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "terraform")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\nexec terraform \"$@\"\n"), 0o755); err != nil {
		s.t.Fatal(err)
	}
	return "--terraform-bin=" + path
}

// skipPlans makes every plan empty at no cost, for tests of what surrounds them.
const skipPlans = `case $1 in plan) exit 0 ;; show) echo '{}'; exit ;; esac`

func TestApplyThenUndoOnEachBackend(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) site{
		"local": func(t *testing.T) site { return driftedSite(t, "", nil) },
		"http": func(t *testing.T) site {
			server := remote.NewHTTP(t)
			s := driftedSite(t, server.Block(), server.State)
			s.lock, s.unlock = server.Lock, server.Unlock
			return s
		},
		"gcs": func(t *testing.T) site {
			bucket := remote.NewGCS(t)
			state := func() string { text, _ := bucket.Get("p/default.tfstate"); return text }
			s := driftedSite(t, bucket.Block("p"), state)
			s.lock = func() { bucket.Put("p/default.tflock", remote.ForeignLock) }
			s.unlock = func() { bucket.Delete("p/default.tflock") }
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := open(t)
			before := s.picture()
			if s.lock != nil {
				s.lock()
				expectMentions(t, s.adoptNow(s.wrapper(skipPlans)).Expect(1).Stderr, "locked", "ci@example.com")
				s.expect(before, "after an apply under a held lock")
				s.unlock()
			}
			expectMentions(t, s.adoptNow().Expect(0).Stdout, "Check in the root itself passed: the real plan changes no resource", "gcedrift undo")
			s.Gcedrift("scan").Expect(0)
			if adopted := s.picture(); s.lock != nil {
				s.lock()
				s.Gcedrift("undo", "--auto-approve").Expect(1)
				s.expect(adopted, "after an undo under a held lock")
				s.unlock()
			}
			s.Gcedrift("undo", "--auto-approve").Expect(0)
			s.expect(before, "after undo")
			expectMentions(t, s.Gcedrift("undo", "--auto-approve").Expect(1).Stderr, "nothing to undo")
		})
	}
}

func TestApplyThatCannotFinishChangesNothing(t *testing.T) {
	t.Parallel()
	server := remote.NewHTTP(t)
	s := driftedSite(t, server.Block(), server.State)
	before, writes := s.picture(), server.Writes()

	expectMentions(t, s.Gcedrift("adopt", "--apply").Expect(1).Stderr, "--auto-approve")
	expectMentions(t, s.Gcedrift("undo").Expect(1).Stderr, "--auto-approve")
	var verified reconcile.Adoption
	server.Lock()
	if err := json.Unmarshal([]byte(s.Gcedrift("adopt", "--verify", "--format=json").Expect(0).Stdout), &verified); err != nil || !verified.Rehearsal.Passed {
		t.Fatalf("%+v, %v", verified.Rehearsal, err)
	}
	server.Unlock()

	// The disk grows again after the snapshot, so the adoption would shrink it.
	inventory := filepath.Join(t.TempDir(), "inventory.json")
	s.Gcedrift("snapshot", "--output", inventory).Expect(0)
	s.API("POST", "zones/us-central1-a/disks/grown/resize", `{"sizeGb":90}`)
	expectMentions(t, s.adoptNow("--inventory", inventory).Expect(2).Stdout, "Rehearsal failed", "replace google_compute_disk.grown")
	if s.expect(before, "after the rehearsals"); server.Writes() != writes {
		t.Fatal("a rehearsal wrote to the backend")
	}

	interrupted := s.adoptNow(s.wrapper("[ $2 = push ] && [ ! -e $0.done ] && : >$0.done && kill -INT $PPID\n" + skipPlans))
	expectMentions(t, interrupted.Expect(1).Stderr, "taken back", "interrupt")
	s.expect(before, "after an interrupt during the push")

	// Someone else writes at the last moment, which only Terraform's own check can see.
	const grown = "google_compute_disk.grown"
	expectMentions(t, s.adoptNow(s.wrapper("[ $2 = push ] && terraform taint "+grown+" </dev/null\n"+skipPlans)).Expect(1).Stderr, "someone else")
	if !strings.Contains(s.state(), "tainted") || server.Locked() {
		t.Fatal("the other write was lost, or the lock was left behind")
	}
	s.Terraform("untaint", grown)
	s.expect(before, "after the state moved")
}

func TestAStaleScriptLosesNothing(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"repoint": nil, "reimport": {"--reimport"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := driftedSite(t, "", nil)
			// An apply by someone else must not drop the moved entries, so it is narrow.
			other := func() {
				s.Write(map[string]string{"later.tf": `resource "terraform_data" "later" {}`})
				s.Apply("-target=terraform_data.later")
			}
			files := s.picture().Files
			s.Gcedrift(append([]string{"adopt", "--write", "--script", "adopt.sh"}, flags...)...).Expect(0)
			other()
			want := s.picture()
			maps.Copy(want.Files, files)

			run := fmt.Sprintf("cd / && TF_WORKSPACE=other sh %s", s.Path("adopt.sh"))
			s.Sh(run).Expect(0)
			once := s.state()
			if s.Sh(run).Expect(0); s.state() != once {
				t.Error("the second run changed the state")
			}
			s.Plan().ExpectEmpty()

			s.Write(map[string]string{"terraform.tfstate": strings.Replace(once, want.Lineage, "another", 1)})
			expectMentions(t, s.Sh(run).Expect(1).Stderr, "lineage")
			s.Write(map[string]string{"terraform.tfstate": once})
			s.Gcedrift("undo", "--auto-approve").Expect(0)
			s.expect(want, "after undo")
		})
	}
}

func TestImportsIntoARootWithoutStateAreUndone(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, safetyTools)
	bed.Init()
	bed.API("POST", "zones/us-central1-a/disks", `{"name":"found","sizeGb":10}`)
	const flags = " --unmanaged --type google_compute_disk --project " + testbed.Project
	for _, adopt := range []string{"gcedrift adopt --apply --auto-approve" + flags, "gcedrift adopt --write --script adopt.sh" + flags + "; sh adopt.sh"} {
		bed.Sh("rm -f terraform.tfstate*; " + adopt).Expect(0)
		expectMentions(t, bed.Read("terraform.tfstate"), "disks/found")
		bed.Gcedrift("undo", "--auto-approve").Expect(0)
		for name, text := range bed.Files() {
			if (strings.HasSuffix(name, ".tf") || name == "terraform.tfstate") && strings.Contains(text, "google_compute_disk") {
				t.Errorf("%s still has the disk", name)
			}
		}
	}
}
