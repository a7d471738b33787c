package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/ops/guard"
	"gcedrift/internal/report/render"
	"gcedrift/reconcile"
)

func guardCommand() *cli.Command {
	return &cli.Command{
		Name:      "guard",
		Usage:     "fail a plan that would lose data",
		ArgsUsage: "PLAN",
		Description: `PLAN is a saved plan, its "terraform show -json" form, or - for standard input.
Changes nothing. Exits 2 when it blocks the plan, and 1 when it cannot read the
plan or the cloud. Without credentials or --inventory it judges the plan alone.

Example:
   terraform plan -out=tfplan && gcedrift guard tfplan && terraform apply tfplan
   gcedrift guard plan.json --allow google_compute_disk.cache`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{
				Name: "allow", KeepSpace: true, Usage: "let the destroy of the resource or module at `ADDRESS` through; repeatable",
			},
			settingsFlag(),
			&cli.StringFlag{Name: "pipeline", Usage: "also apply the allow rules for the pipeline `NAME`"},
			&cli.StringFlag{
				Name: "live", Value: string(guard.LiveAuto),
				Usage: "run the live checks by `MODE`: auto (if there are credentials), require, off",
				Action: func(_ *cli.Context, mode string) error {
					return checkChoice("--live", mode, []string{string(guard.LiveAuto), string(guard.LiveRequire), string(guard.LiveOff)})
				},
			},
			&cli.StringFlag{Name: "inventory", TakesFile: true, Usage: "read the snapshot `FILE` instead of the API"},
			&cli.StringSliceFlag{Name: "project", KeepSpace: true, Usage: "also look for twins in the project `ID`; repeatable"},
			&cli.DurationFlag{
				Name: "timeout", DefaultText: "none", Usage: "stop reading after `DURATION`, such as 2m, and report what was read",
			},
			&cli.StringFlag{
				Name: "dir", TakesFile: true,
				Usage: "the root `DIR` that made the plan (default: PLAN's folder if it is a root, else this one)",
			},
			terraformBinFlag(), formatFlag(render.Formats()), outputFlag(),
		},
		Action: guardPlan,
	}
}

func guardPlan(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("give one PLAN: a file from terraform plan -out, its show -json form, or -; see " +
			c.Command.HelpName + " --help")
	}
	report, err := reading(c, reconcile.Inputs{}, func(ctx context.Context, shown reconcile.Inputs) (*guard.Report, error) {
		return guard.Run(ctx, guard.Inputs{
			Plan: c.Args().First(), Stdin: c.App.Reader, Dir: c.String("dir"), TerraformBin: c.String("terraform-bin"),
			Allow: c.StringSlice("allow"), Settings: c.String("settings"), Pipeline: c.String("pipeline"), Now: time.Now(),
			Live: guard.LiveMode(c.String("live")), Inventory: c.String("inventory"),
			Projects: c.StringSlice("project"), Progress: shown.Progress,
		})
	})
	if err != nil {
		return err
	}
	if err := emit(c, func(w io.Writer, color bool) error {
		return render.Guard(w, c.String("format"), report, render.Options{Color: color})
	}); err != nil {
		return err
	}
	var problems []reconcile.Problem
	for i, message := range report.Errors {
		problems = append(problems, reconcile.Problem{Code: string(report.ErrorCodes[i]), Message: message})
	}
	tellProblems(c, problems)
	switch report.Verdict {
	case guard.Passed:
		return nil
	case guard.Blocked:
		return exitStatus(exitAttention)
	default:
		return exitStatus(exitError)
	}
}
