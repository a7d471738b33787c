package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

func (d *draft) editor(path string) *hclgen.Editor {
	if d.native[path] == nil {
		content, _ := d.config.Read(path) // empty for a new file
		d.native[path] = hclgen.NewEditor(content)
	}
	return d.native[path]
}

func (d *draft) editorAt(node interface{ Range() hcl.Range }) *hclgen.Editor {
	return d.editor(node.Range().Filename)
}

func (d *draft) editData(path string, format datafile.Format, edit func(*datafile.Editor) error) {
	if d.data[path] == nil {
		file, err := d.files.dataFile(path, format)
		if d.check(err); err != nil {
			return
		}
		d.data[path] = file.Edit()
	}
	d.check(edit(d.data[path]))
}

// editJSON edits the JSON value with this range in a configuration file.
func (d *draft) editJSON(where hcl.Range, edit func(*datafile.Editor, addr.Path) error) {
	path, ok := d.config.File(where.Filename).PathAt(where)
	if !ok {
		d.check(fmt.Errorf("%s: the text is inside a JSON string", d.files.line(where)))
		return
	}
	d.editData(where.Filename, datafile.JSON, func(editor *datafile.Editor) error { return edit(editor, path) })
}

var escapeTemplate = strings.NewReplacer("${", "$${", "%{", "%%{")

// jsonValue spells a tree for JSON. With a scope, strings are templates.
func jsonValue(node *tree, scope *eval.Scope) cty.Value {
	if scope == nil {
		return node.value(nil)
	}
	return node.value(func(text string, references map[string]Reference) string {
		if reference, ok := reach(scope, references, text); ok {
			return "${" + reference + "}"
		}
		return escapeTemplate.Replace(text)
	})
}

// setValue puts a value in the place of an expression.
func (d *draft) setValue(expr hclsyntax.Expression, node *tree, scope *eval.Scope) {
	if isJSON(expr.Range().Filename) {
		d.editJSON(expr.Range(), func(e *datafile.Editor, path addr.Path) error { return e.Set(path, jsonValue(node, scope)) })
	} else if text := node.text(scope); strings.HasPrefix(text, `"`) {
		d.editorAt(expr).SetString(expr, node.leaf.AsString())
	} else {
		d.editorAt(expr).Replace(expr, text)
	}
}

func (d *draft) addKey(object *hclsyntax.ObjectConsExpr, key string, node *tree, scope *eval.Scope) {
	if isJSON(object.Range().Filename) {
		d.setJSONKey(object.Range(), key, jsonValue(node, scope))
	} else {
		text := likeLast(object, node, scope)
		if node.hidesShared && takesNote(node) && !d.files.isLayer(object) {
			text += noted(key, rowNote)
		}
		d.editorAt(object).AddKey(object, key, text)
	}
}

func (d *draft) appendItems(list hclsyntax.Expression, items []*tree, scope *eval.Scope) {
	var texts []string
	var values []cty.Value
	isNumeric := holdsOnlyNumbers(list)
	for _, item := range items {
		if text, _ := eval.TextOf(item.value(nil)); isNumeric && wholeNumber.MatchString(text) {
			item = leaf(cty.MustParseNumberVal(text))
		}
		texts, values = append(texts, likeLast(list, item, scope)), append(values, jsonValue(item, scope))
	}
	if isJSON(list.Range().Filename) {
		d.editJSON(list.Range(), func(e *datafile.Editor, path addr.Path) error { return e.Append(path, values...) })
	} else if len(items) > 0 {
		d.editorAt(list).Append(list, texts...)
	}
}

var wholeNumber = regexp.MustCompile(`^(0|[1-9]\d{0,14})$`)

func holdsOnlyNumbers(list hclsyntax.Expression) bool {
	tuple, _ := list.(*hclsyntax.TupleConsExpr)
	return tuple != nil && len(tuple.Exprs) > 0 && !slices.ContainsFunc(tuple.Exprs, func(item hclsyntax.Expression) bool {
		literal, _ := item.(*hclsyntax.LiteralValueExpr)
		return literal == nil || literal.Val.Type() != cty.Number
	})
}

// addValue adds an argument that is a value. The block may be a file's body.
func (d *draft) addValue(block *config.Block, name string, node *tree, scope *eval.Scope) {
	if isJSON(block.Header.Filename) {
		d.setJSONKey(block.Header, name, jsonValue(node, scope))
	} else {
		d.addArgument(block, name, node.text(scope))
	}
}

func (d *draft) addArgument(block *config.Block, name, text string) {
	if isJSON(block.Header.Filename) {
		d.setJSONKey(block.Header, name, cty.StringVal("${"+text+"}"))
	} else {
		d.editor(block.Header.Filename).AddAttribute(block.Syntax, name, text)
	}
}

// old stands for an expression's present text in the pattern given to rewrite.
const old = "\x00"

// rewrite replaces an expression with a pattern, which may hold old once.
func (d *draft) rewrite(expr hclsyntax.Expression, pattern string) {
	before, after, keeps := strings.Cut(pattern, old)
	switch {
	case isJSON(expr.Range().Filename):
		if d.jsonExprs[expr] == "" {
			d.jsonExprs[expr] = d.files.source(expr)
			d.later(func() {
				d.editJSON(expr.Range(), func(e *datafile.Editor, path addr.Path) error {
					return e.Set(path, cty.StringVal("${"+d.jsonExprs[expr]+"}"))
				})
			})
		}
		d.jsonExprs[expr] = strings.Replace(pattern, old, d.jsonExprs[expr], 1)
	case keeps:
		d.editorAt(expr).Wrap(expr, before, after)
	default:
		d.editorAt(expr).Replace(expr, pattern)
	}
}

// write gives a slot a new expression, from a pattern that may hold old.
func (d *draft) write(s slot, pattern string) {
	if s.expr == nil {
		d.addArgument(s.block, s.name, pattern+d.notes[site{spanOf(s.block.Header), s.name}])
	} else {
		d.rewrite(s.expr, pattern)
	}
}

func (d *draft) setJSONKey(object hcl.Range, key string, value cty.Value) {
	d.editJSON(object, func(e *datafile.Editor, path addr.Path) error { return e.Set(path.Entry(key), value) })
}
