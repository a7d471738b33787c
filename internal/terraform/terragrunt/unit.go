// Package terragrunt asks Terragrunt what a unit means, and edits a unit's inputs.
package terragrunt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/tfcli"
)

// ErrNoRoot marks a terragrunt.hcl that only serves as the parent of others.
var ErrNoRoot = errors.New("it has neither a source nor Terraform files, so it is no unit")

// rendered is what gcedrift uses of `terragrunt render --json`.
type rendered struct {
	Inputs      map[string]json.RawMessage
	RemoteState struct {
		Backend string
		Config  map[string]any
	} `json:"remote_state"`
	Generate  json.RawMessage
	Terraform struct {
		Source string
		Extra  map[string]extraArguments `json:"extra_arguments"`
	}
}

type extraArguments struct {
	Commands, Arguments []string
	Required            []string          `json:"required_var_files"`
	Optional            []string          `json:"optional_var_files"`
	Environment         map[string]string `json:"env_vars"`
}

func render(ctx context.Context, tool tfcli.Tool, args ...string) (*rendered, error) {
	output, err := tool.RunTerragrunt(ctx, append([]string{"render", "--json"}, args...)...)
	if err != nil {
		return nil, err
	}
	var r rendered
	if err := json.Unmarshal(output, &r); err != nil {
		return nil, fmt.Errorf("%s: cannot read what terragrunt render printed: %w", tool.Dir, err)
	}
	return &r, nil
}

// Resolve has Terragrunt bring a unit's working copy up to date, and says how to load that.
// options are those of the run, with the unit as Dir.
func Resolve(ctx context.Context, options config.Options, terraformBin string) (config.Options, error) {
	tool, err := toolOf(options.Dir, terraformBin, options.Environ)
	if err != nil {
		return options, err
	}
	r, err := render(ctx, tool)
	if err != nil {
		return options, err
	}
	if files, _ := filepath.Glob(filepath.Join(tool.Dir, "*.t[fo]*")); r.Terraform.Source == "" && len(files) == 0 {
		return options, fmt.Errorf("%s: %w", filepath.Join(options.Dir, config.UnitFile), ErrNoRoot)
	}
	if options.Dir, err = workingCopy(ctx, tool); err != nil {
		return options, err
	}
	options.Unit = &config.Unit{Dir: tool.Dir, Inputs: r.Inputs, Backend: map[string]string{}}
	options.Unit.Copy, options.Unit.Source = placesOf(r.Terraform.Source, tool.Dir, options.Dir)
	config.Flatten(options.Unit.Backend, "", r.RemoteState.Config)
	vars, environ := r.planArguments()
	options.Vars, options.Environ = append(vars, options.Vars...), slices.Concat(options.Environ, environ)
	return options, nil
}

// workingCopy has Terragrunt fetch the source and generate its files, for a command that needs no terraform init.
func workingCopy(ctx context.Context, tool tfcli.Tool) (string, error) {
	if _, err := tool.RunTerragrunt(ctx, "run", "--no-auto-init", "--", "workspace", "show"); err != nil {
		return "", err
	}
	output, err := tool.RunTerragrunt(ctx, "info", "print")
	if err != nil {
		return "", err
	}
	var info struct {
		Dir string `json:"working_dir"`
	}
	if err := json.Unmarshal(output, &info); err != nil {
		return "", fmt.Errorf("%s: cannot read what terragrunt info printed: %w", tool.Dir, err)
	}
	return config.RealPath(info.Dir), nil
}

func toolOf(dir, terraformBin string, environ []string) (tfcli.Tool, error) {
	dir, _ = filepath.Abs(dir) // Terragrunt tells of a bad folder.
	tool, err := tfcli.In(config.RealPath(dir), terraformBin, false)
	tool.Environ = environ
	return tool, err
}

// Init has Terragrunt install the modules and providers of a unit's working copy.
func Init(ctx context.Context, unit *config.Unit, terraformBin string, environ []string) error {
	tool, err := toolOf(unit.Dir, terraformBin, environ)
	if err != nil {
		return err
	}
	return tool.Init(ctx)
}

// placesOf finds the top of the working copy and, for a local source, the folder that it was copied from.
func placesOf(source, unit, workingDir string) (copied, from string) {
	source, _, _ = strings.Cut(strings.TrimPrefix(source, "file://"), "?")
	address := source
	if _, rest, hasScheme := strings.Cut(source, "://"); hasScheme {
		address = rest
	}
	_, folder, _ := strings.Cut(address, "//")
	from = strings.TrimSuffix(source, "//"+folder)
	copied = strings.TrimSuffix(workingDir, filepath.Clean(string(filepath.Separator)+folder))
	if !filepath.IsAbs(from) {
		from = filepath.Join(unit, from)
	}
	if info, err := os.Stat(from); err != nil || !info.IsDir() {
		return copied, ""
	}
	return copied, config.RealPath(from)
}

// planArguments are the variables and the environment that extra_arguments give a plan.
func (r *rendered) planArguments() (vars []config.Var, environ []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Terraform.Extra)) {
		extra := r.Terraform.Extra[name]
		if !slices.Contains(extra.Commands, "plan") {
			continue
		}
		vars = append(vars, varsIn(extra.Arguments)...)
		for i, file := range slices.Concat(extra.Required, extra.Optional) {
			if _, err := os.Stat(file); err == nil || i < len(extra.Required) {
				vars = append(vars, config.Var{File: file})
			}
		}
		for _, key := range slices.Sorted(maps.Keys(extra.Environment)) {
			environ = append(environ, key+"="+extra.Environment[key])
		}
	}
	return vars, environ
}

func varsIn(arguments []string) (vars []config.Var) {
	for i, argument := range arguments {
		flag, text, hasValue := strings.Cut(argument, "=")
		if !hasValue && i+1 < len(arguments) {
			text = arguments[i+1]
		}
		switch flag {
		case "-var", "--var":
			vars = append(vars, config.Var{Assignment: text})
		case "-var-file", "--var-file":
			vars = append(vars, config.Var{File: text})
		}
	}
	return vars
}
