package journal

import (
	"errors"
	"os"
	"testing"

	"gcedrift/internal/model/stateop"
)

const workerAddress = `module.pool.google_compute_instance_from_template.worker["a"]`

func insertion(id, attributes string) stateop.Step {
	return stateop.Step{Kind: stateop.Insert, Address: workerAddress, To: id, Provider: "example.com/acme/google", Attributes: attributes}
}

func TestMoveAndInsertAreSafeTwiceAndUndone(t *testing.T) {
	f := newFixture(t)
	f.Steps = []stateop.Step{{Kind: stateop.Move, Address: vmAddress, To: vmAddress + "[0]"}, insertion(newID, `{"project":"p","zone":"r-b","name":"vm"}`)}
	f.must(errors.Join(f.edit(), f.edit()))
	doc := f.state().doc
	if doc.Get(vmAddress) != nil || doc.Get(vmAddress+"[0]").ID() != oldID || doc.Get(workerAddress).ID() != newID {
		t.Fatalf("the state is %s", f.read("terraform.tfstate"))
	}
	f.must(f.undo())
	if f.expect("old", oldID); len(f.state().Objects) != 1 {
		t.Errorf("after undo, the state is %s", f.read("terraform.tfstate"))
	}
}

func TestBadMoveOrInsertChangesNothing(t *testing.T) {
	for want, step := range map[string]stateop.Step{
		"the same type and name":     {Kind: stateop.Move, Address: vmAddress, To: "google_compute_instance.other[0]"},
		"must be a JSON object":      insertion(newID, `{`),
		"the project, zone and name": insertion(newID, `{"project":"p","zone":"r-a","name":"vm"}`),
		"would delete it for both":   insertion(oldID, `{"project":"p","zone":"r-a","name":"vm"}`),
		"use terraform import":       {Kind: stateop.Insert, Address: "google_compute_network.vpc", To: "projects/p/global/networks/vpc", Attributes: "{}"},
	} {
		f := newFixture(t)
		before := f.read("terraform.tfstate")
		f.Steps = []stateop.Step{step}
		if f.fails(f.edit(), want); f.read("terraform.tfstate") != before {
			t.Errorf("%s: the state changed", want)
		}
	}
}

func TestAFailedPushPutsTheModuleCacheBack(t *testing.T) {
	f := newFixture(t)
	f.Installs = true
	f.must(os.MkdirAll(f.path(".terraform/modules/vm"), 0o755))
	f.write(".terraform/modules/vm/main.tf", "downloaded")
	f.write("../hook", `case "$1 $2" in "state push") exit 1 ;; get*) [ "$(cat main.tf)" = old ] || rm -rf .terraform/modules/vm ;; esac`)
	f.fails(f.apply(), "state push")
	if f.expect("old", oldID); f.read(".terraform/modules/vm/main.tf") != "downloaded" {
		t.Error("the downloaded module is lost")
	}
}
