package rewrite

import (
	"bytes"
	"fmt"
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

// draft gathers the edits of one trial. What several tasks add to, such as a
// table, is kept as a tree and printed by finish.
type draft struct {
	*planner
	// task is the one whose option is being applied.
	task *task

	native map[string]*hclgen.Editor
	data   map[string]*datafile.Editor
	texts  map[string][]byte
	// jsonExprs holds the new expressions of .tf.json files, as HCL.
	jsonExprs map[hclsyntax.Expression]string

	trees    map[any]*tree
	stores   map[storeKey]*store
	names    map[declared]bool
	locals   map[*config.Block]*newLocals
	claims   map[site][]claim
	deferred []func()
	warnings []string
	rejected map[*task]string
}

type claim struct {
	task  *task
	value string
}

func newDraft(p *planner) *draft {
	return &draft{
		planner: p,
		native:  map[string]*hclgen.Editor{}, data: map[string]*datafile.Editor{}, texts: map[string][]byte{},
		jsonExprs: map[hclsyntax.Expression]string{},
		trees:     map[any]*tree{}, stores: map[storeKey]*store{}, names: map[declared]bool{},
		locals: map[*config.Block]*newLocals{}, claims: map[site][]claim{}, rejected: map[*task]string{},
	}
}

// finish returns the new contents of the files that changed.
func (d *draft) finish() (map[string][]byte, error) {
	for i := 0; i < len(d.deferred); i++ {
		d.deferred[i]()
	}
	files := d.texts
	var err error
	for path, editor := range d.native {
		if files[path], err = editor.Bytes(); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Config.Rel(path), err)
		}
	}
	for path, editor := range d.data {
		if files[path], err = editor.Bytes(); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Config.Rel(path), err)
		}
	}
	for path, content := range files {
		if before, _ := d.Config.Read(path); bytes.Equal(before, content) {
			delete(files, path)
		}
	}
	return files, nil
}

// check rejects the current task if its edit could not be made.
func (d *draft) check(err error) {
	if err != nil {
		d.rejected[d.task] = "the edit cannot be made: " + err.Error()
	}
}

// claim rejects all tasks that want different values at one site.
func (d *draft) claim(at site, value cty.Value) {
	mine := claim{d.task, describe(value)}
	d.claims[at] = append(d.claims[at], mine)
	claims := d.claims[at]
	const reason = "other instances read the same text, and need other values"
	if _, contested := d.rejected[claims[0].task]; contested && len(claims) > 1 {
		d.rejected[d.task] = reason
	} else if claims[0].value != mine.value {
		for _, c := range claims {
			d.rejected[c.task] = reason
		}
	}
}

// later runs an edit once all tasks have had their say.
func (d *draft) later(edit func()) {
	t := d.task
	d.deferred = append(d.deferred, func() {
		d.task = t
		edit()
	})
}

// pending returns the tree for a key. The first caller's write prints it.
func (d *draft) pending(key any, write func(*tree)) *tree {
	if d.trees[key] == nil {
		node := &tree{}
		d.trees[key] = node
		d.later(func() { write(node) })
	}
	return d.trees[key]
}

// references are those that the current task's values may be written as.
func (d *draft) references() map[string]Reference {
	if d.task.current().references {
		return d.task.goal.references
	}
	return nil
}

func (d *draft) leaf(value cty.Value) *tree { return &tree{leaf: &value, references: d.references()} }

func isJSON(path string) bool { return strings.HasSuffix(path, ".json") }

func (d *draft) editor(path string) *hclgen.Editor {
	if d.native[path] == nil {
		content, _ := d.Config.Read(path) // empty for a new file
		d.native[path] = hclgen.NewEditor(content)
	}
	return d.native[path]
}

func (d *draft) editorAt(node interface{ Range() hcl.Range }) *hclgen.Editor {
	return d.editor(node.Range().Filename)
}

func (d *draft) editData(path string, format datafile.Format, edit func(*datafile.Editor) error) {
	if d.data[path] == nil {
		file, err := d.dataFile(path, format)
		if d.check(err); err != nil {
			return
		}
		d.data[path] = file.Edit()
	}
	d.check(edit(d.data[path]))
}

// editJSON edits the JSON value with this range in a configuration file.
func (d *draft) editJSON(where hcl.Range, edit func(*datafile.Editor, addr.Path) error) {
	path, ok := d.Config.File(where.Filename).PathAt(where)
	if !ok {
		d.check(fmt.Errorf("%s: the text is inside a JSON string", d.line(where)))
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
		d.editJSON(object.Range(), func(e *datafile.Editor, path addr.Path) error { return e.Set(path.Entry(key), jsonValue(node, scope)) })
	} else {
		d.editorAt(object).AddKey(object, key, node.text(scope))
	}
}

func (d *draft) appendItems(list hclsyntax.Expression, items []*tree, scope *eval.Scope) {
	var texts []string
	var values []cty.Value
	for _, item := range items {
		texts, values = append(texts, item.text(scope)), append(values, jsonValue(item, scope))
	}
	if isJSON(list.Range().Filename) {
		d.editJSON(list.Range(), func(e *datafile.Editor, path addr.Path) error { return e.Append(path, values...) })
	} else if len(items) > 0 {
		d.editorAt(list).Append(list, texts...)
	}
}

func (d *draft) removeItem(container hclsyntax.Expression, index int) {
	if !isJSON(container.Range().Filename) {
		d.editorAt(container).RemoveItem(container, index)
	} else if object, ok := container.(*hclsyntax.ObjectConsExpr); ok {
		d.editJSON(object.Items[index].ValueExpr.Range(), (*datafile.Editor).Remove)
	} else {
		d.editJSON(container.(*hclsyntax.TupleConsExpr).Exprs[index].Range(), (*datafile.Editor).Remove)
	}
}

// addValue adds an argument that is a value. The block may be a file's body.
func (d *draft) addValue(block *config.Block, name string, node *tree, scope *eval.Scope) {
	if isJSON(block.Header.Filename) {
		d.editJSON(block.Header, func(e *datafile.Editor, path addr.Path) error { return e.Set(path.Entry(name), jsonValue(node, scope)) })
	} else {
		d.addArgument(block, name, node.text(scope))
	}
}

func (d *draft) addArgument(block *config.Block, name, text string) {
	if isJSON(block.Header.Filename) {
		d.editJSON(block.Header, func(e *datafile.Editor, path addr.Path) error {
			return e.Set(path.Entry(name), cty.StringVal("${"+text+"}"))
		})
	} else {
		d.editor(block.Header.Filename).AddAttribute(block.Syntax, name, text)
	}
}

func (d *draft) removeArgument(attribute *hclsyntax.Attribute) {
	if isJSON(attribute.SrcRange.Filename) {
		d.editJSON(attribute.Expr.Range(), (*datafile.Editor).Remove)
	} else {
		d.editorAt(attribute).RemoveAttribute(attribute)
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
			d.jsonExprs[expr] = d.source(expr)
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
