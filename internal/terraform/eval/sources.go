package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// Sources is everything that may bear on a value: where it is written, the
// gaps on the way, and the same for each condition, key and operand.
type Sources struct {
	// Places may lack their Fallback.
	Places []Place
	// Inputs are shared between the values that read them.
	Inputs []*Sources
}

// Sources finds what may bear on the value at path inside an expression.
func (s *Scope) Sources(expr hclsyntax.Expression, path addr.Path) *Sources {
	if len(path) > 0 {
		return s.gather(expr, path, &Sources{})
	}
	cache, key := &s.module.run.traces.sources, scoped{s, expr}
	if known := (*cache)[key]; known != nil {
		return known
	}
	// Cached while still empty, so that a cycle ends.
	return s.gather(expr, nil, cached(cache, key, func() *Sources { return &Sources{} }))
}

func (s *Scope) gather(expr hclsyntax.Expression, path addr.Path, sources *Sources) *Sources {
	t := tracer{run: s.module.run, isRough: true}
	end := t.follow(s, expr, pathSteps(path), Route{})
	trail := t.trail
	sources.Places = slices.Concat(trail.Gaps, trail.Arguments, []Place{end})
	for _, guard := range end.Guards {
		sources.Inputs = append(sources.Inputs, guard.Scope.Sources(guard.Expr, nil))
	}
	if end.Kind != Computed || end.Vacant {
		return sources
	}
	for _, operand := range end.Scope.operandsOf(end.Expr) {
		if operand != end.Expr {
			sources.Inputs = append(sources.Inputs, end.Scope.Sources(operand, nil))
		}
	}
	if reference, ok := end.Expr.(*hclsyntax.ScopeTraversalExpr); ok {
		sources.Inputs = append(sources.Inputs, end.Scope.behind(reference)...)
	}
	return sources
}

// behind covers a reference to a whole module call, or to an iterator, which
// no single definition stands for.
func (s *Scope) behind(reference *hclsyntax.ScopeTraversalExpr) []*Sources {
	root := reference.Traversal.RootName()
	for ; s.parent != nil; s = s.parent {
		if s.bound.name == root && len(reference.Traversal) == 1 && s.bound.collection != nil {
			return []*Sources{s.parent.Sources(s.bound.collection, nil)}
		}
	}
	if root != "module" || len(reference.Traversal) < 2 {
		return nil
	}
	block := s.module.node.Module.Named("module", stepName(reference.Traversal[1]), "")
	if block == nil {
		return nil
	}
	return Body{Block: block, Scope: s}.Sources(nil).Inputs
}

// operandsOf returns the largest expressions inside expr that only read a
// name, such as var.vms[each.key].zone, and the data files that it decodes.
func (s *Scope) operandsOf(expr hclsyntax.Expression) []hclsyntax.Expression {
	free := map[hcl.Range]bool{}
	for _, traversal := range expr.Variables() {
		free[traversal[0].SourceRange()] = true
	}
	isBoundInside := func(traversal hcl.Traversal) bool { return !free[traversal[0].SourceRange()] }
	var operands []hclsyntax.Expression
	var last hcl.Range
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		inner, ok := node.(hclsyntax.Expression)
		if ok && inner != expr && isRead(inner) && !last.ContainsOffset(inner.Range().Start.Byte) &&
			!slices.ContainsFunc(inner.Variables(), isBoundInside) {
			operands, last = append(operands, inner), inner.Range()
		}
		return nil
	})
	return operands
}

func isRead(expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return true
	case *hclsyntax.FunctionCallExpr:
		return slices.Contains([]string{"lookup", "element", "file"}, expr.Name)
	}
	return false
}

// Sources finds what may bear on the argument or nested blocks at a path, or
// on the whole block for an empty one.
func (b Body) Sources(path addr.Path) *Sources {
	sources := &Sources{}
	whole := func(expr hclsyntax.Expression) { sources.Inputs = append(sources.Inputs, b.Scope.Sources(expr, nil)) }
	if len(path) == 0 {
		eachExprOutside(b.Block, nil, whole)
		return sources
	}
	if expr := b.Block.Expr(path[0].Name); expr != nil {
		return b.Scope.Sources(expr, path[1:])
	}
	nested, _ := b.Nested(path[0].Name)
	if len(path) > 1 {
		if index, ok := path[1].Key.Index(); ok && index < len(nested) {
			return nested[index].Sources(path[2:])
		}
	}
	for _, child := range b.Block.Blocks {
		if child.Generates() == path[0].Name && child.IsDynamic() && child.Expr("for_each") != nil {
			whole(child.Expr("for_each"))
		}
	}
	return sources
}

// eachExprOutside visits what a block's own scope can evaluate. Of an expression that
// reads the iterator of a dynamic block inside, that is the other names in it.
func eachExprOutside(block *config.Block, iterators []string, visit func(hclsyntax.Expression)) {
	isIterator := func(traversal hcl.Traversal) bool { return slices.Contains(iterators, traversal.RootName()) }
	for _, attribute := range block.Attributes {
		if block.IsDynamic() && attribute.Name != "for_each" {
			continue
		}
		if len(iterators) == 0 || !slices.ContainsFunc(attribute.Expr.Variables(), isIterator) {
			visit(attribute.Expr)
			continue
		}
		for _, name := range slices.DeleteFunc(attribute.Expr.Variables(), isIterator) {
			visit(&hclsyntax.ScopeTraversalExpr{Traversal: name, SrcRange: name.SourceRange()})
		}
	}
	if block.IsDynamic() {
		iterators = append(slices.Clip(iterators), Iterator(block))
	}
	for _, child := range block.Blocks {
		eachExprOutside(child, iterators, visit)
	}
}

// Sources finds what may bear on the block's instances.
func (u Unexpanded) Sources() *Sources { return u.body.Sources(nil) }

// Visit calls visit for each place, once. Calls that share seen skip what
// an earlier one has visited.
func (s *Sources) Visit(seen map[*Sources]bool, visit func(Place)) {
	if seen[s] {
		return
	}
	seen[s] = true
	for _, place := range s.Places {
		visit(place)
	}
	for _, input := range s.Inputs {
		input.Visit(seen, visit)
	}
}

// ReadsWorkspace reports whether a place is terraform.workspace.
func (p Place) ReadsWorkspace() bool {
	reference, ok := p.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(reference.Traversal) != 2 || stepName(reference.Traversal[1]) != "workspace" {
		return false
	}
	root := reference.Traversal.RootName()
	return root == "terraform" || root == "tofu"
}
