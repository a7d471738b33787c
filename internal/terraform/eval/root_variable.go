package eval

import "github.com/zclconf/go-cty/cty"

// Variable is a root variable's value as it is given, and once it has its type.
func (r *Result) Variable(name string) (given, converted cty.Value, isDeclared bool) {
	root := r.run.root
	block := root.node.Module.Variable(name)
	if block == nil {
		return cty.NilVal, cty.NilVal, false
	}
	return root.rawVariable(block), root.variable(name), true
}
