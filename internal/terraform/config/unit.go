package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/environ"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/funcs"
)

// UnitFile is what makes a folder a Terragrunt unit.
const UnitFile = "terragrunt.hcl"

// inputsFile holds a unit's inputs as a variable file would. It exists only in memory and
// in a rehearsal. Its name puts it below every other automatic file but terraform.tfvars.
const inputsFile = "0-terragrunt-inputs.auto.tfvars"

// Unit is a Terragrunt unit. The root that is loaded for it is Terragrunt's working copy.
type Unit struct {
	// Dir is the unit's folder. Like the other two, it is absolute.
	Dir string
	// Copy is the folder in the cache that was copied from Source. Source is "" for a download.
	Copy, Source string
	Inputs       map[string]json.RawMessage
	// Backend holds the settings of remote_state.
	Backend map[string]string
}

// Home is the folder that people know the root by.
func (r *Root) Home() string {
	if r.Unit != nil {
		return r.Unit.Dir
	}
	return r.Dir
}

// InputsFile is the path of the variable file that stands for a unit's inputs, or "".
func (r *Root) InputsFile() string {
	if r.Unit == nil {
		return ""
	}
	return filepath.Join(r.Dir, inputsFile)
}

// Origin is the user's file behind a path, which for a unit may lie in the working copy.
// It is "" for a file that Terragrunt has downloaded or generated.
func (r *Root) Origin(path string) string {
	if r.Unit == nil || !IsWithin(path, r.Unit.Copy) {
		return path
	}
	if path == r.InputsFile() {
		return filepath.Join(r.Unit.Dir, UnitFile)
	}
	exists := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	if own, _ := filepath.Rel(r.Dir, path); IsWithin(path, r.Dir) && !IsWithin(path, r.DataDir) {
		// Terragrunt lays the unit's files over the source, so a new file goes there.
		if own = filepath.Join(r.Unit.Dir, own); exists(own) || !exists(path) {
			return own
		}
	}
	if copied, _ := filepath.Rel(r.Unit.Copy, path); r.Unit.Source != "" && exists(filepath.Join(r.Unit.Source, copied)) {
		return filepath.Join(r.Unit.Source, copied)
	}
	return ""
}

// CopyOf is where the root reads one of the user's files.
func (r *Root) CopyOf(origin string) string {
	if r.Unit == nil || r.Unit.Source == "" || !IsWithin(origin, r.Unit.Source) {
		return origin
	}
	copied, _ := filepath.Rel(r.Unit.Source, origin) // It lies within.
	return filepath.Join(r.Unit.Copy, copied)
}

// IsWithin reports whether a path lies below a folder.
func IsWithin(path, dir string) bool {
	return strings.HasPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator))
}

// Line is the user's file and line behind a range. For a unit's input, that is where its own file sets it.
func (c *Config) Line(where hcl.Range) (path string, line int) {
	switch path = c.Origin(where.Filename); {
	case path == "":
		return where.Filename, where.Start.Line
	case where.Filename != c.InputsFile():
		return path, where.Start.Line
	}
	for _, input := range c.File(where.Filename).Body.Attributes {
		if input.SrcRange.ContainsOffset(where.Start.Byte) {
			return path, c.InputLine(input.Name)
		}
	}
	return path, c.InputLine("")
}

// InputLine is the line of a unit's file that sets an input, or else that of its inputs, or else the first.
func (c *Config) InputLine(name string) int {
	path := filepath.Join(c.Unit.Dir, UnitFile)
	content, _ := c.Read(path) // Terragrunt has read it.
	file, err := parseFile(path, content, moduleFile, nil)
	if err != nil || file.Body.Expr("inputs") == nil {
		return 1
	}
	line, isFound := file.Body.Expr("inputs").Range().Start.Line, false
	_ = hclsyntax.VisitAll(file.Body.Expr("inputs"), func(node hclsyntax.Node) hcl.Diagnostics {
		if key, isKey := node.(*hclsyntax.ObjectConsKeyExpr); isKey && !isFound {
			if text, _ := constantText(key); text == name {
				line, isFound = key.Range().Start.Line, true
			}
		}
		return nil
	})
	return line
}

// UnitValues are the values that these inputs of a unit give the root's variables. Terragrunt
// passes them as TF_VAR_ settings, so those that the environment or terraform.tfvars beats are left out.
func (c *Config) UnitValues(inputs map[string]json.RawMessage) (map[string]cty.Value, error) {
	isBeaten := func(name string) bool {
		for _, automatic := range []string{"terraform.tfvars", "terraform.tfvars.json"} {
			if file, err := c.source.parse(c.Abs(automatic), valuesFile); err == nil && file.Body.Attribute(name) != nil {
				return true
			}
		}
		return environ.List(c.options.Environ).Get(environmentPrefix+name) != ""
	}
	values := map[string]cty.Value{}
	for name, input := range inputs {
		variable := c.Tree.Module.Variable(name)
		if variable == nil || isBeaten(name) {
			continue
		}
		value, err := funcs.DecodeJSON(string(input))
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: input %s: %w", filepath.Join(c.Unit.Dir, UnitFile), name, err)
		case value.IsNull():
		case TakesText(variable) && !value.Type().IsPrimitiveType():
			value = cty.StringVal(string(input))
		case !TakesText(variable) && value.Type() == cty.String:
			if parsed := budget.Constant(Static(&hclsyntax.LiteralValueExpr{Val: value})); parsed.IsWhollyKnown() {
				value = parsed
			}
		}
		values[name] = value
	}
	return values, nil
}

// addUnitInputs makes the inputs file, unless an edit of it is being loaded.
func (c *Config) addUnitInputs() error {
	if _, isMade := c.source.overlay[c.InputsFile()]; isMade || c.Unit == nil {
		return nil
	}
	values, err := c.UnitValues(c.Unit.Inputs)
	text := []byte("\n")
	for _, name := range slices.Sorted(maps.Keys(values)) {
		spelled, _ := hclgen.Value(values[name]) // It came from JSON.
		text = fmt.Appendf(text, "%s = %s\n", name, spelled)
	}
	c.source.overlay[c.InputsFile()] = text
	return err
}
