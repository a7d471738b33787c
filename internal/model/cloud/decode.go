package cloud

import (
	"sync/atomic"

	"gcedrift/internal/model/packed"
	"gcedrift/internal/model/value"
)

// An object that is large and often asked for stays decoded: a disk that many
// VMs hold lists them all, and each of them asks for it. One that is only
// large, as a VM with a long script is, would fill the memory.
const (
	largeObject = 16 << 10
	oftenAsked  = 16
)

// stored is an object as JSON that was valid when it was listed.
type stored struct {
	json    packed.Text
	isLarge bool
	recall  value.Recall
	asked   atomic.Int32
	kept    atomic.Pointer[value.Value]
}

func (s *stored) decode() value.Value {
	if kept := s.kept.Load(); kept != nil {
		return *kept
	}
	object := s.recall.Decode(s.json)
	if s.isLarge && s.asked.Add(1) >= oftenAsked {
		s.kept.Store(new(object))
	}
	return object
}
