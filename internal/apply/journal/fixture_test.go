package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcedrift/internal/model/stateop"
)

// fakeTerraform keeps the state in terraform.tfstate and logs its commands. It
// plans nothing, and first runs the test's hook, which may end it.
const fakeTerraform = `#!/bin/sh
home=$(dirname "$0")
echo "$1 $2" >>"$home/log"
. "$home/hook"
case "$1 $2" in
"state pull") cat terraform.tfstate ;;
"state push") cat >terraform.tfstate ;;
show*) echo '{}' ;;
esac
`

const (
	vmAddress = "google_compute_instance.vm"
	oldID     = "projects/p/zones/r-a/instances/vm"
	newID     = "projects/p/zones/r-b/instances/vm"
)

func entryJSON(name, id, more string) string {
	return fmt.Sprintf(`{"mode":"managed","type":"google_compute_instance","name":%q,"instances":[{"attributes":{"id":%q%s}}]}`, name, id, more)
}

func stateJSON(serial int, entries ...string) string {
	return fmt.Sprintf(`{"version":4,"serial":%d,"lineage":"L","resources":[%s]}`, serial, strings.Join(entries, ","))
}

type fixture struct {
	*testing.T
	Change
}

func newFixture(t *testing.T) *fixture {
	t.Setenv("TF_WORKSPACE", "")
	t.Setenv("TF_DATA_DIR", "")
	f := &fixture{t, Change{Dir: filepath.Join(t.TempDir(), "root"), Lineage: "L", Serial: 1}}
	f.TerraformBin = f.path("../terraform")
	f.Files = []File{{f.path("main.tf"), []byte("old"), []byte("new")}, {f.path("added.tf"), nil, []byte("added")}}
	f.Steps = []stateop.Step{{Kind: stateop.Repoint, Address: vmAddress, From: oldID, To: newID}}
	f.must(errors.Join(os.Mkdir(f.Dir, 0o755), os.WriteFile(f.TerraformBin, []byte(fakeTerraform), 0o755)))
	f.write("../hook", "")
	f.write("main.tf", "old")
	f.write("terraform.tfstate", stateJSON(1, entryJSON("vm", oldID, "")))
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.Dir, name) }

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) fails(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Fatalf("got %v, want an error with %q", err, want)
	}
}

func (f *fixture) write(name, text string) {
	f.Helper()
	f.must(os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(f.path(name))
	return string(data)
}

func (f *fixture) state() *pulled {
	f.Helper()
	state, err := decode([]byte(f.read("terraform.tfstate")))
	f.must(err)
	return state
}

// expect checks the text of both files together, and what the VM is bound to.
func (f *fixture) expect(files, id string) {
	f.Helper()
	if got, bound := f.read("main.tf")+f.read("added.tf"), f.state().doc.Get(vmAddress).ID(); got != files || bound != id {
		f.Fatalf("files %q and entry %q, want %q and %q", got, bound, files, id)
	}
}

func (f *fixture) apply() error {
	_, err := Apply(f.Context(), f.Change, func(*Rehearsal) bool { return true })
	return err
}

func (f *fixture) edit() error {
	_, err := Edit(f.Context(), f.root(), f.Steps)
	return err
}

func (f *fixture) undo() error {
	return Undo(f.Context(), f.Dir, f.TerraformBin, func(Undoing) bool { return true })
}
