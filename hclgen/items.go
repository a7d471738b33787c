package hclgen

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/terraform/splice"
)

// listOf returns the items of an object, a tuple or a function call.
func (e *Editor) listOf(expr hcl.Expression) (*splice.List, bool) {
	var open int
	var ok bool
	style := splice.Style{Commas: splice.RequiredCommas, Trailing: true}
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		style = splice.Style{Commas: splice.OptionalCommas, Padded: true}
		open, ok = e.opener(expr.OpenRange, hclsyntax.TokenOBrace)
	case *hclsyntax.TupleConsExpr:
		open, ok = e.opener(expr.OpenRange, hclsyntax.TokenOBrack)
	case *hclsyntax.FunctionCallExpr:
		style.Compact = true
		open, ok = e.opener(expr.OpenParenRange, hclsyntax.TokenOParen)
	default:
		e.doc.Fail(expr.Range().Start.Byte, "the expression is not an object, a tuple or a function call")
	}
	if !ok {
		return nil, false
	}
	return e.doc.List(e.tokens.span(open, e.tokens.closer[open]), style, func() []splice.Item {
		return e.tokens.items(open, style.Commas == splice.OptionalCommas)
	}), true
}

// AddKey adds key = expr at the end of an object that lacks the key. The key
// is plain text, quoted here if it must be or if the last key is for no need.
func (e *Editor) AddKey(object *hclsyntax.ObjectConsExpr, key, expr string) {
	list, ok := e.listOf(object)
	if !ok {
		return
	}
	if e.keysOf(object)[key] {
		e.doc.Fail(object.OpenRange.Start.Byte, "the object already has the key %q", key)
		return
	}
	name := Key(key)
	if quotesKeys(object) {
		name = Quote(key)
	}
	end := len(list.Items)
	list.Insert(end, key, expr, e.entry(name, expr, list, end))
}

func (e *Editor) keysOf(object *hclsyntax.ObjectConsExpr) map[string]bool {
	start := object.OpenRange.Start.Byte
	if e.keys[start] == nil {
		e.keys[start] = map[string]bool{}
		for _, item := range object.Items {
			if key, ok := constantKey(item); ok {
				e.keys[start][key] = true
			}
		}
	}
	return e.keys[start]
}

func constantKey(item hclsyntax.ObjectConsItem) (string, bool) {
	key, diags := item.KeyExpr.Value(nil)
	key, err := convert.Convert(key, cty.String)
	if diags.HasErrors() || err != nil || !key.IsKnown() || key.IsNull() {
		return "", false
	}
	return key.AsString(), true
}

// quotesKeys reports whether the last key has quotes that it does not need.
func quotesKeys(object *hclsyntax.ObjectConsExpr) bool {
	if len(object.Items) == 0 {
		return false
	}
	last := object.Items[len(object.Items)-1]
	key, ok := constantKey(last)
	return ok && Key(key) == key && hcl.ExprAsKeyword(last.KeyExpr) == ""
}

// Append adds expressions at the end of a tuple, or of a call's arguments.
func (e *Editor) Append(list hcl.Expression, exprs ...string) {
	if items, ok := e.listOf(list); ok {
		e.Insert(list, len(items.Items), exprs...)
	}
}

// Insert adds expressions before the item at index of a tuple or a call. In an
// object, each must be a whole item, such as (var.name) = 1.
func (e *Editor) Insert(list hcl.Expression, index int, exprs ...string) {
	if items, ok := e.listOf(list); ok {
		e.insertTexts(items, index, exprs, false)
	}
}

// RemoveItem removes the item at index from an object, a tuple or a call. An
// item with a line to itself takes the comment that ends the line with it.
func (e *Editor) RemoveItem(list hcl.Expression, index int) {
	if items, ok := e.listOf(list); ok {
		items.Remove(index)
	}
}
