package rewrite

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

// putValue changes the traced value at a place.
type putValue struct {
	place eval.Place
	alter valueChange
}

func (e putValue) apply(d *draft) { d.change(d.put(e.place), e.alter) }

// declareKey adds the key of a gap to the object types that would drop it.
type declareKey struct{ gap eval.Place }

func (e declareKey) apply(d *draft) { d.declare(e.gap, d.task.typeAt(e.gap)) }

// typeAt is the type of a new attribute that an object type must declare.
func (t *task) typeAt(gap eval.Place) string {
	switch {
	case t.op == AddElement || t.op == RemoveElement:
		return "list(string)"
	case len(gap.Undeclared) > 0 && gap.Undeclared[0].Below > 0 && len(t.below) > 0:
		return "map(string)"
	default:
		return typeOf(t.value())
	}
}

// claimSite keeps other tasks from giving a site another value.
type claimSite struct {
	site  site
	value cty.Value
}

func (e claimSite) apply(d *draft) { d.claim(e.site, e.value) }

// setString changes a string, or a literal part of a template.
type setString struct {
	expr hclsyntax.Expression
	text string
	// readers counts the instances whose block has the template as a whole argument.
	readers int
}

func (e setString) apply(d *draft) { d.editorAt(e.expr).SetString(e.expr, e.text) }

// setTemplate gives a template new text, in which the keys of holes stand for its interpolations.
type setTemplate struct {
	template hclsyntax.Expression
	marked   string
	holes    map[string]string
}

func (e setTemplate) apply(d *draft) {
	where := e.template.Range()
	content := d.config.File(where.Filename).Bytes
	_, wasTemplate := e.template.(*hclsyntax.TemplateExpr)
	if wasTemplate || !strings.HasSuffix(e.marked, "\n") || !bytes.HasPrefix(content[where.End.Byte:], []byte("\n")) {
		d.editorAt(e.template).SetTemplate(e.template, e.marked, e.holes)
		return
	}
	line := string(content[bytes.LastIndexByte(content[:where.Start.Byte], '\n')+1 : where.Start.Byte])
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	heredoc := "<<-EOT\n"
	for each := range strings.Lines(escapeTemplate.Replace(e.marked)) {
		if each != "\n" {
			each = indent + "  " + each
		}
		heredoc += each
	}
	for hole, interpolation := range e.holes {
		heredoc = strings.Replace(heredoc, hole, interpolation, 1)
	}
	d.editorAt(e.template).Replace(e.template, heredoc+indent+"EOT")
}

// appendItems adds to a list that is written out.
type appendItems struct {
	list   eval.Place
	values []cty.Value
}

func (e appendItems) apply(d *draft) {
	d.pending(site{spanOf(e.list.Expr.Range()), "append"}, func(added *tree) {
		d.appendItems(e.list.Expr, added.items, scopeOf(e.list))
	}).add(e.values, d.references())
}

// removeItem takes an item from a list or object that is written out.
type removeItem struct {
	container hclsyntax.Expression
	index     int
}

func (e removeItem) apply(d *draft) {
	if isJSON(e.container.Range().Filename) {
		d.editJSON(itemOf(e.container, e.index).Range(), (*datafile.Editor).Remove)
	} else {
		d.editorAt(e.container).RemoveItem(e.container, e.index)
	}
}

// appendData adds to a list in a data file.
type appendData struct {
	list   eval.Place
	values []cty.Value
}

func (e appendData) apply(d *draft) {
	d.editDataAt(e.list, func(editor *datafile.Editor, path addr.Path) error { return editor.Append(path, e.values...) })
}

// removeData takes a key or an element from a data file.
type removeData struct{ item eval.Place }

func (e removeData) apply(d *draft) { d.editDataAt(e.item, (*datafile.Editor).Remove) }

// addArgument gives a block an argument that it lacks. Several tasks may build its value.
type addArgument struct {
	slot  slot
	alter valueChange
}

func (e addArgument) apply(d *draft) { d.change(d.newArgument(e.slot), e.alter) }

// addExpression gives a block an argument whose HCL text is known.
type addExpression struct {
	block      *config.Block
	name, text string
}

func (e addExpression) apply(d *draft) { d.addArgument(e.block, e.name, e.text) }

// setArgument puts a value in the place of an argument's expression.
type setArgument struct {
	slot  slot
	value cty.Value
}

func (e setArgument) apply(d *draft) { d.setValue(e.slot.expr, d.leaf(e.value), e.slot.scope) }

type removeArgument struct{ attribute *hclsyntax.Attribute }

func (e removeArgument) apply(d *draft) {
	if isJSON(e.attribute.SrcRange.Filename) {
		d.editJSON(e.attribute.Expr.Range(), (*datafile.Editor).Remove)
	} else {
		d.editorAt(e.attribute).RemoveAttribute(e.attribute)
	}
}
