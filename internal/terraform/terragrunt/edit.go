package terragrunt

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// way is how narrowly an input is edited.
type way int

const (
	// throughLocals changes the text that sets each part, also in the unit's locals.
	throughLocals way = iota
	// inInputs leaves the locals alone.
	inInputs
	// whole writes all of the value out.
	whole
)

// ErrSecret marks an input that could be changed only by writing out a secret.
var ErrSecret = errors.New("that would copy a secret into the file")

// unitEditor edits one terragrunt.hcl.
type unitEditor struct {
	*hclgen.Editor
	text     []byte
	locals   map[string]*hclsyntax.Attribute
	isSecret func(string) bool
	// isDeep means that an include merges maps key by key.
	isDeep bool
	// input is the one being edited, in this way.
	input string
	way   way
	cut   map[string]string
	err   error
}

func editFile(text []byte, had, wanted map[string]value.Value, ways map[string]way, isSecret func(string) bool) (
	edited []byte, cut map[string]string, err error,
) {
	file, problems := hclsyntax.ParseConfig(text, config.UnitFile, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, nil, problems
	}
	body := file.Body.(*hclsyntax.Body)
	e := &unitEditor{
		Editor: hclgen.NewEditor(text), text: text, locals: map[string]*hclsyntax.Attribute{}, isSecret: isSecret,
		isDeep: bytes.Contains(text, []byte(`"deep"`)), cut: map[string]string{},
	}
	for _, block := range body.Blocks {
		if block.Type == "locals" {
			maps.Copy(e.locals, block.Body.Attributes)
		}
	}
	var inputs hclsyntax.Expression
	if attribute := body.Attributes["inputs"]; attribute != nil {
		inputs = attribute.Expr
	}
	added := map[string]value.Value{}
	for _, e.input = range slices.Sorted(maps.Keys(ways)) {
		e.way = ways[e.input]
		if object, index := e.holder(inputs, e.input); object != nil && wanted[e.input].IsNull() {
			e.RemoveItem(object, index)
		} else if object != nil {
			e.change(object.Items[index].ValueExpr, had[e.input], wanted[e.input])
		} else {
			added[e.input] = e.override(had[e.input], wanted[e.input])
		}
	}
	if len(added) > 0 && inputs == nil {
		e.AddAttribute(nil, "inputs", e.spell(value.Object(added)))
	} else if len(added) > 0 {
		e.addKeys(inputs, value.Object(added))
	}
	edited, err = e.Bytes()
	return edited, e.cut, errors.Join(e.err, err)
}

// override is what the unit writes for an input that it inherits, or that nothing sets.
func (e *unitEditor) override(had, wanted value.Value) value.Value {
	if !had.IsNull() {
		e.cut[e.input] = "the file that the unit takes it from"
	}
	if !e.isDeep || e.way == whole {
		return wanted
	}
	return additions(had, wanted)
}

// additions is what a deep merge must add to one value to give another.
func additions(had, wanted value.Value) value.Value {
	switch {
	case had.IsObject() && wanted.IsObject():
		changed := map[string]value.Value{}
		for _, key := range differing(had.Attrs(), wanted.Attrs()) {
			changed[key] = additions(had.Attr(key), wanted.Attr(key))
		}
		return value.Object(changed)
	case had.IsList() && wanted.Len() > had.Len():
		return value.List(wanted.Items()[had.Len():]...)
	}
	return wanted
}

func (e *unitEditor) spell(v value.Value) string {
	text, err := hclgen.Value(value.ToCty(v, eval.AfterApply))
	if e.isSecret(text) {
		err = fmt.Errorf("the input %s would have to be written out, and %w", e.input, ErrSecret)
	}
	e.err = errors.Join(e.err, err)
	return text
}

// resolved follows references to the unit's locals, as far as those are written out.
func (e *unitEditor) resolved(expr hclsyntax.Expression) hclsyntax.Expression {
	expr = eval.Unwrap(expr)
	reference, isReference := expr.(*hclsyntax.ScopeTraversalExpr)
	if !isReference || e.way != throughLocals || reference.Traversal.RootName() != "local" || len(reference.Traversal) < 2 {
		return expr
	}
	var found hclsyntax.Expression
	for i, step := range reference.Traversal[1:] {
		name := ""
		if attribute, isName := step.(hcl.TraverseAttr); isName {
			name = attribute.Name
		} else if index, isIndex := step.(hcl.TraverseIndex); isIndex && index.Key.Type() == cty.String {
			name = index.Key.AsString()
		}
		if object, index := e.holder(found, name); object != nil {
			found = object.Items[index].ValueExpr
		} else if i == 0 && e.locals[name] != nil {
			found = e.locals[name].Expr
		} else {
			return expr
		}
	}
	// Terragrunt has refused a cycle of locals.
	return e.resolved(found)
}

// holder finds the object, written out, that gives an expression a key.
func (e *unitEditor) holder(expr hclsyntax.Expression, key string) (*hclsyntax.ObjectConsExpr, int) {
	if expr == nil {
		return nil, 0
	}
	switch expr := e.resolved(expr).(type) {
	case *hclsyntax.ObjectConsExpr:
		for i, item := range slices.Backward(expr.Items) {
			if budget.Constant(item.KeyExpr).RawEquals(cty.StringVal(key)) {
				return expr, i
			}
		}
	case *hclsyntax.FunctionCallExpr:
		for _, argument := range slices.Backward(expr.Args) {
			if object, index := e.holder(argument, key); object != nil && expr.Name == "merge" {
				return object, index
			}
		}
	}
	return nil, 0
}

// change makes an expression that gives one value give another.
func (e *unitEditor) change(written hclsyntax.Expression, had, wanted value.Value) {
	expr := e.resolved(written)
	list, isList := expr.(*hclsyntax.TupleConsExpr)
	switch {
	case e.way != whole && had.IsObject() && wanted.IsObject() && e.changeKeys(written, had, wanted):
	case e.way != whole && isList && wanted.IsList() && len(list.Exprs) == had.Len():
		e.changeItems(list, had, wanted)
	case e.way != whole && had.IsList() && wanted.Len() > had.Len() && value.Identical(had, value.List(wanted.Items()[:had.Len()]...)):
		e.Wrap(written, "concat(", ", "+e.spell(additions(had, wanted))+")")
	case !budget.Constant(expr).IsWhollyKnown():
		e.cut[e.input] = describe(written, e.text)
		e.Replace(written, e.spell(wanted))
	case wanted.IsString() && e.spell(wanted) != "":
		e.SetString(expr, wanted.Text())
	default:
		e.Replace(expr, e.spell(wanted))
	}
}

// describe names what an expression reads, without quoting text that may be secret.
func describe(expr hclsyntax.Expression, text []byte) string {
	if names := expr.Variables(); len(names) > 0 {
		return string(names[0].SourceRange().SliceBytes(text))
	}
	return "the expression that gave it"
}

// changeKeys reports false, and edits nothing, if a key that must go is not written out.
func (e *unitEditor) changeKeys(expr hclsyntax.Expression, had, wanted value.Value) bool {
	keys, added := differing(had.Attrs(), wanted.Attrs()), map[string]value.Value{}
	isStuck := func(key string) bool {
		object, _ := e.holder(expr, key)
		return object == nil && wanted.Attr(key).IsNull()
	}
	if slices.ContainsFunc(keys, isStuck) {
		return false
	}
	for _, key := range keys {
		switch object, index := e.holder(expr, key); {
		case object == nil:
			added[key] = wanted.Attr(key)
		case wanted.Attr(key).IsNull():
			e.RemoveItem(object, index)
		default:
			e.change(object.Items[index].ValueExpr, had.Attr(key), wanted.Attr(key))
		}
	}
	if len(added) > 0 {
		e.addKeys(expr, value.Object(added))
	}
	return true
}

// addKeys gives an expression keys that beat any that it has.
func (e *unitEditor) addKeys(written hclsyntax.Expression, added value.Value) {
	switch expr := e.resolved(written).(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, key := range added.Keys() {
			e.AddKey(expr, key, e.spell(added.Attr(key)))
		}
		return
	case *hclsyntax.FunctionCallExpr:
		if expr.Name != "merge" || expr.ExpandFinal || len(expr.Args) == 0 {
			break
		}
		if last, isWrittenOut := expr.Args[len(expr.Args)-1].(*hclsyntax.ObjectConsExpr); isWrittenOut {
			e.addKeys(last, added)
		} else {
			e.Append(expr, e.spell(added))
		}
		return
	}
	e.Wrap(written, "merge(", ", "+e.spell(added)+")")
}

func (e *unitEditor) changeItems(list *hclsyntax.TupleConsExpr, had, wanted value.Value) {
	changed := map[int]value.Value{}
	for _, edit := range value.Edits(had, wanted) {
		if len(edit.Path) == 0 {
			e.Append(list, e.spell(edit.Value))
			continue
		}
		index, _ := edit.Path[0].Key.Index()
		if edit.Kind == value.Remove && len(edit.Path) == 1 {
			e.RemoveItem(list, index)
		} else {
			changed[index] = applied(changed[index].Or(had.Index(index)), edit.Path[1:], edit)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(changed)) {
		e.change(list.Exprs[index], had.Index(index), changed[index])
	}
}

// applied makes one edit at a path. Terragrunt's verdict covers the removals from nested lists that this misses.
func applied(item value.Value, path addr.Path, edit value.Edit) value.Value {
	if edit.Kind == value.Append {
		return item.WithAt(path, value.List(append(slices.Clone(item.At(path).Items()), edit.Value)...))
	}
	return item.WithAt(path, edit.Value)
}
