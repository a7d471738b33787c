package rewrite

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// element is what a dynamic block's collection must hold for the block to
// generate a wanted one. It is found by reading the content backwards.
type element struct {
	iterator   string
	references map[string]Reference
	// pair is the iterator's object, with key and value.
	pair tree
	// unwritten are the wanted arguments that the content does not have.
	unwritten []string
	// input is set if the content reads the rows of another collection by the iterator, and row is the one to add there.
	input hclsyntax.Expression
	row   tree
	// rowKey is that row's key, if an argument tells it.
	rowKey string
	// outside are the wanted values that the content reads without the iterator.
	outside []wantedAt
}

type wantedAt struct {
	expr  hclsyntax.Expression
	value cty.Value
}

func (l *lister) elementFor(dynamic *config.Block, wanted cty.Value) *element {
	e := &element{iterator: eval.Iterator(dynamic), references: l.task.goal.references}
	if content := dynamic.Child("content"); content != nil {
		e.unwritten = l.readBackwards(e, content, wanted)
	}
	return e
}

func (l *lister) readBackwards(e *element, content *config.Block, wanted cty.Value) (unwritten []string) {
	for key, value := range wanted.Elements() {
		name := key.AsString()
		switch nested := lastOf(content, name); {
		case value.IsNull():
		case content.Expr(name) != nil:
			if expr := content.Expr(name); slices.ContainsFunc(expr.Variables(), func(read hcl.Traversal) bool { return read.RootName() == e.iterator }) {
				e.solve(expr, value)
			} else {
				e.outside = append(e.outside, wantedAt{expr, value})
			}
		case !isBlocks(value):
			unwritten = append(unwritten, name)
		case nested == nil:
		case nested.IsDynamic():
			var inner []cty.Value
			for _, block := range value.AsValueSlice() {
				inner = append(inner, l.elementFor(nested, block).value())
			}
			e.solve(nested.Expr("for_each"), cty.TupleVal(inner))
		default:
			l.readBackwards(e, nested, value.AsValueSlice()[0])
		}
	}
	return unwritten
}

func (e *element) value() cty.Value {
	if value := e.pair.field("value"); !value.isNull() {
		return value.value(nil)
	}
	return cty.EmptyObjectVal
}

// solve makes an expression that reads the iterator give a value.
func (e *element) solve(expr hclsyntax.Expression, value cty.Value) {
	if at, ok := e.pathOf(expr); ok && len(at) > 0 {
		e.pair.at(at).set(value, nil)
		return
	}
	if input, at := e.rowOf(expr); input != nil {
		e.input = input
		e.row.at(at).set(value, nil)
		return
	}
	switch expr := eval.Unwrap(expr).(type) {
	case *hclsyntax.ConditionalExpr:
		e.solve(expr.TrueResult, value)
		e.solve(expr.FalseResult, value)
	case *hclsyntax.FunctionCallExpr:
		// What comes before the element's own value, as in try(var.aliases[x], x), only renames it.
		isOwn := func(argument hclsyntax.Expression) bool { _, isPath := e.pathOf(argument); return isPath }
		if own := slices.IndexFunc(expr.Args, isOwn); (expr.Name == "try" || expr.Name == "coalesce") && len(expr.Args) > 0 {
			if input, _ := e.rowOf(expr.Args[0]); input != nil && own > 0 {
				e.rowKey, _ = eval.TextOf(value)
			}
			e.solve(expr.Args[max(own, 0)], value)
		} else if expr.Name == "lookup" && len(expr.Args) == 3 {
			e.solve(expr.Args[2], value)
		}
	case *hclsyntax.RelativeTraversalExpr:
		// As in: google_compute_disk.data[attached_disk.value].id
		text, _ := eval.TextOf(value)
		key, keyed := e.references[text].Addr.Key.Name()
		if index, ok := expr.Source.(*hclsyntax.IndexExpr); ok && keyed {
			e.solve(index.Key, cty.StringVal(key))
		}
	}
}

// rowOf takes apart a read such as var.disks[disk.value.key].size, into the collection and the path inside its row.
func (e *element) rowOf(expr hclsyntax.Expression) (input hclsyntax.Expression, at addr.Path) {
	field, _ := eval.Unwrap(expr).(*hclsyntax.RelativeTraversalExpr)
	if field == nil {
		return nil, nil
	}
	index, _ := field.Source.(*hclsyntax.IndexExpr)
	if index == nil || !strings.HasPrefix(nameOf(index.Collection), "var.") && !strings.HasPrefix(nameOf(index.Collection), "local.") {
		return nil, nil
	}
	if _, isOwn := e.pathOf(index.Key); !isOwn {
		return nil, nil
	}
	at, _ = e.pathOf(&hclsyntax.ScopeTraversalExpr{Traversal: append(hcl.Traversal{hcl.TraverseRoot{}}, field.Traversal...)})
	return index.Collection, at
}

// pathOf returns the path that an expression reads inside the iterator.
func (e *element) pathOf(expr hclsyntax.Expression) (addr.Path, bool) {
	switch expr := eval.Unwrap(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		var at addr.Path
		for _, step := range expr.Traversal[1:] {
			if attribute, ok := step.(hcl.TraverseAttr); ok {
				at = at.Entry(attribute.Name)
			} else if index, ok := step.(hcl.TraverseIndex); ok {
				key, _ := eval.TextOf(index.Key)
				at = at.Entry(key)
			}
		}
		return at, expr.Traversal.RootName() == e.iterator
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "lookup" && len(expr.Args) > 1 {
			at, ok := e.pathOf(expr.Args[0])
			value, _ := expr.Args[1].Value(nil)
			key, constant := eval.TextOf(value)
			return at.Entry(key), ok && constant
		}
	}
	return nil, false
}

// key names the element in a map: as the content uses it, or after the block.
func (e *element) key(wanted cty.Value) string {
	fields := entries(wanted)
	for _, value := range []cty.Value{e.pair.field("key").value(nil), fields["device_name"], fields["name"], fields["source"]} {
		if text, ok := eval.TextOf(orNull(value)); ok {
			return path.Base(text)
		}
	}
	return e.iterator
}

// generateMore offers to add the task's blocks to a dynamic block's collection.
func (l *lister) generateMore(dynamic *config.Block) {
	t, forEach := l.task, dynamic.Expr("for_each")
	if forEach == nil {
		return
	}
	var values []cty.Value
	var unwritten []string
	var first *element
	for _, wanted := range t.values {
		e := l.elementFor(dynamic, wanted)
		for _, name := range e.unwritten {
			if value := e.pair.field("value"); value.leaf == nil {
				value.field(name).set(wanted.GetAttr(name), nil)
				unwritten = append(unwritten, name)
			}
		}
		values, first = append(values, e.value()), cmp.Or(first, e)
	}
	if len(unwritten) > 0 && !l.mayEdit(t.body.Scope.Node(), dynamic.Header.Filename) {
		return
	}
	start, from := len(l.found.candidates), eval.Place{Scope: t.body.Scope}
	collection, _ := t.body.Scope.Try(forEach)
	if choice, ok := eval.Unwrap(forEach).(*hclsyntax.ConditionalExpr); ok && len(elements(collection)) == 0 && len(values) == 1 {
		l.flip(from, choice.Condition, values[0])
		l.switchOn(from, choice, first)
	}
	if first.input != nil && len(values) == 1 {
		l.setAlong(from.Follow(first.input, addr.Path{}.Entry(cmp.Or(first.rowKey, first.key(t.value())))), first.row.value(nil))
	}
	if !isMapping(collection) {
		l.appendAlong(from.Follow(forEach, nil), values, 0)
	} else if key := first.key(t.value()); len(values) == 1 && orNull(entries(collection)[key]).IsNull() {
		l.setAlong(from.Follow(forEach, addr.Path{}.Entry(key)), values[0])
	}
	var reads []edit
	for _, name := range unwritten {
		reads = append(reads, addExpression{dynamic.Child("content"), name, "try(" + first.iterator + ".value." + name + ", null)"})
	}
	for _, c := range l.found.candidates[start:] {
		if len(c.edits) > 0 {
			c.edits = slices.Concat(c.edits, reads)
		}
	}
}

// switchOn offers to turn a block's condition, and with it to set each input that the block then reads.
func (l *lister) switchOn(from eval.Place, choice *hclsyntax.ConditionalExpr, e *element) {
	wanted := slices.Clone(e.outside)
	for _, branch := range []hclsyntax.Expression{choice.TrueResult, choice.FalseResult} {
		fields := entries(e.value())
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if expr := partAt(branch, addr.Path{}.Index(0).Entry(name)); expr != nil {
				wanted = append(wanted, wantedAt{expr, fields[name]})
			}
		}
	}
	parts := []func(){func() { l.flip(from, choice.Condition, e.value()) }}
	for _, each := range wanted {
		if now, ok := from.Scope.Try(each.expr); !ok || !equal(each.value, now) {
			parts = append(parts, func() { l.setAlong(from.Follow(each.expr, nil), each.value) })
		}
	}
	if len(parts) > 1 {
		l.offerAll(parts...)
	}
}
