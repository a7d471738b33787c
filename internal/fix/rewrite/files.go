package rewrite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// rootFiles answers questions about the text of the unedited configuration.
type rootFiles struct {
	config    *config.Config
	policy    *policy
	dataFiles map[string]*datafile.File
}

func newRootFiles(cfg *config.Config, others *repo.Others) *rootFiles {
	return &rootFiles{config: cfg, policy: newPolicy(cfg, others.Around(cfg)), dataFiles: map[string]*datafile.File{}}
}

var dataFormats = map[string]datafile.Format{"jsondecode": datafile.JSON, "yamldecode": datafile.YAML, "csvdecode": datafile.CSV}

func (r *rootFiles) dataFile(path string, format datafile.Format) (*datafile.File, error) {
	if file := r.dataFiles[path]; file != nil {
		return file, nil
	}
	content, err := r.config.Read(path)
	if err != nil {
		return nil, err
	}
	if r.dataFiles[path], err = datafile.Parse(format, content); err != nil {
		return nil, fmt.Errorf("%s: %w", r.config.Rel(path), err)
	}
	return r.dataFiles[path], nil
}

// isAnchored reports whether other rows of a YAML file may be aliases of a place.
func (r *rootFiles) isAnchored(place eval.Place) bool {
	if place.Kind != eval.Data || place.Name != "yamldecode" {
		return false
	}
	file, err := r.dataFile(place.File, datafile.YAML)
	if err != nil {
		return false // no edit to it can be made either
	}
	at := file.Locate(place.Path)
	return at.Anchored && !at.Inherited
}

// source returns an expression in native syntax, whichever it is written in.
func (r *rootFiles) source(expr hclsyntax.Expression) string {
	file := r.config.File(expr.Range().Filename)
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
			parts = append(parts, r.source(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			parts = append(parts, r.source(item.KeyExpr)+" = "+r.source(item.ValueExpr))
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

// outsideInput returns the value from --var or TF_VAR_ that a place lies in, or nil.
func (r *rootFiles) outsideInput(place eval.Place) *config.Input {
	if input := r.config.Inputs[place.Variable]; input != nil && input.Outside != config.FromFile {
		return input
	}
	return nil
}

func (r *rootFiles) line(where hcl.Range) location {
	path, line := r.config.Line(where)
	return location{file: r.config.Rel(path), line: line}
}

// position says where people find a place.
func (r *rootFiles) position(place eval.Place) location {
	if input := r.outsideInput(place); input != nil {
		return location{origin: input.Outside, variable: place.Variable}
	}
	switch {
	case place.Kind == eval.Assignment:
		return location{file: r.config.Rel(r.fileOf(place))}
	case place.Kind == eval.Argument && place.Expr == nil:
		return r.line(place.Call.Header)
	case place.Kind != eval.Data:
		return r.line(place.Expr.Range())
	}
	at := location{file: r.config.Rel(place.File)}
	if format, ok := dataFormats[place.Name]; ok {
		if file, err := r.dataFile(place.File, format); err == nil {
			at.line = file.Locate(place.Path).Line
		}
	}
	return at
}

// fileOf returns the file that an edit at a place would change.
func (r *rootFiles) fileOf(place eval.Place) string {
	switch {
	case place.Kind == eval.Data:
		return place.File
	case place.Kind == eval.Assignment:
		path, _ := r.policy.varFile()
		return path
	case place.Kind == eval.Argument && place.Expr == nil:
		return place.Call.Header.Filename
	}
	return place.Expr.Range().Filename
}

func isJSON(path string) bool { return strings.HasSuffix(path, ".json") }

// isLayer reports whether an object is one that an adoption has merged over a map.
func (r *rootFiles) isLayer(object *hclsyntax.ObjectConsExpr) bool {
	content, end := r.config.File(object.SrcRange.Filename).Bytes, object.SrcRange.End.Byte
	return bytes.Contains(content[end:lineEnd(content, end)], []byte("# "+addedNote))
}
