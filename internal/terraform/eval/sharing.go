package eval

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// An adoption holds several evaluations that differ in few places. This file
// lets a later one share what is the same.

// Successor is a Resolver that has served, or follows one that has served, an evaluation of much the same files.
type Successor interface {
	// Earlier may be nil.
	Earlier() *Result
}

// sharedArguments returns the earlier arguments of an instance in place of equal ones.
func (r *run) sharedArguments(address addr.Instance, args map[string]cty.Value) map[string]cty.Value {
	if r.earlier == nil {
		return args
	}
	if known := r.earlier.byAddr[address]; known != nil && maps.EqualFunc(known.Args, args, cty.Value.RawEquals) {
		return known.Args
	}
	return args
}

// sharedVariable is the earlier value of a root variable, if the same text declares it and gives it a constant.
func (m *module) sharedVariable(block *config.Block) (cty.Value, bool) {
	earlier := m.run.earlier
	if earlier == nil || m.caller != nil || len(earlier.Problems) > 0 || block.Flag("sensitive") || block.Flag("ephemeral") {
		return cty.NilVal, false
	}
	given, _ := m.given(block.Labels[0])
	was, _ := earlier.run.root.given(block.Labels[0])
	known := earlier.run.root.values[block]
	if known == nil || given != was || !isConstant(given) || !isConstant(block.Expr("default")) {
		return cty.NilVal, false
	}
	return *known, true
}

func isConstant(expr hclsyntax.Expression) bool {
	constant := true
	if expr != nil {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // It reports nothing.
			switch node.(type) {
			case *hclsyntax.ScopeTraversalExpr, *hclsyntax.FunctionCallExpr:
				constant = false
			}
			return nil
		})
	}
	return constant
}
