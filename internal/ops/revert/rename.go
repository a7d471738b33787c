package revert

import (
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// rename is a VM that has another name than the state gives it.
type rename struct {
	finding *drift.Finding
	// current is its id now; finding.ID is the one that it had.
	current string
	// obstacle, if set, is why it cannot have its name back.
	obstacle *gcloud.Obstacle
}

// findRenames goes by numeric ids, since a name may have passed to another VM.
func findRenames(scan *drift.Analysis) []*rename {
	live := scan.Input().Cloud
	findings := map[*drift.Resource]*drift.Finding{}
	for _, f := range scan.Findings {
		findings[f.Resource] = f
	}
	var renames []*rename
	for _, s := range scan.Resources {
		if s.Entry == nil || s.Type.Role != schema.VM {
			continue
		}
		r := &rename{finding: findings[s], current: live.NumberedVM(s.ID, s.State().Attr(s.Type.NumericID).Text())}
		if r.finding == nil {
			r.finding = &drift.Finding{Resource: s}
		}
		if matched := r.finding.Match; r.current == "" && matched != nil && sharesZone(matched.ID, s.ID) {
			r.current = matched.ID
		}
		if r.current != "" && r.current != s.ID {
			renames = append(renames, r)
		}
	}
	slices.SortFunc(renames, func(a, b *rename) int { return addr.Compare(a.finding.Addr, b.finding.Addr) })
	blockRenames(scan, renames)
	return renames
}

func sharesZone(vm, other string) bool {
	a, b := cloud.ParseID(vm), cloud.ParseID(other)
	return a.Project == b.Project && a.Place == b.Place
}

// blockRenames gives up each rename that cannot run, and then those that wait for it.
func blockRenames(scan *drift.Analysis, renames []*rename) {
	in := scan.Input()
	leaving, wanting := map[string]bool{}, map[string]*rename{}
	for _, r := range renames {
		leaving[r.current], wanting[r.finding.ID] = true, r
	}
	var block func(r *rename, code diag.Code, reason string, advice ...diag.Advice)
	blockTaken := func(r *rename) {
		if r == nil {
			return
		}
		advice := advise("rename that VM, and run revert again")
		if leaving[r.finding.ID] {
			advice = advise("that VM was renamed too; run revert without --target, and settle what it says of both")
		}
		block(r, diag.NameTaken, "another VM has its name", advice)
	}
	block = func(r *rename, code diag.Code, reason string, advice ...diag.Advice) {
		if r.obstacle != nil {
			return
		}
		r.obstacle = &gcloud.Obstacle{
			Address: r.finding.Addr.String(), Attribute: "name",
			Diagnostic: diag.New(code, "it was renamed to "+cloud.Name(r.current)+", and "+reason, advice...),
		}
		blockTaken(wanting[r.current])
	}
	for _, r := range renames {
		switch f, unstoppable := r.finding, whyUnstoppable(in.Cloud.Get(r.current)); {
		case !scan.IsTargeted(f.Addr):
			block(r, diag.WaitsForOther, "is not among the targets")
		case f.Instance == nil || f.ConfiguredID() != f.ID:
			block(r, diag.EditConflict, "the configuration no longer gives it its old name", adviseAdopt)
		case in.OwnedElsewhere != nil && in.OwnedElsewhere(r.current):
			block(r, diag.HeldTwice, "another state tracks a VM of that name", advise("rename it by hand, and run revert again"))
		case unstoppable != nil:
			block(r, unstoppable.Code, unstoppable.Summary, unstoppable.Advice...)
		case in.Cloud.Has(f.ID) && !leaving[f.ID]:
			blockTaken(r)
		}
	}
}

// planRenames writes the commands in the order of the addresses. A VM whose
// name is wanted before its turn, as one in every cycle is, first takes a spare name.
func (p *planner) planRenames(renames []*rename) {
	wanted := map[string]bool{}
	for _, r := range renames {
		if r.obstacle != nil {
			p.tangled[r.current], p.tangled[r.finding.ID] = true, true
			if p.scan.IsTargeted(r.finding.Addr) {
				p.begin(r.finding).obstacle, p.told[r.finding.Addr] = r.obstacle, true
			}
			continue
		}
		c, current := p.begin(r.finding), r.current
		c.id = r.finding.ID
		number := p.cloud.Get(c.id).Attr("id").Text()
		if c.attribute, wanted[c.id] = "name", true; wanted[current] {
			spare := cloud.ParseID(current)
			spare.Name = "gcedrift-" + number
			c.run("set-name", "--new-name="+spare.Name).in(parking).when(gcloud.ExistsWith(current, "id", number)).renamed = current
			current = spare.String()
		}
		c.run("set-name", "--new-name="+cloud.Name(c.id)).in(renaming).unless(gcloud.ExistsWith(c.id, "id", number)).renamed = current
		if c.showsSecret() {
			c.leaveSecret()
			p.tangled[c.id] = true
		}
	}
}

// isTangled reports whether a change acts on a name that may stand for the wrong VM.
func (c *change) isTangled() bool {
	return c.tangled[c.id] || slices.ContainsFunc(c.ops, func(o op) bool { return c.tangled[o.member] })
}

func (c *change) leaveTangled() {
	c.leave(diag.WaitsForOther, "it concerns a VM that cannot have its name back yet",
		advise("settle the names of the VMs, and run revert again without --target"))
}
