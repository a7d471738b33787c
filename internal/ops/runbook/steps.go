package runbook

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

// steps take one VM or disk as far as its working copy.
func (m *mover) steps() []gcloud.Step {
	copying := copySteps("Create the disks in "+m.Zone, m.disks...)
	if !m.hasVM() {
		copying[0].Lines = append([]gcloud.Line{review(m.Address.String())}, copying[0].Lines...)
		return copying
	}
	first := firstSnapshotStep(m.Address, m.firstSnapshots()...)
	return slices.Concat([]gcloud.Step{first, m.createGroups(), m.stop()}, copying, []gcloud.Step{m.makeWay(), m.create(), m.join()})
}

func (m *mover) stop() gcloud.Step {
	step := gcloud.Step{
		Title: "Stop the VM", Notes: []string{"No disk may be deleted with it, and no schedule may start it again."},
		// The first snapshot may have taken long.
		Lines: onlyIf(create.of(m.to), review(m.Address.String())),
	}
	for _, slot := range slotsOf(m.vm) {
		if slot.AutoDelete {
			step.Lines = append(step.Lines, ifDue(keep.of(m.from, slot.Device), setAutoDelete(m.from, slot, false)))
		}
	}
	for _, policy := range m.settings.policies {
		step.Lines = append(step.Lines,
			ifDue(unschedule.of(m.from, cloud.Name(policy)), gcloud.On(m.from, "remove-resource-policies", policyFlags([]string{policy})...)))
	}
	step.Lines = slices.Concat(step.Lines, m.leave(), []gcloud.Line{ifDue(stop.of(m.from), m.stopCommand(m.from))})
	return step
}

// gcloud prints each value as Python would, in ASCII; sed makes that YAML. Its
// JSON and YAML formats would not do: --flags-file misreads both.
const metadataToYAML = `s/ None$/ ""/; s/\\\\/\\x5c/g; s/^\([^ ]*\) .\(.*\).$/\1 \2/; ` +
	`s/\\\([^nrtxuU]\)/\1/g; s/"/\\"/g; s/^\([^ ]*\) \(.*\)/"\1": "\2",/`

// saveMetadata writes the metadata of a VM or a template to the file that metadataFlag names.
func (m *mover) saveMetadata(id string) []gcloud.Line {
	path, saved := "metadata", m.note("metadata.txt")
	if id != m.from {
		path = "properties.metadata"
	}
	format := `--format=value[delimiter="\n"](` + path + `.items.map().format("{0} {1!a}",key,value))`
	toYAML := `{ echo '{"--metadata": {' && ` + shell.Command{"sed", metadataToYAML, saved}.String() + " && echo '}}'; }"
	return []gcloud.Line{
		m.keepNotes(), {Text: gcloud.On(id, "describe", format).String() + " >" + saved}, {Text: toYAML + " >" + m.note("metadata.yaml")},
	}
}

func (m *mover) metadataFlag() string { return "--flags-file=" + m.note("metadata.yaml") }

// makeWay leaves the old VM unable to run, so that the two can never both be written to.
func (m *mover) makeWay() gcloud.Step {
	step := gcloud.Step{
		Title: "Make way for the new VM",
		Notes: []string{freshNote, "Metadata may hold secrets and login keys, so it goes to a private file and is printed nowhere."},
		Lines: slices.Concat(onlyIf(create.of(m.to), confirm(m.Address.String())), onlyIf(save.of(m.from), m.saveMetadata(m.from)...)),
	}
	if m.deleteFirst != "" {
		step.Title = "Delete the old VM, keeping its disks"
		step.Notes = append(step.Notes,
			"It cannot wait for the clean-up: "+m.deleteFirst+". An instance template holds its metadata until then.")
		step.Lines = slices.Concat(step.Lines, m.createTemplate(), m.deleteOldVM())
		return step
	}
	step.Notes = append(step.Notes, "The old VM is kept until the clean-up. Without its boot disk, nobody can start it by mistake.")
	boot := slotsOf(m.vm)[0]
	step.Lines = append(step.Lines, ifDue(detach.of(m.from, boot.Device), detachDisk(m.from, boot)))
	for _, address := range m.staticAddresses() {
		step.Lines = append(step.Lines, ifDue(release.of(m.from, address.nic),
			address.command(m.from, "delete-access-config", "--access-config-name="+address.access.Attr("name").Text())))
	}
	return step
}

// createTemplate names the VM's own disk and network, since a project may forbid the defaults. It is never instantiated.
func (m *mover) createTemplate() []gcloud.Line {
	nic := m.vm.Get("networkInterfaces.0")
	flags := []string{"--network=" + nic.Attr("network").Text()}
	if subnet := nic.Attr("subnetwork").Text(); subnet != "" {
		flags = []string{"--subnet=" + gcloud.Near(m.from, subnet), "--region=" + cloud.ParseID(m.from).Region()}
	}
	flags = append(flags, "--no-address", "--no-service-account", "--no-scopes", "--machine-type=e2-micro",
		gcloud.List("--disk", "name="+cloud.Name(slotsOf(m.vm)[0].Disk), "boot=yes"), m.metadataFlag())
	return []gcloud.Line{
		scripted(ifDue(discard.of(m.template()), gcloud.On(m.template(), "delete"))),
		ifDue(create.of(m.template()), gcloud.On(m.template(), "create", flags...)),
	}
}

func (m *mover) deleteOldVM() (lines []gcloud.Line) {
	for _, command := range m.deleteVM(m.from) {
		lines = append(lines, gcloud.Run(command))
	}
	return onlyIf(remove.of(m.from), lines...)
}

// deleteVM cannot say --keep-disks beside a local SSD, whose auto-delete cannot be turned off.
func (m *mover) deleteVM(id string) (commands []shell.Command) {
	if m.vm.Attr("deletionProtection").True() {
		commands = append(commands, gcloud.On(id, "update", "--no-deletion-protection"))
	}
	if localSSDsOf(m.vm) != nil {
		return append(commands, gcloud.On(id, "delete"))
	}
	return append(commands, gcloud.On(id, "delete", "--keep-disks=all"))
}

func (m *mover) create() gcloud.Step {
	step := gcloud.Step{Title: "Create the VM in " + m.Zone}
	if m.deleteFirst != "" {
		for _, line := range onlyIf(save.of(m.template()), m.saveMetadata(m.template())...) {
			step.Lines = append(step.Lines, scripted(line))
		}
	}
	step.Lines = append(step.Lines, ifDue(create.of(m.to), m.createVM(m.to, m.settings.placed)),
		gcloud.Run(shell.Command{"rm", "-f", m.note("metadata.txt"), m.note("metadata.yaml")}))
	for _, address := range m.staticAddresses() {
		if flags := address.pointerFlags(); flags != nil {
			step.Lines = append(step.Lines, review(m.Address.String()),
				ifDue(point.of(m.to, address.nic), address.command(m.to, "update-access-config", flags...)))
		}
	}
	if !m.isRunning() {
		step.Lines = append(step.Lines, ifDue(stop.of(m.to), m.stopCommand(m.to)))
	}
	return step
}

func (m *mover) createVM(id string, place []string) shell.Command {
	return gcloud.On(id, "create", slices.Concat(m.settings.flags, place, []string{m.metadataFlag()})...)
}

// cleanUp deletes the boot disk last, since its times are the proof that the old VM did not run again.
func (m *mover) cleanUp() (lines []gcloud.Line) {
	if m.hasVM() && m.deleteFirst == "" {
		lines = m.deleteOldVM()
	}
	for _, d := range slices.Backward(m.disks) {
		lines = append(lines, ifDue(remove.of(d.From), gcloud.On(d.From, "delete")))
	}
	if m.deleteFirst != "" {
		lines = append(lines, ifDue(remove.of(m.template()), gcloud.On(m.template(), "delete")))
	}
	return lines
}
