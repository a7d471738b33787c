package repair

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/drift"
	"gcedrift/internal/testing/given"
)

type texts = map[string]string

// outcome lists the lines that a plan takes out and puts in, its steps, and the addresses that it refuses.
func outcome(plan *Plan) string {
	var parts []string
	only := func(sign string, in, other []byte) {
		for _, line := range linesOf(in) {
			if !slices.Contains(linesOf(other), line) {
				parts = append(parts, sign+line)
			}
		}
	}
	for _, file := range plan.Files {
		only("-", file.Before, file.After)
		only("+", file.After, file.Before)
	}
	for _, step := range plan.Steps {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(step.Kind, " ", step.Address, " ", step.To)))
	}
	for _, refusal := range plan.Refusals {
		parts = append(parts, "refused "+refusal.Addr.String())
	}
	return given.Short(strings.Join(parts, "; "))
}

func linesOf(file []byte) (lines []string) {
	for line := range strings.Lines(string(file)) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func disk(name string, arguments ...string) string {
	return fmt.Sprintf("resource \"google_compute_disk\" %q {\n  name = %[1]q\n  %s\n}\n", name, strings.Join(arguments, "\n  "))
}

const recorded = `"type": "pd-standard", "size": 10`

func listed(gb int) string { return fmt.Sprintf(`"type": "pd-standard", "sizeGb": "%d"`, gb) }

func TestWhatAnAdoptionDoes(t *testing.T) {
	const shared = "locals {\n  gb = 10\n}\n"
	one, two := texts{"disk.a": recorded}, texts{"disk.a": recorded, "disk.b": recorded}
	sized := func(configured, live int) given.Root {
		return given.Root{Config: disk("a", fmt.Sprint("size = ", configured)), State: one, Live: texts{"A/disks/a": listed(live)}}
	}
	sharing := func(a, b int) given.Root {
		return given.Root{
			Config: shared + disk("a", "size = local.gb") + disk("b", "size = local.gb"),
			State:  two, Live: texts{"A/disks/a": listed(a), "A/disks/b": listed(b)},
		}
	}
	moved := given.Root{Config: disk("a", `zone = "us-central1-a"`), State: one, Live: texts{
		"G/snapshots/s": `"sourceDisk": "A/disks/a"`, "B/disks/a": listed(10) + `, "sourceSnapshot": "G/snapshots/s"`,
	}}
	const rezoned = `-zone = "us-central1-a"; +zone = "us-central1-b"; +lifecycle {; +ignore_changes = [snapshot, image]; `
	uncertain := moved
	uncertain.Unread = "us-east1-b"
	deleted := given.Root{Config: disk("a", "size = 10") + disk("b"), State: two, Live: texts{"A/disks/b": listed(10)}}
	oneOfTwo := given.Root{Config: disk("a", "size = 10") + disk("b"), State: two, Live: texts{"A/disks/a": listed(20)}}
	for name, test := range map[string]struct {
		root    given.Root
		options Options
		want    string
	}{
		"no drift":                      {root: sized(10, 10)},
		"drift is written down":         {root: sized(10, 20), want: "-size = 10; +size = 20"},
		"an edit is left pending":       {root: sized(30, 10)},
		"unless it is to be taken back": {sized(30, 10), Options{IncludePending: true}, "-size = 30; +size = 10"},
		"a conflict is refused":         {root: sized(30, 20), want: "refused disk.a"},
		"a value that both left":        {root: sharing(20, 20), want: "-gb = 10; +gb = 20"},
		"a value that one left":         {root: sharing(20, 10), want: "+size = 20 # live value in place of local.gb"},
		"a move":                        {root: moved, want: rezoned + "repoint disk.a B/disks/a"},
		"a move, by import":             {moved, Options{Reimport: true}, rezoned + "remove disk.a; import disk.a B/disks/a"},
		"a move with a zone unread":     {root: uncertain, want: "refused disk.a"},
		"a deletion is refused":         {root: deleted, want: "refused disk.a"},
		"unless it is to be removed": {
			deleted, Options{RemoveDeleted: true}, `-resource "disk" "a" {; -name = "a"; -size = 10; remove disk.a`,
		},
		"but not on a snapshot's word":    {deleted, Options{RemoveDeleted: true, FromSnapshot: true}, "refused disk.a"},
		"a refusal leaves the rest fixed": {root: oneOfTwo, want: "-size = 10; +size = 20; refused disk.b"},
		"a declared disk is imported": {
			root: given.Root{Config: disk("a"), Live: texts{"A/disks/a": listed(10)}}, want: "import disk.a A/disks/a",
		},
	} {
		if got := outcome(alone(drift.Analyse(test.root.Input(t)), test.options)); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestAnAnalysisCanBeRepairedTwice(t *testing.T) {
	root := given.Root{Config: disk("a", "size = 10"), State: texts{"disk.a": recorded}, Live: texts{"A/disks/a": listed(20)}}
	scan := drift.Analyse(root.Input(t))
	if first, second := outcome(alone(scan, Options{})), outcome(alone(scan, Options{})); first != second || first == "" {
		t.Errorf("%q, and then %q", first, second)
	}
}

// alone is Make for a root in a folder of its own.
func alone(scan *drift.Analysis, options Options) *Plan {
	options.Others = given.Others(scan)
	return Make(scan, options)
}
