package gcesim

import (
	"slices"
	"testing"
	"time"
)

func TestEachChangeOfStatusHasItsOwnTimestamp(t *testing.T) {
	s := withVM(t)
	before := do(t, s, "GET", zoneA+"instances/web", "")
	if !before.has("lastStartTimestamp") || before.has("lastStopTimestamp") || before.has("lastSuspendedTimestamp") {
		t.Errorf("a new VM has only started: %v", before)
	}
	for _, step := range []struct{ verb, moves string }{
		{"start", ""}, {"suspend", "lastSuspendedTimestamp"}, {"resume", "lastStartTimestamp"},
		{"stop", "lastStopTimestamp"}, {"stop", ""}, {"start", "lastStartTimestamp"},
	} {
		time.Sleep(2 * time.Millisecond)
		do(t, s, "POST", zoneA+"instances/web/"+step.verb, "")
		after := do(t, s, "GET", zoneA+"instances/web", "")
		moved := slices.DeleteFunc([]string{"lastStartTimestamp", "lastStopTimestamp", "lastSuspendedTimestamp"}, func(stamp string) bool {
			return before.str(stamp) == after.str(stamp)
		})
		if got := append(moved, "")[0]; got != step.moves || len(moved) > 1 {
			t.Errorf("%s moved %v, want %q", step.verb, moved, step.moves)
		}
		before = after
	}
}
