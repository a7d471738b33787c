package cloud

import (
	"bytes"
	"strings"

	"gcedrift/internal/model/value"
)

// WithVMsRenamed is the index as it would be if each of these VMs had the id
// that it maps to. No VM that keeps its name may have one of those ids.
func (x *Index) WithVMsRenamed(ids map[string]string) *Index {
	var pairs []string
	for from, to := range ids {
		pairs = append(pairs, from+`"`, to+`"`)
	}
	links := strings.NewReplacer(pairs...)
	var update Update
	// These follow a VM, whereas a route keeps the name that it was given.
	for _, collection := range []string{"instances", "disks", "addresses", GroupMembers} {
		for _, id := range x.IDs(collection) {
			listed := x.find(collection, id).json.Bytes()
			object := Encoded{collection, id, listed}
			if bytes.Contains(listed, []byte("/instances/")) {
				object.JSON = []byte(links.Replace(string(listed)))
			}
			if to, isRenamed := ids[id]; isRenamed {
				vm, _ := value.FromJSON(object.JSON) // It was valid JSON when it was listed.
				object.ID, object.JSON = to, vm.With("name", value.String(Name(to))).JSON()
				update.Gone = append(update.Gone, id)
			}
			if object.ID != id || !bytes.Equal(object.JSON, listed) {
				update.Objects = append(update.Objects, object)
			}
		}
	}
	// A VM keeps its policy. The API does not know it by its other name.
	for from, to := range ids {
		if policy := x.find(IAMPolicies, from); policy != nil {
			update.Objects = append(update.Objects, Encoded{IAMPolicies, to, policy.json.Bytes()})
		}
	}
	return x.With(update)
}
