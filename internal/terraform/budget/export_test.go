package budget

import (
	"math"
	"testing"
)

// Shrink divides the budget for one test, so that running out takes no time.
func Shrink(t *testing.T, by int64) {
	whole := base
	t.Cleanup(func() { base = whole })
	base = share{steps: whole.steps / by, size: whole.size / by, instances: whole.instances / by}
}

// KeepNothing has every part of an expression run each time, as if it read the names of all loops around it.
func KeepNothing(t *testing.T) {
	usual := runsBeforeKeeping
	t.Cleanup(func() { runsBeforeKeeping = usual })
	runsBeforeKeeping = math.MaxInt
}
