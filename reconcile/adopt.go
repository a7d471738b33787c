package reconcile

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/drift"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/masking"
	"gcedrift/internal/model/value"
)

// AdoptOptions widen what is adopted, and choose how.
type AdoptOptions struct {
	// IncludePending also overwrites differences that exist only in the configuration.
	IncludePending bool
	// PreferLive settles a conflict between an edit and a change by hand in favour of the live value.
	PreferLive bool
	// KeepImage keeps the initialize_params of a moved or restored VM and ignores its image, in place of writing source.
	KeepImage bool
	// Only and Except pick attributes by their paths; the next apply puts the rest back.
	// Ignore names those that something else owns, which go into ignore_changes.
	Only, Except, Ignore []string
	// RemoveDeleted also takes what no longer exists out of the configuration and the state.
	RemoveDeleted bool
	// VendorModules copies a downloaded module into the root if a fix must edit it.
	VendorModules bool
	// Reimport removes and imports a moved object instead of re-pointing its entry.
	Reimport bool
	// ImportBlocks writes import blocks instead of import commands.
	ImportBlocks bool
	// Declarative writes import, moved and removed blocks in place of every state
	// command, so that a plan and an apply finish the adoption. It always rehearses.
	Declarative bool
	// Rehearse tries with a real plan, on a scratch copy, the fixes that reach what
	// gcedrift cannot predict, and refuses those that fail or cannot be tried.
	Rehearse bool
	// Plan and PlanFile are those of ScanOptions. With either, a real plan proves every fix.
	Plan     bool
	PlanFile string
	// Unmanaged also declares and imports the objects that no state holds.
	Unmanaged bool
	// Names, Types and Labels narrow those. An object must match one of the
	// name patterns, one of the resource types, and every KEY or KEY=VALUE.
	Names, Types, Labels []string
}

// Adopt works out the adoption of one root. It changes nothing.
func Adopt(ctx context.Context, inputs Inputs, options AdoptOptions) (*Adoption, error) {
	if options.Unmanaged && len(inputs.Targets) > 0 {
		return nil, errors.New("an unmanaged object has no address to target; narrow --unmanaged with --name, --type or --label")
	}
	if len(inputs.Dirs) > 1 || inputs.Recursive {
		return nil, survey.ErrOneRoot
	}
	needs := survey.Needs{Unmanaged: options.Unmanaged, NoState: options.Unmanaged, One: true}
	needs.Workspaces = options.RemoveDeleted || options.Declarative
	s, plans, err := surveyWithPlans(ctx, inputs, needs, options.Plan, options.PlanFile)
	if err == nil && !needs.Workspaces && inputs.State == "" && retypesUnlisted(s.Roots[0]) {
		needs.Workspaces = true
		s, plans, err = surveyWithPlans(ctx, inputs, needs, options.Plan, options.PlanFile)
	}
	if err != nil {
		return nil, err
	}
	root := s.Roots[0]
	if err := options.checkLegacy(root); err != nil {
		return nil, err
	}
	options.Rehearse = options.Rehearse || options.Declarative || options.Plan || options.PlanFile != ""
	if options.Unmanaged {
		s.Unmanaged = append(s.Unmanaged, root.Analysis.Substitutes()...)
	}
	found, err := options.chosen(s.Unmanaged, root)
	if err != nil {
		return nil, err
	}
	proof := prover{
		options: repair.Options{
			IncludePending: options.IncludePending, RemoveDeleted: options.RemoveDeleted, VendorModules: options.VendorModules,
			Reimport: options.Reimport || options.Declarative, ImportBlocks: options.ImportBlocks && !options.Declarative,
			Declarative: options.Declarative, TerraformVersion: root.State.TerraformVersion,
			PreferLive: options.PreferLive, KeepImage: options.KeepImage, Choice: drift.NewChoice(options.Only, options.Except, options.Ignore),
			Declare: found, Earlier: earlierEdits(root), FromSnapshot: inputs.Inventory != "",
			// Another workspace would destroy the objects of a block that is removed or renamed.
			Others: s.Others(root, options.RemoveDeleted || options.Declarative),
		},
		make: func(options repair.Options) *repair.Plan {
			return settle(s, plans, func() *repair.Plan { return makePlan(ctx, s, root, inputs, options) })
		},
		change: func(plan *repair.Plan) journal.Change {
			change := changeOf(root, plan, inputs)
			change.Earlier = plans.earlier(root)
			return change
		},
		learn: func(plan *repair.Plan, rehearsal *journal.Rehearsal, failed []addr.Instance) {
			plans.learn(root, rehearsal.Planned, failed, func(address addr.Instance) value.Value { return plan.Edited[address].Config })
		},
	}
	var plan *repair.Plan
	if !options.Rehearse {
		plan = proof.make(proof.options)
	} else if plan, err = proof.prove(ctx, inputs.Progress); err != nil {
		return nil, err
	}
	if proof.rehearsal == nil {
		plan.Warnings = append(plan.Warnings, unprovenWarnings(plan)...)
	}
	present := newPresenter(s)
	for _, d := range present.disagreements(root) {
		const text = "the real plan overruled gcedrift at %s; please paste this into a bug report: %s"
		plan.Warnings = append(plan.Warnings, diag.Newf(diag.Overruled, text, d.Address, d.Message))
	}
	adoption := present.adoption(root, plan)
	present.excuseOutage(adoption, plan)
	adoption.change, adoption.mask = proof.change(plan), present.mask
	adoption.setRehearsal(proof.rehearsal)
	adoption.isUnproven = !options.Rehearse && needsProof(plan)
	for _, action := range proof.unexplained {
		adoption.Refusals = append(adoption.Refusals, adoption.refusalOf(action))
	}
	for _, command := range journal.Commands(adoption.change) {
		adoption.Commands = append(adoption.Commands, command.String())
	}
	if slices.ContainsFunc(adoption.Commands, func(command string) bool { return present.mask(command) != command }) {
		adoption.Warnings = append(adoption.Warnings, Advice{
			Code: string(diag.Secret),
			Text: "the commands hide a sensitive value, so they will not run as printed; use --script or --apply",
		})
	}
	for _, text := range s.Cautions() {
		adoption.Warnings = append(adoption.Warnings, Advice{Code: string(diag.CloudUnread), Text: text})
	}
	adoption.Warnings = append(adoption.Warnings, present.ignoredByGit(ctx, root, adoption.change.Files)...)
	return masking.Apply(adoption, present.mask), nil
}

// retypesUnlisted holds if a block is to change its type, and the workspaces that would lose its objects were not listed.
func retypesUnlisted(root *survey.Root) bool {
	return root.Workspaces == nil &&
		slices.ContainsFunc(root.Analysis.Findings, func(f *drift.Finding) bool { return f.Match != nil && f.Match.Type != "" })
}

// Settled reports whether everything that needs attention has a fix.
func (a *Adoption) Settled() bool {
	return a.Complete && !slices.ContainsFunc(a.Refusals, func(r Refusal) bool { return r.Finding.Severity != SeverityInfo })
}

// Write makes the edits, all or none, and starts an undo record. It refuses if
// a file has changed since it was read. The state commands are still to be run.
//
// If the adoption reaches what gcedrift cannot predict, and no real plan has
// vouched for it yet, Write runs one as Verify does, and refuses unless it passes.
func (a *Adoption) Write() error {
	if a.isUnproven && a.Rehearsal == nil {
		if err := a.Verify(context.Background()); err != nil {
			return err
		}
	}
	if a.isUnproven && !a.Rehearsal.Passed {
		return ErrRehearsalFailed
	}
	return journal.Write(a.change)
}

// Script is the state commands as a POSIX shell script that is safe to run twice.
func (a *Adoption) Script() string { return journal.Script(a.change) }

func (o AdoptOptions) chosen(found []drift.UnmanagedObject, root *survey.Root) ([]drift.UnmanagedObject, error) {
	for _, pattern := range o.Names {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("--name %s: %w", pattern, err)
		}
	}
	for _, name := range o.Types {
		if root.Analysis.Input().Google.Catalog.Type(name) == nil {
			return nil, fmt.Errorf("--type %s: not a compared resource type, such as google_compute_disk", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(unmanaged drift.UnmanagedObject) bool {
		hasName := func(pattern string) bool {
			matches, _ := path.Match(pattern, cloud.Name(unmanaged.Object.ID))
			return matches
		}
		lacksLabel := func(label string) bool {
			key, wanted, hasValue := strings.Cut(label, "=")
			live := unmanaged.Object.API.Attr("labels").Attr(key)
			return live.IsNull() || (hasValue && live.Text() != wanted)
		}
		return (len(o.Names) > 0 && !slices.ContainsFunc(o.Names, hasName)) ||
			(len(o.Types) > 0 && !slices.Contains(o.Types, unmanaged.Type.Name)) ||
			slices.ContainsFunc(o.Labels, lacksLabel)
	}), nil
}

func (p *presenter) adoption(root *survey.Root, plan *repair.Plan) *Adoption {
	adoption := &Adoption{
		FormatVersion: formatVersion, Root: filepath.ToSlash(root.Dir), Workspace: root.Config.Workspace, Environment: root.Config.Environment,
		Fixes: []Fix{}, Refusals: []Refusal{}, Commands: []string{},
		Warnings: p.warnings(root, plan.Warnings), Errors: p.problems(), Legacy: root.IsLegacy,
	}
	adoption.Complete = len(adoption.Errors) == 0
	findingOf := func(c repair.Case) Finding {
		if c.Unmanaged == nil {
			return p.finding(root, c.Finding)
		}
		return p.unmanaged(c.Unmanaged)
	}
	for _, fix := range plan.Fixes {
		adoption.Fixes = append(adoption.Fixes, Fix{
			Finding: findingOf(fix.Case), Steps: append([]string{}, stepsOf(fix)...),
			Remains: fix.Remains.Summary, RemainsCode: string(fix.Remains.Code), Removed: fix.Removed,
		})
	}
	for _, refusal := range plan.Refusals {
		adoption.Refusals = append(adoption.Refusals, Refusal{
			Finding: findingOf(refusal.Case), Code: string(refusal.Code),
			Reason: refusal.String(), Advice: p.advice(root, refusal.Advice),
		})
	}
	for _, dispute := range p.survey.Disputes {
		finding := p.dispute(dispute)
		adoption.Refusals = append(adoption.Refusals, Refusal{
			Finding: finding, Code: string(diag.HeldTwice), Reason: "which state should keep it is your decision", Advice: finding.Advice,
		})
	}
	adoption.DiffBase, adoption.Files = p.diffs(plan)
	return adoption
}

// stepsOf explains a fix, one sentence for each edit and each change to the state.
func stepsOf(fix repair.Fix) []string {
	var steps []string
	if fix.Unmanaged != nil {
		steps = append(steps, "it is declared as "+fix.Addr.String())
	}
	steps = append(steps, fix.Refactorings...)
	for _, trace := range fix.Traces {
		steps = append(steps, trace.String())
	}
	if steps = append(steps, fix.Notes...); len(steps) == 0 && fix.Remains.Code == "" {
		return []string{"it needs no edit of its own"}
	}
	return steps
}

// ignoredByGit warns of edits that a commit would leave behind.
func (p *presenter) ignoredByGit(ctx context.Context, root *survey.Root, files []journal.File) []Advice {
	var warnings []diag.Diagnostic
	for _, file := range files {
		// Without git, or outside a repository, the check fails and nothing is ignored.
		check := exec.CommandContext(ctx, "git", "check-ignore", "--quiet", "--", file.Path)
		check.Dir = root.Config.Dir
		if check.Run() == nil {
			warnings = append(warnings, diag.Newf(diag.GitIgnored,
				"%s is ignored by git, so a commit will not carry this edit to anyone else", p.path(file.Path)))
		}
	}
	return p.warnings(root, warnings)
}
