package main

import (
	"context"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/ops/revert"
	"gcedrift/internal/report/render"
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
		Flags:  append(rootFlags(), targetFlag(), formatFlag(render.Formats()), outputFlag(), scriptFlag()),
		Action: revertDrift,
	}
}

func revertDrift(c *cli.Context) error {
	dirs, err := oneDir(c)
	if err != nil {
		return err
	}
	s, err := surveyOne(c, dirs)
	if err != nil {
		return err
	}
	root := s.Roots[0]
	plan := revert.Make(revert.Input{
		Analysis: root.Analysis, Root: filepath.ToSlash(root.Dir), Secrets: s.Secrets(), Problems: s.Problems(),
	})
	if err := writeScript(c, plan.Script(root.Config.Dir)); err != nil {
		return err
	}
	if err := emit(c, func(w io.Writer, color bool) error {
		return render.Revert(w, c.String("format"), plan, render.Options{Color: color, Script: c.String("script")})
	}); err != nil {
		return err
	}
	var problems []reconcile.Problem
	for _, problem := range plan.Errors {
		problems = append(problems, reconcile.Problem{Message: problem.Message})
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

// surveyOne reads one root as the command's flags say.
func surveyOne(c *cli.Context, dirs []string) (*survey.Survey, error) {
	inputs, err := inputsOf(c, dirs)
	if err != nil {
		return nil, err
	}
	return reading(c, inputs, func(ctx context.Context, inputs reconcile.Inputs) (*survey.Survey, error) {
		// A disk or an address that a target needs may be held by any other object.
		s, _, err := survey.One(ctx, survey.Inputs(inputs), survey.Needs{Everything: true})
		return s, err
	})
}
