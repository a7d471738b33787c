package funcs

import (
	"reflect"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

const (
	// Smaller collections are cheaper to walk again than to remember.
	memoMinElements = 32
	memoMaxEntries  = 256
)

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

// memoize makes compute run once for each large, unmarked collection.
func memoize[T any](compute func(cty.Value) (T, error)) func(cty.Value) (T, error) {
	type entry struct {
		input  cty.Value // held so that no other value can take its address
		result T
	}
	var seen cache[identity, entry]
	return func(value cty.Value) (T, error) {
		id, ok := identify(value)
		if !ok {
			return compute(value)
		}
		found, err := seen.get(id, func() (entry, error) {
			result, err := compute(value)
			return entry{value, result}, err
		})
		return found.result, err
	}
}

// identity names a collection by its storage, which cty never changes.
type identity struct {
	address uintptr
	length  int
	typed   bool // a list or map, rather than a tuple or object
}

// identify looks at cty's private fields, since any comparison that cty offers
// walks the whole value. Should they change, results stay right and only the
// test of scale fails.
func identify(value cty.Value) (identity, bool) {
	storage := reflect.ValueOf(value).FieldByName("v")
	if storage.Kind() != reflect.Interface {
		return identity{}, false
	}
	storage = storage.Elem()
	if storage.Kind() == reflect.Struct && value.Type().IsSetType() {
		storage = storage.FieldByName("vals")
	}
	if kind := storage.Kind(); kind != reflect.Map && kind != reflect.Slice || storage.Len() < memoMinElements {
		return identity{}, false
	}
	return identity{storage.Pointer(), storage.Len(), value.Type().IsCollectionType()}, true
}
