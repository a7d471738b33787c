package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// prepareToChange checks adopt's mode, and takes back a run that was killed
// halfway, whose files may not even load.
func prepareToChange(c *cli.Context) error {
	modes := slices.DeleteFunc([]string{"write", "apply", "verify"}, func(name string) bool { return !c.Bool(name) })
	if len(modes) > 1 {
		return errors.New("choose one of --write, --apply and --verify")
	}
	if c.Bool("apply") {
		if err := checkCanAsk(c); err != nil {
			return err
		}
	} else if !c.Bool("write") {
		return nil
	}
	// The report holds the commands, so no file is edited if it cannot be saved.
	if _, err := os.Stat(filepath.Dir(c.String("output"))); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	recovered, err := journal.Recover(c.Context, c.Args().First(), c.String("terraform-bin"))
	if recovered {
		tell(c, "An earlier run was killed halfway, and has been taken back.")
	}
	return err
}

func runVerify(c *cli.Context, adoption *reconcile.Adoption, shown render.Options, status int) error {
	return rehearsing(c, adoption, shown, func(out io.Writer) error {
		if err := adoption.Verify(c.Context); err != nil {
			return err
		}
		printRehearsal(out, "Rehearsal", *adoption.Rehearsal)
		fmt.Fprintln(out, "Nothing was changed.")
		if !adoption.Rehearsal.Passed {
			return exitStatus(exitAttention)
		}
		return nil
	}, status)
}

func runApply(c *cli.Context, adoption *reconcile.Adoption, shown render.Options) error {
	return rehearsing(c, adoption, shown, func(out io.Writer) error {
		backup, err := adoption.Apply(c.Context, func(rehearsal reconcile.Rehearsal) bool {
			printRehearsal(out, "Rehearsal", rehearsal)
			return approved(c, "Edit the files and change the state?")
		})
		if errors.Is(err, reconcile.ErrRehearsalFailed) {
			printRehearsal(out, "Rehearsal", *adoption.Rehearsal)
			tell(c, "gcedrift: %s", err)
			return exitStatus(exitAttention)
		}
		if err != nil {
			return err
		}
		// The last plan has a note only if a remote backend kept it from running in the root.
		title := "Check in the root itself"
		if len(adoption.Rehearsal.Notes) > 0 {
			title = "Check on a copy"
		}
		printRehearsal(out, title, *adoption.Rehearsal)
		fmt.Fprintln(out, "Adopted. To take it back:", markup.Line(append(shell.Command{"gcedrift", "undo"}, c.Args().Slice()...).String()))
		if backup != "" {
			fmt.Fprintln(out, "The state from before is in", markup.Line(backup))
		}
		return nil
	}, exitOK)
}

// rehearsing prints the adoption around a step that runs Terraform: before it
// for a person, and after it as JSON, which then holds the rehearsal.
func rehearsing(c *cli.Context, adoption *reconcile.Adoption, shown render.Options, step func(out io.Writer) error, status int) error {
	shown.Outcome = render.Rehearsing
	isJSON, out := c.String("format") == "json", c.App.ErrWriter
	if c.String("format") == "text" && c.String("output") == "" {
		out = c.App.Writer
	}
	if !isJSON {
		if err := printAdoption(c, adoption, shown); err != nil {
			return err
		}
	}
	var err error
	if len(adoption.Files)+len(adoption.Commands) > 0 {
		tell(c, "Rehearsing with a real plan on a scratch copy...")
		err = step(out)
	}
	// Until the step has passed, the commands are not fit to run.
	if err == nil {
		err = writeScript(c, adoption.Script)
	}
	if isJSON {
		if err := printAdoption(c, adoption, shown); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	return exitStatus(status)
}

func printRehearsal(out io.Writer, title string, rehearsal reconcile.Rehearsal) {
	switch {
	case !rehearsal.Passed:
		fmt.Fprintf(out, "%s failed. The real plan would:\n", title)
	case len(rehearsal.Actions) > 0:
		fmt.Fprintf(out, "%s passed. The real plan would still:\n", title)
	default:
		fmt.Fprintf(out, "%s passed: the real plan changes no resource.\n", title)
	}
	for _, action := range rehearsal.Actions {
		line := action.Plan + " " + action.Address
		if len(action.Attributes) > 0 {
			line += " (" + strings.Join(action.Attributes, ", ") + ")"
		}
		verdict := "REFUSED"
		if action.Allowed {
			verdict = "allowed"
		}
		fmt.Fprintf(out, "  %s\n    %s: %s\n", markup.Line(line), verdict, action.Reason)
	}
	for _, note := range rehearsal.Notes {
		fmt.Fprintln(out, note)
	}
}
