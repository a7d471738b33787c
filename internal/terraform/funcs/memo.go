package funcs

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

const memoMaxEntries = 256

// cache remembers a bounded number of successful results.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]V
}

func (c *cache[K, V]) get(key K, compute func() (V, error)) (V, error) {
	c.mu.Lock()
	result, ok := c.results[key]
	c.mu.Unlock()
	if ok {
		return result, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.results == nil || len(c.results) >= memoMaxEntries {
		c.results = map[K]V{}
	}
	c.results[key] = result
	return result, nil
}

// memoize makes compute run, and be paid for, once for each large, unmarked collection.
func memoize[T any](b *budget.Budget, compute func(cty.Value) (T, error)) func(cty.Value) (T, error) {
	type entry struct {
		input  cty.Value // held so that no other value can take its address
		result T
	}
	var seen cache[budget.Identity, entry]
	return func(value cty.Value) (T, error) {
		id, ok := budget.Identify(value)
		if !ok {
			b.Walk(value)
			return compute(value)
		}
		found, err := seen.get(id, func() (entry, error) {
			b.Walk(value)
			result, err := compute(value)
			return entry{value, result}, err
		})
		return found.result, err
	}
}
