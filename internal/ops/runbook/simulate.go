package runbook

import (
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
)

// outcome gathers the objects that the steps would make or change.
type outcome struct {
	*planner
	cloud.Update
}

func (o *outcome) put(id string, api value.Value) { o.putIn(cloud.CollectionOf(id), id, api) }

func (o *outcome) putIn(collection, id string, api value.Value) {
	o.Objects = append(o.Objects, cloud.Encoded{Collection: collection, ID: id, JSON: api.JSON()})
}

// putCopy gives an object the name, the place and the new numeric id that its copy has.
func (o *outcome) putCopy(id string, api value.Value) {
	place, field := cloud.ParseID(id), "zone"
	if place.Scope == "regions" {
		field = "region"
	}
	api = api.With("zone", value.Null).With("region", value.Null).With(field, value.String(place.Place))
	o.put(id, api.With("id", value.String(api.Attr("id").Text()+"0")).With("name", value.String(place.Name)))
}

// relink leads a link to the copy, if it has one.
func (o *outcome) relink(text string) string {
	if to, moves := o.moved[cloud.Relative(text)]; moves {
		return cloud.Link(to)
	}
	return text
}

func (o *outcome) copyDisk(d disk, relink func(string) string) {
	o.put(d.Snapshot, value.Null.With("sourceDisk", value.String(cloud.Link(d.From))).With("sourceDiskId", d.api.Attr("id")))
	copied := d.wanted.MapStrings(relink).With("sourceSnapshot", value.String(cloud.Link(d.Snapshot)))
	for _, origin := range []string{"sourceImage", "sourceDisk", "sourceInstantSnapshot"} {
		copied = copied.With(origin, value.Null).With(origin+"Id", value.Null)
	}
	o.putCopy(d.To, copied.With("sourceSnapshotId", value.Null))
}

// simulate is the cloud as the move would leave it for the adoption.
func (g *migration) simulate() *cloud.Index {
	o := &outcome{planner: g.planner}
	for _, m := range g.movers {
		relink := func(text string) string {
			switch cloud.ParseID(text).Collection {
			case "resourcePolicies", "machineTypes", "diskTypes":
				return cloud.Link(m.relocated(text))
			}
			return o.relink(text)
		}
		for _, d := range m.disks {
			o.copyDisk(d, relink)
		}
		if m.hasVM() {
			o.putCopy(m.to, m.vm.With("networkInterfaces", m.simulatedInterfaces()).MapStrings(relink))
		}
	}
	for _, group := range g.groups {
		o.putCopy(group.To, group.api.MapStrings(o.relink))
		o.putIn(cloud.GroupMembers, group.To, g.cloud.In(cloud.GroupMembers, group.From).MapStrings(o.relink))
		o.putIn(cloud.GroupMembers, group.From, value.Null.With("instances", value.List()))
	}
	for _, balancer := range g.balancers() {
		o.put(balancer, g.cloud.Get(balancer).MapStrings(o.relink))
	}
	return g.cloud.With(o.Update)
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

// simulate is the cloud with the copy in the disk's slot.
func (s *swapper) simulate() *cloud.Index {
	o := &outcome{planner: s.planner}
	o.copyDisk(s.disk, o.relink)
	o.put(s.disk.From, s.disk.api.With("users", value.Null))
	if s.vmID != "" {
		o.put(s.vmID, s.vm.MapStrings(o.relink))
	}
	return s.cloud.With(o.Update)
}
