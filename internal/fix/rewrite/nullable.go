package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/eval"
)

// operands are the ways to pass a slot's collection to what refuses null. The
// check finds out whether this run has a null there, but not whether others do.
func (p *planner) operands(s slot, empty string) []string {
	guarded := "coalesce(" + old + ", " + empty + ")"
	if !p.policy.private(s.scope.Node(), s.file()) && mayBeNull(s) {
		return []string{guarded}
	}
	return []string{old, guarded}
}

// mayBeNull reports whether the slot, or a variable or local that it reads, provides
// for a null.
func mayBeNull(s slot) bool {
	if providesForNull(s.expr) {
		return true
	}
	return slices.ContainsFunc(s.scope.Trace(s.expr, nil).End.Chain, func(hop string) bool {
		if local := s.scope.Node().Module.Locals[strings.TrimPrefix(hop, "local.")]; local != nil && strings.HasPrefix(hop, "local.") {
			return providesForNull(local.Expr)
		}
		name, isVariable := strings.CutPrefix(hop, "var.")
		name, _, _ = strings.Cut(strings.ReplaceAll(name, "[", "."), ".")
		variable := s.scope.Node().Module.Variable(name)
		return isVariable && (providesForNull(variable.Expr("default")) || providesForNull(variable.Expr("type")))
	})
}

// providesForNull finds a null, or an optional attribute without a default.
func providesForNull(expr hclsyntax.Expression) bool {
	found := false
	if expr == nil {
		return false
	}
	_ = hclsyntax.VisitAll(eval.Unwrap(expr), func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			found = found || node.Val.IsNull()
		case *hclsyntax.FunctionCallExpr:
			found = found || node.Name == "optional" && len(node.Args) == 1
		}
		return nil
	})
	return found
}
