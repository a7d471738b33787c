package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// memoryBudget leaves room below 0.4 GiB for the program's own code.
	memoryBudget = 350 << 20
	// leastGrowth is the percentage by which any heap may grow between two
	// collections. It keeps the collector's work in proportion to the program's.
	leastGrowth = 35
)

// limitMemory has the collector work harder near the budget, where it would
// otherwise let the heap double. An estate that cannot fit gets what it needs.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		paceCollector()
	}
}

// paceCollector sets how far the heap may grow, now and after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growth(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

func growth(live int64) (percent int) {
	return int(min(max(100*(memoryBudget-live)/max(live, 1), leastGrowth), 100))
}
