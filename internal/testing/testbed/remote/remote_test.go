package remote_test

import (
	"strings"
	"testing"

	"gcedrift/internal/testing/testbed"
	"gcedrift/internal/testing/testbed/remote"
)

const root = `resource "terraform_data" "note" { input = "stored remotely" }`

func apply(t *testing.T, backend string) *testbed.Bed {
	t.Helper()
	bed := testbed.New(t, testbed.Options{})
	bed.Write(map[string]string{"main.tf": root, "backend.tf": backend})
	bed.Terraform("init")
	bed.Terraform("apply", "-auto-approve")
	if state := bed.Terraform("state", "pull").Stdout; !strings.Contains(state, "stored remotely") {
		t.Fatalf("pulled state:\n%s", state)
	}
	return bed
}

func expectLockedOut(t *testing.T, bed *testbed.Bed) {
	t.Helper()
	if stderr := bed.TryTerraform("plan", "-no-color").Expect(1).Stderr; !strings.Contains(stderr, "Error acquiring the state lock") {
		t.Errorf("a plan under another's lock said:\n%s", stderr)
	}
}

func TestHTTPStoresAndLocks(t *testing.T) {
	t.Parallel()
	server := remote.NewHTTP(t)
	bed := apply(t, server.Block())
	if !strings.Contains(server.State(), "stored remotely") || server.Writes() == 0 || server.Locked() {
		t.Errorf("writes %d, locked %t, state:\n%s", server.Writes(), server.Locked(), server.State())
	}
	server.Lock()
	expectLockedOut(t, bed)
	server.Unlock()
	bed.Terraform("plan")
}

func TestGCSStoresAndLocks(t *testing.T) {
	t.Parallel()
	server := remote.NewGCS(t)
	bed := apply(t, server.Block("env/prod"))
	if state, _ := server.Get("env/prod/default.tfstate"); !strings.Contains(state, "stored remotely") {
		t.Errorf("stored state:\n%s", state)
	}
	server.Put("env/prod/default.tflock", remote.ForeignLock)
	expectLockedOut(t, bed)
	server.Delete("env/prod/default.tflock")

	bed.Terraform("workspace", "new", "blue")
	if list := bed.Terraform("workspace", "list").Stdout; !strings.Contains(list, "* blue") {
		t.Errorf("workspaces:\n%s", list)
	}
}
