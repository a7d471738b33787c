package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render"
	"gcedrift/internal/terraform/byhand"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/tfcli"
	"gcedrift/reconcile"
)

func adoptCommand() *cli.Command {
	command := &cli.Command{
		Name:      "adopt",
		Usage:     "show or make the edits and state commands that accept the live objects",
		ArgsUsage: "[DIR]",
		Description: `Without --apply or --write it changes nothing. Exits 2, and changes nothing, when
something is left for a person; --target or --partial adopts the rest.

Example:
   gcedrift adopt                         # show the diff
   gcedrift adopt --apply                 # prove it with a real plan, ask, and make it
   gcedrift adopt --declarative --write   # only edit files, for a pull request`,
		Action: adopt,
	}
	return withFlagGroups(command,
		flagGroup{"To make the change", []cli.Flag{
			toggle("apply", "rehearse with a real plan, ask, then make the edits and change the state"), autoApproveFlag(),
			toggle("verify", "rehearse with a real plan, and change nothing"),
			toggle("write", "make the edits, and print the state commands"), scriptFlag(),
			toggle("declarative", "write only files, so that a plan and an apply finish the adoption"),
		}},
		flagGroup{"To adopt only a part", []cli.Flag{
			targetFlag(), toggle("partial", "adopt what can be adopted, list the rest, and exit 0"),
			pathsFlag("only", "adopt only the attribute at `PATH`"), pathsFlag("except", "adopt all but the attribute at `PATH`"),
			pathsFlag("ignore", "put the attribute at `PATH` in ignore_changes"),
		}},
		flagGroup{"To settle what adopt left for you", []cli.Flag{
			matchFlag(), toggle("prefer-live", "settle a conflict with an edit in favour of the live value"),
			toggle("include-pending", "also overwrite differences that exist only in the configuration"),
			toggle("remove-deleted", "also take what no longer exists out of the configuration and the state"),
			toggle("vendor-modules", "copy a downloaded module into the root if a fix must edit it"),
		}},
		flagGroup{"To import what was built by hand", []cli.Flag{
			toggle("unmanaged", "also declare and import what Terraform does not track"),
			&cli.StringSliceFlag{Name: "name", Usage: "with --unmanaged, only names that match `PATTERN`, such as 'web-*'; repeatable"},
			&cli.StringSliceFlag{Name: "type", Usage: "with --unmanaged, only the resource `TYPE`; repeatable"},
			&cli.StringSliceFlag{Name: "label", Usage: "with --unmanaged, only objects labelled `KEY[=VALUE]`; repeatable"},
		}},
		flagGroup{"To change the form of the fix", []cli.Flag{
			toggle("keep-image", "keep a moved VM's initialize_params and ignore its image, in place of source"),
			toggle("reimport", "for moved objects, state rm and import instead of re-pointing"),
			toggle("import-blocks", "write import blocks instead of import commands"),
		}},
		flagGroup{"To cover every provider", []cli.Flag{planFlag(), planFileFlag()}},
		flagGroup{"To say what to read", rootFlags()},
		flagGroup{"To save the report", []cli.Flag{formatFlag(render.Formats()), outputFlag()}},
	)
}

func adoptOptions(c *cli.Context) (reconcile.AdoptOptions, error) {
	options := reconcile.AdoptOptions{
		IncludePending: c.Bool("include-pending"), Reimport: c.Bool("reimport"), ImportBlocks: c.Bool("import-blocks"),
		RemoveDeleted: c.Bool("remove-deleted"), VendorModules: c.Bool("vendor-modules"),
		Plan: c.Bool("plan"), PlanFile: c.String("plan-file"), Declarative: c.Bool("declarative"),
		PreferLive: c.Bool("prefer-live"), KeepImage: c.Bool("keep-image"),
		Only: c.StringSlice("only"), Except: c.StringSlice("except"), Ignore: c.StringSlice("ignore"),
		// --apply rehearses in any case, but only as a whole.
		Rehearse:  c.Bool("write") || (c.Bool("apply") && c.Bool("partial")),
		Unmanaged: c.Bool("unmanaged"), Names: c.StringSlice("name"), Types: c.StringSlice("type"), Labels: c.StringSlice("label"),
	}
	if !options.Unmanaged && len(options.Names)+len(options.Types)+len(options.Labels) > 0 {
		return options, errors.New("--name, --type and --label narrow --unmanaged; for a managed resource, use --target")
	}
	for _, name := range []string{"script", "apply", "reimport"} {
		if options.Declarative && c.IsSet(name) {
			return options, fmt.Errorf("--declarative changes no state and has no commands, so it does not go with --%s; use --write", name)
		}
	}
	return options, nil
}

func adopt(c *cli.Context) error {
	// Whatever goes wrong, the script of an earlier run must not pass for this one's.
	if err := clearScript(c); err != nil {
		return err
	}
	dirs, err := oneDir(c)
	if err != nil {
		return err
	}
	inputs, err := inputsOf(c, dirs)
	if err != nil {
		return err
	}
	options, err := adoptOptions(c)
	if err != nil {
		return err
	}
	if err := prepareToChange(c); err != nil {
		return err
	}
	adoption, err := reading(c, inputs, func(ctx context.Context, inputs reconcile.Inputs) (*reconcile.Adoption, error) {
		return reconcile.Adopt(ctx, inputs, options)
	})
	if err != nil {
		return err
	}
	status := adoptStatus(c, adoption)
	shown := adoptionView(c, inputs, adoption)
	script := adoption.Script
	switch {
	case c.Bool("verify"):
		return runVerify(c, adoption, shown, status)
	case c.Bool("apply") && status == exitOK:
		return runApply(c, adoption, shown)
	case c.Bool("write") && status == exitOK:
		shown.Outcome = render.Written
	case c.Bool("write"), c.Bool("apply"):
		// The state commands must not run against files that were not edited.
		shown.Outcome, script = render.Refused, refusing
	}
	if adoption.Rehearsal != nil && c.String("format") != "json" {
		printRehearsal(c.App.ErrWriter, "Rehearsal", *adoption.Rehearsal)
	}
	// The script goes first: edited files are no use without it.
	if err := writeScript(c, script); err != nil {
		return err
	}
	if shown.Outcome == render.Written {
		if err := adoption.Write(); err != nil {
			return errors.Join(err, writeScript(c, refusing))
		}
	}
	if err := printAdoption(c, adoption, shown); err != nil {
		return err
	}
	return exitStatus(status)
}

const refusalScript = `#!/bin/sh
echo 'gcedrift adopt changed no file, so there is nothing to run. Its report says why.' >&2
exit 2
`

func refusing() string { return refusalScript }

// clearScript spares a pipe, which would pass on both scripts.
func clearScript(c *cli.Context) error {
	info, err := os.Stat(c.String("script"))
	if err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(c.String("script"), "/dev/")) {
		return nil
	}
	return writeScript(c, refusing)
}

func adoptStatus(c *cli.Context, adoption *reconcile.Adoption) int {
	switch {
	// A reading that yields no fix may have failed outright, which --partial does not excuse.
	case adoption.Settled() || (c.Bool("partial") && (adoption.Complete || len(adoption.Fixes) > 0)):
		return exitOK
	case !adoption.Complete:
		return exitError
	default:
		return exitAttention
	}
}

func printAdoption(c *cli.Context, adoption *reconcile.Adoption, shown render.Options) error {
	defer tellProblems(c, adoption.Errors)
	return emit(c, func(w io.Writer, color bool) error {
		shown.Color = color
		return render.Adoption(w, c.String("format"), adoption, shown)
	})
}

// adoptionView lets the output name the next commands with this run's flags.
func adoptionView(c *cli.Context, inputs reconcile.Inputs, adoption *reconcile.Adoption) render.Options {
	var flags shell.Command
	for _, name := range []string{
		"include-pending", "prefer-live", "keep-image", "remove-deleted", "vendor-modules", "reimport", "import-blocks", "declarative", "unmanaged",
	} {
		if c.Bool(name) {
			flags = append(flags, "--"+name)
		}
	}
	for _, name := range []string{"only", "except", "ignore", "name", "type", "label"} {
		for _, text := range c.StringSlice(name) {
			flags = append(flags, "--"+name, text)
		}
	}
	// The adoption has read the same settings.
	own, _ := withEnvironment(config.Options{Dir: adoption.Root, BackendConfig: inputs.BackendConfig}, adoption.Environment)
	shown := render.Options{
		Targeted: len(inputs.Targets) > 0,
		AdoptCommand: func(at render.Site) string {
			return strings.TrimSpace(withPlanFlags(c, adoptLine(inputs))(at) + " " + flags.String())
		},
		Terraform: byhand.Terraform{
			IsLegacy: adoption.Legacy,
			Program:  terraformName(inputs, adoption.Root), IsUnit: tfcli.IsUnit(adoption.Root), BackendConfig: withoutSecrets(own.BackendConfig),
		},
		Declarative: c.Bool("declarative"), Script: c.String("script"), Version: c.App.Version, Now: time.Now(),
	}
	for _, variable := range own.Vars {
		shown.PlanArguments = append(shown.PlanArguments, "-var-file="+variable.File)
	}
	for _, variable := range inputs.Variables {
		if variable.File != "" {
			shown.PlanArguments = append(shown.PlanArguments,
				"-var-file="+strings.ReplaceAll(variable.File, "{workspace}", adoption.Workspace))
		} else {
			shown.PlanArguments = append(shown.PlanArguments, "-var="+withoutValue(variable.Assignment))
		}
	}
	return shown
}

// terraformName is the program that a person would run in a root.
func terraformName(inputs reconcile.Inputs, dir string) string {
	if inputs.TerraformBin != "" {
		return inputs.TerraformBin
	}
	if root, err := config.Inspect(config.Options{Dir: dir}); err == nil && root.OpenTofu {
		return "tofu"
	}
	return "terraform"
}
