package runbook

import (
	"slices"
	"strconv"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// disk is a disk that is copied through a snapshot.
type disk struct {
	Copy
	// api is the disk as it is, and wanted as its copy is to be.
	api, wanted value.Value
	// flags and policies are for disks create.
	flags, policies []string
}

// copyOf refuses a disk that gcloud cannot copy whole. A snapshot brings its licences and guest features along.
func (s subject) copyOf(from, to string, api, wanted value.Value) (d disk, ok bool) {
	name := "disk " + cloud.Name(from)
	if !api.Get("diskEncryptionKey.sha256").IsEmpty() {
		s.refuse(diag.Secret, name+" is encrypted with a key that you supply, which is never printed",
			"copy it by hand with --csek-key-file, and run gcedrift adopt")
		return d, false
	}
	if size := api.Attr("physicalBlockSizeBytes").Text(); size != "" && size != "4096" {
		s.refuse(diag.CannotMove, name+" has a block size that gcloud cannot set", "copy it by hand, and run gcedrift adopt")
	}
	s.moved[from] = to
	d = disk{Copy: Copy{From: from, To: to, Number: api.Attr("id").Text(), Settings: diskDigest(api)}, api: api, wanted: wanted}
	d.flags = s.flagsOf(name, wanted.With("region", value.Null).With("replicaZones", value.Null), copyFlags(schema.Disk))
	if zones := replicaZones(wanted); len(zones) > 0 {
		d.flags = append(d.flags, gcloud.List("--replica-zones", zones...))
	}
	return d, true
}

func replicaZones(disk value.Value) []string {
	return disk.Attr("replicaZones").MapStrings(cloud.Name).Texts()
}

func usersOf(disk value.Value) []string { return disk.Attr("users").MapStrings(cloud.Relative).Texts() }

// otherUser is a VM besides this one that holds a disk, or "".
func otherUser(disk value.Value, vm string) string {
	return append(slices.DeleteFunc(usersOf(disk), func(user string) bool { return user == vm }), "")[0]
}

func (d *disk) nameSnapshots(purpose, id string, index int, hasVM bool) {
	if d.Snapshot = globalNamed(d.From, "snapshots", "-"+purpose+"-"+id, index); hasVM {
		d.First = globalNamed(d.From, "snapshots", "-first-"+id, index)
	}
}

const maxName = 63

// globalNamed is the id of a global object that is named after another. The index tells apart the names that are cut short.
func globalNamed(after, collection, suffix string, index int) string {
	source := cloud.ParseID(after)
	if len(source.Name)+len(suffix) > maxName {
		suffix += "-" + strconv.Itoa(index)
	}
	name := source.Name[:min(len(source.Name), maxName-len(suffix))] + suffix
	return cloud.ID{Project: source.Project, Scope: "global", Collection: collection, Name: name}.String()
}

func takeSnapshot(snapshot, of string) gcloud.Line {
	source, place := cloud.ParseID(of), "--source-disk-zone="
	if source.Scope == "regions" {
		place = "--source-disk-region="
	}
	return ifDue(create.of(snapshot),
		gcloud.On(snapshot, "create", "--source-disk="+source.Name, place+source.Place, "--storage-location="+source.Region()))
}

func firstSnapshotStep(address addr.Instance, copies ...Copy) gcloud.Step {
	step := gcloud.Step{
		Title: "Take a first snapshot", Notes: []string{"Nothing is stopped yet. The snapshot after the stop then holds only what changed."},
		Lines: []gcloud.Line{review(address.String())},
	}
	for _, c := range copies {
		step.Lines = append(step.Lines, takeSnapshot(c.First, c.From))
	}
	return step
}

// copySteps snapshot the disks and make the copies. A script first discards those that lack later writes.
func copySteps(title string, disks ...disk) []gcloud.Step {
	snapshots, copies := gcloud.Step{Title: "Take the last snapshot"}, gcloud.Step{Title: title}
	for _, d := range disks {
		for _, outdated := range []string{d.To, d.Snapshot} {
			snapshots.Lines = append(snapshots.Lines, scripted(ifDue(discard.of(outdated), gcloud.On(outdated, "delete"))))
		}
		snapshots.Lines = append(snapshots.Lines, takeSnapshot(d.Snapshot, d.From))
		flags := slices.Concat([]string{"--source-snapshot=" + cloud.Name(d.Snapshot)}, d.flags, d.policies)
		copies.Lines = append(copies.Lines, ifDue(create.of(d.To), gcloud.On(d.To, "create", flags...)))
	}
	return []gcloud.Step{snapshots, copies}
}

const (
	freshNote = "Go on only if the VM is stopped, and its lastStartTimestamp and lastStopTimestamp are older than the last snapshots."
	// estimateNote gives the rule of turnOf.
	estimateNote = "The minutes are a rule of thumb, not a measurement: 3 to stop and boot, and for each disk 1, and 1 more for each 100 GB."
)

func turnOf(address addr.Instance, from, to string, disks []disk, isRunning bool) Turn {
	turn := Turn{Address: address.String(), From: from, To: to}
	for _, d := range disks {
		turn.DiskGB += d.api.Attr("sizeGb").Int()
	}
	if isRunning {
		turn.DowntimeMinutes = 3 + int64(len(disks)) + turn.DiskGB/100
	}
	return turn
}

func (p *planner) stopCommand(vm string) shell.Command {
	if p.DiscardLocalSSD {
		return gcloud.On(vm, "stop", "--discard-local-ssd=true")
	}
	return gcloud.On(vm, "stop")
}

func setAutoDelete(vm string, slot Slot, on bool) shell.Command {
	return gcloud.On(vm, "set-disk-auto-delete", "--device-name="+slot.Device, gcloud.Switch("--auto-delete", on))
}

func detachDisk(vm string, slot Slot) shell.Command {
	return gcloud.On(vm, "detach-disk", "--device-name="+slot.Device)
}

func attachDisk(vm string, slot Slot, id string) shell.Command {
	flags := []string{"--disk=" + cloud.Name(id), "--device-name=" + slot.Device, "--mode=" + gcloud.Mode(slot.Mode)}
	if cloud.ParseID(id).Scope == "regions" {
		flags = append(flags, "--disk-scope=regional")
	}
	if slot.Interface != "" {
		flags = append(flags, "--interface="+slot.Interface)
	}
	if slot.Boot {
		flags = append(flags, "--boot")
	}
	return gcloud.On(vm, "attach-disk", flags...)
}

func holds(vm string, slot Slot, id string) gcloud.Fact {
	return gcloud.HoldsDisk(vm, slot.Device, id, slot.Mode, slot.Boot)
}
