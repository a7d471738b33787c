package survey

import (
	"bytes"
	"slices"

	"gcedrift/gcpclient"
	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/resource/gce"
)

// operationsByTarget gives the types of the operations on each numeric id.
var operationsByTarget = cloud.Derived[map[string][]string]{Build: func(live *cloud.Index) map[string][]string {
	types := map[string][]string{}
	for _, id := range live.IDs(cloud.Operations) {
		operation := live.In(cloud.Operations, id)
		target := operation.Attr("targetId").Text()
		types[target] = append(types[target], operation.Attr("operationType").Text())
	}
	return types
}}

var deletesOrigin = cloud.Derived[bool]{Build: func(live *cloud.Index) bool {
	return slices.ContainsFunc(live.IDs(cloud.Operations), func(id string) bool {
		operation := live.In(cloud.Operations, id)
		collection := cloud.CollectionOf(operation.Attr("targetLink").Text())
		return operation.Attr("operationType").Text() == "delete" && (collection == "images" || collection == "snapshots")
	})
}}

// unexplained goes by a snapshot's operations, where it has no record of the state.
func (s *source) unexplained(root *Root, resources []*drift.Resource) string {
	moved := map[*drift.Resource]bool{}
	for _, f := range root.Analysis.Findings {
		moved[f.Resource] = f.Match != nil || f.MayHaveMoved || f.Kind == drift.Conflict
	}
	operations := operationsByTarget.Of(s.index)
	return firstReason(resources, func(resource *drift.Resource) string {
		if moved[resource] || resource.Type.Part != nil || !root.Analysis.IsTargeted(resource.Addr) {
			return ""
		}
		// Both reasons rest on operations.
		if len(operations) == 0 && !s.hasOperations(resource.ID) {
			return ""
		}
		state, object := resource.State(), resource.Object()
		number, isDated := state.Attr(resource.Type.NumericID).Text(), !gce.RecordedCreation(state).IsZero()
		switch isRecorded := gce.IsRecorded(resource.Type, state, object); {
		case !isRecorded && !isDated && number != "" && operations[number] == nil && s.hasOperations(resource.ID):
			return "nothing shows that it existed by then"
		case isRecorded && (isDated || number != "") && s.isAsCreated(object, operations) && !resource.IsAsRecorded():
			return "it was still as created then, and the state has it changed"
		}
		return ""
	})
}

// isAsCreated holds for a VM, disk or firewall rule whose only operation is the
// one that made it. Other objects can change without an operation of their own.
func (s *source) isAsCreated(object cloud.Object, operations map[string][]string) bool {
	// Deleting an image or a snapshot may clear a disk's link to it.
	if deletesOrigin.Of(s.index) || !slices.Contains([]string{"instances", "disks", "firewalls"}, cloud.CollectionOf(object.ID)) ||
		!slices.Equal(operations[object.API.Attr("id").Text()], []string{"insert"}) {
		return false
	}
	// A VM's entry describes its boot disk too. A digest may differ where its text would not.
	parts := []cloud.Object{object}
	for _, id := range gce.OwnDisks(object) {
		parts = append(parts, cloud.Object{ID: id, API: s.index.Get(id)})
	}
	return !slices.ContainsFunc(parts, func(part cloud.Object) bool {
		return slices.ContainsFunc(operations[part.API.Attr("id").Text()], func(kind string) bool { return kind != "insert" }) ||
			bytes.Contains(part.API.JSON(), []byte(secret.DigestPrefix))
	})
}

func (s *source) hasOperations(id string) bool {
	return slices.Contains(s.snapshot.Read, gcpclient.Scope{Project: cloud.ProjectOf(id), Collection: cloud.Operations})
}
