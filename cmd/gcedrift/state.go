package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/model/stateop"
	"gcedrift/internal/report/render/markup"
	"gcedrift/internal/terraform/config"
)

func stateCommand() *cli.Command {
	return &cli.Command{
		Name:  "state",
		Usage: "change state entries, as adopt's scripts do",
		Description: `These run in the root's directory, through terraform state pull and push. Each
is safe to run twice, and gcedrift undo takes it back.

Example:
   gcedrift state repoint --help`,
		Subcommands: []*cli.Command{
			repointCommand(), moveCommand(), insertCommand(),
			trackCommand(stateop.Track, "make the provider follow a live label or the startup script"),
			trackCommand(stateop.Untrack, "make the provider stop following a label"),
			batchCommand(), prepareCommand(), checkpointCommand(),
		},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return fmt.Errorf("there is no command %q; see gcedrift state --help", "state "+c.Args().First())
			}
			return cli.ShowSubcommandHelp(c)
		},
	}
}

func stateFlags(more ...cli.Flag) []cli.Flag {
	return append(more,
		workspaceFlag(), environmentFlag(), backendConfigFlag(),
		&cli.StringFlag{Name: "lineage", EnvVars: []string{"GCEDRIFT_LINEAGE"}, Usage: "refuse a state whose lineage is not `ID`"},
		&cli.StringFlag{Name: "record", EnvVars: []string{"GCEDRIFT_RECORD"}, Usage: "add to the undo record `ID`"},
		&cli.StringFlag{
			Name: "unedited", EnvVars: []string{"GCEDRIFT_UNEDITED"},
			Usage: "refuse while a file lacks its edit in `JSON`, which a script gives",
		},
		terraformBinFlag(),
	)
}

func idFlags() []cli.Flag {
	return stateFlags(
		&cli.StringFlag{Name: "from", Usage: "the `ID` that the entry is bound to"},
		&cli.StringFlag{Name: "to", Usage: "the `ID` to bind it to"},
	)
}

func stateRoot(c *cli.Context) (journal.Root, error) {
	own, err := withEnvironment(config.Options{Dir: ".", BackendConfig: c.StringSlice("backend-config")}, c.String("environment"))
	return journal.Root{
		Dir: ".", Workspace: cmp.Or(own.Workspace, c.String("workspace")), BackendConfig: own.BackendConfig, TerraformBin: c.String("terraform-bin"),
		Lineage: c.String("lineage"), Record: c.String("record"), Edits: c.String("unedited"),
	}, err
}

func wrongArguments(c *cli.Context) error {
	return fmt.Errorf("usage: %s %s; see --help", c.Command.HelpName, c.Command.ArgsUsage)
}

func repointCommand() *cli.Command {
	return &cli.Command{
		Name:      "repoint",
		Usage:     "bind one entry to another object, keeping what an import would lose",
		ArgsUsage: "ADDRESS --from ID --to ID",
		Description: `Example:
   gcedrift state repoint google_compute_instance.db \
     --from projects/p/zones/us-central1-c/instances/db \
     --to projects/p/zones/us-central1-a/instances/db`,
		Flags: idFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 || c.String("from") == "" || c.String("to") == "" {
				return wrongArguments(c)
			}
			return editState(c, stateop.Step{Kind: stateop.Repoint, Address: c.Args().First(), From: c.String("from"), To: c.String("to")})
		},
	}
}

func moveCommand() *cli.Command {
	return &cli.Command{
		Name:        "move",
		Usage:       "give an entry the index or module that its block has got",
		ArgsUsage:   "ADDRESS INDEXED-ADDRESS",
		Description: "Example:\n   gcedrift state move google_compute_disk.db 'google_compute_disk.db[0]'",
		Flags:       stateFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() != 2 {
				return wrongArguments(c)
			}
			return editState(c, stateop.Step{Kind: stateop.Move, Address: c.Args().Get(0), To: c.Args().Get(1)})
		},
	}
}

func insertCommand() *cli.Command {
	return &cli.Command{
		Name:      "insert",
		Usage:     "write an entry for a VM from a template, which Terraform cannot import",
		ArgsUsage: "ADDRESS --to ID --attributes JSON",
		Description: `The next refresh reads the other attributes.

Example:
   gcedrift state insert google_compute_instance_from_template.db \
     --to projects/p/zones/us-central1-a/instances/db \
     --attributes '{"project":"p","zone":"us-central1-a","name":"db","source_instance_template":"db"}'`,
		Flags: stateFlags(
			&cli.StringFlag{Name: "to", Usage: "the `ID` of the VM"},
			&cli.StringFlag{Name: "attributes", Usage: "its project, zone, name and what the API does not report, as `JSON`"},
			&cli.StringFlag{Name: "provider", Value: "registry.terraform.io/hashicorp/google", Usage: "the provider's `SOURCE`"},
		),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 || c.String("to") == "" || c.String("attributes") == "" {
				return wrongArguments(c)
			}
			return editState(c, stateop.Step{
				Kind: stateop.Insert, Address: c.Args().First(), To: c.String("to"),
				Provider: c.String("provider"), Attributes: c.String("attributes"),
			})
		},
	}
}

func trackCommand(kind stateop.Kind, usage string) *cli.Command {
	return &cli.Command{
		Name:        string(kind),
		Usage:       usage,
		ArgsUsage:   "ADDRESS PATH",
		Description: fmt.Sprintf("Example:\n   gcedrift state %s google_compute_instance.db 'labels[\"env\"]'", kind),
		Flags:       stateFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() != 2 {
				return wrongArguments(c)
			}
			return editState(c, stateop.Step{Kind: kind, Address: c.Args().Get(0), Path: c.Args().Get(1)})
		},
	}
}

func batchCommand() *cli.Command {
	return &cli.Command{
		Name:      "batch",
		Usage:     "run many repoint, move, insert, track and untrack steps, all or none, with one pull and one push",
		ArgsUsage: "< STEPS",
		Description: `Standard input has one JSON object for each step.

Example:
   echo '{"kind":"track","address":"google_compute_disk.db","path":"labels.env"}' | gcedrift state batch`,
		Flags: stateFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() != 0 || isTerminal(c.App.Reader) {
				return wrongArguments(c)
			}
			steps, err := readSteps(c.App.Reader)
			if err != nil {
				return err
			}
			return editState(c, steps...)
		},
	}
}

func readSteps(input io.Reader) ([]stateop.Step, error) {
	decoder := json.NewDecoder(input)
	decoder.DisallowUnknownFields()
	var steps []stateop.Step
	for {
		var step stateop.Step
		if err := decoder.Decode(&step); errors.Is(err, io.EOF) {
			return steps, nil
		} else if err != nil {
			return nil, fmt.Errorf("step %d on standard input: %w", len(steps)+1, err)
		}
		steps = append(steps, step)
	}
}

func editState(c *cli.Context, steps ...stateop.Step) error {
	root, err := stateRoot(c)
	if err != nil {
		return err
	}
	edited, err := journal.Edit(c.Context, root, steps)
	if err != nil {
		return err
	}
	if len(edited.Addresses) == 0 {
		tell(c, "The state is already as asked; nothing was changed.")
		return nil
	}
	tell(c, "Backed up the state to %s", edited.Backup)
	for _, address := range edited.Addresses {
		tell(c, "Changed the entry for %s", address)
	}
	return nil
}

func prepareCommand() *cli.Command {
	return &cli.Command{
		Name:      "prepare",
		Usage:     `print which of "remove" and "import" are still to do, and note them for undo`,
		ArgsUsage: "ADDRESS [--from ID] [--to ID]",
		Description: `A script calls this before terraform state rm (of --from) and import (of --to).

Example:
   gcedrift state prepare google_compute_disk.db --to projects/p/zones/us-central1-a/disks/db`,
		Flags: idFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 || c.String("from")+c.String("to") == "" {
				return wrongArguments(c)
			}
			root, err := stateRoot(c)
			if err != nil {
				return err
			}
			todo, err := journal.Prepare(c.Context, root, journal.Rebinding{
				Address: c.Args().First(), From: c.String("from"), To: c.String("to"),
			})
			if todo.Remove {
				fmt.Fprintln(c.App.Writer, stateop.Remove)
			}
			if todo.Import {
				fmt.Fprintln(c.App.Writer, stateop.Import)
			}
			return err
		},
	}
}

func checkpointCommand() *cli.Command {
	return &cli.Command{
		Name:        "checkpoint",
		Usage:       "back up the state, and note finished imports for undo",
		Description: "Example:\n   gcedrift state checkpoint",
		Flags:       stateFlags(),
		Action: func(c *cli.Context) error {
			if c.NArg() != 0 {
				return wrongArguments(c)
			}
			root, err := stateRoot(c)
			if err != nil {
				return err
			}
			backup, err := journal.Checkpoint(c.Context, root)
			if backup != "" {
				tell(c, "Backed up the state to %s", backup)
			}
			return err
		},
	}
}

// tell writes one line of progress to standard error.
func tell(c *cli.Context, format string, args ...any) {
	fmt.Fprintln(c.App.ErrWriter, markup.Line(fmt.Sprintf(format, args...)))
}
