package runbook

import (
	"fmt"
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

// steps also returns the index of the verification.
func (m *mover) steps(s settings) ([]gcloud.Step, int) {
	steps := []gcloud.Step{m.check(), m.protect(s), m.stop(), m.snapshot(), m.copyDisks(), m.makeWay(), m.create(s)}
	steps = append(steps, m.adopt()...)
	return append(steps, m.verify(), m.cleanUp()), len(steps)
}

func (m *mover) note(name string) string { return notesOf(m.id) + "/" + name }

func (m *mover) downtime() string {
	if !m.isRunning() {
		return "None: the VM is stopped. The new one boots once when it is created, and is then stopped too."
	}
	var total int64
	for _, d := range m.disks {
		total += d.api.Attr("sizeGb").Int()
	}
	return fmt.Sprintf("The VM is down from step 3 until it has booted in step 7. Most of that time goes on snapshotting and restoring "+
		"its disks, %d GB in all, and grows with the data on them.", total)
}

func (m *mover) check() gcloud.Step {
	machineType := cloud.ID{
		Project: cloud.ParseID(m.to).Project, Scope: "zones", Place: m.Zone,
		Collection: "machineTypes", Name: cloud.Name(m.vm.Attr("machineType").Text()),
	}
	unchanged := shell.Command{"runbook", "move", m.Address.String(), "--to-zone", m.Zone, "--check", m.id}
	if m.DiscardLocalSSD {
		unchanged = append(unchanged, "--discard-local-ssd")
	}
	return gcloud.Step{
		Title: "Check that nothing has changed",
		Notes: []string{"The plan must show no change to any resource. From here to the last step, nobody may run terraform apply."},
		Lines: []gcloud.Line{
			m.gcedrift(unchanged), m.emptyPlan(), gcloud.Run(gcloud.On(machineType.String(), "describe", "--format=none")),
		},
	}
}

func (m *mover) protect(s settings) gcloud.Step {
	step := gcloud.Step{
		Title: "Protect the disks", Notes: []string{"No disk may be deleted with the old VM, and no schedule may start it again."},
	}
	step.Lines = append(step.Lines, gcloud.Line{
		Text: "(umask 077 && mkdir -p " + notesOf(m.id) + " && echo '*' >.gcedrift/.gitignore)", Scripted: []string{"keep_notes"},
	})
	step.Lines = append(step.Lines, m.autoDeletes(false)...)
	for _, policy := range s.policies {
		line := gcloud.Run(gcloud.On(m.from, "remove-resource-policies", "--resource-policies="+cloud.Name(policy)))
		line.Due = []gcloud.Fact{gcloud.Holds(m.from, "resourcePolicies", policy)}
		step.Lines = append(step.Lines, line)
	}
	return step
}

func (m *mover) autoDeletes(on bool) (lines []gcloud.Line) {
	for _, attached := range m.vm.Attr("disks").Items() {
		if attached.Attr("autoDelete").True() && attached.Attr("type").Text() != "SCRATCH" {
			lines = append(lines, gcloud.Run(gcloud.On(m.from, "set-disk-auto-delete",
				"--device-name="+attached.Attr("deviceName").Text(), gcloud.Switch("--auto-delete", on))))
		}
	}
	return lines
}

func (m *mover) stopCommand(id string) shell.Command {
	if m.DiscardLocalSSD {
		return gcloud.On(id, "stop", "--discard-local-ssd=true")
	}
	return gcloud.On(id, "stop")
}

// gcloud prints each value as Python would, in ASCII; sed makes that YAML. Its
// JSON and YAML formats would not do: --flags-file misreads both.
const (
	metadataFormat = `--format=value[delimiter="\n"](metadata.items.map().format("{0} {1!a}",key,value))`
	metadataToYAML = `s/ None$/ ""/; s/\\\\/\\x5c/g; s/^\([^ ]*\) .\(.*\).$/\1 \2/; ` +
		`s/\\\([^nrtxuU]\)/\1/g; s/"/\\"/g; s/^\([^ ]*\) \(.*\)/"\1": "\2",/`
)

func (m *mover) stop() gcloud.Step {
	saved, flags := m.note("metadata.txt"), m.note("metadata.yaml")
	return gcloud.Step{
		Title: "Stop the VM and save its metadata",
		Notes: []string{"Metadata may hold secrets and login keys, so it goes to a private file and is printed nowhere."},
		Lines: []gcloud.Line{
			gcloud.Run(m.stopCommand(m.from)),
			{Scripted: []string{fmt.Sprint("proved=", int(created))}},
			{Text: gcloud.On(m.from, "describe", metadataFormat).String() + " >" + saved},
			{Text: `{ echo '{"--metadata": {' && ` + shell.Command{"sed", metadataToYAML, saved}.String() + " && echo '}}'; } >" + flags},
		},
	}
}

func (m *mover) snapshot() gcloud.Step {
	step := gcloud.Step{Title: "Snapshot the disks", Lines: []gcloud.Line{proveFreshOnResume(stopped)}}
	for i, d := range m.disks {
		source := cloud.ParseID(d.id)
		step.Lines = append(step.Lines, gcloud.Run(
			gcloud.On(m.snapshotOf(i), "create", "--source-disk="+source.Name,
				"--source-disk-zone="+source.Place, "--storage-location="+source.Region()),
			gcloud.Exists(m.snapshotOf(i))))
	}
	return step
}

func (m *mover) copyDisks() gcloud.Step {
	step := gcloud.Step{Title: "Create the disks in " + m.Zone, Lines: []gcloud.Line{proveFreshOnResume(snapshotted)}}
	for i, d := range m.disks {
		snapshot := cloud.Name(m.snapshotOf(i))
		step.Lines = append(step.Lines, gcloud.Run(
			gcloud.On(d.to, "create", slices.Concat([]string{"--source-snapshot=" + snapshot}, d.flags, d.policies)...),
			gcloud.ExistsWith(d.to, "sourceSnapshot.basename()", snapshot)))
	}
	return step
}

func (m *mover) makeWay() gcloud.Step {
	if m.deleteFirst != "" {
		return gcloud.Step{
			Title: "Delete the old VM, keeping its disks",
			Notes: []string{"It cannot wait for the clean-up: " + m.deleteFirst + ".", freshNote},
			Lines: m.deleteOldVM(copied),
		}
	}
	step := gcloud.Step{
		Title: "Make way for the new VM", Notes: []string{"The old VM must stay stopped. It is kept until the clean-up."},
		Lines: []gcloud.Line{proveFresh(copied)},
	}
	m.staticAccess(func(api, nic string, access value.Value) {
		line := gcloud.Run(gcloud.On(m.from, "delete-access-config", nic, "--access-config-name="+access.Attr("name").Text()))
		line.Due = []gcloud.Fact{gcloud.Is(m.from, api+"natIP", access.Attr("natIP").Text())}
		step.Lines = append(step.Lines, line)
	})
	return step
}

func (m *mover) deleteOldVM(p progress) []gcloud.Line {
	return m.deleteVM(m.from, proveFresh(p), gcloud.Line{Scripted: []string{`: >"$notes/deleting"`}})
}

func (m *mover) deleteVM(id string, first ...gcloud.Line) []gcloud.Line {
	if m.vm.Attr("deletionProtection").True() {
		first = append(first, gcloud.Run(gcloud.On(id, "update", "--no-deletion-protection"), gcloud.Exists(id).Not()))
	}
	return append(first, gcloud.Run(gcloud.On(id, "delete", m.keepDisks()...), gcloud.Exists(id).Not()))
}

// keepDisks is left out for a local SSD, whose auto-delete cannot be turned off.
func (m *mover) keepDisks() []string {
	if slices.ContainsFunc(m.vm.Attr("disks").Items(), func(attached value.Value) bool {
		return attached.Attr("type").Text() == "SCRATCH"
	}) {
		return nil
	}
	return []string{"--keep-disks=all"}
}

func (m *mover) create(s settings) gcloud.Step {
	lines := append([]gcloud.Line{proveFreshOnResume(copied)}, m.createVM(m.to, slices.Concat(s.flags, s.placed))...)
	return gcloud.Step{Title: "Create the VM in " + m.Zone, Lines: lines}
}

func (m *mover) createVM(id string, flags []string) []gcloud.Line {
	lines := []gcloud.Line{
		gcloud.Run(gcloud.On(id, "create", append(flags, "--flags-file="+m.note("metadata.yaml"))...), gcloud.Exists(id)),
	}
	m.staticAccess(func(_, nic string, access value.Value) {
		if access.Attr("setPublicPtr").True() {
			lines = append(lines, gcloud.Run(gcloud.On(id, "update-access-config",
				nic, "--public-ptr", "--public-ptr-domain="+access.Attr("publicPtrDomainName").Text())))
		}
	})
	if !m.isRunning() {
		lines = append(lines, gcloud.Run(m.stopCommand(id)))
	}
	return lines
}

func (m *mover) adopt() []gcloud.Step {
	command := shell.Command{"adopt", "--write", "--script", m.note("adopt.sh")}
	for _, f := range m.followers {
		command = append(command, "--target", f.Addr.String(), "--match", f.Addr.String()+"="+f.to)
	}
	return []gcloud.Step{
		{Title: "Edit the configuration", Lines: []gcloud.Line{proveFreshOnResume(created), m.gcedrift(command)}},
		{
			Title: "Re-point the state", Notes: []string{"The state is backed up first."},
			Lines: []gcloud.Line{proveFreshOnResume(created), gcloud.Run(shell.Command{"sh", m.note("adopt.sh")})},
		},
	}
}

func (m *mover) verify() gcloud.Step {
	return gcloud.Step{
		Title: "Verify with a real plan",
		Notes: []string{"Go on only if it shows no change to any resource. Outputs may change."},
		Lines: []gcloud.Line{m.emptyPlan()},
	}
}

func (m *mover) cleanUp() gcloud.Step {
	step := gcloud.Step{Title: "Clean up in " + cloud.ParseID(m.from).Place, Notes: []string{"The snapshots stay."}}
	if step.Lines = []gcloud.Line{proveFresh(created)}; m.deleteFirst == "" {
		step.Notes, step.Lines = append(step.Notes, freshNote), m.deleteOldVM(created)
	}
	for _, d := range m.disks {
		step.Lines = append(step.Lines, gcloud.Run(gcloud.On(d.id, "delete"), gcloud.Exists(d.id).Not()))
	}
	step.Lines = append(step.Lines, gcloud.Run(shell.Command{"rm", "-f", m.note("metadata.txt"), m.note("metadata.yaml")}))
	return step
}
