// Package legacy is the adapter for Terraform 0.11. It reads that release's
// syntax, state and printed plans into the forms of later ones, and spells edits in its syntax.
package legacy

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
	hclstrconv "github.com/hashicorp/hcl/hcl/strconv"
	"github.com/hashicorp/hcl/hcl/token"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Counted reports whether a block of the module has a count. It takes an
// address such as google_compute_disk.data or data.template_file.boot.
type Counted func(address string) bool

// reader turns one file into today's syntax tree, keeping the first error.
type reader struct {
	path    string
	counted Counted
	// text has no carriage returns, as the parser sees it. starts holds where
	// each line begins in it, and written where it begins in the file.
	text            []byte
	starts, written []int
	err             error
}

// mode says how the values in a block are read.
type mode struct {
	// plain strings have no interpolations.
	plain bool
	// text turns numbers and bools into strings, as 0.11 does wherever no schema gives a type.
	text bool
	// compute is set within a Compute resource, whose nested blocks are told from maps by name.
	compute bool
	// alone is set within a resource that has no count.
	alone bool
}

// nestedBlocks are the language's own nested blocks, by parent.
var nestedBlocks = map[string][]string{
	"terraform": {"backend"},
	"backend":   {"workspaces"},
	"resource":  {"lifecycle", "provisioner", "connection"},
	"data":      {"lifecycle"},
}

// ParseModule reads a configuration file. Every range is one of content.
func ParseModule(path string, content []byte, counted Counted) (*hclsyntax.Body, error) {
	r, items := open(path, content, counted)
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, item := range items {
		kind := r.key(item.Keys[0])
		how := mode{plain: kind == "variable" || kind == "terraform", text: kind == "variable" || kind == "module" || kind == "locals"}
		labels := r.labels(item)
		if kind == "resource" || kind == "data" {
			how.alone = counted != nil && !counted(strings.TrimPrefix(kind+"."+strings.Join(labels, "."), "resource."))
		}
		body.Blocks = append(body.Blocks, r.blocks(item, labels, how)...)
	}
	return body, r.err
}

// ParseValues reads a variable file.
func ParseValues(path string, content []byte) (*hclsyntax.Body, error) {
	r, items := open(path, content, nil)
	return r.body("", items, mode{plain: true, text: true}), r.err
}

func open(path string, content []byte, counted Counted) (*reader, []*ast.ObjectItem) {
	r := &reader{path: path, counted: counted, starts: []int{0}, written: []int{0}}
	if rest, ok := bytes.CutPrefix(content, []byte("\ufeff")); ok {
		content = append([]byte("   "), rest...) // keeps every offset
	}
	at := 0
	for line := range bytes.Lines(content) {
		at += len(line)
		if rest, ok := bytes.CutSuffix(line, []byte("\r\n")); ok {
			r.text = append(append(r.text, rest...), '\n')
		} else {
			r.text = append(r.text, line...)
		}
		if line[len(line)-1] == '\n' {
			r.starts, r.written = append(r.starts, len(r.text)), append(r.written, at)
		}
	}
	file, err := parser.Parse(r.text)
	if err != nil {
		// The parser's own words can quote a secret.
		line := 1
		if located := new(parser.PosError); errors.As(err, &located) {
			line = max(line, located.Pos.Line)
		}
		r.err = fmt.Errorf("%s:%d: this cannot be read in the syntax of Terraform 0.11; look for a missing brace or quote", path, line)
		return r, nil
	}
	return r, file.Node.(*ast.ObjectList).Items
}

func (r *reader) fail(where hcl.Range, problem string) {
	if r.err == nil {
		r.err = fmt.Errorf("%s:%d: %s", r.path, where.Start.Line, problem)
	}
}

// span is the range in the file of two offsets in text.
func (r *reader) span(start, end int) hcl.Range {
	position := func(offset int) hcl.Pos {
		line := sort.SearchInts(r.starts, offset+1) - 1
		column := offset - r.starts[line]
		return hcl.Pos{Line: line + 1, Column: column + 1, Byte: r.written[line] + column}
	}
	return hcl.Range{Filename: r.path, Start: position(start), End: position(end)}
}

func (r *reader) tokenRange(t token.Token) hcl.Range {
	return r.span(t.Pos.Offset, t.Pos.Offset+len(strings.TrimSuffix(t.Text, "\n")))
}

func (r *reader) rangeOf(node ast.Node) hcl.Range {
	switch node := node.(type) {
	case *ast.ObjectType:
		return r.span(node.Lbrace.Offset, node.Rbrace.Offset+1)
	case *ast.ListType:
		return r.span(node.Lbrack.Offset, node.Rbrack.Offset+1)
	case *ast.LiteralType:
		return r.tokenRange(node.Token)
	}
	return r.span(0, 0)
}

func (r *reader) key(key *ast.ObjectKey) string { return r.unquote(key.Token) }

func (r *reader) labels(item *ast.ObjectItem) (labels []string) {
	for _, key := range item.Keys[1:] {
		labels = append(labels, r.key(key))
	}
	return labels
}

// unquote gives a token's value as a string, as 0.11 prints it.
func (r *reader) unquote(t token.Token) string {
	text, err := t.Text, error(nil)
	switch t.Type {
	case token.STRING:
		text, err = hclstrconv.Unquote(t.Text)
	case token.HEREDOC:
		text = t.Value().(string)
	case token.NUMBER:
		var number int64
		number, err = strconv.ParseInt(t.Text, 0, 64)
		text = strconv.FormatInt(number, 10)
	case token.FLOAT:
		var number float64
		number, err = strconv.ParseFloat(t.Text, 64)
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if err != nil {
		r.fail(r.tokenRange(t), "this is neither a valid string nor a valid number")
	}
	return text
}

// objectsIn returns the blocks that a value stands for: itself, or the maps of a list.
func objectsIn(value ast.Node) (objects []*ast.ObjectType) {
	nodes := []ast.Node{value}
	if list, isList := value.(*ast.ListType); isList {
		nodes = list.List
	}
	for _, node := range nodes {
		object, isObject := node.(*ast.ObjectType)
		if !isObject {
			return nil
		}
		objects = append(objects, object)
	}
	return objects
}

func (r *reader) blocks(item *ast.ObjectItem, labels []string, how mode) (blocks []*hclsyntax.Block) {
	kind := r.key(item.Keys[0])
	how.compute = how.compute || kind == "resource" && len(labels) > 0 && strings.HasPrefix(labels[0], "google_compute_")
	how.plain = how.plain || kind == "lifecycle"
	for _, object := range objectsIn(item.Val) {
		block := &hclsyntax.Block{
			Type: kind, Labels: labels, TypeRange: r.tokenRange(item.Keys[0].Token), Body: r.body(kind, object.List.Items, how),
			OpenBraceRange:  r.span(object.Lbrace.Offset, object.Lbrace.Offset+1),
			CloseBraceRange: r.span(object.Rbrace.Offset, object.Rbrace.Offset+1),
		}
		if item.Val != ast.Node(object) {
			block.TypeRange = block.OpenBraceRange
		}
		for _, key := range item.Keys[1:] {
			block.LabelRanges = append(block.LabelRanges, r.tokenRange(key.Token))
		}
		block.Body.SrcRange = r.rangeOf(object)
		blocks = append(blocks, block)
	}
	return blocks
}

// isMap tells a map from a nested block, which 0.11 writes alike. In Compute
// resources every map is some kind of labels, tags or metadata.
func isMap(name string) bool {
	return slices.ContainsFunc([]string{"labels", "tags", "metadata"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func (r *reader) body(kind string, items []*ast.ObjectItem, how mode) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, item := range items {
		name := r.key(item.Keys[0])
		if isOwn := slices.Contains(nestedBlocks[kind], name); objectsIn(item.Val) != nil && (isOwn || how.compute && !isMap(name)) {
			inner := how
			inner.compute = how.compute && !isOwn
			body.Blocks = append(body.Blocks, r.blocks(item, r.labels(item), inner)...)
			continue
		}
		nameRange, expr := r.tokenRange(item.Keys[0].Token), r.item(item, how)
		if list, isList := expr.(*hclsyntax.TupleConsExpr); isList && how.compute && isMap(name) && objectsIn(item.Val) != nil {
			expr = call("merge", list.SrcRange, list.Exprs...)
		}
		if earlier := body.Attributes[name]; earlier != nil {
			expr = repeated(earlier.Expr, expr, how.text || isMap(name))
		}
		body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: expr, NameRange: nameRange, SrcRange: hcl.RangeBetween(nameRange, expr.Range())}
	}
	for _, block := range body.Blocks {
		if given := body.Attributes[block.Type]; given != nil {
			r.fail(given.NameRange, block.Type+" is written both as a block and as a value, which gcedrift does not read")
		}
	}
	switch kind {
	case "variable":
		retype(body)
	case "lifecycle":
		widenIgnored(body)
	}
	return body
}

// repeated joins two values of one name: maps merge, blocks add up, and otherwise the last one wins.
func repeated(earlier, later hclsyntax.Expression, isMap bool) hclsyntax.Expression {
	where := hcl.RangeBetween(earlier.Range(), later.Range())
	list, isList := earlier.(*hclsyntax.TupleConsExpr)
	switch _, isObject := later.(*hclsyntax.ObjectConsExpr); {
	case !isObject:
		return later
	case isMap:
		return call("merge", where, earlier, later)
	case isList:
		return tuple(where, append(list.Exprs, later)...)
	}
	return tuple(where, earlier, later)
}

// retype lets a list or map hold elements of several types.
func retype(variable *hclsyntax.Body) {
	declared, fallback := variable.Attributes["type"], variable.Attributes["default"]
	if declared == nil {
		declared = fallback
	}
	if declared == nil {
		return
	}
	written, isScalar := declared.Expr.(*hclsyntax.LiteralValueExpr)
	if !isScalar || declared != fallback && !written.Val.RawEquals(cty.StringVal("string")) {
		where := declared.NameRange
		variable.Attributes["type"] = &hclsyntax.Attribute{Name: "type", Expr: literal(cty.StringVal("any"), where), NameRange: where, SrcRange: where}
	}
}

// widenIgnored reads ignore_changes as 0.11 does: each entry is a prefix of the names in the flat state.
func widenIgnored(lifecycle *hclsyntax.Body) {
	given := lifecycle.Attributes["ignore_changes"]
	if given == nil {
		return
	}
	list, _ := given.Expr.(*hclsyntax.TupleConsExpr)
	if list == nil {
		return
	}
	var paths []hclsyntax.Expression
	for _, item := range list.Exprs {
		entry, _ := item.(*hclsyntax.LiteralValueExpr)
		if entry == nil || entry.Val.Type() != cty.String {
			continue
		}
		prefix := entry.Val.AsString()
		switch {
		case prefix == "*":
			paths = append(paths, item)
		case strings.HasSuffix(prefix, ".%"), strings.HasSuffix(prefix, ".#"):
			// That hides only how many elements there are.
		case prefix == "metadata":
			paths = append(paths, reference("metadata_startup_script", entry.SrcRange), reference(prefix, entry.SrcRange))
		default:
			paths = append(paths, reference(strings.TrimSuffix(prefix, "."), entry.SrcRange))
		}
	}
	list.Exprs = paths
}

// item reads a value, within a map for each key after the first.
func (r *reader) item(item *ast.ObjectItem, how mode) hclsyntax.Expression {
	expr := r.value(item.Val, how)
	for _, key := range slices.Backward(item.Keys[1:]) {
		name := literal(cty.StringVal(r.key(key)), r.tokenRange(key.Token))
		expr = object(hcl.RangeBetween(name.Range(), expr.Range()), hclsyntax.ObjectConsItem{KeyExpr: name, ValueExpr: expr})
	}
	return expr
}

func (r *reader) value(node ast.Node, how mode) hclsyntax.Expression {
	where, inner := r.rangeOf(node), how
	switch node := node.(type) {
	case *ast.ObjectType:
		inner.text = true
		return r.mapOf(node, inner)
	case *ast.ListType:
		inner.text = true
		list, splices := tuple(where), false
		for _, element := range node.List {
			list.Exprs = append(list.Exprs, r.value(element, inner))
			_, mayBeList := list.Exprs[len(list.Exprs)-1].(*hclsyntax.TemplateWrapExpr)
			splices = splices || mayBeList
		}
		if splices {
			return call("flatten", where, list)
		}
		return list
	case *ast.LiteralType:
		return r.scalar(node.Token, how)
	}
	r.fail(where, "an argument has no value")
	return literal(cty.DynamicVal, where)
}

func (r *reader) mapOf(node *ast.ObjectType, how mode) hclsyntax.Expression {
	result, positions := object(r.rangeOf(node)), map[string]int{}
	for _, item := range node.List.Items {
		name, expr := r.key(item.Keys[0]), r.item(item, how)
		if i, seen := positions[name]; seen {
			result.Items[i].ValueExpr = repeated(result.Items[i].ValueExpr, expr, true)
			continue
		}
		positions[name] = len(result.Items)
		key := r.str(name, item.Keys[0].Token, how)
		result.Items = append(result.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: expr})
	}
	return result
}

func (r *reader) scalar(t token.Token, how mode) hclsyntax.Expression {
	text, where := r.unquote(t), r.tokenRange(t)
	switch {
	case t.Type == token.BOOL && how.text:
		return literal(cty.StringVal(map[string]string{"true": "1", "false": "0"}[text]), where)
	case t.Type == token.BOOL:
		return literal(cty.BoolVal(text == "true"), where)
	case (t.Type == token.NUMBER || t.Type == token.FLOAT) && !how.text && r.err == nil:
		return literal(cty.MustParseNumberVal(text), where)
	}
	return r.str(text, t, how)
}

func (r *reader) str(text string, t token.Token, how mode) hclsyntax.Expression {
	where := r.tokenRange(t)
	if how.plain || !strings.Contains(text, "$") {
		return literal(cty.StringVal(text), where)
	}
	in := interpolation{text: text, whole: where, counted: r.counted, isAlone: how.alone}
	// Past an escape or a heredoc's indentation, offsets in text are no longer those of the file.
	if at := strings.Index(t.Text, text); at >= 0 {
		in.span = func(start, end int) hcl.Range { return r.span(t.Pos.Offset+at+start, t.Pos.Offset+at+end) }
	}
	expr, err := in.parse()
	if err != nil {
		r.fail(where, err.Error())
	}
	return expr
}
