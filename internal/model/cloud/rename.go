package cloud

import (
	"bytes"
	"maps"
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
	renamed := &Index{}
	add := func(collection, id string, json []byte) {
		// These follow a VM, whereas a route keeps the name that it was given.
		follows := collection == "instances" || collection == "disks" || collection == "addresses" || collection == GroupMembers
		if follows && bytes.Contains(json, []byte("/instances/")) {
			json = []byte(links.Replace(string(json)))
		}
		if to, isRenamed := ids[id]; isRenamed && collection == "instances" {
			vm, _ := value.FromJSON(json) // It was valid JSON when it was listed.
			id, json = to, vm.With("name", value.String(Name(to))).JSON()
		}
		renamed.Add(collection, id, json)
	}
	renamed.Lookup = func(collection, id string) {
		if object := x.In(collection, id); !object.IsNull() {
			add(collection, id, object.JSON())
		}
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	renamed.read, renamed.gaps = maps.Clone(x.read), maps.Clone(x.gaps)
	renamed.incomplete, renamed.projects = maps.Clone(x.incomplete), maps.Clone(x.projects)
	for collection, objects := range x.objects {
		for id, object := range objects {
			add(collection, id, object.json)
		}
	}
	return renamed
}
