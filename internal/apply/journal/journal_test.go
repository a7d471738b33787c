package journal

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"gcedrift/internal/model/stateop"
)

func TestWriteKeepsModesAndLinks(t *testing.T) {
	f := newFixture(t)
	f.must(errors.Join(os.Rename(f.path("main.tf"), f.path("../shared.tf")), os.Chmod(f.path("../shared.tf"), 0o640), os.Symlink("../shared.tf", f.path("main.tf"))))
	f.must(Write(f.Change))
	f.expect("newadded", oldID)
	for name, want := range map[string]string{"main.tf": "Lrwx", "../shared.tf": "-rw-r-----", "added.tf": "-rw-r--r--", ".gcedrift": "drwx------"} {
		if info, err := os.Lstat(f.path(name)); err != nil || !strings.HasPrefix(info.Mode().String(), want) {
			t.Errorf("%s: %v (%v), want %s", name, info, err, want)
		}
	}
	if got := f.read(".gcedrift/.gitignore"); got != "*\n" {
		t.Errorf(".gitignore = %q", got)
	}
	f.must(f.undo())
	f.expect("old", oldID)
	f.fails(f.undo(), "nothing to undo")
}

func TestWriteIsAllOrNone(t *testing.T) {
	f := newFixture(t)
	f.write("added.tf", "")
	f.fails(Write(f.Change), "added.tf has changed since it was read")
	// A name of the greatest length leaves no room for that of the temporary file.
	long := strings.Repeat("x", 252) + ".tf"
	f.write(long, "old")
	f.Files[1] = File{f.path(long), []byte("old"), []byte("new")}
	f.fails(Write(f.Change), "cannot write")
	f.expect("old", oldID)
	f.fails(f.undo(), "nothing to undo")
}

func TestEditsCostOnePullAndOnePushAndAreSafeTwice(t *testing.T) {
	f := newFixture(t)
	f.write("terraform.tfstate", stateJSON(5, entryJSON("vm", oldID,
		`,"labels":null,"terraform_labels":{"gone":""},"effective_labels":{"a b":"1"},"metadata":{"startup-script":"s"},"metadata_startup_script":null`)))
	f.Steps = append(f.Steps, stateop.Step{Kind: stateop.Track, Address: vmAddress, Path: `labels["a b"]`},
		stateop.Step{Kind: stateop.Untrack, Address: vmAddress, Path: `labels["gone"]`}, stateop.Step{Kind: stateop.Track, Address: vmAddress, Path: "metadata_startup_script"})
	f.must(errors.Join(f.edit(), f.edit()))
	if got := f.read("../log"); got != "state pull\nstate push\nstate pull\n" {
		t.Errorf("ran %q", got)
	}
	want, _ := decode([]byte(stateJSON(6, entryJSON("vm", newID,
		`,"labels":{"a b":"1"},"terraform_labels":{"a b":"1"},"effective_labels":{"a b":"1"},"metadata":{},"metadata_startup_script":"s"`))))
	if got := f.state(); got.Serial != 6 || len(got.changesIn(want, []string{vmAddress})) > 0 {
		t.Errorf("got %s", got.data)
	}
	if !strings.Contains(f.read(".gcedrift/backups/default-L-5.tfstate"), oldID) {
		t.Error("no backup")
	}
	f.Lineage = "other"
	f.fails(f.edit(), "not the state that the change was made for")
}

func TestCommandsTypedByHandJoinTheRecord(t *testing.T) {
	f := newFixture(t)
	f.must(Write(f.Change))
	_, err := Edit(t.Context(), Root{Dir: f.Dir, TerraformBin: f.TerraformBin}, f.Steps)
	f.must(errors.Join(err, f.undo()))
	f.expect("old", oldID)
}

func TestAScriptRefusesOnceItsEditsAreUndone(t *testing.T) {
	f := newFixture(t)
	f.must(errors.Join(Write(f.Change), f.edit(), f.undo()))
	f.fails(f.edit(), "were undone")
	f.expect("old", oldID)
	f.must(errors.Join(Write(f.Change), f.edit()))
	f.expect("newadded", newID)
}

func TestUndoKeepsLaterWorkElsewhere(t *testing.T) {
	f := newFixture(t)
	f.must(f.apply())
	f.expect("newadded", newID)
	f.write("terraform.tfstate", stateJSON(9, entryJSON("vm", newID, ""), entryJSON("later", "x", "")))
	f.must(f.undo())
	f.expect("old", oldID)
	if state := f.state(); state.Serial != 10 || len(state.Objects) != 2 {
		t.Errorf("got %s", state.data)
	}
}

func TestUndoRestoresBothOrNeither(t *testing.T) {
	for want, later := range map[string][2]string{
		"added.tf has been edited since": {"added.tf", "mine"},
		"has changed since":              {"terraform.tfstate", stateJSON(3, entryJSON("vm", newID, `,"applied":1`))},
		"now holds the object":           {"terraform.tfstate", stateJSON(3, entryJSON("vm", newID, ""), entryJSON("other", oldID, ""))},
		"the state is locked":            {"../hook", `[ $2 != push ] || { echo Error acquiring the state lock >&2; exit 1; }`},
	} {
		f := newFixture(t)
		f.must(f.apply())
		f.write(later[0], later[1])
		files := "new" + f.read("added.tf")
		f.fails(f.undo(), want)
		f.expect(files, newID)
		if recovered, err := Recover(t.Context(), f.Dir, f.TerraformBin); recovered || err != nil {
			t.Errorf("a refused undo looks like a killed run: %v", err)
		}
	}
}

func TestUndoNeverLeavesAnEntryWithoutItsBlock(t *testing.T) {
	f := newFixture(t)
	f.must(Write(f.Change))
	f.write("terraform.tfstate", stateJSON(2, entryJSON("vm", newID, "")))
	f.fails(f.undo(), "left no record")

	for _, change := range []Change{{Steps: []stateop.Step{{Kind: stateop.Import, Address: vmAddress, To: newID}}}, {ImportBlocks: []string{vmAddress}}} {
		f = newFixture(t)
		f.Steps, f.ImportBlocks = change.Steps, change.ImportBlocks
		f.must(Write(f.Change))
		f.write("terraform.tfstate", stateJSON(2, entryJSON("vm", newID, "")))
		f.must(f.undo())
		f.expect("old", "")
	}
}

func TestPrepareActsOnTheStateAsItIs(t *testing.T) {
	f := newFixture(t)
	rebinding := Rebinding{vmAddress, oldID, newID}
	for _, c := range []struct {
		state string
		want  Todo
	}{{stateJSON(1, entryJSON("vm", oldID, "")), Todo{true, true}}, {stateJSON(2), Todo{Import: true}}, {stateJSON(3, entryJSON("vm", newID, "")), Todo{}}} {
		f.write("terraform.tfstate", c.state)
		if got, err := Prepare(t.Context(), f.root(), rebinding); err != nil || got != c.want {
			t.Errorf("%s: %+v, %v", c.state, got, err)
		}
	}
	_, err := Checkpoint(t.Context(), f.root())
	f.must(errors.Join(err, f.undo()))
	f.expect("old", oldID)
	for want, state := range map[string]string{"left alone": entryJSON("vm", oldID+"2", ""), "delete it for both": entryJSON("other", newID, "")} {
		f.write("terraform.tfstate", stateJSON(4, state))
		_, err := Prepare(t.Context(), f.root(), rebinding)
		f.fails(err, want)
	}
}

func TestAFailedApplyLeavesAllAsItWas(t *testing.T) {
	const inRoot = `[ -d .gcedrift ] && `
	for want, hook := range map[string]string{
		"could not be run": `[ $1 != plan ] || exit 1`,
		"disk full":        `[ $2 != push ] || { echo disk full >&2; exit 1; }`,
		"taken back":       inRoot + `[ $1 = plan ] && exit 1`,
		"does more than":   inRoot + `[ $1 = show ] && { echo '{"resource_changes":[{"address":"a.b","change":{"actions":["delete"]}}]}'; exit; }`,
		"someone else":     `[ $2 != push ] || { echo '` + stateJSON(2, entryJSON("vm", oldID, "")) + `' >terraform.tfstate; exit 1; }`,
	} {
		f := newFixture(t)
		f.write("../hook", hook)
		f.fails(f.apply(), want)
		f.expect("old", oldID)
		f.fails(f.undo(), "nothing to undo")
	}
}

func TestAnInterruptAfterTheAnswerChangesNothing(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Apply(ctx, f.Change, func(*Rehearsal) bool { cancel(); return true })
	f.fails(err, "canceled")
	f.expect("old", oldID)
}

func TestAPushThatLandsAndFailsCounts(t *testing.T) {
	f := newFixture(t)
	f.write("../hook", `[ $2 != push ] || { cat >terraform.tfstate; exit 1; }`)
	f.must(f.apply())
	f.expect("newadded", newID)
}

func TestAPushOfUnknownFateIsRecovered(t *testing.T) {
	f := newFixture(t)
	f.write("../hook", `[ $2 != push ] || { cat >terraform.tfstate; echo exit 1 >"$home/hook"; exit 1; }`)
	f.fails(f.apply(), "run `gcedrift undo`")
	f.write("../hook", "")
	if recovered, err := Recover(t.Context(), f.Dir, f.TerraformBin); !recovered || err != nil {
		t.Fatal(recovered, err)
	}
	f.expect("old", oldID)
}

func TestTheStoredRecordIsUndoneInAnyCheckout(t *testing.T) {
	stored, err := os.ReadFile("../../../testdata/formats/undo-v1.json")
	f := newFixture(t)
	f.must(errors.Join(err, f.apply()))
	for record, want := range map[string]string{`{"gcedrift_undo":2}`: "upgrade gcedrift", string(stored[:99]): "damaged"} {
		f.write(".gcedrift/undo/1.json", record)
		f.fails(f.undo(), want)
	}
	f.write(".gcedrift/undo/1.json", string(stored))
	f.must(f.undo())
	f.expect("old", oldID)
}
