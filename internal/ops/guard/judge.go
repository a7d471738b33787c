package guard

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/gce"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/tfplan"
	"gcedrift/reconcile"
)

// judge applies the rules to one plan.
type judge struct {
	*plan
	// live is empty if the cloud was not read.
	live *cloud.Index
	// dir is the root, for the commands that a finding suggests.
	dir string
	// terraform is the program in those.
	terraform   string
	environment schema.Place

	// holders are the state's VMs, by the id of each disk that they hold.
	holders map[string][]string
	// attachments are the attachment resources, by VM id and disk name.
	attachments map[string]*change
	// reserved are the static addresses, with the state's resource if there is one.
	reserved map[string]*change
	// assigned are the external addresses that VMs and forwarding rules hold after the apply.
	assigned map[string]bool
	// created are the new addresses, by type and name.
	created  map[string]*change
	newDisks []*change
	// balancers are the backend services, by the id of each group that they use.
	balancers map[string][]*change
	// configs are the per-instance configs, by their group's id.
	configs   map[string][]*change
	onNetwork func() map[string][]string

	// hidden are the sign-in settings whose values the plan does not show.
	hidden []string

	findings []*Finding
}

func isJudged(t *schema.Type) bool {
	return t.AtRisk != nil || t.Role == schema.DiskAttachment || isGroupManager(t) || isInstanceConfig(t) || isNetwork(t) ||
		isFrontend(t) || isBalancer(t) || isBackend(t)
}

func (j *judge) run() []Finding {
	j.index()
	for _, c := range j.changes {
		if isBackend(c.t) || isGroupManager(c.t) {
			j.backendChange(c)
		}
		switch {
		case c.action == tfplan.Keep || !isJudged(c.t):
		case c.t.Role == schema.DiskAttachment:
			j.attachment(c)
		case c.destroys():
			j.destruction(c)
		case c.action == tfplan.Update && isVM(c.t):
			j.bootDiskSize(c)
			j.detachments(c)
			j.droppedAddresses(c)
			j.stop(c)
		case c.action == tfplan.Update && isGroupManager(c.t):
			j.groupShrinking(c)
			j.unpreserved(c)
		case c.action == tfplan.Update && isInstanceConfig(c.t):
			j.unpreserved(c)
		case c.action == tfplan.Update && isBalancer(c.t):
			j.balancerChange(c)
		case c.action != tfplan.Create && c.action != tfplan.Update:
			j.abandonment(c)
		}
	}
	j.twins()
	findings := make([]Finding, len(j.findings))
	for i, finding := range j.findings {
		findings[i] = *finding
	}
	return findings
}

func (j *judge) index() {
	j.holders, j.attachments, j.created = map[string][]string{}, map[string]*change{}, map[string]*change{}
	j.reserved, j.assigned, j.balancers = map[string]*change{}, map[string]bool{}, map[string][]*change{}
	j.configs, j.onNetwork = map[string][]*change{}, sync.OnceValue(j.networkUsers)
	for _, id := range j.live.IDs("addresses") {
		j.reserved[j.live.Get(id).Attr("address").Text()] = nil
	}
	for _, c := range j.changes {
		if c.action == tfplan.Create {
			j.created[c.t.Name+" "+c.after.Attr("name").Text()] = c
		}
		switch {
		case isDisk(c.t) && c.action == tfplan.Create:
			j.newDisks = append(j.newDisks, c)
		case isVM(c.t):
			for _, disk := range slices.Concat(sources(c.before, "boot_disk"), sources(c.before, "attached_disk")) {
				j.holders[disk] = append(j.holders[disk], c.id)
			}
			for _, address := range externalAddresses(c.after) {
				j.assigned[address] = true
			}
		case isFrontend(c.t) && c.stays():
			j.assigned[j.frontAddress(c)] = true
		case isBalancer(c.t):
			groups, _ := served(c.before)
			for _, group := range groups {
				j.balancers[group] = append(j.balancers[group], c)
			}
		case isAddress(c.t) && c.id != "":
			j.reserved[c.before.Attr("address").Text()] = c
		case isInstanceConfig(c.t) && !c.before.IsNull():
			j.configs[groupOf(c)] = append(j.configs[groupOf(c)], c)
		case c.t.Role == schema.DiskAttachment && c.stays():
			j.attachments[cmp.Or(c.id, j.plannedID(c))] = c
		}
	}
}

// plannedID is the id that the object will have, or "" if the plan does not say.
func (j *judge) plannedID(c *change) string {
	attrs := c.after
	for _, name := range []string{"project", "zone", "region"} {
		if attrs.Attr(name).IsUnknown() {
			attrs = attrs.With(name, c.recorded.Attr(name))
		}
	}
	return c.t.ID(attrs, c.provider.place(j.environment))
}

func (j *judge) report(c *change, level Level, rule diag.Code, summary string) *Finding {
	finding := &Finding{
		Address: c.address.String(), Deposed: c.deposed, Object: c.id, Level: level, Rule: rule, Code: rule,
		Plan: string(c.action), Summary: summary, about: c,
	}
	j.findings = append(j.findings, finding)
	return finding
}

func (f *Finding) advise(text string, commands ...shell.Command) {
	advice := reconcile.Advice{Text: text}
	for _, command := range commands {
		// adopt would answer that there is nothing to adopt.
		if len(command) > 1 && command[1] == "adopt" && gce.Newest().Type(f.about.address.Type) == nil {
			f.WayOut = append(f.WayOut, reconcile.Advice{Text: "make the configuration match the live " + f.about.t.Noun + " by hand"})
			return
		}
		advice.Commands = append(advice.Commands, command.String())
	}
	f.WayOut = append(f.WayOut, advice)
}

// show adds the values at some paths, and reports whether any had drifted.
func (f *Finding) show(paths ...addr.Path) (drifted bool) {
	c := f.about
	for _, path := range paths {
		attribute := Attribute{
			Path: path.String(), Before: c.shown(c.before, path), After: c.shown(c.after, path), Drifted: c.drifted(path),
		}
		f.Attributes, drifted = append(f.Attributes, attribute), drifted || attribute.Drifted
	}
	return drifted
}

// drifted holds if the refresh changed a value. One that the state lacked
// altogether came with a newer provider.
func (c *change) drifted(path addr.Path) bool {
	_, wasRecorded := c.recorded.Attrs()[path[0].Name]
	return wasRecorded && !value.Equal(c.recorded.At(path), c.before.At(path))
}

func (j *judge) adoptCommand() shell.Command {
	if j.dir == "." {
		return shell.Command{"gcedrift", "adopt"}
	}
	return shell.Command{"gcedrift", "adopt", j.dir}
}

func (j *judge) terraformCommand(arguments ...string) shell.Command {
	if j.dir != "." {
		arguments = append([]string{"-chdir=" + j.dir}, arguments...)
	}
	return append(shell.Command{j.terraform}, arguments...)
}

// sources are the disks in a VM's blocks of one kind; an unknown one is "".
func sources(vm value.Value, block string) []string {
	var disks []string
	for _, disk := range vm.Attr(block).Items() {
		disks = append(disks, cloud.Relative(disk.Attr("source").Text()))
	}
	return disks
}

// pathNames lists paths for a sentence.
func pathNames(paths []addr.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = strings.ReplaceAll(path.String(), "[0]", "")
	}
	return diag.List(names)
}
