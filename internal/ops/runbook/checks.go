package runbook

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

const settleFirst = "settle that first, with gcedrift adopt or gcedrift revert; or " + drift.ApplyLast

func (m *mover) checkPresent() bool {
	switch status := m.vm.Attr("status").Text(); status {
	case "RUNNING", "TERMINATED":
	case "":
		m.refuse(diag.PlanNotEmpty, "the VM is not at "+m.from,
			"if a move is under way, run its script again; otherwise gcedrift scan says where it is")
	default:
		m.refuse(diag.InTransition, "the VM is "+status, "bring it to RUNNING or TERMINATED first")
	}
	return len(m.refusals) == 0
}

// findFollowers lists the VM, its disks and the attachments that go with them.
func (m *mover) findFollowers() {
	moved := func(id string) string {
		if to, moves := m.moved[id]; moves {
			return to
		}
		return id
	}
	for _, s := range m.Analysis.Resources {
		to := moved(s.ID)
		if part := s.Type.Part; part != nil && s.Type.Role.Joins() && s.ID != "" {
			to = part.Follow(s.ID, s.State().Or(s.Config()), moved)
		}
		if to != s.ID {
			m.followers = append(m.followers, follower{s, to})
		}
	}
}

func (m *mover) follows(s *drift.Resource) bool {
	return slices.ContainsFunc(m.followers, func(f follower) bool { return f.Addr == s.Addr })
}

// checkDrift wants an empty plan before the move, or there can be none after it.
func (m *mover) checkDrift() {
	for _, f := range m.Analysis.Findings {
		if m.follows(f.Resource) && (f.NeedsAttention() || f.Action != schema.None) {
			m.refuseAt(f.Addr, diag.PlanNotEmpty, "the plan is not empty before the move: "+f.Summary, diag.Advice{Text: settleFirst})
		}
	}
}

func (m *mover) checkSurroundings() {
	for _, from := range slices.Sorted(maps.Keys(m.moved)) {
		if m.cloud.Has(m.moved[from]) {
			m.refuse(diag.NameTaken, m.moved[from]+" exists already",
				"if a move is under way, run its script again; otherwise delete or rename what is in the way")
		}
		if held := m.Analysis.Input().OwnedElsewhere; held != nil && held(from) {
			m.refuse(diag.HeldTwice, from+" is held by another state, which the move would leave behind", "detach it first")
		}
		m.checkBindings(from)
	}
	m.checkGroups()
	if !m.vm.Get("disks.0.boot").True() {
		m.refuse(diag.BrokenObject, "the VM has no boot disk", settleFirst)
	}
	project := m.cloud.Get("projects/" + cloud.ParseID(m.from).Project)
	dns := metadataValue(m.vm.Attr("metadata"), "VmDnsSetting").Or(metadataValue(project.Attr("commonInstanceMetadata"), "VmDnsSetting")).
		Or(project.Attr("vmDnsSetting"))
	if setting := strings.ToLower(dns.Text()); strings.HasPrefix(setting, "global") || setting == "zonalpreferred" {
		m.deleteFirst = "with global DNS names, two VMs of a project cannot share a name"
	}
}

func metadataValue(metadata value.Value, key string) value.Value {
	for _, item := range metadata.Attr("items").Items() {
		if item.Attr("key").Text() == key {
			return item.Attr("value")
		}
	}
	return value.Null
}

func (m *mover) checkGroups() {
	if strings.Contains(metadataValue(m.vm.Attr("metadata"), "created-by").Text(), "/instanceGroupManagers/") {
		m.refuse(diag.CannotMove, "the VM belongs to a managed instance group", "change the group's zones instead")
		return
	}
	vm := cloud.ParseID(m.from)
	for _, id := range m.cloud.IDs("instanceGroups") {
		if group := cloud.ParseID(id); group.Project != vm.Project || group.Place != vm.Place {
			continue
		}
		if slices.Contains(m.cloud.In(cloud.GroupMembers, id).Attr("instances").MapStrings(cloud.Relative).Texts(), m.from) {
			m.refuse(diag.CannotMove, "the VM is in instance group "+cloud.Name(id)+", which is zonal and cannot move",
				"take it out of the group first")
		}
	}
}

// checkBindings finds Google resources that are tied to an object and that
// adopt does not know, such as IAM bindings and target pools.
func (m *mover) checkBindings(id string) {
	for _, entry := range m.Analysis.Input().State {
		// Of the parts of objects, the script makes only attachments anew.
		resource := m.Analysis.Resource(entry.Addr)
		staysBehind := resource == nil || (resource.Type.Part != nil && !resource.Type.Role.Joins() && resource.Type.Collection != cloud.Project)
		isForeign := strings.HasPrefix(entry.Addr.Type, "google_") && !entry.Addr.Data && staysBehind
		if isForeign && (bytes.Contains(entry.JSON.Bytes(), []byte(id+`"`)) || bytes.Contains(entry.JSON.Bytes(), []byte(id+"/"))) {
			m.refuseAt(entry.Addr, diag.InUse, "it is tied to "+id+", and the runbook cannot take it along", diag.Advice{
				Text: "remove it for the move, and add it again afterwards",
			})
		}
	}
}
