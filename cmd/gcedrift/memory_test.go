package main

import "testing"

func TestALargeHeapGrowsLessButAlwaysInProportion(t *testing.T) {
	for live, want := range map[int64]int{
		0: 100, ampleGrowth: 100, 2 * ampleGrowth: 50, largeHeap: 50, 3 * largeHeap / 2: 33, 10 * largeHeap: leastGrowth,
	} {
		if got := growth(live); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", live>>20, got, want)
		}
	}
}
