package value

import (
	"sync"
	"weak"

	"gcedrift/internal/model/packed"
)

// Recall decodes one document for all who ask until the next garbage collection.
// That saves most decoding, and holds no memory that the collector could free.
// It is safe for concurrent use.
type Recall struct {
	mu   sync.Mutex
	last weak.Pointer[Value]
}

// Decode must be given the same, valid JSON each time.
func (r *Recall) Decode(json packed.Text) Value {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.last.Value(); last != nil {
		return *last
	}
	decoded := unpack(json)
	r.last = weak.Make(&decoded)
	return decoded
}
