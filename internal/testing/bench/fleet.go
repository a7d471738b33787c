//go:build unix

package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gcedrift/internal/testing/testbed"
)

var zones = []string{"us-central1-a", "us-central1-b", "us-central1-c", "us-central1-f"}

// member is the number of a VM and its data disk.
type member int

func (m member) name() string     { return fmt.Sprintf("vm-%05d", int(m)) }
func (m member) zone() string     { return zones[int(m)%len(zones)] }
func (m member) vm() string       { return "zones/" + m.zone() + "/instances/" + m.name() }
func (m member) dataDisk() string { return "zones/" + m.zone() + "/disks/" + m.name() + "-data" }

func members(n int) []member {
	all := make([]member, n)
	for i := range all {
		all[i] = member(i)
	}
	return all
}

// fleet is VMs in the simulator, and a root whose state holds them.
type fleet struct {
	*testbed.Bed
	t       testbed.T
	project string
	layout  layout
	members []member
	// entries are the members' objects as the state has them, before any drift.
	entries map[member]entries
	// drifted are the addresses that were changed by hand; knockOn, those that
	// the next apply would change because of them.
	drifted, knockOn []string
}

func newFleet(t testbed.T, size int, layout layout) *fleet {
	return newFleetIn(t, testbed.New(t, testbed.Options{}), testbed.Project, size, layout)
}

func newFleetIn(t testbed.T, bed *testbed.Bed, project string, size int, layout layout) *fleet {
	f := &fleet{Bed: bed, t: t, project: project, layout: layout, members: members(size), entries: map[member]entries{}}
	template := templateOf(t)
	f.call("POST", "regions/"+testbed.Region+"/subnetworks/default/expandIpCidrRange", `{"ipCidrRange": "10.128.0.0/16"}`)
	for _, m := range f.members {
		f.call("POST", "zones/"+m.zone()+"/disks", fmt.Sprintf(`{
			"name": "%s-data", "sizeGb": 10, "type": "pd-balanced", "labels": {"goog-terraform-provisioned": "true"}
		}`, m.name()))
		f.createVM(m, m.zone(), `"initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}`)
		f.entries[m] = template.stamp(f, m)
	}
	f.writeRoot(f.Bed, f.members)
	return f
}

// call takes a path within the fleet's project.
func (f *fleet) call(method, path, body string) map[string]any {
	return f.API(method, "projects/"+f.project+"/"+path, body)
}

func (f *fleet) createVM(m member, zone, bootDisk string) {
	f.call("POST", "zones/"+zone+"/instances", fmt.Sprintf(`{
		"name": %[1]q, "machineType": "e2-small", "tags": {"items": ["fleet"]},
		"labels": {"team": "web", "goog-terraform-provisioned": "true"},
		"networkInterfaces": [{"network": "global/networks/default"}],
		"disks": [{"boot": true, "autoDelete": true, %[3]s}, {"source": "zones/%[2]s/disks/%[1]s-data", "deviceName": "data"}]
	}`, m.name(), zone, bootDisk))
}

func (f *fleet) writeRoot(root *testbed.Bed, members []member) {
	template := templateOf(f.t)
	for name, text := range template.files {
		root.Write(map[string]string{name: strings.ReplaceAll(text, testbed.Project, f.project)})
	}
	root.Write(f.layout.files(members))
	root.Write(map[string]string{"terraform.tfstate": template.state(f, members)})
}

func (f *fleet) vmAddress(m member) string {
	return "google_compute_instance.vm" + f.layout.suffix(m)
}

func (f *fleet) diskAddress(m member) string {
	return "google_compute_disk.data" + f.layout.suffix(m)
}

// change is something done by hand. It returns the addresses that it affects.
type change func(*fleet, member) []string

var inPlace = []change{(*fleet).growDisk, (*fleet).resize, (*fleet).relabel}

// drift changes one member in twenty, in every zone, taking the changes in turn.
func (f *fleet) drift(changes ...change) *fleet {
	for i := range len(f.members) / 20 {
		f.drifted = append(f.drifted, changes[i%len(changes)](f, f.members[20*i+i%len(zones)])...)
	}
	slices.Sort(f.drifted)
	return f
}

// driftAll makes one change to every member.
func (f *fleet) driftAll(change change) *fleet {
	for _, m := range f.members {
		f.drifted = append(f.drifted, change(f, m)...)
	}
	slices.Sort(f.drifted)
	return f
}

func (f *fleet) growDisk(m member) []string {
	f.call("POST", m.dataDisk()+"/resize", fmt.Sprintf(`{"sizeGb": %d}`, 20+m))
	f.knockOn = append(f.knockOn, f.vmAddress(m)) // Its disk would be replaced.
	return []string{f.diskAddress(m)}
}

func (f *fleet) resize(m member) []string {
	f.call("POST", m.vm()+"/stop", "")
	f.call("POST", m.vm()+"/setMachineType", `{"machineType": "e2-standard-4"}`)
	f.call("POST", m.vm()+"/start", "")
	return []string{f.vmAddress(m)}
}

func (f *fleet) relabel(m member) []string {
	f.call("POST", m.vm()+"/setLabels", `{"labels": {"team": "data", "goog-terraform-provisioned": "true"}}`)
	return []string{f.vmAddress(m)}
}

// move rebuilds a VM and its disks from snapshots, in the next zone.
func (f *fleet) move(m member) []string {
	zone := (m + 1).zone()
	for _, name := range []string{m.name(), m.name() + "-data"} {
		disk := "zones/" + m.zone() + "/disks/" + name
		f.call("POST", disk+"/createSnapshot", fmt.Sprintf(`{"name": %q}`, name))
		f.call("POST", "zones/"+zone+"/disks", fmt.Sprintf(`{
			"name": %[1]q, "type": "pd-balanced", "sourceSnapshot": "global/snapshots/%[1]s",
			"labels": {"goog-terraform-provisioned": "true"}
		}`, name))
	}
	f.call("DELETE", m.vm(), "")
	f.call("DELETE", m.dataDisk(), "")
	f.createVM(m, zone, fmt.Sprintf(`"source": "zones/%s/disks/%s"`, zone, m.name()))
	return []string{f.diskAddress(m), f.vmAddress(m)}
}

// affected are the addresses that a scan must report.
func (f *fleet) affected() []string {
	return slices.Sorted(slices.Values(slices.Concat(f.drifted, f.knockOn)))
}

func (f *fleet) slowed() *fleet {
	f.Sim.SetLatency(100*time.Millisecond, 500*time.Microsecond)
	return f
}
