package journal

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gcedrift/internal/model/stateop"
)

func TestHostileTextStaysTextInAScript(t *testing.T) {
	const hostile = "t.n[\"'$(exit 9)`exit 9`%s\\\"\nEND\n\"]"
	f := newFixture(t)
	echo := []byte("#!/bin/sh\nprintf '%s|' \"$PWD\" \"$TF_WORKSPACE\" \"$@\" >&2\ncase $2 in prepare) echo remove import ;; batch) cat >&2 ;; esac\n")
	f.must(errors.Join(os.WriteFile(f.path("gcedrift"), echo, 0o755), os.WriteFile(f.path("terraform"), echo, 0o755)))
	t.Setenv("PATH", f.Dir+":"+os.Getenv("PATH"))
	f.TerraformBin, f.Workspace, f.VarArgs = "", "w $x", []string{"-var=a=" + hostile}
	early := []stateop.Step{{Kind: stateop.Repoint, Address: hostile + "1", From: "a", To: "b"}, {Kind: stateop.Untrack, Address: hostile + "1", Path: hostile}}
	f.Steps = append([]stateop.Step{{Kind: stateop.Track, Address: hostile, Path: "p"}, {Kind: stateop.Remove, Address: hostile, From: "a"}, {Kind: stateop.Import, Address: hostile, To: "b"}}, early...)

	got, err := exec.CommandContext(t.Context(), "sh", "-c", Script(f.Change)).CombinedOutput()
	first, _ := json.Marshal(early[0])
	second, _ := json.Marshal(early[1])
	want := []string{"",
		"state|batch|" + string(first) + "\n" + string(second) + "\n", "state|checkpoint|",
		"state|prepare|" + hostile + "|--from|a|--to|b|", "state|rm|" + hostile + "|", "import|-var=a=" + hostile + "|" + hostile + "|b|",
		"state|checkpoint|", "state|track|" + hostile + "|p|",
	}
	if diff := cmp.Diff(want, strings.Split(string(got), f.Dir+"|w $x|")); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if got := Commands(f.Change); len(got) != 5 || !strings.HasPrefix(got[2].String(), "env 'TF_WORKSPACE=w $x' terraform state rm ") {
		t.Error(got)
	}
}

func TestAScriptWithNothingToDoRuns(t *testing.T) {
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", Script(Change{Dir: "/absent"})).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%s, %v", out, err)
	}
}

func TestAScriptWaitsForItsEdits(t *testing.T) {
	f := newFixture(t)
	root := f.root()
	root.Edits = proofsOf(f.Dir, f.Files)
	if !strings.Contains(Script(f.Change), "export GCEDRIFT_UNEDITED='"+root.Edits+"'\n") {
		t.Errorf("the script does not name its files:\n%s", Script(f.Change))
	}
	_, err := Prepare(t.Context(), root, Rebinding{Address: vmAddress, From: oldID, To: newID})
	f.fails(err, "added.tf lacks the edit")
	f.write("added.tf", "added")
	_, err = Edit(t.Context(), root, f.Steps)
	f.fails(err, "main.tf lacks the edit")
	f.expect("oldadded", oldID)
	f.write("main.tf", "new\nby hand")
	_, err = Edit(t.Context(), root, f.Steps)
	f.must(err)
	f.expect("new\nby handadded", newID)
}
