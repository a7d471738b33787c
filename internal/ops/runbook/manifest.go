package runbook

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

const manifestVersion = 1

// Manifest is what a script knows of the cloud as it was planned. Each script
// holds one, so a later release must still read it and name its tasks alike.
type Manifest struct {
	Version int `json:"version"`
	// KeepsOriginals means that the script deletes no old disk.
	KeepsOriginals bool    `json:"keeps_originals,omitempty"`
	Jobs           []Job   `json:"jobs"`
	Groups         []Group `json:"groups,omitempty"`
	// Retyped maps each address that the adoption gives another type to the one that it gets.
	Retyped map[string]string `json:"retyped,omitempty"`
}

// Job is the disks that are copied in one turn, and the VM that holds them, if any.
type Job struct {
	Address string   `json:"address"`
	VM      *Machine `json:"vm,omitempty"`
	Disks   []Copy   `json:"disks,omitempty"`
}

// Machine is a VM that moves, or that stays and gets another disk.
type Machine struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Number is its numeric id, and Settings a digest of what its copy is given.
	Number   string `json:"number"`
	Settings string `json:"settings,omitempty"`
	Running  bool   `json:"running"`
	Slots    []Slot `json:"slots"`
	// Extras are its schedules and its static external addresses, which the steps take off it.
	Extras []string `json:"extras,omitempty"`
	// Firsts are the snapshots that are taken while it runs.
	Firsts []string `json:"first_snapshots"`
	// Template, if set, holds the metadata of a VM that is deleted before its copy is made.
	Template string   `json:"template,omitempty"`
	Groups   []string `json:"groups,omitempty"`
	Pools    []string `json:"pools,omitempty"`
}

// Slot is how a VM holds a persistent disk.
type Slot struct {
	Disk       string `json:"disk"`
	Device     string `json:"device"`
	Mode       string `json:"mode"`
	Interface  string `json:"interface,omitempty"`
	Boot       bool   `json:"boot,omitempty"`
	AutoDelete bool   `json:"auto_delete,omitempty"`
}

// Copy is a disk's way to its copy.
type Copy struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Number   string `json:"number"`
	Settings string `json:"settings"`
	// Snapshot is the one that the copy is made from, and First the one before it.
	Snapshot string `json:"snapshot"`
	First    string `json:"-"`
}

// ReadManifest decodes the manifest that a script gives.
func ReadManifest(text []byte) (m Manifest, err error) {
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("this is not the manifest of a runbook's script: %w", err)
	}
	if m.Version > manifestVersion {
		return m, fmt.Errorf("the manifest has version %d, so a newer gcedrift wrote this script; run it with that", m.Version)
	}
	isPartial := func(j Job) bool { return len(j.Disks) == 0 && (j.VM == nil || j.VM.From == j.VM.To) }
	if m.Version < 1 || len(m.Jobs) == 0 || slices.ContainsFunc(m.Jobs, isPartial) {
		return m, errors.New("this is not the manifest of a runbook's script: it lacks a version, a job or a disk")
	}
	return m, nil
}

func machineOf(from, to string, vm value.Value) *Machine {
	return &Machine{From: from, To: to, Number: vm.Attr("id").Text(), Running: isRunning(vm), Slots: slotsOf(vm)}
}

// slotsOf starts with the boot disk.
func slotsOf(vm value.Value) (slots []Slot) {
	for _, attached := range vm.Attr("disks").Items() {
		if attached.Attr("type").Text() != "SCRATCH" {
			slots = append(slots, Slot{
				Disk: cloud.Relative(attached.Attr("source").Text()), Device: attached.Attr("deviceName").Text(),
				Mode: attached.Attr("mode").Text(), Interface: attached.Attr("interface").Text(),
				Boot: attached.Attr("boot").True(), AutoDelete: attached.Attr("autoDelete").True(),
			})
		}
	}
	return slots
}

// slotOf is the zero Slot if the disk is in none.
func slotOf(slots []Slot, disk string) Slot {
	if i := slices.IndexFunc(slots, func(slot Slot) bool { return slot.Disk == disk }); i >= 0 {
		return slots[i]
	}
	return Slot{}
}

func extrasOf(live *cloud.Index, id string) []string {
	vm := live.Get(id)
	extras := vm.Attr("resourcePolicies").MapStrings(cloud.Name).Texts()
	for _, nic := range vm.Attr("networkInterfaces").Items() {
		if ip := nic.Get("accessConfigs.0.natIP").Text(); ip != "" && gcloud.Reservation(live, id, ip) != "" {
			extras = append(extras, ip)
		}
	}
	return extras
}

// vmDigest sums up the settings that no step changes.
func vmDigest(vm value.Value) string {
	flags, _ := spell(vm.With("deletionProtection", value.Null), copyFlags(schema.VM), "")
	for _, nic := range vm.Attr("networkInterfaces").Items() {
		flags = append(flags, nic.Attr("subnetwork").Text(), nic.Attr("networkIP").Text(), nic.Attr("aliasIpRanges").String())
	}
	return digest("%q %q", flags, accountFlags(vm))
}

func diskDigest(disk value.Value) string {
	flags, _ := spell(disk, copyFlags(schema.Disk), "")
	return digest("%q %q", flags, policyFlags(disk.Attr("resourcePolicies").Texts()))
}
