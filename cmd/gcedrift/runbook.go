package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/ops/runbook"
	"gcedrift/internal/report/render"
	"gcedrift/internal/terraform/repo"
)

func runbookCommand() *cli.Command {
	return &cli.Command{
		Name:  "runbook",
		Usage: "plan a change ahead of time",
		Description: `Example:
   gcedrift runbook move google_compute_instance.db --to-zone us-central1-b`,
		Subcommands: []*cli.Command{{
			Name:      "move",
			Usage:     "print the steps of a zone move that ends in an empty plan",
			ArgsUsage: "ADDRESS [DIR]",
			Description: `Changes nothing. The steps snapshot the VM's disks, recreate them and the VM in
the other zone, adopt, verify, and only then clean up. Exits 2, with the reasons,
when the VM cannot be moved with all its settings.

Example:
   gcedrift runbook move google_compute_instance.db --to-zone us-central1-b
   gcedrift runbook move google_compute_instance.db infra --to-zone us-central1-b --script move.sh`,
			Flags: append(rootFlags(),
				&cli.StringFlag{Name: "to-zone", Usage: "move the VM to `ZONE`"},
				toggle("discard-local-ssd", "accept the loss of the data on the VM's local SSDs"),
				&cli.StringFlag{Name: "check", Usage: "print nothing, and fail unless the runbook is still the one with this `ID`"},
				formatFlag(render.MoveFormats()), outputFlag(), scriptFlag(),
			),
			Action: planMove,
		}},
	}
}

func planMove(c *cli.Context) error {
	if c.NArg() < 1 || c.NArg() > 2 || c.String("to-zone") == "" {
		return errors.New("give the ADDRESS of a VM, at most one DIR, and --to-zone ZONE; see " + c.Command.HelpName + " --help")
	}
	address, err := addr.Parse(c.Args().First())
	if err != nil {
		return err
	}
	move, root, err := planFor(c, c.Args().Tail(), func(s *survey.Survey, root *survey.Root) (*runbook.Move, error) {
		return runbook.Plan(runbook.Request{
			Address: address, Zone: c.String("to-zone"), DiscardLocalSSD: c.Bool("discard-local-ssd"),
			Analysis: root.Analysis, Secrets: s.Secrets(), Problems: s.Problems(), Tools: toolsOf(c, root), Others: s.Others(root, false),
		})
	})
	if err != nil {
		return err
	}
	if id := c.String("check"); id != "" && len(move.Refusals) == 0 {
		if id != move.ID {
			return fmt.Errorf("%s, its disks or its state changed after runbook %s was written; plan the move again", address, id)
		}
		return nil
	}
	if err := writeScript(c, move.Script(repo.FolderOf(root.Config.Home()))); err != nil {
		return err
	}
	if err := emit(c, func(w io.Writer, color bool) error {
		return render.Move(w, c.String("format"), move, render.Options{Color: color, Script: c.String("script")})
	}); err != nil || len(move.Refusals) == 0 {
		return err
	}
	return exitStatus(exitAttention)
}

// toolsOf leaves out --state and --inventory: the steps act on the real ones.
func toolsOf(c *cli.Context, root *survey.Root) runbook.Tools {
	own := len(root.VarArgs) - len(*c.Generic("var").(variableFlag).all)
	tools := runbook.Tools{
		Root: filepath.ToSlash(root.Dir), Lineage: root.State.Lineage, Environment: root.VarArgs[:own], Variables: root.VarArgs[own:],
	}
	if name := root.Config.Environment; name != "" {
		tools.StateFlags = []string{"--environment", name}
	}
	for _, setting := range withoutSecrets(c.StringSlice("backend-config")) {
		tools.StateFlags = append(tools.StateFlags, "--backend-config", setting)
	}
	bin := c.String("terraform-bin")
	if absolute, err := filepath.Abs(bin); err == nil && bin != "" && bin != filepath.Base(bin) {
		bin = absolute
	}
	if tools.Terraform = root.ByHand(bin); bin != "" {
		tools.StateFlags = append(tools.StateFlags, "--terraform-bin", bin)
	}
	tools.Terraform.BackendConfig = withoutSecrets(tools.Terraform.BackendConfig)
	for _, project := range c.StringSlice("project") {
		tools.Flags = append(tools.Flags, "--project", project)
	}
	return tools
}
