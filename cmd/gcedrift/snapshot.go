package main

import (
	"bytes"
	"context"
	"io"

	"github.com/urfave/cli/v2"

	"gcedrift/reconcile"
)

func snapshotCommand() *cli.Command {
	return &cli.Command{
		Name:      "snapshot",
		Usage:     "save the live inventory, for --inventory",
		ArgsUsage: "[DIR...]",
		Description: `Saves what a scan of these roots would read, with digests in place of secrets.

Example:
   gcedrift snapshot infra --output live.json
   gcedrift scan infra --inventory live.json`,
		Flags:  append(rootFlags(), outputFlag(), toggle("recursive", "find every root below DIR, with all its workspaces")),
		Action: snapshot,
	}
}

func snapshot(c *cli.Context) error {
	inputs, err := inputsOf(c, c.Args().Slice())
	if err != nil {
		return err
	}
	var saved bytes.Buffer
	problems, err := reading(c, inputs, func(ctx context.Context, inputs reconcile.Inputs) ([]reconcile.Problem, error) {
		return reconcile.Snapshot(ctx, inputs, &saved)
	})
	if err != nil {
		return err
	}
	write := func(w io.Writer) error {
		_, err := saved.WriteTo(w)
		return err
	}
	if path := c.String("output"); path != "" && path != "-" {
		err = writeFile(path, private, write)
	} else {
		err = write(c.App.Writer)
	}
	if tellProblems(c, problems); err == nil && len(problems) > 0 {
		return exitStatus(exitError)
	}
	return err
}
