package runbook

import (
	"fmt"
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// Move asks for the VMs at some addresses to go to a zone, or else for all VMs and disks in FromZone.
type Move struct {
	Addresses      []addr.Instance
	FromZone, Zone string
}

// migration is a whole move.
type migration struct {
	*planner
	Move
	movers []*mover
	groups []*group
}

// PlanMove works a move out. An error is a bad request; what cannot be moved gives a runbook with refusals.
func PlanMove(request Request, move Move) (*Runbook, error) {
	p, err := newPlanner(request, "move")
	if err != nil {
		return nil, err
	}
	g := &migration{planner: p, Move: move}
	if err := g.choose(); err != nil {
		return nil, err
	}
	r := &Runbook{Command: "move", Title: g.title()}
	if g.checkPresent() {
		g.plan(r)
	}
	for _, m := range g.movers {
		r.Order = append(r.Order, turnOf(m.Address, m.from, m.to, m.disks, m.isRunning()))
	}
	return p.conclude(r), nil
}

func (g *migration) choose() error {
	if err := checkZone("--to-zone", g.Zone); err != nil {
		return err
	}
	addresses, seen := g.Addresses, map[addr.Instance]bool{}
	if g.FromZone != "" {
		if err := checkZone("--from-zone", g.FromZone); err != nil {
			return err
		}
		if addresses = g.inZone(); len(addresses) == 0 {
			return fmt.Errorf("this root has no VM, and no detached disk, in %s", g.FromZone)
		}
	}
	for _, address := range addresses {
		switch resource := g.Analysis.Resource(address); {
		case seen[address]:
			return fmt.Errorf("%s is given twice", address)
		case resource == nil || (!isVM(resource) && g.FromZone == ""):
			return fmt.Errorf("%s is not the address of a VM in this root%s", address, g.suggestion(address, isVM))
		case resource.Entry == nil || resource.Instance == nil:
			return fmt.Errorf("%s must be both configured and applied before it is moved", address)
		case cloud.ParseID(resource.ID).Place == g.Zone:
			return fmt.Errorf("%s is in %s already", address, g.Zone)
		default:
			seen[address], g.movers = true, append(g.movers, newMover(g.planner, resource, g.Zone, len(addresses) > 1))
		}
	}
	return nil
}

// inZone lists the VMs in FromZone, and then the disks there that no VM holds.
func (g *migration) inZone() []addr.Instance {
	var vms, disks []addr.Instance
	for _, s := range g.Analysis.Resources {
		switch {
		case s.Entry == nil || cloud.ParseID(s.ID).Place != g.FromZone:
		case isVM(s):
			vms = append(vms, s.Addr)
		case isDisk(s) && s.Object().API.Attr("users").IsEmpty():
			disks = append(disks, s.Addr)
		}
	}
	slices.SortFunc(vms, addr.Compare)
	slices.SortFunc(disks, addr.Compare)
	return append(vms, disks...)
}

func isVM(s *drift.Resource) bool { return s.Type.Part == nil && s.Type.Collection == "instances" }

func isDisk(s *drift.Resource) bool { return s.Type.Role == schema.Disk }

func isDiskOrVM(s *drift.Resource) bool { return isDisk(s) || isVM(s) }

func (p *planner) suggestion(address addr.Instance, fits func(*drift.Resource) bool) string {
	for _, s := range p.Analysis.Resources {
		if fits(s) && s.Addr.Resource() == address.Resource() && s.Addr != address {
			return "; name one instance, such as " + s.Addr.String()
		}
	}
	return ""
}

func (g *migration) title() string {
	what := fmt.Sprintf("%d VMs", len(g.movers))
	if g.FromZone != "" {
		what = "everything from " + g.FromZone
	} else if len(g.movers) == 1 {
		what = g.movers[0].Address.String()
	}
	return "move " + what + " to " + g.Zone
}

func (g *migration) checkPresent() bool {
	for _, m := range g.movers {
		if m.hasVM() {
			m.checkSettled(m.from)
		} else if !g.cloud.Has(m.from) {
			m.refuseAbsence("disk", m.from)
		}
	}
	return len(g.refusals) == 0
}

func (g *migration) plan(r *Runbook) {
	for _, m := range g.movers {
		m.read()
	}
	g.readGroups()
	g.checkNamesakes()
	g.findFollowers(g.balancers()...)
	g.checkBindings()
	g.checkDrift(func(*drift.Finding) bool { return false })
	g.identify()
	g.checkQuotas()
	g.noteWhatStays()
	if len(g.refusals) == 0 {
		g.rehearse(g.simulate())
	}
	for _, group := range g.groups {
		r.Groups = append(r.Groups, group.Group)
	}
	if len(g.refusals) > 0 {
		return
	}
	r.Downtime, r.Steps, r.Afterwards, r.Rollback = g.downtime(), g.steps(), g.afterwards(), g.rollback()
	r.manifest.Groups = r.Groups
	for _, m := range g.movers {
		r.manifest.Jobs = append(r.manifest.Jobs, m.job())
	}
}

// identify gives the move of one VM that VM's own id, which is what the scripts of earlier releases check.
func (g *migration) identify() {
	var words []string
	for _, m := range g.movers {
		words = append(append(words, m.id), m.pools...)
	}
	for _, group := range g.groups {
		words = append(words, group.words()...)
	}
	if g.id = words[0]; len(words) > 1 {
		g.id = digest("%q", words)
	}
}

// checkNamesakes finds the VMs and disks of different zones that would get one id.
func (g *migration) checkNamesakes() {
	taker := map[string]string{}
	for _, m := range g.movers {
		for _, from := range m.objects() {
			if other := taker[g.moved[from]]; other != "" {
				m.refuse(diag.NameTaken, from+" and "+other+" would have the same name in "+g.Zone, "rename one of the two first")
			}
			taker[g.moved[from]] = from
		}
	}
}

func (g *migration) noteWhatStays() {
	for _, s := range g.Analysis.Resources {
		isThere := s.Entry != nil && s.Type.Part == nil && cloud.ParseID(s.ID).Place == g.FromZone
		if g.FromZone != "" && isThere && !g.involved[s.Addr] && len(g.refusals) == 0 {
			g.warn(diag.CannotMove, "%s stays in %s: only VMs, their groups and disks, and detached disks are moved.", s.Addr, g.FromZone)
		}
	}
}

func (g *migration) downtime() string {
	switch {
	case !slices.ContainsFunc(g.movers, (*mover).isRunning):
		return "None: no VM is running. A new VM boots once when it is created, and is then stopped too."
	case len(g.movers) == 1:
		return "The VM is down from its stop until its copy has booted. " + estimateNote
	}
	return "One VM is down at a time, from its stop until its copy has booted. " + estimateNote
}

// arguments are those of gcedrift that plan this move.
func (g *migration) arguments() shell.Command {
	words := shell.Command{"runbook", "move"}
	for _, address := range g.Addresses {
		words = append(words, address.String())
	}
	if g.FromZone != "" {
		words = append(words, "--from-zone", g.FromZone)
	}
	return append(words, "--to-zone", g.Zone)
}

func (g *migration) steps() []gcloud.Step {
	var offered []shell.Command
	seen := map[string]bool{}
	for _, m := range g.movers {
		if machineType := m.relocated(m.vm.Attr("machineType").Text()); m.hasVM() && !seen[machineType] {
			seen[machineType], offered = true, append(offered, gcloud.On(machineType, "describe", "--format=none"))
		}
	}
	steps := []gcloud.Step{g.check(g.arguments(), offered...)}
	for _, m := range g.movers {
		steps = append(steps, m.titled(m.steps()...)...)
	}
	return slices.Concat(steps, []gcloud.Step{g.retireBackends()}, g.adopt(), []gcloud.Step{g.cleanUp()})
}

func (g *migration) cleanUp() gcloud.Step {
	step := gcloud.Step{
		Title: "Delete the originals",
		Notes: []string{"The snapshots stay.", "Go on only if no old VM has run, and no old disk was attached to a VM, since its last snapshot."},
		Lines: []gcloud.Line{review()},
	}
	for _, m := range g.movers {
		step.Lines = append(step.Lines, m.cleanUp()...)
	}
	for _, group := range g.groups {
		step.Lines = append(step.Lines, ifDue(remove.of(group.From), gcloud.On(group.From, "delete")))
	}
	return step
}

func (g *migration) afterwards() []gcloud.Step {
	step := gcloud.Step{
		Title: "Commit the edits, and delete the snapshots",
		Notes: []string{
			"An empty plan does not show that a guest works, so keep the snapshots until you have seen that it does.",
			"A moved VM has a new numeric id and a new zonal DNS name. " +
				"IAM bindings and resource tags that were set on it or its disks are not copied.",
		},
	}
	for _, m := range g.movers {
		for _, snapshot := range m.snapshots() {
			step.Lines = append(step.Lines, gcloud.Run(gcloud.On(snapshot, "delete")))
		}
	}
	return []gcloud.Step{step}
}
