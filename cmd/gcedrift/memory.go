package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two collections, the heap may grow by ampleGrowth or by half, whichever is more. Above
// largeHeap the share falls, as far as leastGrowth percent. A share keeps the collector's work in proportion to the program's.
const (
	ampleGrowth = 100 << 20
	largeHeap   = 1 << 30
	leastGrowth = 25
)

// limitMemory keeps a large heap from doubling, as Go would let it.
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
	room := max(ampleGrowth, min(live, largeHeap)/2)
	return int(min(max(100*room/max(live, 1), leastGrowth), 100))
}
