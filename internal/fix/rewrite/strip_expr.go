package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/eval"
)

// reducer gives expressions the text that they had before some exceptions were put around them.
type reducer struct {
	files *rootFiles
	// stores gives, for each name that goes, the text for a read that has no fallback of its own, or "".
	stores map[string]string
	// layers are the notes of the layers that are still to be taken off the present argument.
	layers []string
}

func (r *reducer) isStore(expr hclsyntax.Expression) bool {
	_, is := r.stores[nameOf(expr)]
	return is
}

// each visits the outermost parts of an expression that get other text.
func (r *reducer) each(expr hclsyntax.Expression, visit func(hclsyntax.Expression, string)) {
	var last hcl.Range
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if inner, ok := node.(hclsyntax.Expression); ok && !last.ContainsOffset(inner.Range().Start.Byte) {
			if text, ok := r.reduce(inner); ok {
				last = inner.Range()
				visit(inner, text)
			}
		}
		return nil
	})
}

func (r *reducer) text(expr hclsyntax.Expression) string {
	source, start := r.files.source(expr), expr.Range().Start.Byte
	var text strings.Builder
	at := 0
	r.each(expr, func(inner hclsyntax.Expression, reduced string) {
		text.WriteString(source[at:inner.Range().Start.Byte-start] + reduced)
		at = inner.Range().End.Byte - start
	})
	return text.String() + source[at:]
}

// bare is text without the brackets that an exception has put around it.
func (r *reducer) bare(expr hclsyntax.Expression) string {
	if brackets, ok := expr.(*hclsyntax.ParenthesesExpr); ok {
		return r.text(brackets.Expression)
	}
	return r.text(expr)
}

// unguarded is text without the coalesce that lets a layer take a null.
func (r *reducer) unguarded(expr hclsyntax.Expression) string {
	if call := callOf(expr, "coalesce", 2); call != nil && isEmptyCollection(r.files.source(call.Args[1])) {
		expr = call.Args[0]
	}
	return r.text(expr)
}

func isEmptyCollection(text string) bool { return text == "[]" || text == "{}" }

func callOf(expr hclsyntax.Expression, name string, arguments int) *hclsyntax.FunctionCallExpr {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == name && len(call.Args) == arguments {
		return call
	}
	return nil
}

func (r *reducer) reduce(expr hclsyntax.Expression) (string, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		text := r.stores[nameOf(expr)]
		return text, text != ""
	case *hclsyntax.FunctionCallExpr:
		return r.reduceCall(expr)
	case *hclsyntax.ConditionalExpr:
		return r.reduceChoice(expr)
	case *hclsyntax.ForExpr:
		if list := exclusionOf(expr); list != nil && r.isIdle(list, removedNote) {
			return r.unguarded(expr.CollExpr), true
		}
	}
	return "", false
}

// isIdle reports whether a layer goes: it reads only what goes, or is written out under a note.
func (r *reducer) isIdle(layer hclsyntax.Expression, note string) bool {
	switch layer.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		at := slices.Index(r.layers, note)
		if at >= 0 {
			r.layers = slices.Delete(r.layers, at, at+1)
		}
		return at >= 0
	}
	text, ok := r.reduce(layer)
	return ok && isEmptyCollection(text)
}

func (r *reducer) reduceCall(call *hclsyntax.FunctionCallExpr) (string, bool) {
	if len(call.Args) < 2 || call.ExpandFinal {
		return "", false
	}
	last, note := call.Args[len(call.Args)-1], addedNote
	switch call.Name {
	case "lookup", "coalesce", "try":
		if r.isStore(call.Args[0]) {
			return r.text(last), true
		}
	case "setsubtract":
		note = removedNote
		fallthrough
	case "merge", "concat", "setunion":
		if !r.isIdle(last, note) {
			break
		}
		if len(call.Args) == 2 {
			return r.unguarded(call.Args[0]), true
		}
		shorter := *call
		shorter.Args = call.Args[:len(call.Args)-1]
		if text, ok := r.reduceCall(&shorter); ok {
			return text, true
		}
		var arguments []string
		for _, argument := range shorter.Args {
			arguments = append(arguments, r.text(argument))
		}
		if call.Args[0].Range().Start.Line > call.OpenParenRange.Start.Line {
			return call.Name + "(\n" + strings.Join(arguments, ",\n") + ",\n)", true
		}
		return call.Name + "(" + strings.Join(arguments, ", ") + ")", true
	}
	return "", false
}

func (r *reducer) reduceChoice(choice *hclsyntax.ConditionalExpr) (string, bool) {
	comparison, _ := choice.Condition.(*hclsyntax.BinaryOpExpr)
	test := callOf(choice.Condition, "contains", 2)
	switch {
	case comparison != nil && r.isStore(comparison.LHS) && r.files.source(comparison.RHS) == "null":
		if comparison.Op == hclsyntax.OpEqual {
			return r.text(choice.TrueResult), true
		}
		if _, isChoice := eval.Unwrap(choice.FalseResult).(*hclsyntax.ConditionalExpr); isChoice {
			return r.bare(choice.FalseResult), true
		}
		return r.text(choice.FalseResult), true
	case test != nil && callOf(test.Args[0], "keys", 1) != nil && r.isStore(callOf(test.Args[0], "keys", 1).Args[0]):
		return r.text(choice.FalseResult), true
	}
	if flag, ok := r.reduce(choice.Condition); ok && flag == "true" {
		return r.bare(choice.TrueResult), true
	}
	return "", false
}
