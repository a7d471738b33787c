package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/eval"
)

// editEncoded offers to change what jsonencode or yamlencode is given, so that it makes text.
func (l *lister) editEncoded(end eval.Place, text string) {
	call, ok := end.Expr.(*hclsyntax.FunctionCallExpr)
	if !ok || len(call.Args) != 1 {
		return
	}
	switch call.Name {
	case "jsonencode":
		if document, ok := value.Document(text); ok {
			l.editParts(end, call.Args[0], document)
		}
	case "yamlencode":
		if document, err := yaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType); err == nil {
			l.editParts(end, call.Args[0], value.FromCty(document, eval.AfterApply))
		}
	}
}

// editCollection offers the same for an object, and for a list that holds more than literals.
func (l *lister) editCollection(end eval.Place, wanted cty.Value) {
	list, _ := end.Expr.(*hclsyntax.TupleConsExpr)
	_, isObject := end.Expr.(*hclsyntax.ObjectConsExpr)
	isNested := slices.ContainsFunc(wanted.AsValueSlice(), hasElements)
	if isObject || isNested || (list != nil && len(list.Variables()) > 0 && len(list.Exprs) == wanted.LengthInt()) {
		l.editParts(end, end.Expr, value.FromCty(wanted, eval.AfterApply))
	}
}

// editParts offers one edit for each part of an expression that differs: first where
// that part comes from, and then in the expression itself.
func (l *lister) editParts(end eval.Place, expr hclsyntax.Expression, wanted value.Value) {
	now, ok := end.Scope.Try(expr)
	if !ok || !now.IsWhollyKnown() || now.ContainsMarked() {
		return
	}
	edits := value.Edits(value.FromCty(now, eval.AfterApply), wanted)
	if len(edits) == 0 || len(edits[0].Path) == 0 && edits[0].Kind == value.Put {
		return
	}
	l.offerTogether(edits, func(e value.Edit) { l.editAtSource(end.Follow(expr, e.Path), e) })
	if len(expr.Variables()) > 0 {
		l.offerTogether(edits, func(e value.Edit) {
			if written := partAt(expr, e.Path); e.Kind == value.Put && written != nil && len(written.Variables()) > 0 {
				place := eval.Place{Scope: end.Scope, Expr: written, Route: end.Route}
				l.offerAtPlace(place, noChange, putValue{place, claiming(place, value.ToCty(e.Value, eval.AfterApply))})
			} else {
				l.editAtSource(end.Follow(expr, e.Path), e)
			}
		})
	}
}

func (l *lister) editAtSource(trail eval.Trail, e value.Edit) {
	end, wanted := trail.End, value.ToCty(e.Value, eval.AfterApply)
	_, isList := end.Expr.(*hclsyntax.TupleConsExpr)
	switch {
	case e.Kind == value.Remove:
		l.removeHeld(end, cty.StringVal(keyText(e.Path[len(e.Path)-1])))
	case e.Kind == value.Append && isList && len(end.Path) == 0:
		l.offerAtPlace(end, noChange, appendItems{end, []cty.Value{wanted}})
	case e.Kind == value.Append && end.Kind == eval.Data:
		l.offerAtPlace(end, noChange, appendData{end, []cty.Value{wanted}})
	case e.Kind == value.Append:
	case end.Kind == eval.Literal && !end.Vacant:
		// In a document, "20" and 20 differ.
		l.fill(end, claiming(end, wanted))
	default:
		trail.Arguments = nil
		l.setAlong(trail, wanted)
	}
}

func (l *lister) offerTogether(edits []value.Edit, list func(value.Edit)) {
	var parts []func()
	for _, e := range edits {
		parts = append(parts, func() { list(e) })
	}
	l.offerAll(parts...)
}

// offerAll joins the first candidate that each part lists into one, if all list any.
func (l *lister) offerAll(parts ...func()) {
	earlier, joined := l.found.candidates, candidate{strategy: editSource}
	for _, list := range parts {
		l.found.candidates = nil
		list()
		i := slices.IndexFunc(l.found.candidates, func(c *candidate) bool { return len(c.edits) > 0 })
		if i < 0 {
			l.found.candidates = earlier
			return
		}
		first := l.found.candidates[i]
		joined.edits, joined.sites = append(joined.edits, first.edits...), append(joined.sites, first.sites...)
		if joined.trace.argument == "" {
			joined.trace = first.trace
		}
	}
	l.found.candidates = earlier
	l.offer(joined)
}

// partAt is the expression at a path through objects and lists that are written out, or nil.
func partAt(expr hclsyntax.Expression, path addr.Path) hclsyntax.Expression {
	if len(path) == 0 {
		return expr
	}
	switch expr := eval.Unwrap(expr).(type) {
	case *hclsyntax.TupleConsExpr:
		if index, ok := path[0].Key.Index(); ok && index < len(expr.Exprs) {
			return partAt(expr.Exprs[index], path[1:])
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			key, _ := item.KeyExpr.Value(nil) // A key that is computed matches nothing.
			if name, ok := eval.TextOf(key); ok && name == keyText(path[0]) {
				return partAt(item.ValueExpr, path[1:])
			}
		}
	}
	return nil
}
