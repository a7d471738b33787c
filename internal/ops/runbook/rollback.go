package runbook

import (
	"slices"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/ops/gcloud"
)

func (m *mover) deleteSnapshots() (lines []gcloud.Line) {
	for i := range m.disks {
		lines = append(lines, gcloud.Run(gcloud.On(m.snapshotOf(i), "delete")))
	}
	return lines
}

func (m *mover) afterwards() []gcloud.Step {
	return []gcloud.Step{{
		Title: "Commit the edits, and delete the snapshots",
		Notes: []string{
			"An empty plan does not show that the guest works, so keep the snapshots until you have seen that it does.",
			"The VM has a new numeric id and a new zonal DNS name. " +
				"IAM bindings and resource tags that were set on the VM or its disks are not copied.",
		},
		Lines: m.deleteSnapshots(),
	}}
}

func (m *mover) rollback(s settings) []gcloud.Step {
	remove := gcloud.Step{
		Title: "Remove the copies",
		Notes: []string{
			"Never do this once step 11 has begun: the copies may then be the only disks.",
			"Each command passes over what was not made yet. Anything written since the new VM booted is lost with its disks.",
		},
		Lines: ifMade(m.to, slices.Concat(m.keepNewDisks(), m.deleteVM(m.to))...),
	}
	for _, d := range m.disks {
		remove.Lines = append(remove.Lines, ifMade(d.to, gcloud.Run(gcloud.On(d.to, "delete")))...)
	}
	for i, line := range m.deleteSnapshots() {
		remove.Lines = append(remove.Lines, ifMade(m.snapshotOf(i), line)...)
	}
	steps := []gcloud.Step{
		{
			Title: "Take back the adoption", Notes: []string{"Only if step 8 has run."},
			Lines: []gcloud.Line{gcloud.Run(shell.Command{"gcedrift", "undo"})},
		},
		remove, m.revive(s),
	}
	if m.deleteFirst != "" {
		steps[2].Notes = []string{"Only if step 6 has not run."}
		steps = append(steps, gcloud.Step{
			Title: "Or create the old VM again", Notes: []string{"If step 6 has run."},
			Lines: m.createVM(m.from, slices.Concat(s.flags, s.former)),
		})
	}
	return append(steps, gcloud.Step{
		Title: "Forget the attempt", Lines: []gcloud.Line{gcloud.Run(shell.Command{"rm", "-r", notesOf(m.id)})},
	})
}

// ifMade has lines run only if an object exists, as a move can stop at any step.
func ifMade(id string, lines ...gcloud.Line) []gcloud.Line {
	listing := append(gcloud.Listing(id), "--format=value(name)")
	for i := range lines {
		lines[i].Text = `[ -z "$(` + listing.String() + `)" ] || ` + lines[i].Text
	}
	return lines
}

// keepNewDisks stands in for --keep-disks, since a regional disk has no copy.
func (m *mover) keepNewDisks() (lines []gcloud.Line) {
	for _, attached := range m.vm.Attr("disks").Items() {
		if m.keepDisks() == nil && attached.Attr("autoDelete").True() && attached.Attr("type").Text() != "SCRATCH" {
			lines = append(lines, gcloud.Run(gcloud.On(m.to, "set-disk-auto-delete",
				"--device-name="+attached.Attr("deviceName").Text(), "--no-auto-delete")))
		}
	}
	return lines
}

func (m *mover) revive(s settings) gcloud.Step {
	step := gcloud.Step{Title: "Bring back the old VM", Lines: m.autoDeletes(true)}
	if m.deleteFirst == "" {
		m.staticAccess(func(_, nic string, access value.Value) {
			flags := []string{nic, "--address=" + access.Attr("natIP").Text(), "--network-tier=" + access.Attr("networkTier").Text()}
			if access.Attr("setPublicPtr").True() {
				flags = append(flags, "--public-ptr", "--public-ptr-domain="+access.Attr("publicPtrDomainName").Text())
			}
			step.Lines = append(step.Lines, gcloud.Run(gcloud.On(m.from, "add-access-config", flags...)))
		})
	}
	if len(s.policies) > 0 {
		step.Lines = append(step.Lines, gcloud.Run(gcloud.On(m.from, "add-resource-policies", m.policyFlags(s.policies, false)...)))
	}
	if m.isRunning() {
		step.Lines = append(step.Lines, gcloud.Run(gcloud.On(m.from, "start")))
	}
	return step
}
