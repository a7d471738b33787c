// Package parallel spreads work on the items of a list over the cores.
package parallel

import (
	"runtime"
	"sync"
)

// Map returns what convert makes of each item, in the items' order.
func Map[Item, Result any](items []Item, convert func(Item) Result) []Result {
	results := make([]Result, len(items))
	workers := min(runtime.GOMAXPROCS(0), len(items))
	var working sync.WaitGroup
	for worker := range workers {
		working.Go(func() {
			for i := worker; i < len(items); i += workers {
				results[i] = convert(items[i])
			}
		})
	}
	working.Wait()
	return results
}
