package reconcile

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"gcedrift/internal/fix/rewrite"
)

func diffOf(before, after string) string {
	return unifiedDiff("f", rewrite.File{Before: []byte(before), After: []byte(after)})
}

func TestDiffOfManyEditsShowsOnlyThose(t *testing.T) {
	var before, after strings.Builder
	for i := range 70000 {
		line := fmt.Sprintf("vm%d = 10\n", i)
		if before.WriteString(line); i%100 == 0 {
			line = fmt.Sprintf("vm%d = 20\n", i)
		}
		after.WriteString(line)
	}
	diff := diffOf(before.String(), after.String())
	if removed, added := strings.Count(diff, "\n-vm"), strings.Count(diff, "\n+vm"); removed != 700 || added != 700 {
		t.Errorf("%d lines removed and %d added, want 700 each", removed, added)
	}
}

func TestTheEditsOfALongFileGiveItsNewText(t *testing.T) {
	var before, after strings.Builder
	for i := range longFile / 3 {
		fmt.Fprintf(&before, "vm%d {\n  zone = %d\n}\n", i, i%4)
		if i%50 != 7 {
			fmt.Fprintf(&after, "vm%d {\n  zone = %d\n%s}\n", i, (i+i%9/8)%4, strings.Repeat("  more\n", i%40/39))
		}
	}
	// The second moves a line, which leaves no anchors.
	for _, sides := range [][2]string{{"x\ny\n", "x\ny\n"}, {"x\ny\n", "y\nx\n"}} {
		from, to := sides[0]+before.String()+"z", sides[1]+after.String()
		if got, err := udiff.Apply(from, lineEdits(from, to)); err != nil || got != to {
			t.Errorf("the edits give %.100q (%v)", got, err)
		}
	}
}

func TestDiffAppliesWithGit(t *testing.T) {
	t.Chdir(t.TempDir())
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "}\n", "\n", "é\r\n", "c"}), 1, 30)
	for seed := range 60 {
		before, after := strings.Join(pieces.Example(2*seed), ""), strings.Join(pieces.Example(2*seed+1), "")
		if err := os.WriteFile("f", []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		apply := exec.CommandContext(t.Context(), "git", "apply", "--allow-empty")
		apply.Stdin = strings.NewReader(diffOf(before, after))
		out, err := apply.CombinedOutput()
		if got, _ := os.ReadFile("f"); err != nil || string(got) != after {
			t.Fatalf("%q became %q, want %q (%v %s)\n%s", before, got, after, err, out, diffOf(before, after))
		}
	}
}

func TestHunksStayShortHoweverCloseTheEdits(t *testing.T) {
	hunksFor := func(entry string) (hunks []hunk, lines []string) {
		var before, after strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&before, entry, i, 10)
			fmt.Fprintf(&after, entry, i, 20)
		}
		return hunksOf(diffOf(before.String(), after.String())), strings.Split(before.String(), "\n")
	}
	hunks, lines := hunksFor("vm%d = {\n  size = %d\n}\n")
	edits := 0
	for _, h := range hunks {
		edits += strings.Count(h.text, "\n+  size = 20")
		if body := strings.Split(h.text, "\n"); len(body) > 2*usualHunk || body[1][1:] != lines[h.first-1] || h.header != "--- a/f\n+++ b/f\n" {
			t.Fatalf("the hunk at line %d is\n%s%s", h.first, h.header, h.text)
		}
	}
	if edits != 1000 {
		t.Errorf("the hunks hold %d edits, want 1000", edits)
	}
	if hunks, _ = hunksFor("vm%d = %d\n"); len(hunks) != 1 || hunks[0].text != "@@ -1,1000 +1,1000 @@ too long to repeat here; gcedrift adopt shows it\n" {
		t.Errorf("one block of edits gives %.200v", hunks)
	}
}
