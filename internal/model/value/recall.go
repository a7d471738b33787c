package value

import (
	"sync"
	"weak"

	"gcedrift/internal/model/packed"
)

// Recall decodes one document for all who ask, for as long as anyone holds the result
// or the collector has not run. It holds no memory that the collector could free.
// It is safe for concurrent use.
type Recall struct {
	mu sync.Mutex
	// One of these is set. Nobody holds the second, so it lasts only until a collection.
	record weak.Pointer[record]
	other  weak.Pointer[Value]
}

// Decode must be given the same, valid JSON each time.
func (r *Recall) Decode(json packed.Text) Value {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.record.Value(); last != nil {
		return Value{last}
	}
	if last := r.other.Value(); last != nil {
		return *last
	}
	decoded := unpack(json)
	if made, isRecord := decoded.data.(*record); isRecord && decoded.Len() > 0 {
		r.record = weak.Make(made)
	} else {
		r.other = weak.Make(new(decoded))
	}
	return decoded
}
