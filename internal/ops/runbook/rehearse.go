package runbook

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
)

// rehearse has adopt look at the cloud as the move would leave it, so that no
// VM is stopped for a move that could not be adopted.
func (m *mover) rehearse() {
	in := m.Analysis.Input()
	in.Cloud = m.simulate()
	in.Targets, in.Matches = nil, map[addr.Instance]string{}
	bindings := map[addr.Instance]drift.Binding{}
	for _, f := range m.followers {
		target, _ := addr.ParseTarget(f.Addr.String()) // An address is a target.
		in.Targets, in.Matches[f.Addr], bindings[f.Addr] = append(in.Targets, target), f.to, drift.Binding{ID: f.to, FormerID: f.ID}
	}
	moved := drift.Analyse(in)
	for _, problem := range moved.Problems {
		m.refuse(problem.Code, "adopt could not follow the move: "+problem.Summary, "move the VM by hand")
	}
	plan := repair.Make(moved, repair.Options{Others: m.Others})
	for _, refusal := range plan.Refusals {
		var advice []diag.Advice
		for _, item := range refusal.Advice {
			advice = append(advice, diag.Advice{Text: item.Text})
		}
		m.refuseAt(refusal.Addr, refusal.Code, "adopt could not follow the move: "+refusal.Summary, advice...)
	}
	if len(m.refusals) > 0 {
		return
	}
	in.Targets, in.Matches = nil, nil
	in.Assuming = &drift.Assumption{Bindings: bindings, Earlier: moved, Adopts: func(address addr.Instance, d *drift.Difference) bool {
		return bindings[address].ID != "" && d.Origin == drift.Outside
	}}
	m.checkDependants(drift.Analyse(in))
}

// checkDependants tells of the resources that refer to what the move changes.
func (m *mover) checkDependants(after *drift.Analysis) {
	for _, instance := range after.Evaluation.Instances {
		before, resource := m.Analysis.Evaluation.Instance(instance.Addr), after.Resource(instance.Addr)
		switch {
		case instance.Addr.Data || before == nil || (resource != nil && m.follows(resource)):
		case maps.EqualFunc(before.Args, instance.Args, cty.Value.RawEquals):
		case resource != nil && resource.Action == schema.None:
		case resource != nil && resource.Action.Destroys() && resource.Type.AtRisk != nil:
			m.refuseAt(instance.Addr, diag.SideEffect, "it refers to something that the move changes, and the next apply would replace it",
				diag.Advice{Text: "put that argument in its ignore_changes first"})
		default:
			m.warn(diag.KnockOn, "%s refers to something that the move changes. It needs a terraform apply afterwards.", instance.Addr)
		}
	}
}

// simulate is the cloud with the snapshots, the disks and the VM that the move would make.
func (m *mover) simulate() *cloud.Index {
	var made cloud.Update
	relink := func(text string) string {
		if to, moves := m.moved[cloud.Relative(text)]; moves {
			return cloud.Link(to)
		}
		switch cloud.ParseID(text).Collection {
		case "resourcePolicies", "machineTypes", "diskTypes":
			return cloud.Link(m.relocated(text))
		}
		return text
	}
	add := func(id string, api value.Value) {
		api = api.With("id", value.String(api.Attr("id").Text()+"0")).With("zone", value.String(m.Zone))
		made.Objects = append(made.Objects, cloud.Encoded{Collection: cloud.CollectionOf(id), ID: id, JSON: api.JSON()})
	}
	vm := m.vm.With("networkInterfaces", m.simulatedInterfaces())
	for i, d := range m.disks {
		add(m.snapshotOf(i), value.Null.With("sourceDisk", value.String(cloud.Link(d.id))))
		copied := d.api.MapStrings(relink).With("sourceSnapshot", value.String(cloud.Link(m.snapshotOf(i))))
		add(d.to, copied.With("sourceImage", value.Null).With("sourceDisk", value.Null).With("sourceInstantSnapshot", value.Null))
	}
	add(m.to, vm.MapStrings(relink))
	return m.cloud.With(made)
}

func (m *mover) simulatedInterfaces() value.Value {
	// The addresses are from the range that is reserved for examples.
	const internal, external = "192.0.2.1", "192.0.2.2"
	var nics []value.Value
	for _, nic := range m.vm.Attr("networkInterfaces").Items() {
		simulated := nic.With("subnetwork", value.String(m.subnetFor(nic)))
		if !m.keepsInternal(nic) {
			simulated = simulated.With("networkIP", value.String(internal))
		}
		if access := nic.Get("accessConfigs.0"); !access.Attr("natIP").IsEmpty() && !m.isStatic(access) {
			simulated = simulated.With("accessConfigs", value.List(access.With("natIP", value.String(external))))
		}
		nics = append(nics, simulated)
	}
	return value.List(nics...)
}
