package main

import (
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryBudget leaves room below 1 GiB for the program's own code.
const memoryBudget = 900 << 20

// limitMemory has the collector work harder near the budget, where it would
// otherwise let the heap double. An estate that cannot fit gets the limit
// lifted, since the collector would then run without rest.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(memoryBudget)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for range time.Tick(time.Second) {
			if metrics.Read(live); live[0].Value.Uint64() > memoryBudget {
				debug.SetMemoryLimit(math.MaxInt64)
				return
			}
		}
	}()
}
