package main

import "testing"

func TestTheHeapGrowsLessNearTheBudgetButAlwaysInProportion(t *testing.T) {
	for live, want := range map[int64]int{
		0: 100, memoryBudget / 2: 100, memoryBudget * 2 / 3: 50, memoryBudget: leastGrowth, 100 * memoryBudget: leastGrowth,
	} {
		if got := growth(live); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", live>>20, got, want)
		}
	}
}
