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

// Variables evaluates nothing but the root's variables, for a Successor.
func Variables(cfg *config.Config) *Result {
	r := newRun(cfg, nil)
	for _, block := range cfg.Tree.Module.All("variable") {
		r.root.variable(block.Labels[0])
	}
	return r.result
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

// sharedElements gives a root variable's map the earlier elements in place of equal ones.
func (r *run) sharedElements(name string, value cty.Value) cty.Value {
	if r.earlier == nil || !value.Type().IsMapType() {
		return value
	}
	root := r.earlier.run.root
	known := root.values[root.node.Module.Variable(name)]
	isFilled := func(v cty.Value) bool { return !v.IsMarked() && v.IsKnown() && !v.IsNull() && v.LengthInt() > 0 }
	if known == nil || !known.Type().Equals(value.Type()) || !isFilled(*known) || !isFilled(value) {
		return value
	}
	elements := value.AsValueMap()
	for key, was := range known.AsValueMap() {
		if now, has := elements[key]; has && now.RawEquals(was) {
			elements[key] = was
		}
	}
	return cty.MapVal(elements)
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
