package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	// maxInstances bounds the resource, module and dynamic block instances of a run.
	maxInstances = 1_000_000
	// maxChain bounds how many names may wait for one another's value.
	maxChain = 10_000
	// maxValues bounds one local. Text counts as one value for each valueBytes.
	maxValues  = 5_000_000
	valueBytes = 32
)

// local evaluates a local. Those that are built from other locals can double
// at each step, so a few lines would fill any memory.
func (m *module) local(definition *hclsyntax.Attribute) cty.Value {
	return m.once(definition, definition.NameRange, func() cty.Value {
		value := m.scope.value(definition.Expr)
		_, isAlias := definition.Expr.(*hclsyntax.ScopeTraversalExpr)
		grows := !isAlias && slices.ContainsFunc(m.run.usesOf(definition.Expr), func(u *use) bool { return u.root == "local" })
		if grows && spend(value, maxValues) < 0 {
			m.run.problem(definition.NameRange, "Value too large", "local.%s goes past the limit of %d values.", definition.Name, maxValues)
			return cty.DynamicVal
		}
		return value
	})
}

// spend takes a value's size off a budget, and stops once that is gone.
func spend(value cty.Value, budget int) int {
	value, _ = value.Unmark()
	if value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
		budget -= len(value.AsString()) / valueBytes
	}
	if hasElements(value) {
		for elements := value.ElementIterator(); budget > 0 && elements.Next(); {
			_, element := elements.Element()
			budget = spend(element, budget)
		}
	}
	return budget - 1
}
