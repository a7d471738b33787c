package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/report/render"
	"gcedrift/internal/report/triage"
	"gcedrift/internal/terraform/repo"
	"gcedrift/reconcile"
)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name:      "scan",
		Usage:     "report drift and hazards, and what the next apply would do about each",
		ArgsUsage: "[DIR...]",
		Description: `Changes nothing. Exits 2 when something needs attention.

Example:
   gcedrift scan infra --var-file prod.tfvars
   gcedrift scan --recursive --baseline last.json --report html=drift.html`,
		Flags: append(rootFlags(),
			targetFlag(), matchFlag(), formatFlag(render.ReportFormats()), outputFlag(), settingsFlag(), planFlag(), planFileFlag(),
			toggle("recursive", "find every root below DIR, with all its workspaces"),
			&cli.StringSliceFlag{
				Name: "report", KeepSpace: true, Action: checkOutputs[[]string],
				Usage: "write another format as well, as `FORMAT=FILE`; repeatable",
			},
			&cli.StringFlag{Name: "baseline", TakesFile: true, Usage: "fail only on what the JSON report `FILE` does not have"},
			&cli.StringFlag{
				Name: "fail-on", Value: string(reconcile.SeverityChange),
				Usage: "the lowest `SEVERITY` that exits 2: info, change, outage, data-loss",
				Action: func(_ *cli.Context, severity string) error {
					return checkChoice("--fail-on", severity, []string{"info", "change", "outage", "data-loss"})
				},
			},
		),
		Action: scan,
	}
}

func settingsFlag() cli.Flag {
	return &cli.StringFlag{Name: "settings", TakesFile: true, Usage: "read rules from `FILE` instead of .gcedrift.hcl"}
}

// extraReport is one --report.
type extraReport struct{ format, file string }

func extraReports(c *cli.Context) ([]extraReport, error) {
	var reports []extraReport
	for _, text := range c.StringSlice("report") {
		format, file, _ := strings.Cut(text, "=")
		if file == "" {
			return nil, fmt.Errorf("--report %s: give it as FORMAT=FILE", text)
		}
		if err := checkChoice("--report", format, render.ReportFormats()); err != nil {
			return nil, err
		}
		reports = append(reports, extraReport{format, file})
	}
	return reports, nil
}

func scan(c *cli.Context) error {
	inputs, err := inputsOf(c, c.Args().Slice())
	if err != nil {
		return err
	}
	extras, err := extraReports(c)
	if err != nil {
		return err
	}
	var baseline *triage.Baseline
	if c.IsSet("baseline") {
		if baseline, err = triage.ReadBaseline(c.String("baseline")); err != nil {
			return err
		}
	}
	needsDiffs := c.String("format") == "html" || slices.ContainsFunc(extras, func(extra extraReport) bool {
		return extra.format == "html"
	})
	report, err := reading(c, inputs, func(ctx context.Context, inputs reconcile.Inputs) (*reconcile.Report, error) {
		return reconcile.Scan(ctx, inputs, reconcile.ScanOptions{Diffs: needsDiffs, Plan: c.Bool("plan"), PlanFile: c.String("plan-file")})
	})
	if err != nil {
		return err
	}
	options := render.Options{
		AdoptCommand: withPlanFlags(c, adoptLine(inputs)), Planned: c.Bool("plan") || c.IsSet("plan-file"),
		Version: c.App.Version, Now: time.Now(), RepositoryTop: repo.Top(report.Roots[0].Dir),
	}
	if options.Notes, err = triage.ApplyRules(report, c.String("settings"), options.Now); err != nil {
		return err
	}
	if baseline != nil {
		baseline.Compare(report, inputs.Targets)
	}
	for _, extra := range extras {
		if err := writeFile(extra.file, readable, func(w io.Writer) error {
			return render.Report(w, extra.format, report, options)
		}); err != nil {
			return err
		}
	}
	if err := emit(c, func(w io.Writer, color bool) error {
		options.Color = color
		return render.Report(w, c.String("format"), report, options)
	}); err != nil {
		return err
	}
	tellProblems(c, report.Errors)
	return exitStatus(triage.ExitCode(report, reconcile.Severity(c.String("fail-on"))))
}
