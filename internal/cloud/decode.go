package cloud

import (
	"sync"
	"sync/atomic"

	"gcedrift/internal/value"
)

// largeObject is the size from which an object stays decoded. A disk that many
// VMs hold lists them all, and each of them asks for it.
const largeObject = 16 << 10

// decodedObjects is keyed by the first byte's address, so an object that is added again is decoded again.
var decodedObjects = Derived[*sync.Map]{Build: func(*Index) *sync.Map { return new(sync.Map) }}

// decode takes JSON that was valid when it was listed.
func (x *Index) decode(json []byte) value.Value {
	decode := func() value.Value {
		object, _ := value.FromJSON(json)
		return object
	}
	if len(json) < largeObject {
		return decode()
	}
	// A large object that is asked for only a few times, as a VM with a long script is, would fill the memory.
	entry, _ := decodedObjects.Of(x).LoadOrStore(&json[0], &decodedObject{object: sync.OnceValue(decode)})
	return entry.(*decodedObject).get(decode)
}

const oftenAsked = 16

type decodedObject struct {
	asked  atomic.Int32
	object func() value.Value
}

func (d *decodedObject) get(afresh func() value.Value) value.Value {
	if d.asked.Add(1) < oftenAsked {
		return afresh()
	}
	return d.object()
}
