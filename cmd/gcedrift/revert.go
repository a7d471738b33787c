package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/drift"
	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/ops/revert"
	"gcedrift/internal/report/render"
	"gcedrift/internal/report/render/markup"
	"gcedrift/internal/terraform/repo"
	"gcedrift/reconcile"
)

func revertCommand() *cli.Command {
	return &cli.Command{
		Name:      "revert",
		Usage:     "print the gcloud commands that put the cloud back as configured",
		ArgsUsage: "[DIR]",
		Description: `Changes nothing. The commands recreate nothing, and take back only what was
changed outside Terraform. Exits 2 when something has no command.

Example:
   gcedrift revert
   gcedrift revert --script revert.sh && sh revert.sh`,
		Flags: append(rootFlags(), targetFlag(), formatFlag(render.Formats()), outputFlag(), scriptFlag(),
			pathsFlag("only", "put back only the attribute at `PATH`"), pathsFlag("except", "put back all but the attribute at `PATH`"),
			pathsFlag("ignore", "the same as --except `PATH`"),
		),
		Action: revertDrift,
	}
}

func revertDrift(c *cli.Context) error {
	dirs, err := oneDir(c)
	if err != nil {
		return err
	}
	plan, root, err := planFor(c, dirs, func(s *survey.Survey, root *survey.Root) (*revert.Plan, error) {
		return revert.Make(revert.Input{
			Analysis: root.Analysis, Root: filepath.ToSlash(root.Dir), Secrets: s.Secrets(), Problems: s.Problems(),
			Choice: drift.NewChoice(c.StringSlice("only"), append(c.StringSlice("except"), c.StringSlice("ignore")...), nil),
		}), nil
	})
	if err != nil {
		return err
	}
	if err := writeScript(c, func() string { return plan.Script(repo.FolderOf(root.Config.Home())) }); err != nil {
		return err
	}
	if err := emit(c, func(w io.Writer, color bool) error {
		return render.Revert(w, c.String("format"), plan, render.Options{Color: color, Script: c.String("script")})
	}); err != nil {
		return err
	}
	var problems []reconcile.Problem
	for _, problem := range plan.Errors {
		problems = append(problems, reconcile.Problem{Code: string(problem.Code), Message: problem.Message})
	}
	switch tellProblems(c, problems); {
	case !plan.Complete:
		return exitStatus(exitError)
	case len(plan.Left) > 0:
		return exitStatus(exitAttention)
	default:
		return nil
	}
}

// planFor reads one root as the command's flags say, and plans until nothing more is to be looked up.
func planFor[Plan any](
	c *cli.Context, dirs []string, work func(*survey.Survey, *survey.Root) (*Plan, error),
) (*Plan, *survey.Root, error) {
	inputs, err := inputsOf(c, dirs)
	if err != nil {
		return nil, nil, err
	}
	var plan *Plan
	s, err := reading(c, inputs, func(ctx context.Context, inputs reconcile.Inputs) (*survey.Survey, error) {
		// A disk or an address that a target needs may be held by any other object.
		s, root, err := survey.One(ctx, survey.Inputs(inputs), survey.Needs{Everything: true, Written: journal.Written})
		if err == nil && c.Command.Name != "revert" {
			err = root.NotOnLegacy("a runbook", "make the change by hand, and then run gcedrift adopt")
		}
		if err != nil {
			return nil, err
		}
		return s, survey.Settle(s, func() (err error) {
			plan, err = work(s, root)
			return err
		})
	})
	if err != nil {
		return nil, nil, err
	}
	for _, caution := range s.Cautions() {
		fmt.Fprintln(c.App.ErrWriter, "gcedrift:", markup.Lines("", secret.NewMasker(s.Secrets()).Mask(caution)))
	}
	return plan, s.Roots[0], nil
}
