package funcs

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"gcedrift/internal/terraform/budget"
)

// stepsToParse is for each byte of a template or a data file.
const stepsPerTemplate, stepsToParse = 100, 2

// templates renders templatefile and templatestring.
type templates struct {
	files    files
	builtins table
	parsed   cache[templateSource, template]
}

type templateSource struct{ name, text string }

type template struct {
	expr  hclsyntax.Expression
	calls []string
}

func newTemplates(disk files, builtins table) *templates {
	return &templates{files: disk, builtins: builtins}
}

// funcs are the template functions for use inside depth other templates.
func (t *templates) funcs(depth int) table {
	vars := anything("vars")
	vars.AllowNull = false
	return table{
		"templatefile": define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
			path := args[0].AsString()
			data, err := t.files.content(path)
			if err != nil {
				return cty.NilVal, err
			}
			return t.render(templateSource{path, string(data)}, args[1], depth)
		}, param("path", cty.String), vars),
		"templatestring": define(cty.String, func(args []cty.Value) (cty.Value, error) {
			result, err := t.render(templateSource{"template", args[0].AsString()}, args[1], depth)
			if err != nil {
				return cty.NilVal, err
			}
			return convert.Convert(result, cty.String)
		}, param("template", cty.String), vars),
	}
}

func (t *templates) render(source templateSource, vars cty.Value, depth int) (cty.Value, error) {
	if depth >= maxTemplateDepth {
		// An error would let each level go on to its next call.
		t.files.budget.Refuse(fmt.Errorf("%s: %w of %d templates within one another", source.name, budget.ErrLimit, maxTemplateDepth))
	}
	t.files.budget.Spend(stepsPerTemplate)
	t.files.budget.SpendOnText(len(source.text))
	vars, marks := vars.Unmark()
	if !vars.IsKnown() {
		return cty.DynamicVal.WithMarks(marks), nil
	}
	if !vars.Type().IsObjectType() && !vars.Type().IsMapType() {
		return cty.NilVal, function.NewArgErrorf(1, "a map or an object is required")
	}
	parsed, err := t.parsed.get(source, func() (template, error) {
		t.files.budget.Spend(stepsToParse * int64(len(source.text)))
		return source.parse()
	})
	if err != nil {
		return cty.NilVal, err
	}
	ctx := &hcl.EvalContext{Variables: vars.AsValueMap(), Functions: t.bind(parsed.calls, depth+1)}
	if err := parsed.checkVariables(ctx.Variables); err != nil {
		return cty.NilVal, function.NewArgError(1, err)
	}
	result, diags := t.files.budget.Value(parsed.expr, ctx)
	if diags.HasErrors() {
		return cty.NilVal, failure(diags)
	}
	if result.IsNull() {
		return cty.NilVal, fmt.Errorf("%s: the result is null", source.name)
	}
	return result.WithMarks(marks), nil
}

func (t *templates) bind(calls []string, depth int) table {
	bound := table{}
	register(bound, t.funcs(depth))
	for _, name := range calls {
		if _, nested := bound[name]; nested {
			continue
		}
		bound[name] = Unknown
		if builtin, ok := t.builtins[name]; ok {
			bound[name] = builtin
		}
	}
	return bound
}

func (s templateSource) parse() (template, error) {
	if err := checkTemplate(s.text); err != nil {
		return template{}, fmt.Errorf("%s: %w", s.name, err)
	}
	expr, diags := hclsyntax.ParseTemplate([]byte(s.text), s.name, hcl.InitialPos)
	if diags.HasErrors() {
		return template{}, diags
	}
	parsed := template{expr: expr}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			parsed.calls = append(parsed.calls, call.Name)
		}
		return nil
	})
	return parsed, nil
}

// checkVariables fails for a missing variable even in a branch that is not
// taken, as Terraform does.
func (t template) checkVariables(vars map[string]cty.Value) error {
	for name := range vars {
		if !hclsyntax.ValidIdentifier(name) {
			return fmt.Errorf("%q cannot name a template variable", name)
		}
	}
	for _, use := range t.expr.Variables() {
		if _, ok := vars[use.RootName()]; !ok {
			return fmt.Errorf("%q, used at %s, is missing", use.RootName(), use.SourceRange())
		}
	}
	return nil
}
