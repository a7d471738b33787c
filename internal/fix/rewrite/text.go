package rewrite

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

var dataFormats = map[string]datafile.Format{"jsondecode": datafile.JSON, "yamldecode": datafile.YAML, "csvdecode": datafile.CSV}

func (p *planner) dataFile(path string, format datafile.Format) (*datafile.File, error) {
	if file := p.dataFiles[path]; file != nil {
		return file, nil
	}
	content, err := p.Config.Read(path)
	if err != nil {
		return nil, err
	}
	if p.dataFiles[path], err = datafile.Parse(format, content); err != nil {
		return nil, fmt.Errorf("%s: %w", p.Config.Rel(path), err)
	}
	return p.dataFiles[path], nil
}

// source returns an expression in native syntax, whichever it is written in.
func (p *planner) source(expr hclsyntax.Expression) string {
	file := p.Config.File(expr.Range().Filename)
	raw := expr.Range().SliceBytes(file.Bytes)
	if !file.JSON {
		return string(raw)
	}
	var parts []string
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return describe(expr.Val)
	case *hclsyntax.TupleConsExpr:
		for _, item := range expr.Exprs {
			parts = append(parts, p.source(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			parts = append(parts, p.source(item.KeyExpr)+" = "+p.source(item.ValueExpr))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	var template string
	_ = json.Unmarshal(raw, &template) // all else in a parsed JSON file is a string
	if _, spliced := eval.Unwrap(expr).(*hclsyntax.TemplateExpr); spliced {
		return `"` + template + `"`
	}
	return strings.TrimSuffix(strings.TrimPrefix(template, "${"), "}")
}

func (p *planner) line(where hcl.Range) string {
	return fmt.Sprintf("%s:%d", p.Config.Rel(where.Filename), where.Start.Line)
}

// position names a place for people.
func (p *planner) position(place eval.Place) string {
	if input := p.outsideInput(place); input != nil {
		return input.Outside
	}
	switch {
	case place.Kind == eval.Assignment:
		return p.Config.Rel(p.fileOf(place))
	case place.Kind == eval.Argument && place.Expr == nil:
		return p.line(place.Call.Header)
	case place.Kind != eval.Data:
		return p.line(place.Expr.Range())
	}
	if format, ok := dataFormats[place.Name]; ok {
		if file, err := p.dataFile(place.File, format); err == nil {
			return fmt.Sprintf("%s:%d", p.Config.Rel(place.File), file.Locate(place.Path).Line)
		}
	}
	return p.Config.Rel(place.File)
}

// fileOf returns the file that an edit at a place would change.
func (p *planner) fileOf(place eval.Place) string {
	switch {
	case place.Kind == eval.Data:
		return place.File
	case place.Kind == eval.Assignment:
		path, _ := p.policy.varFile()
		return path
	case place.Kind == eval.Argument && place.Expr == nil:
		return place.Call.Header.Filename
	}
	return place.Expr.Range().Filename
}

// chainTo explains how the task's argument comes from a place.
func (p *planner) chainTo(t *task, place eval.Place) string {
	return strings.Join(append(append([]string{t.path.String()}, place.Chain...), p.position(place)), " <- ")
}

// chainHere explains an edit to the resource's own block.
func (p *planner) chainHere(t *task) string {
	return t.path.String() + " <- " + p.line(t.goal.instance.RangeOf(t.path))
}
