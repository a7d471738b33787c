package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

func (p *policy) selectsThisRun(guard eval.Guard) bool {
	return guard.Exact && p.singlesOut(guard.Scope, guard.Expr, 0)
}

// maxKeyDepth ends the walk through keys that are built from one another.
const maxKeyDepth = 8

// singlesOut reports whether a key, or one side of a comparison, has a value
// that it has in no other workspace or environment. To depend on them is not
// enough: prod and staging may both lead to "large".
func (p *policy) singlesOut(scope *eval.Scope, expr hclsyntax.Expression, depth int) bool {
	end := scope.Trace(expr, nil).End
	if end.Kind == eval.Literal {
		return end.Expr.Range().Filename == p.VarFile && p.isUnique(end)
	}
	if end.Kind != eval.Computed || depth > maxKeyDepth {
		return false
	}
	var parts []hclsyntax.Expression
	switch expr := end.Expr.(type) {
	case *hclsyntax.TemplateExpr:
		parts = expr.Parts
	case *hclsyntax.BinaryOpExpr:
		if depth == 0 && (expr.Op == hclsyntax.OpEqual || expr.Op == hclsyntax.OpNotEqual) {
			parts = []hclsyntax.Expression{expr.LHS, expr.RHS}
		}
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"lower", "upper", "format"}, expr.Name) {
			parts = expr.Args
		}
	}
	return end.ReadsWorkspace() ||
		slices.ContainsFunc(parts, func(part hclsyntax.Expression) bool { return p.singlesOut(end.Scope, part, depth+1) })
}

// isUnique reports whether no other environment gives the value that this
// one's variable file has at a place.
func (p *policy) isUnique(place eval.Place) bool {
	unique, known := p.unique[place.Expr]
	if known {
		return unique
	}
	mine, _ := place.Expr.Value(nil)
	unique = !slices.ContainsFunc(p.Siblings, func(sibling *repo.Reader) bool {
		other := sibling.Config
		if other == nil {
			return true
		}
		given := other.Tree.Module.Variable(place.Variable).Expr("default")
		if input := other.Inputs[place.Variable]; input != nil {
			given = input.Expr
		}
		if given == nil {
			return false
		}
		value, _ := given.Value(nil)
		return equal(mine, valueIn(value, place.VariablePath))
	})
	p.unique[place.Expr] = unique
	return unique
}
