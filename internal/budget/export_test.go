package budget

import "testing"

// Shrink divides the budget for one test, so that running out takes no time.
func Shrink(t *testing.T, by int64) {
	whole := base
	t.Cleanup(func() { base = whole })
	base = share{steps: whole.steps / by, size: whole.size / by, instances: whole.instances / by}
}
