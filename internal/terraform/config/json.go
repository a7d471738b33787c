package config

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/legacy"
)

// labelCounts gives the top-level blocks that are read, and their labels.
var labelCounts = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "variable": 1, "output": 1, "module": 1, "provider": 1,
	"locals": 0, "terraform": 0, "moved": 0, "removed": 0, "import": 0,
}

// nestedLabelCounts gives the language's own nested blocks, by parent.
var nestedLabelCounts = map[string]map[string]int{
	"terraform": {"backend": 1, "cloud": 0, "required_providers": 0, "encryption": 0},
	"backend":   {"workspaces": 0},
	"cloud":     {"workspaces": 0},
	"resource":  {"lifecycle": 0, "provisioner": 1, "connection": 0},
	"data":      {"lifecycle": 0},
	"removed":   {"lifecycle": 0},
	"dynamic":   {"content": 0},
}

// jsonReader turns JSON syntax into the blocks and expressions of native
// syntax, keeping the first error.
type jsonReader struct {
	// counted is set for the interpolations of Terraform 0.11.
	counted legacy.Counted
	err     error
}

func (f *File) parseJSON(kind fileKind, counted legacy.Counted) error {
	content := f.Bytes
	if rest, ok := bytes.CutPrefix(content, []byte("\ufeff")); ok {
		content = append([]byte("   "), rest...) // keeps every offset
	}
	document, diags := hcljson.ParseExpression(content, f.Path)
	if diags.HasErrors() {
		return syntaxError(diags, kind)
	}
	pairs, diags := hcl.ExprMap(document)
	if diags.HasErrors() {
		return errorAt(document.Range(), "the file must hold one JSON object")
	}
	f.document, f.Body = document, &Block{Header: document.Range()}
	reader := jsonReader{counted: counted}
	for _, pair := range pairs {
		name := jsonName(pair)
		if labels, known := labelCounts[name]; kind == moduleFile && known {
			f.Body.Blocks = append(f.Body.Blocks, reader.blocks(pair.Value, name, nil, labels, false)...)
		} else if kind == valuesFile && name != "//" {
			f.Body.Attributes = append(f.Body.Attributes, reader.attribute(pair, false))
		}
	}
	return reader.err
}

func jsonName(pair hcl.KeyValuePair) string {
	name, _ := pair.Key.Value(nil)
	return name.AsString()
}

func (r *jsonReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// blocks reads one or several blocks that still lack some labels.
func (r *jsonReader) blocks(expr hcl.Expression, blockType string, labels []string, missing int, compute bool) []*Block {
	var blocks []*Block
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		for _, item := range items {
			blocks = append(blocks, r.blocks(item, blockType, labels, missing, compute)...)
		}
		return blocks
	}
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		if value, _ := expr.Value(nil); !value.IsNull() {
			r.fail(errorAt(expr.Range(), "a %s block must be a JSON object", blockType))
		}
		return nil
	}
	if missing == 0 {
		compute = compute || blockType == "resource" && strings.HasPrefix(labels[0], "google_compute_")
		return []*Block{r.body(&Block{Type: blockType, Labels: labels, Header: expr.Range()}, pairs, compute)}
	}
	for _, pair := range pairs {
		if name := jsonName(pair); name != "//" {
			blocks = append(blocks, r.blocks(pair.Value, blockType, append(slices.Clip(labels), name), missing-1, compute)...)
		}
	}
	return blocks
}

func (r *jsonReader) body(block *Block, pairs []hcl.KeyValuePair, compute bool) *Block {
	for _, pair := range pairs {
		name := jsonName(pair)
		labels, isBlock := nestedLabelCounts[block.Type][name]
		switch {
		case name == "//":
		case name == "dynamic" && (compute || block.Type == "resource" || block.Type == "data"):
			block.Blocks = append(block.Blocks, r.blocks(pair.Value, name, nil, 1, compute)...)
		case isBlock || compute && block.Type != "dynamic" && isComputeBlock(name, pair.Value):
			block.Blocks = append(block.Blocks, r.blocks(pair.Value, name, nil, labels, compute)...)
		default:
			block.Attributes = append(block.Attributes, r.attribute(pair, block.Type != "variable"))
		}
	}
	return block
}

// isComputeBlock tells a nested block from a map, which JSON writes alike. In
// Compute resources every map is some kind of labels, tags or metadata.
func isComputeBlock(name string, expr hcl.Expression) bool {
	for _, suffix := range []string{"labels", "tags", "metadata", "for_each"} {
		if strings.HasSuffix(name, suffix) {
			return false
		}
	}
	if items, _ := hcl.ExprList(expr); len(items) > 0 {
		expr = items[0]
	}
	_, diags := hcl.ExprMap(expr)
	return !diags.HasErrors()
}

func (r *jsonReader) attribute(pair hcl.KeyValuePair, templates bool) *hclsyntax.Attribute {
	return &hclsyntax.Attribute{
		Name:      jsonName(pair),
		Expr:      r.expression(pair.Value, templates),
		NameRange: pair.Key.Range(),
		SrcRange:  hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()),
	}
}

func (r *jsonReader) expression(expr hcl.Expression, templates bool) hclsyntax.Expression {
	where := expr.Range()
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: where, OpenRange: expr.StartRange()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, r.expression(item, templates))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: where, OpenRange: expr.StartRange()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr: r.expression(pair.Key, templates), ValueExpr: r.expression(pair.Value, templates),
			})
		}
		return object
	}
	value, _ := expr.Value(nil)
	if templates && value.Type() == cty.String {
		if text := value.AsString(); strings.Contains(text, "${") || strings.Contains(text, "%{") {
			return r.template([]byte(text), where)
		}
	}
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: where}
}

// template parses a JSON string. The parentheses give it the range of the
// whole string; the ranges inside are off by any escapes before them.
func (r *jsonReader) template(text []byte, where hcl.Range) hclsyntax.Expression {
	if err := checkNesting(where.Filename, text, '<', false); err != nil {
		r.fail(err)
		return nil
	}
	if r.counted != nil {
		template, err := legacy.Template(string(text), where, r.counted)
		if err != nil {
			r.fail(errorAt(where, "%v", err))
		}
		return template
	}
	start := where.Start
	start.Byte++
	template, diags := hclsyntax.ParseTemplate(text, where.Filename, start)
	if diags.HasErrors() {
		r.fail(syntaxError(diags, moduleFile))
	}
	return &hclsyntax.ParenthesesExpr{Expression: template, SrcRange: where}
}

// PathAt returns the path to the JSON value that has exactly this range, and
// false for anything else, such as an expression inside a string.
func (f *File) PathAt(where hcl.Range) (addr.Path, bool) {
	var path addr.Path
	for expr := f.document; expr != nil; {
		if found := expr.Range(); found.Start.Byte == where.Start.Byte && found.End.Byte == where.End.Byte {
			return path, true
		}
		items, _ := hcl.ExprList(expr)
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			items = append(items, pair.Value)
		}
		i := sort.Search(len(items), func(i int) bool { return items[i].Range().End.Byte > where.Start.Byte })
		switch {
		case i == len(items):
			return nil, false
		case pairs != nil:
			path = path.Entry(jsonName(pairs[i]))
		default:
			path = path.Index(i)
		}
		expr = items[i]
	}
	return nil, false
}
