package drift

import (
	"fmt"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
)

// ApplyLast is how any advice offers an apply, which would also act on whatever else has drifted.
const ApplyLast = "apply once nothing else needs attention"

func (f *Finding) describeDeletion() {
	f.Summary = f.title() + " no longer exists"
	if f.Type.Stateful {
		f.Effect += ", without the old one's data"
		f.Advice = append(f.Advice, diag.Advice{Text: "if it may have gone to another project, scan again with --project and that project's id"})
	}
	if part := f.Type.Part; part != nil && part.BreaksRefresh && f.cloud.Has(part.Owner(f.ID)) {
		f.Effect = "cannot run, because the provider fails on reading it"
		f.Advice = append(f.Advice, diag.Advice{
			Text: "first take it out of the state", Commands: []shell.Command{{"terraform", "state", "rm", f.Addr.String()}},
		})
	}
	switch f.Type.Role {
	case schema.VM:
		f.adviseOnLostVM()
	case schema.Disk:
		f.Advice = append(f.Advice, f.restoring(f.ID, f.State()),
			diag.Advice{Text: "an apply brings back none of its data: it makes a new disk. If that will do, " + ApplyLast})
	case schema.Address:
		f.Advice = append(f.Advice, diag.Advice{Text: "an apply reserves an address again, but an external one is not the same; for that, " + ApplyLast})
	default:
		f.Advice = append(f.Advice, diag.Advice{Text: "to have it back, " + ApplyLast})
	}
	letGo := "to let it go, take it out of the configuration"
	if !f.MayHaveMoved && f.Instance != nil && !f.Instance.PreventDestroy {
		letGo += ", by hand or with gcedrift adopt --remove-deleted"
	}
	f.Advice = append(f.Advice, diag.Advice{Text: letGo})
}

func (f *Finding) adviseOnLostVM() {
	var lost, kept []string
	for i, disk := range gce.DisksOf(f.ID, f.State()) {
		switch {
		case f.cloud.Has(disk):
			kept = append(kept, cloud.Name(disk))
		case f.cloud.Covers(disk):
			// The VM's entry tells the type of its boot disk alone.
			var recorded value.Value
			if i == 0 {
				recorded = f.State().Get("boot_disk.0.initialize_params.0")
			}
			lost, f.Advice = append(lost, cloud.Name(disk)), append(f.Advice, f.restoring(disk, recorded))
		}
	}
	text := "an apply brings back the VM's settings, but not its ephemeral addresses"
	if len(lost) > 0 {
		text += ", nor the data on " + disksNamed(lost)
	}
	if len(kept) > 0 {
		text += "; the data on " + disksNamed(kept) + " is still there"
	}
	f.Advice = append(f.Advice, diag.Advice{Text: text + ". If that will do, " + ApplyLast})
}

func disksNamed(names []string) string {
	if len(names) == 1 {
		return "disk " + names[0]
	}
	return "disks " + diag.List(names)
}

// restoring names the newest snapshot of a disk that is gone, and the command that makes the disk again.
func (f *Finding) restoring(disk string, recorded value.Value) diag.Advice {
	at := cloud.ParseID(disk)
	snapshot := gce.NewestSnapshot(disk, f.cloud)
	switch {
	case snapshot.ID == "" && !f.cloud.Covers("projects/"+at.Project+"/global/snapshots/any"):
		return diag.Advice{Text: fmt.Sprintf("disk %s may have a snapshot; those of project %s were not read", at.Name, at.Project)}
	case snapshot.ID == "":
		return diag.Advice{Text: fmt.Sprintf("disk %s has no snapshot in the projects that were read", at.Name)}
	}
	advice := diag.Advice{Text: fmt.Sprintf("the newest snapshot of disk %s is %s, of %s", at.Name, cloud.Name(snapshot.ID),
		gce.Creation(snapshot).UTC().Format("2006-01-02 15:04 UTC"))}
	if recorded.IsNull() {
		return advice
	}
	create := shell.Command{"gcloud", "compute", "disks", "create", at.Name, "--project=" + at.Project, "--source-snapshot=" + snapshot.ID}
	if zones := recorded.Attr("replica_zones").MapStrings(cloud.Name).Texts(); at.Scope == "zones" {
		create = append(create, "--zone="+at.Place)
	} else if len(zones) > 0 {
		create = append(create, "--region="+at.Place, "--replica-zones="+strings.Join(zones, ","))
	} else {
		return advice
	}
	if kind := recorded.Attr("type").Text(); kind != "" {
		create = append(create, "--type="+cloud.Name(kind))
	}
	key := recorded.Get("disk_encryption_key.0")
	if name := key.Attr("kms_key_self_link").Or(key.Attr("kms_key_name")).Text(); name != "" {
		create = append(create, "--kms-key="+name)
	}
	advice.Text, advice.Commands = advice.Text+"; to have that data back, restore it, and scan again:", []shell.Command{create}
	return advice
}

// doubtDeletion keeps an object from being called deleted while a live one may be what it became.
func (f *Finding) doubtDeletion() {
	f.Kind, f.MayHaveMoved = Conflict, true
	f.Summary = f.title() + " is gone from its place, and what it became is not certain"
}
