package terragrunt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/tfcli"
)

// Request asks for the edit of a unit's own file that gives its root other values.
type Request struct {
	// Before and After are the root, and the root with its inputs file edited.
	Before, After *config.Config
	TerraformBin  string
	Environ       []string
	// IsSecret tells text that may not be written.
	IsSecret func(text string) bool
}

// Edited is a unit's file before and after.
type Edited struct {
	Path          string
	Before, After []byte
	// Cut says, for each input that no longer follows what it did, what that was.
	Cut map[string]string
}

// EditInputs tries the narrowest edit first. Terragrunt itself must confirm that the
// inputs are then as wanted, and that nothing else has changed. No other file is edited.
func EditInputs(ctx context.Context, request Request) (*Edited, error) {
	tool, err := toolOf(request.Before.Unit.Dir, request.TerraformBin, request.Environ)
	if err != nil {
		return nil, err
	}
	edited := &Edited{Path: filepath.Join(tool.Dir, config.UnitFile)}
	if edited.Before, err = request.Before.Read(edited.Path); err != nil {
		return nil, err
	}
	original, err := render(ctx, tool)
	if err != nil {
		return nil, err
	}
	had, wanted := inputsOf(request.Before), inputsOf(request.After)
	ways := map[string]way{}
	for _, name := range differing(had, wanted) {
		ways[name] = throughLocals
	}
	for {
		if edited.After, edited.Cut, err = editFile(edited.Before, had, wanted, ways, request.IsSecret); err != nil {
			return nil, err
		}
		wrong, err := misses(ctx, tool, request.After, edited.After, original, wanted)
		if err != nil || len(wrong) == 0 {
			return edited, err
		}
		if !widen(ways, wrong) {
			return nil, fmt.Errorf("no edit of %s gives just the input %s its new value", config.UnitFile, wrong[0])
		}
	}
}

// widen takes the next way for each wrong input. If one that was not edited is wrong, a local has carried an edit there.
func widen(ways map[string]way, wrong []string) (didWiden bool) {
	isCarried := slices.ContainsFunc(wrong, func(name string) bool { _, isEdited := ways[name]; return !isEdited })
	for name, w := range ways {
		if (isCarried && w < inInputs) || (!isCarried && w < whole && slices.Contains(wrong, name)) {
			ways[name], didWiden = w+1, true
		}
	}
	return didWiden
}

func inputsOf(cfg *config.Config) map[string]value.Value {
	values := map[string]cty.Value{}
	for _, attribute := range cfg.File(cfg.InputsFile()).Body.Attributes {
		values[attribute.Name] = budget.Constant(attribute.Expr)
	}
	return plain(values)
}

func plain(values map[string]cty.Value) map[string]value.Value {
	return value.FromCty(cty.ObjectVal(values), eval.AfterApply).Attrs()
}

func differing(a, b map[string]value.Value) []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
	return slices.DeleteFunc(names, func(name string) bool { return value.Identical(a[name], b[name]) })
}

// otherSettings stands among the wrong inputs for a change of the backend, the source or a generated file.
const otherSettings = "settings"

// misses names the inputs that are not as wanted if the unit's file has this text.
func misses(
	ctx context.Context, tool tfcli.Tool, cfg *config.Config, text []byte, original *rendered, wanted map[string]value.Value,
) ([]string, error) {
	// Beside the real file, paths mean what they do there.
	trial, err := os.CreateTemp(tool.Dir, ".gcedrift-trial-*.hcl")
	if err != nil {
		return nil, err
	}
	defer os.Remove(trial.Name())
	_, err = trial.Write(text)
	if err = errors.Join(err, trial.Close()); err != nil {
		return nil, err
	}
	now, err := render(ctx, tool, "--config="+trial.Name())
	if err != nil {
		return nil, err
	}
	values, err := cfg.UnitValues(now.Inputs)
	wrong := differing(plain(values), wanted)
	if now.Inputs = original.Inputs; !reflect.DeepEqual(now, original) {
		wrong = append(wrong, otherSettings)
	}
	return wrong, err
}
