package repair

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/value"
	"gcedrift/internal/resource/schema"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// attempt tries to adopt every case that has not been refused.
type attempt struct {
	scan    *drift.Analysis
	options Options
	// refused is shared with later attempts, and only grows.
	refused map[addr.Instance]Refusal
	failed  bool

	cases    []Case
	active   map[addr.Instance]bool
	bindings map[addr.Instance]drift.Binding
	// dropped are the cases that are taken out of the configuration.
	dropped map[addr.Instance]bool
	// absent holds an instance of each resource that the plan would create, even once the state is rebound.
	absent  func() map[addr.Instance]addr.Instance
	deposed func() map[addr.Instance]bool
	// The rest of these are asked only once the cases are settled.
	intent    func() *drift.Intent
	unsettled func() map[addr.Instance]*drift.Finding
	// formerIDs maps the ids that the cases leave to their addresses.
	formerIDs          func() map[string]addr.Instance
	casesByBlock       func() map[addr.Instance][]addr.Instance
	caseIndexes        func() map[addr.Instance]int
	declarations       func() map[addr.Instance]eval.Declaration
	expandsOverRetyped func() bool
	// assumed is the root once its state is rebound, and references see the
	// live values; final, once the edits are made too.
	assumed, final *drift.Analysis
	speller        speller
	declared       []rewrite.File
	// edited is set if more was edited after the rewriting.
	edited    *config.Config
	rewritten *rewrite.Result
	plan      Plan
}

func newAttempt(scan *drift.Analysis, options Options, cases []Case, refused map[addr.Instance]Refusal) *attempt {
	a := &attempt{scan: scan, options: options, refused: refused}
	a.active, a.bindings = map[addr.Instance]bool{}, map[addr.Instance]drift.Binding{}
	a.dropped, a.absent = map[addr.Instance]bool{}, sync.OnceValue(a.absentInstances)
	a.deposed = sync.OnceValue(a.deposedResources)
	a.intent = sync.OnceValue(func() *drift.Intent { return scan.Intent(a.assumption()) })
	a.expandsOverRetyped = sync.OnceValue(a.findExpansionOverRetyped)
	a.indexCases()
	for _, c := range cases {
		if _, isRefused := refused[c.Addr]; !isRefused {
			a.cases, a.active[c.Addr] = append(a.cases, c), true
		}
	}
	return a
}

func (a *attempt) indexCases() {
	a.formerIDs = sync.OnceValue(func() map[string]addr.Instance {
		former := map[string]addr.Instance{}
		for address, binding := range a.bindings {
			if binding.FormerID != "" && binding.FormerID != binding.ID {
				former[binding.FormerID] = address
			}
		}
		return former
	})
	a.casesByBlock = sync.OnceValue(func() map[addr.Instance][]addr.Instance {
		byBlock := map[addr.Instance][]addr.Instance{}
		for _, c := range a.cases {
			block := c.Addr.Block()
			byBlock[block] = append(byBlock[block], c.Addr)
		}
		return byBlock
	})
	a.caseIndexes = sync.OnceValue(func() map[addr.Instance]int {
		indexes := map[addr.Instance]int{}
		for i, c := range a.cases {
			indexes[c.Addr] = i
		}
		return indexes
	})
	a.declarations = sync.OnceValue(func() map[addr.Instance]eval.Declaration {
		declarations := map[addr.Instance]eval.Declaration{}
		for _, d := range a.final.Evaluation.Declarations() {
			declarations[d.Addr()] = d
		}
		return declarations
	})
}

func (a *attempt) caseAt(address addr.Instance) Case { return a.cases[a.caseIndexes()[address]] }

func (a *attempt) assumption() *drift.Assumption {
	adopts := func(address addr.Instance, d *drift.Difference) bool { return a.active[address] && a.options.adopts(d) }
	return &drift.Assumption{Bindings: a.bindings, Earlier: a.scan, Adopted: a.active, Adopts: adopts}
}

// run reports whether the attempt got through without a new refusal.
func (a *attempt) run() bool {
	if len(a.cases) == 0 {
		return true
	}
	for _, stage := range []func(){a.bind, a.assume, a.edit, a.verify, a.retype, a.writeSteps, a.checkOthers, a.noteUnforeseen} {
		if stage(); a.failed {
			return false
		}
	}
	return true
}

func (a *attempt) refuse(refusal *Refusal) bool {
	if refusal != nil {
		a.refused[refusal.Addr], a.failed = *refusal, true
	}
	return refusal != nil
}

func (a *attempt) bind() {
	for _, c := range a.cases {
		if c.Unmanaged != nil {
			a.bindings[c.Addr] = drift.Binding{ID: c.Unmanaged.Object.ID}
		} else if loss := a.options.lossOf(c); a.waits(c) {
			continue
		} else if loss != nil && loss.ID != loss.FormerID {
			a.bindings[c.Addr] = loss.Binding
		} else if c.Finding.Match != nil {
			a.bindMatch(c, c.Finding)
		}
	}
}

// waits refuses a case that names an object whose own match is left out.
func (a *attempt) waits(c Case) bool {
	for _, awaited := range c.Finding.Awaits {
		if !a.active[awaited] {
			return a.refuse(refuse(c, diag.WaitsForOther, fmt.Sprintf("it now uses what %s became, which is not adopted", awaited),
				diag.Advice{Text: "adopt the two together"}))
		}
	}
	return false
}

func (a *attempt) bindMatch(c Case, f *drift.Finding) {
	if _, leaderRefused := a.refused[f.Match.Follows]; leaderRefused {
		a.refuse(refuse(c, diag.WaitsForOther, fmt.Sprintf("it went with %s, which is not adopted", f.Match.Follows),
			diag.Advice{Text: "settle that first"}))
	} else if leader := f.Match.Follows; !leader.IsZero() && !a.active[leader] {
		a.refuse(refuse(c, diag.WaitsForOther, fmt.Sprintf("it went with %s, which is not targeted", leader),
			diag.Advice{Text: "target that too, or the move is left half adopted"}))
	} else if !a.refuse(unbindable(c, f, a.scan.Input().Cloud, a.options)) {
		binding := *f.Match
		binding.Reimports = a.options.Reimport || binding.Type != ""
		a.bindings[c.Addr] = binding
	}
}

// assume analyses the root as rebound. Only then can it be seen that a part
// which refers to a moved object is live, or that a resource which refers to one
// has drifted too. Those are taken up, and it goes again.
func (a *attempt) assume() {
	in := a.scan.Input()
	if in.Config = a.declare(); a.failed {
		return
	}
	if in.Config = a.rescope(in.Config); a.failed {
		return
	}
	in.Targets, in.Matches = nil, nil
	in.Assuming = a.assumption()
	for known := -1; known < len(a.bindings)+len(a.cases) && !a.failed; {
		known = len(a.bindings) + len(a.cases)
		a.assumed = drift.Analyse(in)
		for _, f := range a.assumed.Findings {
			_, isRefused := a.refused[f.Addr]
			if !isRefused && !a.active[f.Addr] && a.wasUnplaced(f) {
				a.takeUpPlaced(f)
				continue
			}
			follows := f.Match != nil && !isRefused && a.followsActive(f)
			if !a.active[f.Addr] && (follows || (!isRefused && (a.wasHidden(f) || a.losesItsOrigin(f)))) {
				a.cases, a.active[f.Addr] = append(a.cases, Case{Addr: f.Addr, Finding: f}), true
			}
			if follows {
				a.bindMatch(Case{Addr: f.Addr, Finding: f}, f)
			}
		}
	}
}

// wasUnplaced holds for what the scan could not look for, since its name or place was known only after the apply.
func (a *attempt) wasUnplaced(f *drift.Finding) bool {
	scanned := a.scan.Resource(f.Addr)
	return scanned != nil && scanned.ID == "" && f.ID != "" && f.Type.Part == nil && a.scan.IsTargeted(f.Addr) && f.NeedsAttention()
}

func (a *attempt) takeUpPlaced(f *drift.Finding) {
	c := Case{Addr: f.Addr, Finding: f}
	if a.refuse(hopeless(c, a.scan.Input().Cloud, a.options)) {
		return
	}
	a.cases, a.active[f.Addr] = append(a.cases, c), true
	if f.Match != nil {
		a.bindMatch(c, f)
	}
}

// wasHidden holds for drift in a value that the scan saw only as known after apply.
func (a *attempt) wasHidden(f *drift.Finding) bool {
	scanned := a.scan.Resource(f.Addr)
	return scanned != nil && !f.IsDeposed() && a.scan.IsTargeted(f.Addr) && hasOrigin(scanned, drift.Upstream) &&
		f.Match == nil && a.options.takesUp(f) && hopeless(Case{Finding: f}, a.scan.Input().Cloud, a.options) == nil
}

// losesItsOrigin holds for what was made from, or named after, an object whose move is adopted, or
// from a lookup that the update after an import makes wait.
func (a *attempt) losesItsOrigin(f *drift.Finding) bool {
	return !f.IsDeposed() && slices.ContainsFunc(f.Differences(), func(d drift.Difference) bool {
		if d.Moving && d.Origin == drift.Upstream {
			before := a.scan.Forecast(d.Source)
			return before != nil && !before.Deferred
		}
		return (d.Moving || d.StaysBehind) && a.active[d.Source]
	})
}

// followsActive reports whether a finding is of a part whose owner is adopted, or that only the adoption shows to be live.
func (a *attempt) followsActive(f *drift.Finding) bool {
	owner, scanned := a.assumed.Owner(f.Type.Owner(f.Match.ID)), a.scan.Resource(f.Addr)
	isRevealed := scanned != nil && !scanned.IsTracked() && scanned.ID != f.ID
	return f.Type.Part != nil && (isRevealed || (owner != nil && a.active[owner.Addr]))
}

func findingsByAddress(analysis *drift.Analysis) map[addr.Instance]*drift.Finding {
	findings := map[addr.Instance]*drift.Finding{}
	for _, f := range analysis.Findings {
		if !f.IsDeposed() {
			findings[f.Addr] = f
		}
	}
	return findings
}

// awaitingApply are the attachments that a settled conflict has left detached.
func (a *attempt) awaitingApply() map[addr.Instance]bool {
	awaiting := map[addr.Instance]bool{}
	for _, f := range a.assumed.Findings {
		if f.AttachmentConflict != nil && a.active[f.Addr] {
			for _, attachment := range f.AttachmentConflict.Attachments {
				awaiting[attachment.Addr] = attachment.Action == schema.Create
			}
		}
	}
	return awaiting
}

func (a *attempt) edit() {
	findings, awaiting := findingsByAddress(a.assumed), a.awaitingApply()
	writer := newGoalWriter(a.assumed, a.options)
	a.speller, writer.bindings = writer.speller, a.bindings
	var goals []rewrite.Goal
	for _, c := range a.cases {
		if loss := a.options.lossOf(c); loss != nil {
			if goal := a.goalOfLoss(c, loss); len(goal.Changes) > 0 {
				goals = append(goals, goal)
			}
			continue
		}
		f := findings[c.Addr]
		if s := a.assumed.Resource(c.Addr); f == nil && a.options.Declarative && a.bindings[c.Addr].ID != "" && s != nil {
			f = &drift.Finding{Resource: s}
		}
		if f == nil || c.Unmanaged != nil || awaiting[c.Addr] || a.refuse(unadoptable(c, f, a.options)) {
			continue
		}
		write := writer.goal
		if isGone(f) {
			write = a.drop
		}
		goal, refusal := write(c, f)
		if !a.refuse(refusal) && len(goal.Changes) > 0 {
			goals = append(goals, goal)
		}
	}
	if a.failed {
		return
	}
	a.rewritten = rewrite.Plan(rewrite.Request{
		Config: a.assumed.Input().Config, Before: a.assumed.Evaluation, Resolver: a.assumed.Resolver(),
		Goals: goals, References: writer.references, Settled: a.isLive, Unlabelled: a.isUnlabelled,
		Others: a.options.Others, Earlier: a.options.Earlier,
	})
	for _, c := range a.cases {
		a.refuse(rewriteRefusal(c, a.rewritten.Outcomes[c.Addr]))
	}
	a.plan.Warnings, a.plan.Written = slices.Concat(writer.warnings, a.rewritten.Warnings), writer.written
}

func (a *attempt) warn(code diag.Code, format string, args ...any) {
	a.plan.Warnings = append(a.plan.Warnings, diag.Newf(code, format, args...))
}

// isLive lets an edit of a shared value reach an object that already has it.
func (a *attempt) isLive(address addr.Instance, path addr.Path, v cty.Value) bool {
	if address.Data {
		return a.findsMoved(address, path, value.FromCty(v, eval.AfterApply).Text())
	}
	resource := a.assumed.Resource(address)
	return resource != nil && resource.IsLive(path, value.FromCty(v, eval.AfterApply))
}

// findsMoved reports whether a data source needs this zone, since what it names has moved there.
func (a *attempt) findsMoved(address addr.Instance, path addr.Path, zone string) bool {
	lookup := a.assumed.Evaluation.Instance(address)
	if lookup == nil || path.String() != "zone" || lookup.Args["name"] == cty.NilVal {
		return false
	}
	name := value.FromCty(lookup.Args["name"], eval.AfterApply).Text()
	for bound, binding := range a.bindings {
		if id := cloud.ParseID(binding.ID); bound.Type == address.Type && id.Name == name && id.Place == zone {
			return true
		}
	}
	return false
}

func (a *attempt) isUnlabelled(address addr.Instance) bool {
	resource := a.assumed.Resource(address)
	isLabels := func(field schema.Field) bool { return field.Kind == schema.Labels }
	return resource != nil && !slices.ContainsFunc(resource.Type.Fields, isLabels)
}

func rewriteRefusal(c Case, outcome rewrite.Outcome) *Refusal {
	if outcome.Refusal == nil {
		return nil
	}
	refusal := refuse(c, outcome.Refusal.Code, outcome.Refusal.Summary, slices.Clone(outcome.Refusal.Advice)...)
	refusal.edit = outcome.Refusal
	for _, setting := range outcome.Outside {
		refusal.Advice = append(refusal.Advice, diag.Advice{Text: "set " + setting})
	}
	return refusal
}
