package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/load/survey"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/report/render"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/repo"
	"gcedrift/reconcile"
)

// variableFlag gathers --var and --var-file in one list, as their order counts.
type variableFlag struct {
	all    *[]reconcile.Variable
	isFile bool
}

func (f variableFlag) String() string { return "" }

func (f variableFlag) Set(text string) error {
	if f.isFile {
		*f.all = append(*f.all, reconcile.Variable{File: text})
	} else {
		*f.all = append(*f.all, reconcile.Variable{Assignment: text})
	}
	return nil
}

// rootFlags are those of every command that reads a root, its state and the cloud.
func rootFlags() []cli.Flag {
	variables := new([]reconcile.Variable)
	return []cli.Flag{
		&cli.GenericFlag{Name: "var", Value: variableFlag{all: variables}, Usage: "set a variable, as `NAME=VALUE`; repeatable"},
		&cli.GenericFlag{Name: "var-file", Value: variableFlag{all: variables, isFile: true}, TakesFile: true,
			Usage: "read variables from `FILE`, in which {workspace} stands for the workspace; repeatable"},
		workspaceFlag(), environmentFlag(), backendConfigFlag(),
		&cli.StringFlag{
			Name: "state", TakesFile: true, Usage: "read the state from `FILE`, - or gs://BUCKET/OBJECT instead of the backend",
		},
		&cli.StringFlag{Name: "inventory", TakesFile: true, Usage: "read the snapshot `FILE` instead of the API"},
		&cli.StringSliceFlag{Name: "project", KeepSpace: true, Usage: "also read the project `ID`; repeatable"},
		&cli.DurationFlag{
			Name: "timeout", DefaultText: "none", Usage: "stop reading after `DURATION`, such as 2m, and report what was read",
		},
		terraformBinFlag(),
	}
}

func workspaceFlag() cli.Flag {
	return &cli.StringFlag{Name: "workspace", Usage: "use the workspace `NAME` instead of the selected one"}
}

func environmentFlag() cli.Flag {
	return &cli.StringFlag{Name: "environment", Usage: "use the environment `NAME` that .gcedrift.hcl declares"}
}

func backendConfigFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "backend-config", KeepSpace: true, TakesFile: true,
		Usage: "configure the backend from `FILE` or KEY=VALUE, as terraform init does; repeatable",
	}
}

func terraformBinFlag() cli.Flag {
	return &cli.StringFlag{Name: "terraform-bin", TakesFile: true, Usage: "run `PATH` instead of terraform or tofu"}
}

func targetFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "target", KeepSpace: true, Usage: "only the resource or module at `ADDRESS`; repeatable"}
}

func matchFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "match", KeepSpace: true, Usage: "say which live object an address became, as `ADDRESS=ID`; repeatable",
	}
}

func pathsFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, KeepSpace: true, Usage: usage + "; repeatable"}
}

func planFlag() cli.Flag {
	return toggle("plan", "also run a real plan, so that every resource of every provider is compared")
}

func planFileFlag() cli.Flag {
	return &cli.StringFlag{Name: "plan-file", TakesFile: true, Usage: "the same from the saved plan `FILE`, or its show -json form"}
}

// withPlanFlags has a command that is advised take the same plan.
func withPlanFlags(c *cli.Context, line func(render.Site) string) func(render.Site) string {
	return func(at render.Site) string {
		switch file := c.String("plan-file"); {
		case file != "":
			return line(at) + " --plan-file " + shell.Quote(file)
		case c.Bool("plan"):
			return line(at) + " --plan"
		}
		return line(at)
	}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// inputsOf reads rootFlags, and the target and match flags where they exist.
func inputsOf(c *cli.Context, dirs []string) (reconcile.Inputs, error) {
	inputs := reconcile.Inputs{
		Dirs: dirs, Recursive: c.Bool("recursive"), Variables: *c.Generic("var").(variableFlag).all,
		Workspace: c.String("workspace"), State: c.String("state"), Stdin: c.App.Reader, Inventory: c.String("inventory"),
		Targets: c.StringSlice("target"), Matches: map[string]string{}, Projects: c.StringSlice("project"),
		TerraformBin: c.String("terraform-bin"), Environment: c.String("environment"), BackendConfig: c.StringSlice("backend-config"),
	}
	for _, match := range c.StringSlice("match") {
		// An instance key may hold "=", and an id never does.
		at := strings.LastIndexByte(match, '=')
		if at < 0 {
			return inputs, fmt.Errorf("--match %s: give it as ADDRESS=ID", match)
		}
		inputs.Matches[match[:at]] = match[at+1:]
	}
	return inputs, nil
}

// oneDir is the optional DIR argument, in the form that inputsOf takes.
func oneDir(c *cli.Context) ([]string, error) {
	if c.NArg() > 1 {
		return nil, errors.New("give at most one DIR; see " + c.Command.HelpName + " --help")
	}
	return c.Args().Slice(), nil
}

// reading runs read under --timeout, showing progress on a terminal.
func reading[Result any](
	c *cli.Context, inputs reconcile.Inputs, read func(context.Context, reconcile.Inputs) (Result, error),
) (Result, error) {
	ctx := c.Context
	if limit := c.Duration("timeout"); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("--timeout %s ran out", limit))
		defer cancel()
	}
	progress := startProgress(c.App.ErrWriter)
	defer progress.stop()
	if c.Bool("plan") || c.IsSet("plan-file") {
		progress.alsoInLog(c.App.ErrWriter, logInterval)
	}
	inputs.Progress = progress.show
	return read(ctx, inputs)
}

// adoptLine is the command that previews an adoption with the same inputs. It
// leaves out the values of --var, which may be secret.
func adoptLine(inputs reconcile.Inputs) func(render.Site) string {
	return func(at render.Site) string {
		command := shell.Command{"gcedrift", "adopt"}
		if at.Dir != "." {
			command = append(command, at.Dir)
		}
		add := func(flag string, values ...string) {
			for _, text := range slices.DeleteFunc(slices.Clone(values), func(text string) bool { return text == "" }) {
				command = append(command, flag, text)
			}
		}
		if add("--environment", at.Environment); at.Environment == "" && (inputs.Workspace != "" || at.Workspace != "default") {
			add("--workspace", at.Workspace)
		}
		add("--backend-config", withoutSecrets(inputs.BackendConfig)...)
		for _, variable := range inputs.Variables {
			add("--var-file", variable.File)
			add("--var", withoutValue(variable.Assignment))
		}
		add("--state", inputs.State)
		add("--inventory", inputs.Inventory)
		add("--terraform-bin", inputs.TerraformBin)
		add("--project", inputs.Projects...)
		add("--target", inputs.Targets...)
		for _, address := range slices.Sorted(maps.Keys(inputs.Matches)) {
			add("--match", address+"="+inputs.Matches[address])
		}
		return command.String()
	}
}

func withoutValue(assignment string) string {
	if name, _, ok := strings.Cut(assignment, "="); ok {
		return name + "=..."
	}
	return ""
}

// withoutSecrets leaves out the values of the backend's settings that may be secret.
func withoutSecrets(backendConfig []string) []string {
	shown := slices.Clone(backendConfig)
	for i, given := range shown {
		if key, _, isSetting := strings.Cut(given, "="); isSetting && survey.IsSecretSetting(key) {
			shown[i] = withoutValue(given)
		}
	}
	return shown
}

// withEnvironment gives options for a root the variable files and the backend of one of its environments, unless that is "".
func withEnvironment(options config.Options, name string) (config.Options, error) {
	if name == "" {
		return options, nil
	}
	declared, err := repo.Environments(options.Dir)
	i := slices.IndexFunc(declared, func(e repo.Environment) bool { return e.Name == name })
	if err == nil && i < 0 {
		err = fmt.Errorf("--environment %s: %s does not declare it", name, filepath.Join(options.Dir, repo.SettingsName))
	}
	if err != nil {
		return options, err
	}
	return declared[i].Options(options), nil
}
