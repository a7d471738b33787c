package runbook

import (
	"slices"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
)

const (
	skipsNote = "Each command passes over what is not to do, so the rollback works from any step, and twice."
	lostNote  = "Anything written since a VM booted with the copies is lost with them."
)

func takeBackAdoption() gcloud.Step {
	return gcloud.Step{
		Title: "Take back the adoption",
		Notes: []string{"Only if the copies were adopted, and in the checkout where they were."},
		Lines: []gcloud.Line{gcloud.Run(shell.Command{"gcedrift", "undo"})},
	}
}

func (p *planner) forget() gcloud.Step {
	return gcloud.Step{Title: "Forget the attempt", Lines: []gcloud.Line{gcloud.Run(shell.Command{"rm", "-rf", notesOf(p.id)})}}
}

// ifExists has a line run only if an object exists, as a runbook can stop at any step.
func ifExists(id string, line gcloud.Line) gcloud.Line { return guarded("-z", id, line) }

func unlessExists(id string, line gcloud.Line) gcloud.Line { return guarded("-n", id, line) }

func guarded(test, id string, line gcloud.Line) gcloud.Line {
	return gcloud.Line{Text: `[ ` + test + ` "$(` + append(gcloud.Listing(id), "--format=value(name)").String() + `)" ] || ` + line.Text}
}

func deleteIfMade(id string) gcloud.Line { return ifExists(id, gcloud.Run(gcloud.On(id, "delete"))) }

// discardCopies deletes nothing of a disk whose original is gone.
func discardCopies(disks ...disk) (lines []gcloud.Line) {
	for _, d := range disks {
		for _, made := range []string{d.To, d.Snapshot} {
			lines = append(lines, ifExists(d.From, deleteIfMade(made)))
		}
	}
	return lines
}

func (g *migration) rollback() []gcloud.Step {
	before, after := gcloud.Step{Title: "Put the old groups back"}, gcloud.Step{Title: "Remove the new groups"}
	for _, group := range g.groups {
		for _, service := range group.Services {
			before.Lines = append(before.Lines,
				gcloud.HasBackend(service, group.From).Or(backendCommand(service, "add", group.From, group.backends[service]...)))
			after.Lines = append(after.Lines, gcloud.HasBackend(service, group.To).Not().Or(backendCommand(service, "remove", group.To)))
		}
		after.Lines = append(after.Lines, deleteIfMade(group.To))
	}
	steps := []gcloud.Step{takeBackAdoption(), before}
	for _, m := range slices.Backward(g.movers) {
		copies := gcloud.Step{Title: "Remove the copies", Notes: []string{lostNote}, Lines: discardCopies(m.disks...)}
		for _, c := range m.firstSnapshots() {
			copies.Lines = append(copies.Lines, deleteIfMade(c.First))
		}
		if m.deleteFirst != "" {
			copies.Lines = append(copies.Lines, ifExists(m.from, deleteIfMade(m.template())))
		}
		steps = append(steps, m.titled(m.deleteNewVM(), m.recreate(), m.revive(), copies)...)
	}
	return append(steps, after, g.forget())
}

func (m *mover) deleteNewVM() gcloud.Step {
	step := gcloud.Step{Title: "Delete the new VM, keeping its disks", Notes: []string{"Never once the originals are being deleted.", skipsNote}}
	if !m.hasVM() {
		return step
	}
	for _, pool := range m.pools {
		step.Lines = append(step.Lines, gcloud.InPool(pool, m.to).Not().Or(membership(pool, "remove", m.to)))
	}
	var commands []shell.Command
	for _, slot := range slotsOf(m.vm) {
		// This stands in for --keep-disks, since a regional disk has no copy.
		if slot.AutoDelete && localSSDsOf(m.vm) != nil {
			commands = append(commands, setAutoDelete(m.to, slot, false))
		}
	}
	for _, command := range append(commands, m.deleteVM(m.to)...) {
		step.Lines = append(step.Lines, ifExists(m.to, gcloud.Run(command)))
	}
	return step
}

func (m *mover) recreate() gcloud.Step {
	step := gcloud.Step{Title: "Create the old VM again"}
	if m.deleteFirst == "" {
		return step
	}
	for _, line := range append(m.saveMetadata(m.template()), gcloud.Run(m.createVM(m.from, m.settings.former))) {
		step.Lines = append(step.Lines, unlessExists(m.from, line))
	}
	return step
}

func (m *mover) revive() gcloud.Step {
	var lines []gcloud.Line
	for _, slot := range slotsOf(m.vm) {
		if slot.Boot && m.deleteFirst == "" {
			lines = append(lines, holds(m.from, slot, slot.Disk).Or(attachDisk(m.from, slot, slot.Disk)))
		}
		if slot.AutoDelete {
			lines = append(lines, gcloud.Run(setAutoDelete(m.from, slot, true)))
		}
	}
	if m.deleteFirst != "" && m.vm.Attr("deletionProtection").True() {
		lines = append(lines, gcloud.Run(gcloud.On(m.from, "update", "--deletion-protection")))
	}
	for _, a := range m.staticAddresses() {
		ip := a.access.Attr("natIP").Text()
		lines = append(lines, gcloud.Is(m.from, a.path+"natIP", ip).Or(
			a.command(m.from, "add-access-config", "--address="+ip, "--network-tier="+a.access.Attr("networkTier").Text())))
		if flags := a.pointerFlags(); flags != nil {
			lines = append(lines, gcloud.Run(a.command(m.from, "update-access-config", flags...)))
		}
	}
	for _, policy := range m.settings.policies {
		lines = append(lines, gcloud.Holds(m.from, "resourcePolicies", policy).Or(
			gcloud.On(m.from, "add-resource-policies", "--resource-policies="+cloud.Name(policy))))
	}
	if m.isRunning() {
		lines = append(lines, gcloud.Run(gcloud.On(m.from, "start")))
	} else if m.deleteFirst != "" {
		lines = append(lines, gcloud.Run(m.stopCommand(m.from)))
	}
	for _, g := range m.groups {
		lines = append(lines, gcloud.HasMember(g.From, m.from).Or(membership(g.From, "add", m.from)))
	}
	for _, pool := range m.pools {
		lines = append(lines, gcloud.InPool(pool, m.from).Or(membership(pool, "add", m.from)))
	}
	return gcloud.Step{Title: "Bring back the old VM", Lines: lines}
}
