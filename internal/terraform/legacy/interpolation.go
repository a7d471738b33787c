package legacy

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hil "github.com/hashicorp/hil/ast"
	"github.com/hashicorp/hil/parser"
	"github.com/hashicorp/hil/scanner"
	"github.com/zclconf/go-cty/cty"
)

// interpolation turns a string with ${…} into the expression that means the same today.
type interpolation struct {
	text    string
	whole   hcl.Range
	counted Counted
	// isAlone is set in a resource without a count, where count.index is 0.
	isAlone bool
	// span gives the range of a part of text. If it is nil, every part has the range of the whole.
	span  func(start, end int) hcl.Range
	lines []string
	// starts holds the offset of each line.
	starts []int
}

// Template reads a string of a JSON file. Every part of it has the range of the whole.
func Template(text string, where hcl.Range, counted Counted) (hclsyntax.Expression, error) {
	return (&interpolation{text: text, whole: where, counted: counted}).parse()
}

func (in *interpolation) parse() (hclsyntax.Expression, error) {
	node, err := parser.Parse(scanner.Scan(in.text, hil.InitPos))
	if err != nil {
		// The parser's own words can quote a secret.
		return literal(cty.DynamicVal, in.whole), errors.New("this interpolation is not one that Terraform 0.11 takes")
	}
	at := 0
	for line := range strings.Lines(in.text) {
		in.lines, in.starts, at = append(in.lines, line), append(in.starts, at), at+len(line)
	}
	switch expr := in.expression(node).(type) {
	case *hclsyntax.LiteralValueExpr:
		return literal(expr.Val, in.whole), nil
	case *hclsyntax.TemplateExpr:
		return &hclsyntax.TemplateExpr{Parts: expr.Parts, SrcRange: in.whole}, nil
	case *hclsyntax.TemplateWrapExpr:
		return &hclsyntax.TemplateWrapExpr{Wrapped: expr.Wrapped, SrcRange: in.whole}, nil
	default:
		return &hclsyntax.TemplateWrapExpr{Wrapped: expr, SrcRange: in.whole}, nil
	}
}

// offset is where a node starts in text. The parser counts columns in characters.
func (in *interpolation) offset(node hil.Node) int {
	at := node.Pos()
	if at.Line < 1 || at.Line > len(in.lines) {
		return len(in.text)
	}
	column := 1
	for i := range in.lines[at.Line-1] {
		if column == at.Column {
			return in.starts[at.Line-1] + i
		}
		column++
	}
	return len(in.text)
}

// rangeOf covers some text that a node starts with, and the quotes around it if it has any.
func (in *interpolation) rangeOf(node hil.Node, text string) hcl.Range {
	start := in.offset(node)
	if in.span == nil {
		return in.whole
	}
	switch quoted := `"` + text + `"`; {
	case start > 0 && strings.HasPrefix(in.text[start-1:], quoted):
		return in.span(start-1, start-1+len(quoted))
	case strings.HasPrefix(in.text[start:], text):
		return in.span(start, start+len(text))
	}
	return in.span(start, start)
}

// around covers the start of a node, and the expressions within it.
func (in *interpolation) around(node hil.Node, parts []hclsyntax.Expression) hcl.Range {
	where := in.rangeOf(node, "")
	for _, part := range parts {
		if part.Range().Start.Byte < where.Start.Byte {
			where.Start = part.Range().Start
		}
		if part.Range().End.Byte > where.End.Byte {
			where.End = part.Range().End
		}
	}
	return where
}

func (in *interpolation) expressions(nodes ...hil.Node) []hclsyntax.Expression {
	exprs := make([]hclsyntax.Expression, len(nodes))
	for i, node := range nodes {
		exprs[i] = in.expression(node)
	}
	return exprs
}

func (in *interpolation) expression(node hil.Node) hclsyntax.Expression {
	switch node := node.(type) {
	case *hil.LiteralNode:
		return in.constant(node)
	case *hil.VariableAccess:
		return in.variable(node.Name, in.rangeOf(node, node.Name))
	case *hil.Output:
		parts := in.expressions(node.Exprs...)
		if len(parts) == 1 {
			return &hclsyntax.TemplateWrapExpr{Wrapped: parts[0], SrcRange: in.around(node, parts)}
		}
		return &hclsyntax.TemplateExpr{Parts: parts, SrcRange: in.around(node, parts)}
	case *hil.Index:
		parts := in.expressions(node.Target, node.Key)
		where := in.around(node, parts)
		return &hclsyntax.IndexExpr{Collection: parts[0], Key: parts[1], SrcRange: where, OpenRange: where, BracketRange: where}
	case *hil.Conditional:
		parts := in.expressions(node.CondExpr, node.TrueExpr, node.FalseExpr)
		return &hclsyntax.ConditionalExpr{Condition: parts[0], TrueResult: parts[1], FalseResult: parts[2], SrcRange: in.around(node, parts)}
	case *hil.Arithmetic:
		parts := in.expressions(node.Exprs...)
		return &hclsyntax.BinaryOpExpr{LHS: parts[0], Op: operationOf(node), RHS: parts[1], SrcRange: in.around(node, parts)}
	case *hil.Call:
		parts := in.expressions(node.Args...)
		return function(node.Func, in.around(node, parts), parts)
	}
	return literal(cty.DynamicVal, in.whole)
}

func (in *interpolation) constant(node *hil.LiteralNode) hclsyntax.Expression {
	switch value := node.Value.(type) {
	case string:
		return literal(cty.StringVal(value), in.rangeOf(node, value))
	case int:
		return literal(cty.NumberIntVal(int64(value)), in.rangeOf(node, strconv.Itoa(value)))
	case float64:
		text := strconv.FormatFloat(value, 'f', -1, 64)
		return literal(cty.MustParseNumberVal(text), in.rangeOf(node, text))
	case bool:
		return literal(cty.BoolVal(value), in.rangeOf(node, strconv.FormatBool(value)))
	}
	return literal(cty.DynamicVal, in.whole)
}

// variable reads a name. In 0.11 a resource is one object and a list of them at once, with or without a count.
func (in *interpolation) variable(name string, where hcl.Range) hclsyntax.Expression {
	words, length := strings.Split(name, "."), 2
	switch {
	case name == "terraform.env":
		return reference("terraform.workspace", where)
	case name == "count.index" && in.isAlone:
		return literal(cty.Zero, where)
	case words[0] == "var" && len(words) == 2:
		return reference("var."+VariableName(words[1]), where)
	case words[0] == "data":
		length = 3
	case slices.Contains([]string{"var", "local", "module", "count", "path", "self", "terraform"}, words[0]):
		return reference(name, where)
	}
	if len(words) <= length {
		return reference(name, where)
	}
	block, rest := strings.Join(words[:length], "."), words[length:]
	isCounted, hasIndex := in.counted != nil && in.counted(block), isIndex(rest[0])
	switch {
	case rest[0] == "count" && isCounted:
		return call("length", where, reference(block, where))
	case rest[0] == "count":
		return literal(cty.NumberIntVal(1), where)
	case rest[0] == "*" && !isCounted:
		return tuple(where, reference(strings.Join(slices.Delete(words, length, length+1), "."), where))
	case rest[0] == "*" && len(rest) > 1:
		item := &hclsyntax.AnonSymbolExpr{SrcRange: where}
		each := &hclsyntax.RelativeTraversalExpr{Source: item, Traversal: steps(rest[1:], where), SrcRange: where}
		return &hclsyntax.SplatExpr{Source: reference(block, where), Each: each, Item: item, SrcRange: where, MarkerRange: where}
	case isCounted && !hasIndex:
		rest = append([]string{"0"}, rest...)
	case !isCounted && rest[0] == "0":
		rest = rest[1:]
	}
	return reference(strings.Join(append([]string{block}, rest...), "."), where)
}

// VariableName sets apart the names that have since become keywords of a module
// block, and are plain variables in 0.11. A space does that, and still prints as written.
func VariableName(name string) string {
	if slices.Contains([]string{"count", "for_each", "depends_on"}, name) {
		return name + " "
	}
	return name
}

func isIndex(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func reference(name string, where hcl.Range) hclsyntax.Expression {
	words := strings.Split(name, ".")
	root := hcl.Traversal{hcl.TraverseRoot{Name: words[0], SrcRange: where}}
	return &hclsyntax.ScopeTraversalExpr{Traversal: append(root, steps(words[1:], where)...), SrcRange: where}
}

func steps(words []string, where hcl.Range) (traversal hcl.Traversal) {
	for _, word := range words {
		if index, err := strconv.ParseUint(word, 10, 31); err == nil {
			traversal = append(traversal, hcl.TraverseIndex{Key: cty.NumberUIntVal(index), SrcRange: where})
		} else {
			traversal = append(traversal, hcl.TraverseAttr{Name: word, SrcRange: where})
		}
	}
	return traversal
}

// function stands in for the functions that have since gone or changed.
func function(name string, where hcl.Range, args []hclsyntax.Expression) hclsyntax.Expression {
	switch {
	case name == "list":
		return tuple(where, args...)
	case name == "map" && len(args)%2 == 0:
		result := object(where)
		for pair := range slices.Chunk(args, 2) {
			result.Items = append(result.Items, hclsyntax.ObjectConsItem{KeyExpr: pair[0], ValueExpr: pair[1]})
		}
		return result
	case name == "element" && len(args) == 2:
		return call(name, where, args[0], onceKnown(args[1], args[0]))
	case name == "coalesce":
		// It gave "" where every argument was empty.
		empty := tuple(where, literal(cty.StringVal(""), where))
		return call("element", where, call("concat", where, call("compact", where, tuple(where, args...)), empty), literal(cty.Zero, where))
	case name == "coalescelist":
		return call("try", where, call(name, where, args...), tuple(where))
	case (name == "contains" || name == "index") && len(args) == 2:
		return call(name, where, args[0], call("tostring", args[1].Range(), args[1]))
	}
	return call(name, where, args...)
}

// onceKnown makes an index unknown while any element of a list is. So in 0.11 a
// disk that is replaced takes along all that picks one of its siblings with element.
func onceKnown(index, list hclsyntax.Expression) hclsyntax.Expression {
	switch list := list.(type) {
	case *hclsyntax.SplatExpr, *hclsyntax.ScopeTraversalExpr:
		whole := call("length", list.Range(), call("jsonencode", list.Range(), list))
		return &hclsyntax.BinaryOpExpr{LHS: index, Op: firstOperand, RHS: whole, SrcRange: index.Range()}
	case *hclsyntax.FunctionCallExpr:
		for _, part := range list.Args {
			if list.Name == "concat" {
				index = onceKnown(index, part)
			}
		}
	}
	return index
}

func literal(value cty.Value, where hcl.Range) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: where}
}

func tuple(where hcl.Range, items ...hclsyntax.Expression) *hclsyntax.TupleConsExpr {
	return &hclsyntax.TupleConsExpr{Exprs: items, SrcRange: where, OpenRange: where}
}

func object(where hcl.Range, items ...hclsyntax.ObjectConsItem) *hclsyntax.ObjectConsExpr {
	return &hclsyntax.ObjectConsExpr{Items: items, SrcRange: where, OpenRange: where}
}

func call(name string, where hcl.Range, args ...hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.FunctionCallExpr{Name: name, Args: args, NameRange: where, OpenParenRange: where, CloseParenRange: where}
}

// Merged is a map variable of the root that is given two values. In 0.11 the later adds to the earlier.
func Merged(earlier, later hclsyntax.Expression) hclsyntax.Expression {
	if _, isMap := later.(*hclsyntax.ObjectConsExpr); !isMap || earlier == nil {
		return later
	}
	if first, isMap := earlier.(*hclsyntax.ObjectConsExpr); isMap && len(first.Items) == 0 {
		return later
	}
	return call("merge", later.Range(), earlier, later)
}
