package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/eval"
)

// text prints the tree as HCL. With a scope, it uses the references that can
// be reached from there.
func (t *tree) text(scope *eval.Scope) string {
	t.spread()
	var parts []string
	switch {
	case t.isList:
		for _, item := range t.items {
			parts = append(parts, item.text(scope))
		}
		if line := strings.Join(parts, ", "); len(parts) < 2 || len(line) < 80 && !strings.Contains(line, "\n") {
			return "[" + line + "]"
		}
		return "[\n" + strings.Join(parts, ",\n") + ",\n]"
	case t.fields != nil:
		for _, key := range t.keys {
			parts = append(parts, hclgen.Key(key)+" = "+t.fields[key].text(scope))
		}
		if len(parts) == 0 {
			return "{}"
		}
		return "{\n" + strings.Join(parts, "\n") + "\n}"
	case t.isNull():
		return "null"
	}
	if text, ok := eval.TextOf(*t.leaf); ok {
		if reference, ok := reach(scope, t.references, text); ok {
			return reference
		}
	}
	text, _ := hclgen.Value(*t.leaf) // empty on failure, which no file survives
	return text
}

func reach(scope *eval.Scope, references map[string]Reference, text string) (string, bool) {
	reference, ok := references[text]
	if !ok || scope == nil {
		return "", false
	}
	return scope.Reach(reference.Addr, reference.Attribute)
}

var oneLine = strings.NewReplacer("{\n", "{ ", "\n}", " }", "[\n", "[", ",\n]", "]", ",\n", ", ", "\n", ", ")

// describe prints a value on one line.
func describe(value cty.Value) string { return oneLine.Replace(leaf(value).text(nil)) }

// typeOf returns a type constraint for a value and others like it.
func typeOf(value cty.Value) string {
	switch {
	case value.Type().IsPrimitiveType():
		return value.Type().FriendlyName()
	case !hasElements(value) || slices.ContainsFunc(value.AsValueSlice(), hasElements):
		return "any"
	case isMapping(value):
		return "map(string)"
	}
	return "list(string)"
}

// widestInline is the longest new item that is put on one line for the sake of its neighbours.
const widestInline = 100

// likeLast prints a new item of a list or object as the last one is written: its keys in that order, and on one line if that is.
func likeLast(container hclsyntax.Expression, item *tree, scope *eval.Scope) string {
	var last hclsyntax.Expression
	switch container := container.(type) {
	case *hclsyntax.ObjectConsExpr:
		if len(container.Items) > 0 {
			last = container.Items[len(container.Items)-1].ValueExpr
		}
	case *hclsyntax.TupleConsExpr:
		if len(container.Exprs) > 0 {
			last = container.Exprs[len(container.Exprs)-1]
		}
	}
	model, isObject := last.(*hclsyntax.ObjectConsExpr)
	if item.spread(); isObject {
		position := func(key string) uint {
			return uint(slices.IndexFunc(model.Items, func(each hclsyntax.ObjectConsItem) bool { return hcl.ExprAsKeyword(each.KeyExpr) == key }))
		}
		slices.SortStableFunc(item.keys, func(a, b string) int { return cmp.Compare(position(a), position(b)) })
	}
	text, where := item.text(scope), container.Range()
	if isObject {
		where = model.Range()
	}
	if last != nil && where.Start.Line == where.End.Line && len(text) < widestInline && !strings.Contains(text, `\n`) {
		return oneLine.Replace(text)
	}
	return text
}
