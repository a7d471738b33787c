package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/report/render"
	"gcedrift/reconcile"
)

func tidyCommand() *cli.Command {
	isOfCloud := func(flag cli.Flag) bool { return slices.Contains([]string{"inventory", "project"}, flag.Names()[0]) }
	return &cli.Command{
		Name:      "tidy",
		Usage:     "take out the exceptions and blocks that adopt added and nothing needs",
		ArgsUsage: "[DIR]",
		Description: `Changes no value, and without --write no file. It reads the configuration and
the states, not the cloud. gcedrift undo takes it back.

Example:
   gcedrift tidy
   gcedrift tidy infra --environment prod --write`,
		Flags:  append(slices.DeleteFunc(rootFlags(), isOfCloud), formatFlag(render.Formats()), outputFlag(), toggle("write", "make the edits")),
		Action: tidy,
	}
}

func tidy(c *cli.Context) error {
	dirs, err := oneDir(c)
	if err != nil {
		return err
	}
	inputs, err := inputsOf(c, dirs)
	if err != nil {
		return err
	}
	if err := prepareToChange(c); err != nil {
		return err
	}
	tidying, err := reading(c, inputs, reconcile.Tidy)
	if err != nil {
		return err
	}
	var shown render.Options
	if c.Bool("write") {
		if err := tidying.Write(); err != nil {
			return err
		}
		shown.Outcome = render.Written
	}
	return emit(c, func(w io.Writer, color bool) error {
		shown.Color = color
		return render.Tidying(w, c.String("format"), tidying, shown)
	})
}
