package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gcedrift/internal/fix/repair"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/terragrunt"
)

// makePlan is repair.Make. For a unit it then carries the edits from Terragrunt's working
// copy to the user's files, and goes again without the fixes whose inputs cannot be edited.
func makePlan(ctx context.Context, s *survey.Survey, root *survey.Root, inputs Inputs, options repair.Options) *repair.Plan {
	for {
		plan := repair.Make(root.Analysis, options)
		if root.Config.Unit == nil {
			return plan
		}
		err := toUnitFiles(ctx, s, root, inputs, plan)
		if err == nil {
			return plan
		}
		why := diag.New(diag.NoEdit, err.Error(), diag.Advice{Text: "give the input its live value in " + config.UnitFile + " by hand"})
		if errors.Is(err, terragrunt.ErrSecret) {
			why.Code = diag.Secret
		}
		suspects := slices.DeleteFunc(slices.Clone(plan.Fixes), func(fix repair.Fix) bool { return len(fix.Traces) == 0 })
		if options.Refused = slices.Clip(options.Refused); len(suspects) == 0 {
			suspects = plan.Fixes
		}
		if len(suspects) == 0 {
			// With no fix left to refuse, another round would fail in the same way.
			return &repair.Plan{Refusals: plan.Refusals, Warnings: append(plan.Warnings, why)}
		}
		for _, fix := range suspects {
			options.Refused = append(options.Refused, repair.Refusal{Case: fix.Case, Diagnostic: why})
		}
	}
}

func toUnitFiles(ctx context.Context, s *survey.Survey, root *survey.Root, inputs Inputs, plan *repair.Plan) error {
	cfg, contents := root.Config, map[string][]byte{}
	plan.Copies, plan.Files = plan.Files, slices.Clone(plan.Files)
	for _, file := range plan.Copies {
		contents[file.Path] = file.After
	}
	for i, file := range plan.Copies {
		if file.Path != cfg.InputsFile() {
			plan.Files[i].Path = cfg.Origin(file.Path)
			continue
		}
		after, err := cfg.With(contents)
		if err != nil {
			return err
		}
		masker := secret.NewMasker(s.Secrets())
		edited, err := terragrunt.EditInputs(ctx, terragrunt.Request{
			Before: cfg, After: after, TerraformBin: inputs.TerraformBin, Environ: inputs.Environ,
			IsSecret: func(text string) bool { return masker.Mask(text) != text },
		})
		if err != nil {
			return err
		}
		plan.Files[i] = rewrite.File{Path: edited.Path, Before: edited.Before, After: edited.After}
		for _, input := range slices.Sorted(maps.Keys(edited.Cut)) {
			plan.Warnings = append(plan.Warnings, diag.Newf(diag.Unwired,
				"the unit now sets its input %s itself, so a later change of %s may not reach it", input, edited.Cut[input]))
		}
	}
	return nil
}
