package survey

import (
	"sync"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/eval"
)

// mostHeld is how many entries, or objects of a collection, may stay decoded
// for a whole survey. More would fill the memory, and are decoded when needed.
const mostHeld = 3000

// ahead does part of the comparison's work on a core that would otherwise wait.
type ahead struct {
	work             sync.WaitGroup
	entries, objects []value.Value
}

// prepareRoots is for the time that the cloud takes to answer.
func (a *ahead) prepareRoots(roots []*Root) {
	a.work.Go(func() {
		for _, root := range roots {
			root.input.Variables = eval.Variables(root.Config)
			if len(a.entries)+len(root.input.State) <= mostHeld {
				for _, entry := range root.input.State {
					a.entries = append(a.entries, entry.Attributes())
				}
			}
		}
	})
}

// prepareObjects is for the time of the evaluation, which runs on one core.
func (a *ahead) prepareObjects(index *cloud.Index) {
	a.work.Go(func() {
		for _, collection := range []string{"instances", "disks"} {
			if ids := index.IDs(collection); len(ids) <= mostHeld {
				for _, id := range ids {
					a.objects = append(a.objects, index.In(collection, id))
				}
			}
		}
	})
}

// release lets go of what was decoded.
func (a *ahead) release() {
	a.work.Wait()
	a.entries, a.objects = nil, nil
}
