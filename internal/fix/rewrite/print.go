package rewrite

import (
	"slices"
	"strings"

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
	if text, ok := textOf(*t.leaf); ok {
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
