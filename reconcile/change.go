package reconcile

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/fix/repair"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/terraform/eval"
)

// unchanged is a change that does nothing to a root.
func unchanged(root *survey.Root, evaluation *eval.Result, inputs Inputs) journal.Change {
	cfg := root.Config
	change := journal.Change{
		Dir: cfg.Dir, DataDir: cfg.DataDir, Workspace: cfg.Workspace,
		Lineage: root.State.Lineage, Serial: root.State.Serial, State: root.RawState,
		TerraformBin: inputs.TerraformBin, Environ: inputs.Environ, VarArgs: root.VarArgs,
		Inputs:        slices.Concat(cfg.Files(), cfg.Reads(), filesNamedBy(root, evaluation)),
		BackendConfig: cfg.Backend.Config, Selection: root.Selection(inputs.BackendConfig),
	}
	if cfg.Unit != nil {
		change.Unit = unitOf(root, nil)
	}
	return change
}

// unitOf describes a unit with these edits in its working copy.
func unitOf(root *survey.Root, copies []rewrite.File) *journal.Unit {
	cfg := root.Config
	unit := &journal.Unit{Dir: cfg.Unit.Dir, VarArgs: root.UnitVarArgs, Environ: root.Environ}
	for _, file := range copies {
		unit.Files = append(unit.Files, journal.File(file))
	}
	if path := cfg.InputsFile(); !slices.ContainsFunc(copies, func(file rewrite.File) bool { return file.Path == path }) {
		unit.Files = append(unit.Files, journal.File{Path: path, Before: cfg.File(path).Bytes, After: cfg.File(path).Bytes})
	}
	return unit
}

func changeOf(root *survey.Root, plan *repair.Plan, inputs Inputs) journal.Change {
	change := unchanged(root, root.Analysis.Evaluation, inputs)
	change.Steps, change.Installs, change.Partial = plan.Steps, plan.Installs, len(inputs.Targets)+len(plan.Refusals) > 0
	for _, unforeseen := range plan.Unforeseen {
		if !unforeseen.IsAsked {
			change.Reached = append(change.Reached, unforeseen.Address)
		}
	}
	for _, file := range plan.Files {
		change.Files = append(change.Files, journal.File(file))
	}
	if change.Unit != nil {
		change.Unit = unitOf(root, plan.Copies)
	}
	change.Renamed, change.Written = map[string]string{}, plan.Written
	for old, renamed := range plan.Renamed {
		change.Renamed[renamed.String()] = old.String()
	}
	for _, fix := range plan.Fixes {
		address := fix.Addr.String()
		change.Adopted = append(change.Adopted, address)
		if fix.ImportBlock {
			change.ImportBlocks = append(change.ImportBlocks, cmp.Or(plan.Renamed[fix.Addr], fix.Addr).String())
		}
		if fix.StateOnly {
			change.StateOnly = append(change.StateOnly, address)
		} else if fix.Remains.Code != "" {
			change.PendingApply = append(change.PendingApply, address)
		}
	}
	if root.IsLegacy {
		respellForLegacy(&change)
	}
	return change
}

// filesNamedBy lists the files outside the root that resources name, as a local_file
// does. A rehearsal without them would plan to create what the real plan replaces.
func filesNamedBy(root *survey.Root, evaluation *eval.Result) []string {
	var files []string
	for _, instance := range evaluation.Instances {
		for _, argument := range instance.Args {
			text, _ := argument.Unmark()
			if text.Type() != cty.String || !text.IsKnown() || text.IsNull() || !strings.Contains(text.AsString(), "..") {
				continue
			}
			if info, err := os.Stat(root.Config.Abs(text.AsString())); err == nil && info.Mode().IsRegular() {
				files = append(files, root.Config.Abs(text.AsString()))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// earlierEdits reads those of a root's last adoptions, when they are first asked for.
func earlierEdits(root *survey.Root) func() [][]rewrite.File {
	return sync.OnceValue(func() (adoptions [][]rewrite.File) {
		for _, files := range journal.Earlier(root.Config.Home(), root.State.Lineage) {
			var edits []rewrite.File
			for _, file := range files {
				edits = append(edits, rewrite.File(file))
			}
			adoptions = append(adoptions, edits)
		}
		return adoptions
	})
}
