package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
)

// use is one named thing that an expression reads.
type use struct {
	// root is "var", "local", "module", "data", a resource type, or a name
	// that a scope binds. typeName is set for "data" and "ephemeral" only.
	root, typeName, name string
	// accesses holds the steps that follow each mention: attribute names,
	// with "" for an index.
	accesses [][]string
	where    hcl.Range
}

// attributes returns the names read from the instances of a resource or
// module. whole is true if some instance is also passed on as an object.
func (u *use) attributes(repeated bool) (names []string, whole bool) {
	for _, steps := range u.accesses {
		if repeated && len(steps) > 0 {
			steps = steps[1:]
		}
		whole = whole || len(steps) == 0 || steps[0] == ""
		if len(steps) > 0 && steps[0] != "" {
			names = append(names, steps[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), whole
}

// usesOf finds an expression's free names, and binds the functions it calls.
func (r *run) usesOf(expr hclsyntax.Expression) []*use {
	uses, ok := r.uses[expr]
	if !ok {
		finder := useFinder{run: r, byName: map[[3]string]*use{}}
		_ = hclsyntax.Walk(expr, &finder) // the finder reports nothing
		uses = finder.uses
		r.uses[expr] = uses
	}
	return uses
}

type useFinder struct {
	run     *run
	parents []hclsyntax.Node
	uses    []*use
	byName  map[[3]string]*use
}

func (f *useFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		f.run.bind(node.Name)
	case *hclsyntax.ScopeTraversalExpr:
		if !f.isBound(node.Traversal.RootName()) && !f.isInType(node) {
			f.add(node)
		}
	}
	f.parents = append(f.parents, node)
	return nil
}

func (f *useFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.parents = f.parents[:len(f.parents)-1]
	return nil
}

func (f *useFinder) isBound(name string) bool {
	return slices.ContainsFunc(f.parents, func(parent hclsyntax.Node) bool {
		scope, _ := parent.(hclsyntax.ChildScope)
		_, bound := scope.LocalNames[name]
		return bound
	})
}

// isInType holds inside the second argument of convert, whose words name types.
func (f *useFinder) isInType(name hclsyntax.Expression) bool {
	return slices.ContainsFunc(f.parents, func(parent hclsyntax.Node) bool {
		call, ok := parent.(*hclsyntax.FunctionCallExpr)
		return ok && strings.TrimPrefix(call.Name, "core::") == "convert" && len(call.Args) == 2 &&
			call.Args[1].Range().Overlaps(name.Range())
	})
}

func (f *useFinder) add(expr *hclsyntax.ScopeTraversalExpr) {
	found := use{root: expr.Traversal.RootName(), where: expr.SrcRange}
	rest := expr.Traversal[1:]
	if (found.root == "data" || found.root == "ephemeral") && len(rest) > 0 {
		found.typeName, rest = stepName(rest[0]), rest[1:]
	}
	if len(rest) > 0 {
		found.name, rest = stepName(rest[0]), rest[1:]
	}
	key := [3]string{found.root, found.typeName, found.name}
	if f.byName[key] == nil {
		f.byName[key] = &found
		f.uses = append(f.uses, &found)
	}
	f.byName[key].accesses = append(f.byName[key].accesses, append(accessSteps(rest), f.stepsAround(expr)...))
}

// stepsAround returns the steps that enclosing expressions take from inner.
func (f *useFinder) stepsAround(inner hclsyntax.Expression) []string {
	var steps []string
	for _, parent := range slices.Backward(f.parents) {
		switch parent := parent.(type) {
		case *hclsyntax.RelativeTraversalExpr:
			steps, inner = append(steps, accessSteps(parent.Traversal)...), parent
			continue
		case *hclsyntax.IndexExpr:
			if parent.Collection == inner {
				steps, inner = append(steps, ""), parent
				continue
			}
		case *hclsyntax.SplatExpr:
			if each, ok := parent.Each.(*hclsyntax.RelativeTraversalExpr); ok && parent.Source == inner && each.Source == parent.Item {
				steps = append(append(steps, ""), accessSteps(each.Traversal)...)
			}
		}
		break
	}
	return steps
}

func accessSteps(traversal hcl.Traversal) []string {
	steps := make([]string, len(traversal))
	for i, step := range traversal {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			steps[i] = attribute.Name
		}
	}
	return steps
}

func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String && !step.Key.IsNull() {
			return step.Key.AsString()
		}
	}
	return ""
}

// gatherAttributeNames adds the names in traversals and in lookup() keys.
func gatherAttributeNames(expr hclsyntax.Expression, names map[string]bool) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		var steps hcl.Traversal
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			steps = node.Traversal[1:]
			if len(steps) > 0 && slices.Contains([]string{"var", "local", "module"}, node.Traversal.RootName()) {
				steps = steps[1:]
			}
		case *hclsyntax.RelativeTraversalExpr:
			steps = node.Traversal
		case *hclsyntax.FunctionCallExpr:
			if node.Name == "lookup" && len(node.Args) > 1 {
				if key := budget.Constant(node.Args[1]); key.IsKnown() {
					steps = hcl.Traversal{hcl.TraverseIndex{Key: key}}
				}
			}
		}
		for _, step := range steps {
			if name := stepName(step); name != "" {
				names[name] = true
			}
		}
		return nil
	})
}
