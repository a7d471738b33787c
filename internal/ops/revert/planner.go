package revert

import (
	"slices"
	"sync"

	"gcedrift/internal/drift"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/resource/schema"
)

// planner sorts findings into changes that have commands, and the rest.
type planner struct {
	choice drift.Choice
	// scan and cloud are as they will be once VMs have their names back.
	scan   *drift.Analysis
	cloud  *cloud.Index
	censor gcloud.Censor
	// tangled are both ids of each VM that cannot have its name back; told, the addresses of those.
	tangled map[string]bool
	told    map[addr.Instance]bool
	// unshadowed are the findings once no outside change replaces anything.
	unshadowed func() map[addr.Instance]*drift.Finding

	changes   []*change
	untouched []Untouched
}

func newPlanner(scan *drift.Analysis, renames []*rename, censor gcloud.Censor) *planner {
	formerIDs := map[string]string{}
	for _, r := range renames {
		if r.obstacle == nil {
			formerIDs[r.current] = r.finding.ID
		}
	}
	if in := scan.Input(); len(formerIDs) > 0 {
		in.Cloud = in.Cloud.WithVMsRenamed(formerIDs)
		scan = drift.Analyse(in)
	}
	p := &planner{scan: scan, cloud: scan.Input().Cloud, censor: censor, tangled: map[string]bool{}, told: map[addr.Instance]bool{}}
	p.unshadowed = sync.OnceValue(func() map[addr.Instance]*drift.Finding {
		in := scan.Input()
		in.Assuming = &drift.Assumption{Earlier: scan, Adopts: func(_ addr.Instance, d *drift.Difference) bool {
			return d.Origin == drift.Outside
		}}
		findings := map[addr.Instance]*drift.Finding{}
		for _, f := range drift.Analyse(in).Findings {
			findings[f.Addr] = f
		}
		return findings
	})
	return p
}

func (p *planner) consider(f *drift.Finding) {
	switch {
	case p.told[f.Addr]:
	case p.tangled[f.Type.Owner(f.ID)]:
		p.begin(f).leaveTangled()
	case f.Kind == drift.Deleted:
		p.considerAbsence(f)
	case f.Match != nil:
		p.considerMove(f)
	case f.Comparison != nil && f.Entry != nil && !f.Entry.Tainted:
		p.considerDifferences(f)
	case f.NeedsAttention():
		p.begin(f).leave(f.Code(), f.Summary, adviceOf(f)...)
	default:
		p.leaveAlone(f, diag.Pending)
	}
}

var untouchedBecause = map[diag.Code]string{
	diag.Pending:       "the configuration has an edit that is not applied yet",
	diag.LeftOut:       "--only, --except or --ignore passes over an attribute",
	diag.NotConfigured: "the configuration does not set what was changed, so no plan acts on it",
}

func (p *planner) leaveAlone(f *drift.Finding, code diag.Code) {
	note := Untouched{Address: f.Addr.String(), Code: code, Reason: untouchedBecause[code]}
	if len(p.untouched) == 0 || p.untouched[len(p.untouched)-1] != note {
		p.untouched = append(p.untouched, note)
	}
}

// considerAbsence puts back an attachment; a whole object would be a new one.
func (p *planner) considerAbsence(f *drift.Finding) {
	c, restore := p.begin(f), procedures[f.Type.Gcloud.Restore]
	c.want = f.State()
	if restore == nil && f.Type.Part != nil && c.cloud.Has(c.id) {
		c.leave(diag.NoCommand, f.Summary+"; gcedrift knows no gcloud command that puts it back", adviceOf(f)...)
		return
	}
	if configured := f.ConfiguredID(); restore == nil || p.cloud.Get(c.id).IsNull() || (configured != "" && configured != f.ID) {
		c.leave(f.Code(), f.Summary+"; it can only be created anew", adviceOf(f)...)
		return
	}
	c.apply(restore)
}

func (p *planner) considerDifferences(f *drift.Finding) {
	var outside []drift.Difference
	for _, d := range p.differencesOf(f) {
		switch {
		case d.InConflict || cameWithMove(f, &d):
		case p.choice.LeavesOut(&d):
			p.leaveAlone(f, diag.LeftOut)
		case d.Action == schema.Undecided:
			p.begin(f, d).leave(diag.UnknownValue, "its configured value cannot be worked out",
				advise("pass the variables that it needs, and run revert again"))
		case d.Origin == drift.Outside:
			outside = append(outside, d)
		case d.Origin == drift.Both:
			p.begin(f, d).leave(diag.EditConflict, "it was changed both outside Terraform and in the configuration",
				advise("take the edit out of the configuration and run revert again, or apply the edit"))
		case f.Type.Stateful && (d.Action.Destroys() || d.Unwanted):
			reason := "the configuration changed, not the cloud, and the next apply would replace the " + f.Type.Noun
			p.begin(f, d).leave(diag.DestructiveEdit, reason, adviceOf(f)...)
		default:
			p.leaveAlone(f, diag.Pending)
		}
	}
	if f.AttachmentConflict != nil {
		p.begin(f).leave(diag.AttachmentConflict, "another resource manages the same attachment, so each apply undoes the one before",
			adviseAdopt)
	}
	if len(f.Differences()) == 0 && f.Fault == nil && f.Match == nil {
		p.considerRest(f)
	}
	p.applyRules(f, outside)
}

// considerRest handles a finding in which a plan sees no difference.
func (p *planner) considerRest(f *drift.Finding) {
	switch {
	case f.AttachmentConflict != nil:
	case f.NeedsAttention():
		p.begin(f).leave(f.Code(), f.Summary, adviceOf(f)...)
	default:
		p.leaveAlone(f, diag.NotConfigured)
	}
}

// differencesOf looks behind the values that are unknown only because an
// outside change to another object would have that replaced.
func (p *planner) differencesOf(f *drift.Finding) []drift.Difference {
	var differences, shadowed []drift.Difference
	for _, d := range f.Differences() {
		if d.Origin == drift.Upstream {
			shadowed = append(shadowed, d)
		} else {
			differences = append(differences, d)
		}
	}
	if len(shadowed) == 0 || p.unshadowed()[f.Addr] == nil {
		return differences
	}
	for _, d := range p.unshadowed()[f.Addr].Differences() {
		overlaps := func(other drift.Difference) bool { return d.Overlaps(&other) }
		if slices.ContainsFunc(shadowed, overlaps) && !slices.ContainsFunc(differences, overlaps) {
			differences = append(differences, d)
		}
	}
	return differences
}

// applyRules hands each rule the differences that it covers.
func (p *planner) applyRules(f *drift.Finding, outside []drift.Difference) {
	want := undone(f.Comparison.Live, outside)
	run := func(write func(*change), differences []drift.Difference) {
		c := p.begin(f, differences...)
		c.live, c.want = f.Comparison.Live, want
		c.apply(write)
	}
	if f.Fault != nil || bootsFromAnotherDisk(f, outside) {
		var ofBootDisk []drift.Difference
		ofBootDisk, outside = split(outside, "boot_disk.*")
		run(restoreBootDisk, ofBootDisk)
	}
	for _, setter := range f.Type.Gcloud.Updates {
		var covered []drift.Difference
		if covered, outside = split(outside, setter.Fields); len(covered) > 0 {
			run(ruleOf(setter), covered)
		}
	}
	for _, d := range outside {
		run(noCommand, []drift.Difference{d})
	}
}

// settleHolders gives up the changes that need a disk or an address which
// stays with another VM. Giving one up may block another.
func (p *planner) settleHolders() {
	for again := true; again; {
		again = false
		freed := map[holding]bool{}
		for _, c := range p.changes {
			for _, o := range c.ops {
				freed[holding{o.frees, o.object}] = true
			}
		}
		for _, c := range p.changes {
			if i := slices.IndexFunc(c.needs, func(h holding) bool { return !freed[h] }); i >= 0 && c.obstacle == nil {
				again = true
				c.leave(diag.InUse, cloud.Name(c.needs[i].thing)+" is in use by "+c.needs[i].holder,
					advise("free it there, and run revert again"), adviseAdopt)
			}
		}
	}
}
