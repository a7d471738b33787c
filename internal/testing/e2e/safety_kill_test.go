package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"gcedrift/internal/testing/testbed"
)

// docs/contributing/testing.md gives these numbers.
const (
	applyFaultPoints = 8
	undoFaultPoints  = 7
)

const killed = -1

func TestAKilledRunEndsWhole(t *testing.T) {
	t.Parallel()
	s := driftedSite(t, "", nil)
	mortal := filepath.Join(t.TempDir(), "gcedrift")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-tags=faultpoints", "-ldflags=-s -w", "-o", mortal, "./cmd/gcedrift")
	build.Dir = testbed.Repo()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	quick := s.wrapper(skipPlans)
	apply, undo := []string{"adopt", "--apply", "--auto-approve", quick}, []string{"undo", "--auto-approve"}
	killAt := func(point int, args []string) testbed.Result {
		cmd := s.Command(mortal, args...)
		cmd.Env = append(cmd.Env, "GCEDRIFT_KILL_AT="+strconv.Itoa(point))
		return s.Run(cmd)
	}
	// Each case starts from a copy of the directory, as one run left it.
	saved := t.TempDir()
	save := func(name string) { s.Sh(fmt.Sprintf("rm -rf %s; cp -a . %[1]s", filepath.Join(saved, name))).Expect(0) }
	restore := func(name string) {
		s.Sh("find . -mindepth 1 -delete; cp -a " + filepath.Join(saved, name) + "/. .").Expect(0)
	}

	before := s.picture()
	save("before")
	killAt(applyFaultPoints+1, apply).Expect(0)
	s.Plan().ExpectEmpty()
	after := s.picture()
	save("after")

	for point := 1; point <= applyFaultPoints; point++ {
		when := " after a kill at point " + strconv.Itoa(point) + " of apply"
		restore("before")
		killAt(point, apply).Expect(killed)
		save("killed")
		// Before the record is saved there is nothing to undo, and undo says so.
		if result := s.Gcedrift(undo...); point > 2 {
			result.Expect(0)
		} else {
			expectMentions(t, result.Stderr, "nothing to undo")
		}
		s.expect(before, "undo"+when)
		restore("killed")
		s.Gcedrift(apply...).Expect(0)
		s.expect(after, "a rerun"+when)
	}
	for point := 1; point <= undoFaultPoints; point++ {
		restore("after")
		killAt(point, undo).Expect(killed)
		s.Gcedrift(undo...).Expect(0)
		s.expect(before, "undo after a kill at point "+strconv.Itoa(point)+" of undo")
	}
	restore("after")
	killAt(undoFaultPoints+1, undo).Expect(0)
}
