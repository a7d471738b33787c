package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Input is the value that a root variable is given.
type Input struct {
	Expr hclsyntax.Expression
	// Outside says where the value comes from when no file holds it.
	Outside Origin
}

// Origin is where a root variable's value comes from.
type Origin string

// The origins of a value.
const (
	FromFile        Origin = ""
	FromFlag        Origin = "flag"
	FromEnvironment Origin = "environment"
)

const environmentPrefix = "TF_VAR_"

// Of names, for people, what gives a variable its value from outside: "--var NAME" or "TF_VAR_NAME".
func (o Origin) Of(variable string) string {
	if o == FromEnvironment {
		return environmentPrefix + variable
	}
	return "--var " + variable
}

// loadInputs applies the sources of values from lowest precedence to highest.
func (c *Config) loadInputs() error {
	c.Inputs = map[string]*Input{}
	for _, entry := range c.options.Environ {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, environmentPrefix); ok {
			if err := c.setText(c.variableName(name), text, FromEnvironment); err != nil {
				return err
			}
		}
	}
	automatic, err := c.automaticFiles()
	if err != nil {
		return err
	}
	for _, given := range append(automatic, c.options.Vars...) {
		if err := c.set(given); err != nil {
			return err
		}
	}
	c.NamedVarFiles = c.VarFiles[len(automatic):]
	return nil
}

// WithVars returns the configuration as it would be with more --var flags.
func (c *Config) WithVars(vars []Var) (*Config, error) {
	options := c.options
	options.Vars = slices.Concat(options.Vars, vars)
	return load(options, c.source.with(nil))
}

// OptionsWith are those of another run of the root, which reads only these variable files.
func (c *Config) OptionsWith(varFiles []string, workspace string) Options {
	options := Options{Dir: c.Dir, Workspace: workspace, Environ: c.options.Environ, OpenTofu: c.options.OpenTofu, Syntax: c.options.Syntax}
	for _, file := range varFiles {
		options.Vars = append(options.Vars, Var{File: file})
	}
	return options
}

func (c *Config) automaticFiles() ([]Var, error) {
	names, err := c.source.list(c.Dir)
	var files []Var
	for _, name := range []string{"terraform.tfvars", "terraform.tfvars.json"} {
		if slices.Contains(names, name) {
			files = append(files, Var{File: filepath.Join(c.Dir, name)})
		}
	}
	for _, name := range names {
		if strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".auto.tfvars") {
			files = append(files, Var{File: filepath.Join(c.Dir, name)})
		}
	}
	return files, err
}

func (c *Config) set(given Var) error {
	if given.File != "" {
		return c.setFromFile(given.File)
	}
	name, text, ok := strings.Cut(given.Assignment, "=")
	if !ok {
		return errors.New("--var takes NAME=VALUE")
	}
	if name = c.variableName(name); c.Tree.Module.Variable(name) == nil {
		return fmt.Errorf("--var %s: the root declares no variable of that name", name)
	}
	return c.setText(name, text, FromFlag)
}

func (c *Config) setFromFile(name string) error {
	path := c.Abs(name)
	if _, err := c.source.read(path); errors.Is(err, os.ErrNotExist) {
		if path, err = filepath.Abs(name); err != nil {
			return err
		}
	}
	file, err := c.source.parse(path, valuesFile)
	if err != nil {
		return err
	}
	if blocks := file.Body.Blocks; len(blocks) > 0 {
		return errorAt(blocks[0].Header, "a variable file holds only NAME = VALUE, not blocks")
	}
	c.VarFiles = append(c.VarFiles, file)
	for _, attribute := range file.Body.Attributes {
		c.Inputs[attribute.Name] = &Input{Expr: c.over(attribute.Name, attribute.Expr)}
	}
	return nil
}

// TakesText reports whether --var and TF_VAR_ give a variable their text as it
// stands. For a type that is not primitive, the text is an expression.
func TakesText(variable *Block) bool {
	declared := variable.Expr("type")
	return declared == nil || slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(Static(declared)))
}

func (c *Config) setText(name, text string, origin Origin) error {
	variable := c.Tree.Module.Variable(name)
	if variable == nil {
		return nil
	}
	input := &Input{Outside: origin, Expr: &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: variable.Header}}
	if TakesText(variable) {
		c.Inputs[name] = input
		return nil
	}
	source := origin.Of(name)
	if err := checkNesting(source, []byte(text), '{', false); err != nil {
		return err
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text), source, hcl.InitialPos)
	if diags.HasErrors() {
		return fmt.Errorf("%s: %s", source, diags[0].Summary)
	}
	input.Expr = c.over(name, expr)
	c.Inputs[name] = input
	return nil
}
