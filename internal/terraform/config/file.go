package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/legacy"
	"gcedrift/internal/terraform/piecewise"
)

// File is one parsed configuration or variable file.
type File struct {
	Path  string
	Bytes []byte
	JSON  bool
	Body  *Block

	document hcl.Expression // of a JSON file
}

// Block is a block, or the top level of a file, in either syntax.
type Block struct {
	Type   string
	Labels []string
	// Attributes are in the order written.
	Attributes []*hclsyntax.Attribute
	Blocks     []*Block
	// Header covers the type and labels; in JSON, the whole object.
	Header hcl.Range
	// Syntax is nil in a JSON file and at the top level.
	Syntax *hclsyntax.Block

	// native is held so that piecewise need not parse a large file again.
	native *hclsyntax.Body
}

type fileKind int

const (
	moduleFile fileKind = iota
	valuesFile
)

// Expr returns the expression of an argument, or nil. The block may be nil.
func (b *Block) Expr(name string) hclsyntax.Expression {
	if attribute := b.Attribute(name); attribute != nil {
		return attribute.Expr
	}
	return nil
}

// Attribute returns an argument, or nil. The block may be nil.
func (b *Block) Attribute(name string) *hclsyntax.Attribute {
	if b == nil {
		return nil
	}
	for _, attribute := range b.Attributes {
		if attribute.Name == name {
			return attribute
		}
	}
	return nil
}

// Child returns the first nested block of a type, or nil. The block may be nil.
func (b *Block) Child(blockType string) *Block {
	if b == nil {
		return nil
	}
	for _, child := range b.Blocks {
		if child.Type == blockType {
			return child
		}
	}
	return nil
}

// IsDynamic reports whether the block generates others.
func (b *Block) IsDynamic() bool { return b.Type == "dynamic" && len(b.Labels) == 1 }

// Generates is the type of block that results: a dynamic block's label, or
// any other block's own type.
func (b *Block) Generates() string {
	if b.IsDynamic() {
		return b.Labels[0]
	}
	return b.Type
}

// Text returns an argument that is a constant string, number or bool.
func (b *Block) Text(name string) (string, bool) { return constantText(b.Expr(name)) }

// Flag reports whether an argument is the constant true.
func (b *Block) Flag(name string) bool {
	text, _ := b.Text(name)
	return text == "true"
}

func constantText(expr hclsyntax.Expression) (string, bool) {
	if expr == nil {
		return "", false
	}
	value, err := convert.Convert(budget.Constant(expr), cty.String)
	if err != nil || value.IsNull() || !value.IsKnown() {
		return "", false
	}
	return value.AsString(), true
}

// Static returns an expression that is read as syntax and never evaluated,
// such as a type or an address. JSON and old configurations put it in quotes.
func Static(expr hclsyntax.Expression) hclsyntax.Expression {
	text, quoted := constantText(expr)
	if !quoted || checkNesting("", []byte(text), '{', false) != nil {
		return expr
	}
	parsed, diags := hclsyntax.ParseExpression([]byte(text), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return expr
	}
	return parsed
}

// parseFile reads the syntax of Terraform 0.11 if it is given counted.
func parseFile(path string, content []byte, kind fileKind, counted legacy.Counted) (*File, error) {
	file := &File{Path: path, Bytes: content, JSON: strings.HasSuffix(path, ".json")}
	if counted != nil {
		// Terraform 0.11 goes by the contents.
		file.JSON = bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\ufeff"))), []byte("{"))
		defer file.renameVariables()
	}
	if err := checkNesting(path, content, '{', file.JSON); err != nil {
		return nil, err
	}
	if file.JSON {
		return file, file.parseJSON(kind, counted)
	}
	body, err := parseNative(path, content, kind, counted)
	if err != nil {
		return nil, err
	}
	file.Body = nativeBody(body)
	file.Body.Header = hcl.Range{Filename: path, Start: hcl.InitialPos, End: hcl.InitialPos}
	return file, nil
}

func parseNative(path string, content []byte, kind fileKind, counted legacy.Counted) (*hclsyntax.Body, error) {
	switch {
	case counted != nil && kind == valuesFile:
		return legacy.ParseValues(path, content)
	case counted != nil:
		return legacy.ParseModule(path, content, counted)
	}
	parsed, diags := piecewise.Parse(content, path)
	if diags.HasErrors() {
		return nil, syntaxError(diags, kind)
	}
	return parsed, nil
}

func nativeBody(body *hclsyntax.Body) *Block {
	block := &Block{native: body}
	for _, attribute := range body.Attributes {
		block.Attributes = append(block.Attributes, attribute)
	}
	slices.SortFunc(block.Attributes, func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
	for _, syntax := range body.Blocks {
		child := nativeBody(syntax.Body)
		child.Type, child.Labels, child.Header, child.Syntax = syntax.Type, syntax.Labels, syntax.DefRange(), syntax
		block.Blocks = append(block.Blocks, child)
	}
	return block
}

// syntaxError reports the first error. Its detail can quote the text, so a
// file of values, a JSON file and a fault inside a string get the summary alone.
func syntaxError(diags hcl.Diagnostics, kind fileKind) error {
	first := diags[0]
	if first.Subject == nil {
		return first
	}
	if kind == valuesFile || strings.HasSuffix(first.Subject.Filename, ".json") || first.Summary == "Invalid escape sequence" {
		return errorAt(*first.Subject, "%s", first.Summary)
	}
	return errorAt(*first.Subject, "%s: %s", first.Summary, first.Detail)
}

func errorAt(where hcl.Range, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", where.Filename, where.Start.Line, fmt.Sprintf(format, args...))
}
