package repair

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// refactoring is a kind of edit that changes no value, but after which a refused
// case may be fixed. Its resource is a block.
type refactoring struct {
	// blockFor is the block to work on for a refusal, or nil.
	blockFor func(Refusal) *config.Block
	// edit also returns the addresses that change.
	edit func(rewrite.Request, []*eval.Instance) ([]rewrite.File, map[addr.Instance]addr.Instance, []error)
	// failed introduces the reason why it did not help.
	failed string
	// note goes with each fix that it allowed, and warning with each block.
	note, warning func(*eval.Instance) string
	// installs means that Terraform must find its modules anew.
	installs bool
}

// job is the refactoring on one block, and the instances that wait for it.
type job struct {
	block   *config.Block
	waiting []*eval.Instance
}

// withRefactorings adopts what it can as things are, and then makes each kind of
// refactoring in turn wherever that leads to a fix.
func withRefactorings(scan *drift.Analysis, options Options, kinds []refactoring) *Plan {
	if len(kinds) == 0 {
		return adoptAll(scan, options)
	}
	kind, plan := kinds[0], withRefactorings(scan, options, kinds[1:])
	failures := map[addr.Instance]error{}
	for jobs := kind.jobsFor(plan.Refusals); len(jobs) > 0; {
		done, faults := kind.applyTo(scan, options.Others, jobs)
		if errors.Join(faults...) == nil {
			better := withRefactorings(done.rescan, options, kinds[1:])
			if faults = done.unhelpful(better); errors.Join(faults...) == nil {
				plan = done.under(better)
				break
			}
		}
		var left []job
		for i, j := range jobs {
			for _, instance := range j.waiting {
				failures[instance.Addr] = faults[i]
			}
			if faults[i] == nil {
				left = append(left, j)
			}
		}
		jobs = left
	}
	for i, refusal := range plan.Refusals {
		if err := failures[refusal.Addr]; err != nil {
			plan.Refusals[i].Summary += fmt.Sprintf("; %s: %v", kind.failed, err)
		}
	}
	return plan
}

func (g refactoring) jobsFor(refusals []Refusal) []job {
	var jobs []job
	for _, refusal := range refusals {
		block := g.blockFor(refusal)
		if block == nil {
			continue
		}
		i := slices.IndexFunc(jobs, func(j job) bool { return j.block == block })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, job{block: block})
		}
		jobs[i].waiting = append(jobs[i].waiting, refusal.Finding.Instance)
	}
	return jobs
}

// refactored is a root before and after some jobs.
type refactored struct {
	refactoring
	jobs         []job
	scan, rescan *drift.Analysis
	files        []rewrite.File
	// moved holds the addresses that change.
	moved map[addr.Instance]addr.Instance
	steps []stateop.Step
}

// applyTo makes the edits and analyses the result. A fault is that of the job at the same index.
func (g refactoring) applyTo(scan *drift.Analysis, others *repo.Others, jobs []job) (*refactored, []error) {
	l := &refactored{refactoring: g, jobs: jobs, scan: scan}
	var instances []*eval.Instance
	for _, j := range jobs {
		instances = append(instances, j.waiting[0])
	}
	in := scan.Input()
	var faults []error
	request := rewrite.Request{Config: in.Config, Before: scan.Evaluation, Resolver: scan.Resolver(), Others: others}
	if l.files, l.moved, faults = g.edit(request, instances); errors.Join(faults...) != nil {
		return nil, faults
	}
	var err error
	if in.Config, err = in.Config.With(contentsOf(l.files)); err != nil {
		return nil, slices.Repeat([]error{err}, len(jobs))
	}
	l.move(&in)
	l.rescan = drift.Analyse(in)
	return l, l.sideEffects()
}

// move gives the entries their new addresses, in the input and by state commands.
func (l *refactored) move(in *drift.Input) {
	in.State = slices.Clone(in.State)
	for i, entry := range in.State {
		// An entry that has another move pending follows the new moved block by itself.
		if to, moves := l.moved[entry.Addr]; moves && l.scan.Resource(entry.Addr) != nil && l.scan.Resource(entry.Addr).Entry == entry {
			in.State[i] = entry.MovedTo(to)
			l.steps = append(l.steps, stateop.Step{Kind: stateop.Move, Address: entry.Addr.String(), To: to.String()})
		}
	}
	matches := map[addr.Instance]string{}
	for address, id := range in.Matches {
		matches[l.after(address)] = id
	}
	in.Matches = matches
}

func first(address addr.Instance) addr.Instance {
	address.Key = addr.IntKey(0)
	return address
}

func (l *refactored) after(address addr.Instance) addr.Instance {
	if moved, ok := l.moved[address]; ok {
		return moved
	}
	return address
}

// sideEffects blames a changed value on the jobs that lie around it, or else on all.
func (l *refactored) sideEffects() []error {
	faults, before, after := make([]error, len(l.jobs)), l.scan.Evaluation, l.rescan.Evaluation
	for _, instance := range before.Instances {
		now, fault := after.Instance(l.after(instance.Addr)), error(nil)
		_, isImported := before.Imports[instance.Addr]
		switch {
		case now == nil || !maps.EqualFunc(instance.Args, now.Args, cty.Value.RawEquals):
			fault = fmt.Errorf("it would change %s", instance.Addr)
		case now.Addr != instance.Addr && after.MovedTo(instance.Addr) != now.Addr:
			fault = errors.New("another moved block already leads away from it")
		case now.Addr != instance.Addr && isImported:
			fault = fmt.Errorf("an import block names %s", instance.Addr)
		default:
			continue
		}
		i := slices.IndexFunc(l.jobs, func(j job) bool { return j.holds(instance) })
		if i < 0 {
			return slices.Repeat([]error{fault}, len(l.jobs))
		}
		faults[i] = fault
	}
	if errors.Join(faults...) == nil && evaluatesWorse(before, after) {
		return slices.Repeat([]error{errors.New("the configuration would not evaluate as before")}, len(l.jobs))
	}
	return faults
}

func evaluatesWorse(before, after *eval.Result) bool {
	return managed(after) != managed(before) || len(after.Problems) > len(before.Problems) ||
		len(after.FailedChecks()) > len(before.FailedChecks())
}

func managed(evaluation *eval.Result) int {
	return len(slices.DeleteFunc(slices.Clone(evaluation.Instances), func(instance *eval.Instance) bool { return instance.Addr.Data }))
}

func (j job) holds(instance *eval.Instance) bool {
	for node := instance.Body().Scope.Node(); node != nil; node = node.Parent {
		if node.Call == j.block {
			return true
		}
	}
	return instance.Body().Block == j.block
}

// unhelpful gives an error for each job that leads to no fix.
func (l *refactored) unhelpful(plan *Plan) []error {
	reasons := map[addr.Instance]string{}
	for _, refusal := range plan.Refusals {
		reasons[refusal.Addr] = refusal.Summary
	}
	faults := make([]error, len(l.jobs))
	for i, j := range l.jobs {
		if !slices.ContainsFunc(j.waiting, func(instance *eval.Instance) bool { return reasons[l.after(instance.Addr)] == "" }) {
			faults[i] = errors.New(reasons[l.after(j.waiting[0].Addr)])
		}
	}
	return faults
}

// under puts the refactoring beneath a plan that was made on it. Findings go back
// to being those of the root as it is.
func (l *refactored) under(plan *Plan) *Plan {
	findings, notes := map[addr.Instance]*drift.Finding{}, map[addr.Instance]string{}
	for address, f := range findingsByAddress(l.scan) {
		findings[l.after(address)] = f
	}
	for _, j := range l.jobs {
		plan.Warnings = append(plan.Warnings, diag.New(diag.Refactored, l.warning(j.waiting[0])))
		for _, instance := range j.waiting {
			notes[l.after(instance.Addr)] = l.note(instance)
		}
	}
	restore := func(c *Case) (note string) {
		if c.Finding == nil || c.Finding.IsDeposed() || findings[c.Finding.Addr] == nil {
			return ""
		}
		note, c.Finding = notes[c.Finding.Addr], findings[c.Finding.Addr]
		return note
	}
	for i := range plan.Fixes {
		if note := restore(&plan.Fixes[i].Case); note != "" {
			plan.Fixes[i].Refactorings = slices.Insert(plan.Fixes[i].Refactorings, 0, note)
		}
	}
	for i := range plan.Refusals {
		if refusal := &plan.Refusals[i]; refusal.Finding != nil {
			restore(&refusal.Case)
			refusal.Addr = refusal.Finding.Addr
		}
	}
	plan.Files, plan.Steps = layered(l.files, plan.Files), slices.Concat(l.steps, plan.Steps)
	if plan.Installs = plan.Installs || l.installs; l.installs && len(l.moved) > 0 {
		l.askForProof(plan)
	}
	return plan
}

// askForProof has a real plan vouch for a new call, since its download may be another release.
func (l *refactored) askForProof(plan *Plan) {
	moved, others := slices.SortedFunc(maps.Values(l.moved), addr.Compare), plan.Suspects
	plan.Unforeseen = append(plan.Unforeseen, Unforeseen{Address: string(moved[0].Module), Why: "is downloaded anew", IsAsked: true})
	plan.Reaching = append(plan.Reaching, moved...)
	plan.Suspects = func(address addr.Instance) []addr.Instance {
		if others != nil && !slices.Contains(moved, address) {
			return others(address)
		}
		return moved
	}
}

// layered joins the edits of files with those that were made on their results.
func layered(earlier, later []rewrite.File) []rewrite.File {
	files := slices.Clone(later)
	for _, file := range earlier {
		if i := slices.IndexFunc(later, func(other rewrite.File) bool { return other.Path == file.Path }); i >= 0 {
			files[i].Before = file.Before
		} else {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(x, y rewrite.File) int { return strings.Compare(x.Path, y.Path) })
	return files
}
