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

// layout is a way to configure members.
type layout struct {
	files func([]member) map[string]string
	// key is a member's instance key, as JSON.
	key func(member) string
}

const resources = `
resource "google_compute_disk" "data" {
  REPEAT

  name = "${NAME}-data"
  zone = VM.zone
  type = "pd-balanced"
  size = VM.data_gb
}

resource "google_compute_instance" "vm" {
  REPEAT

  name         = "${NAME}"
  zone         = VM.zone
  machine_type = VM.machine_type
  labels       = VM.labels
  tags         = ["fleet"]

  allow_stopping_for_update = true

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  attached_disk {
    source      = google_compute_disk.data[KEY].id
    device_name = "data"
  }

  network_interface {
    network = "default"
  }
}
`

const typedVariable = `variable "vms" {
  type = map(object({
    zone         = string
    machine_type = string
    data_gb      = number
    labels       = optional(map(string), {})
  }))
}
`

const mapEntry = `  %q = {
    zone         = %q
    machine_type = "e2-small"
    data_gb      = 10
    labels       = { team = "web" }
  }
`

// typedMap gives each member an entry in one tfvars map.
var typedMap = layout{
	key: func(m member) string { return `"` + m.name() + `"` },
	files: func(members []member) map[string]string {
		var entries strings.Builder
		for _, m := range members {
			fmt.Fprintf(&entries, mapEntry, m.name(), m.zone())
		}
		fill := strings.NewReplacer(
			"REPEAT", "for_each = var.vms", `"${NAME}"`, "each.key", "NAME", "each.key", "KEY", "each.key", "VM", "each.value",
		)
		return map[string]string{
			"main.tf":          typedVariable + fill.Replace(resources),
			"terraform.tfvars": "vms = {\n" + entries.String() + "}\n",
		}
	},
}

// counted shares every value, so each adoption needs an exception.
var counted = layout{
	key: func(m member) string { return fmt.Sprint(int(m)) },
	files: func(members []member) map[string]string {
		const name = `format("vm-%05d", count.index)`
		fill := strings.NewReplacer(
			"REPEAT", fmt.Sprint("count = ", len(members)), `"${NAME}"`, name, "NAME", name, "KEY", "count.index",
			"VM.zone", `element(["`+strings.Join(zones, `", "`)+`"], count.index)`,
			"VM.data_gb", "10", "VM.machine_type", `"e2-small"`, "VM.labels", `{ team = "web" }`,
		)
		return map[string]string{"main.tf": fill.Replace(resources[1:])}
	},
}

// fleet is VMs in the simulator, and a root whose state holds them.
type fleet struct {
	*testbed.Bed
	t       testbed.T
	layout  layout
	members []member
	// entries are the members' objects as the state has them, before any drift.
	entries map[member]entries
	// drifted are the addresses that were changed by hand; knockOn, those that
	// the next apply would change because of them.
	drifted, knockOn []string
}

func newFleet(t testbed.T, size int, layout layout) *fleet {
	f := &fleet{Bed: testbed.New(t, testbed.Options{}), t: t, layout: layout, members: members(size), entries: map[member]entries{}}
	template := templateOf(t)
	f.API("POST", "regions/"+testbed.Region+"/subnetworks/default/expandIpCidrRange", `{"ipCidrRange": "10.128.0.0/16"}`)
	for _, m := range f.members {
		f.API("POST", "zones/"+m.zone()+"/disks", fmt.Sprintf(`{
			"name": "%s-data", "sizeGb": 10, "type": "pd-balanced", "labels": {"goog-terraform-provisioned": "true"}
		}`, m.name()))
		f.createVM(m, m.zone(), `"initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}`)
		f.entries[m] = template.stamp(f, m)
	}
	f.writeRoot(f.Bed, f.members)
	return f
}

func (f *fleet) createVM(m member, zone, bootDisk string) {
	f.API("POST", "zones/"+zone+"/instances", fmt.Sprintf(`{
		"name": %[1]q, "machineType": "e2-small", "tags": {"items": ["fleet"]},
		"labels": {"team": "web", "goog-terraform-provisioned": "true"},
		"networkInterfaces": [{"network": "global/networks/default"}],
		"disks": [{"boot": true, "autoDelete": true, %[3]s}, {"source": "zones/%[2]s/disks/%[1]s-data", "deviceName": "data"}]
	}`, m.name(), zone, bootDisk))
}

func (f *fleet) writeRoot(root *testbed.Bed, members []member) {
	template := templateOf(f.t)
	root.Write(template.files)
	root.Write(f.layout.files(members))
	root.Write(map[string]string{"terraform.tfstate": template.state(f, members)})
}

func (f *fleet) vmAddress(m member) string {
	return "google_compute_instance.vm[" + f.layout.key(m) + "]"
}

func (f *fleet) diskAddress(m member) string {
	return "google_compute_disk.data[" + f.layout.key(m) + "]"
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

func (f *fleet) growDisk(m member) []string {
	f.API("POST", m.dataDisk()+"/resize", fmt.Sprintf(`{"sizeGb": %d}`, 20+m))
	f.knockOn = append(f.knockOn, f.vmAddress(m)) // Its disk would be replaced.
	return []string{f.diskAddress(m)}
}

func (f *fleet) resize(m member) []string {
	f.API("POST", m.vm()+"/stop", "")
	f.API("POST", m.vm()+"/setMachineType", `{"machineType": "e2-standard-4"}`)
	f.API("POST", m.vm()+"/start", "")
	return []string{f.vmAddress(m)}
}

func (f *fleet) relabel(m member) []string {
	f.API("POST", m.vm()+"/setLabels", `{"labels": {"team": "data", "goog-terraform-provisioned": "true"}}`)
	return []string{f.vmAddress(m)}
}

// move rebuilds a VM and its disks from snapshots, in the next zone.
func (f *fleet) move(m member) []string {
	zone := (m + 1).zone()
	for _, name := range []string{m.name(), m.name() + "-data"} {
		disk := "zones/" + m.zone() + "/disks/" + name
		f.API("POST", disk+"/createSnapshot", fmt.Sprintf(`{"name": %q}`, name))
		f.API("POST", "zones/"+zone+"/disks", fmt.Sprintf(`{
			"name": %[1]q, "type": "pd-balanced", "sourceSnapshot": "global/snapshots/%[1]s",
			"labels": {"goog-terraform-provisioned": "true"}
		}`, name))
	}
	f.API("DELETE", m.vm(), "")
	f.API("DELETE", m.dataDisk(), "")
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
