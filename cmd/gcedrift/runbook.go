package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/ops/runbook"
	"gcedrift/internal/report/render"
	"gcedrift/internal/report/render/markup"
	"gcedrift/internal/terraform/repo"
)

func runbookCommand() *cli.Command {
	return &cli.Command{
		Name:  "runbook",
		Usage: "plan a change ahead of time",
		Description: `Example:
   gcedrift runbook move google_compute_instance.db --to-zone us-central1-b
   gcedrift runbook disk google_compute_disk.data --to-type pd-ssd`,
		Subcommands: []*cli.Command{runbookMoveCommand(), runbookDiskCommand(), runbookProgressCommand()},
	}
}

func runbookMoveCommand() *cli.Command {
	return &cli.Command{
		Name:      "move",
		Usage:     "print the steps of a zone move that ends in an empty plan",
		ArgsUsage: "[ADDRESS...] [DIR]",
		Description: `Changes nothing. The steps copy one VM at a time with its disks, take its instance
groups and their backends along, adopt, verify, and only then clean up. Exits 2,
with the reasons, when a VM cannot be moved with all its settings.

Example:
   gcedrift runbook move google_compute_instance.db --to-zone us-central1-b
   gcedrift runbook move infra --from-zone us-central1-a --to-zone us-central1-b --script move.sh`,
		Flags: runbookFlags(
			&cli.StringFlag{Name: "to-zone", Usage: "move the VMs to `ZONE`"},
			&cli.StringFlag{Name: "from-zone", Usage: "move every VM and detached disk that the root has in `ZONE`"},
		),
		Action: planMove,
	}
}

func runbookDiskCommand() *cli.Command {
	return &cli.Command{
		Name:      "disk",
		Usage:     "print the steps that replace a disk by a copy of another type, or a regional one",
		ArgsUsage: "ADDRESS [DIR]",
		Description: `Changes nothing. The steps stop the VM, copy the disk, attach the copy under the same
device name, start the VM, adopt and verify. The old disk is kept. The address of
a VM stands for its boot disk. Exits 2, with the reasons, when that cannot be done.

Example:
   gcedrift runbook disk google_compute_disk.data --to-type pd-ssd --script disk.sh
   gcedrift runbook disk google_compute_disk.data --to-regional us-central1-a,us-central1-b`,
		Flags: runbookFlags(
			&cli.StringFlag{Name: "to-type", Usage: "give the copy the `TYPE`, such as pd-ssd"},
			&cli.StringFlag{Name: "to-regional", Usage: "make the copy regional, with replicas in `ZONE,ZONE`"},
		),
		Action: planSwap,
	}
}

func runbookProgressCommand() *cli.Command {
	return &cli.Command{
		Name:      "progress",
		Usage:     "print what the cloud shows is still to do, as a runbook's script asks",
		ArgsUsage: "[ADDRESS] < MANIFEST",
		Description: `Changes nothing. A script runs this in the root's directory, with the manifest that
it holds on standard input, and runs only the commands whose tasks are printed.

Example:
   gcedrift runbook progress google_compute_instance.db < manifest.json`,
		Flags:  rootFlags(),
		Action: tellProgress,
	}
}

func runbookFlags(own ...cli.Flag) []cli.Flag {
	return append(append(rootFlags(), own...),
		toggle("discard-local-ssd", "accept the loss of the data on a VM's local SSDs"),
		toggle("keep-image", "have adopt keep a VM's initialize_params and ignore its image, in place of source"),
		&cli.StringFlag{Name: "check", Usage: "print nothing, and fail unless the runbook is still the one with this `ID`"},
		formatFlag(render.RunbookFormats()), outputFlag(), scriptFlag(),
	)
}

func planMove(c *cli.Context) error {
	move := runbook.Move{FromZone: c.String("from-zone"), Zone: c.String("to-zone")}
	texts, dirs := c.Args().Slice(), []string(nil)
	if last := len(texts) - 1; last >= 0 && (last > 0 || move.FromZone != "") && namesDir(texts[last]) {
		texts, dirs = texts[:last], texts[last:]
	}
	if move.Zone == "" || (len(texts) == 0) == (move.FromZone == "") {
		return errors.New("give either the ADDRESS of each VM or --from-zone ZONE, at most one DIR, and --to-zone ZONE; see " +
			c.Command.HelpName + " --help")
	}
	for _, text := range texts {
		address, err := addr.Parse(text)
		if err != nil {
			return err
		}
		move.Addresses = append(move.Addresses, address)
	}
	return printRunbook(c, dirs, func(request runbook.Request) (*runbook.Runbook, error) { return runbook.PlanMove(request, move) })
}

// namesDir tells a last argument that is the root from one more address.
func namesDir(argument string) bool {
	if info, err := os.Stat(argument); err == nil && info.IsDir() {
		return true
	}
	return !strings.HasPrefix(argument, "google_") && !strings.HasPrefix(argument, "module.")
}

func planSwap(c *cli.Context) error {
	if c.NArg() < 1 || c.NArg() > 2 || c.String("to-type")+c.String("to-regional") == "" {
		return errors.New("give the ADDRESS of a disk or a VM, at most one DIR, and --to-type TYPE or --to-regional ZONE,ZONE; see " +
			c.Command.HelpName + " --help")
	}
	address, err := addr.Parse(c.Args().First())
	if err != nil {
		return err
	}
	swap := runbook.Swap{Address: address, Type: c.String("to-type")}
	if zones := c.String("to-regional"); zones != "" {
		swap.Zones = strings.Split(strings.ReplaceAll(zones, " ", ""), ",")
	}
	return printRunbook(c, c.Args().Tail(), func(request runbook.Request) (*runbook.Runbook, error) { return runbook.PlanSwap(request, swap) })
}

func printRunbook(c *cli.Context, dirs []string, plan func(runbook.Request) (*runbook.Runbook, error)) error {
	planned, root, err := planFor(c, dirs, func(s *survey.Survey, root *survey.Root) (*runbook.Runbook, error) {
		return plan(runbook.Request{
			DiscardLocalSSD: c.Bool("discard-local-ssd"), KeepImage: c.Bool("keep-image"),
			Analysis: root.Analysis, Secrets: s.Secrets(), Problems: s.Problems(), Tools: toolsOf(c, root), Others: s.Others(root, false),
		})
	})
	if err != nil {
		return err
	}
	if id := c.String("check"); id != "" && len(planned.Refusals) == 0 {
		if id != planned.ID {
			return fmt.Errorf("a VM, a disk or the state changed after runbook %s was written; plan the %s again", id, planned.Noun())
		}
		return nil
	}
	if err := writeScript(c, func() string { return planned.Script(repo.FolderOf(root.Config.Home())) }); err != nil {
		return err
	}
	if err := emit(c, func(w io.Writer, color bool) error {
		return render.Runbook(w, c.String("format"), planned, render.Options{Color: color, Script: c.String("script")})
	}); err != nil || len(planned.Refusals) == 0 {
		return err
	}
	return exitStatus(exitAttention)
}

func tellProgress(c *cli.Context) error {
	if c.NArg() > 1 || isTerminal(c.App.Reader) {
		return wrongArguments(c)
	}
	text, err := io.ReadAll(c.App.Reader)
	if err != nil {
		return err
	}
	manifest, err := runbook.ReadManifest(text)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	tasks, _, err := planFor(c, nil, func(s *survey.Survey, root *survey.Root) (*[]string, error) {
		tasks, err := runbook.Progress(manifest, c.Args().First(), root.Analysis, secret.NewMasker(s.Secrets()))
		return &tasks, err
	})
	if err != nil {
		return err
	}
	for _, task := range *tasks {
		fmt.Fprintln(c.App.Writer, markup.Line(task))
	}
	return nil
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
