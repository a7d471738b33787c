package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
)

// reference follows a name to its definition.
func (t *tracer) reference(s *Scope, expr *hclsyntax.ScopeTraversalExpr, path []step, route Route) (Place, bool) {
	root, m := expr.Traversal.RootName(), s.module
	_, bound := s.names[root]
	if !bound && len(route.Guards) > 0 && !t.isOnlyMention(m.node.Module, expr) {
		route = route.leaving(path)
	}
	path = slices.Concat(stepsOf(expr.Traversal[1:]), path)
	// A for expression's bare variable tells a reader nothing.
	if !bound || len(expr.Traversal) > 1 {
		route = route.through(pathOf(expr.Traversal).String())
	}
	if bound {
		return t.element(s, root, path, route)
	}
	if len(path) == 0 {
		return Place{}, false
	}
	switch name := path[0].name(); root {
	case "var":
		if block := m.node.Module.Variable(name); block != nil {
			return t.variable(m, block, path[1:], route)
		}
	case "local":
		if local := m.node.Module.Locals[name]; local != nil {
			return t.follow(m.scope, local.Expr, path[1:], route), true
		}
	case "module":
		if block := m.node.Module.Named("module", name, ""); block != nil {
			return t.output(m.call(block), path[1:], route)
		}
	default:
		return t.attribute(s, expr, path, route)
	}
	return Place{}, false
}

// isOnlyMention reports whether nothing else in a module names what expr does.
func (t *tracer) isOnlyMention(definitions *config.Module, expr *hclsyntax.ScopeTraversalExpr) bool {
	if t.run.traces.mentions == nil {
		t.run.traces.mentions = map[*config.Module]map[[2]string]int{}
	}
	mentions := t.run.traces.mentions[definitions]
	if mentions == nil {
		mentions = map[[2]string]int{}
		for _, block := range definitions.Blocks {
			eachExpr(block, func(expr hclsyntax.Expression) {
				for _, u := range t.run.usesOf(expr) {
					mentions[[2]string{u.root, u.name}] += len(u.accesses)
				}
			})
		}
		t.run.traces.mentions[definitions] = mentions
	}
	return len(expr.Traversal) > 1 && mentions[[2]string{expr.Traversal.RootName(), stepName(expr.Traversal[1])}] == 1
}

// element follows a name that a repetition binds into the collection.
func (t *tracer) element(s *Scope, name string, path []step, route Route) (Place, bool) {
	for s.bound.name != name && s.bound.keyName != name && s.bound.valueName != name {
		s = s.parent
	}
	bound := s.bound
	switch {
	case name == bound.valueName:
	case name == bound.keyName || bound.collection == nil || len(path) == 0 || path[0].name() != "value":
		return Place{}, false
	case name == "each" && bound.fromSet:
		return Place{}, false // the value is the instance's address
	default:
		path = path[1:]
	}
	first := step{member: &bound.key}
	if !bound.fromSet {
		first.member = nil
		first.key, _ = keyOf(bound.key)
		route.key = first.key.String()
	}
	return t.follow(s.parent, bound.collection, prepend(first, path), route), true
}

func (t *tracer) variable(m *module, block *config.Block, path []step, route Route) (Place, bool) {
	name := block.Labels[0]
	route.Sensitive = route.Sensitive || block.Flag("sensitive") || block.Flag("ephemeral")
	if undeclared, ok := undeclaredAttribute(block.Expr("type"), path); ok {
		undeclared.Node = m.node
		route.Undeclared = append(slices.Clip(route.Undeclared), undeclared)
	}
	given, scope := m.given(name)
	entrance := Place{Kind: Argument, Scope: scope, Expr: given, Path: stepsPath(path), Name: name, Call: m.node.Call, Route: route}
	if given == nil {
		given, scope = block.Expr("default"), m.scope
		entrance.Vacant = true
	}
	if given == nil {
		return Place{}, false
	}
	if m.caller == nil {
		route.Variable, route.VariablePath = name, entrance.Path
		entrance.Kind, entrance.Expr, entrance.Route = Assignment, given, route
	}
	first := len(t.trail.Gaps)
	if entrance.Vacant || entrance.Kind == Assignment {
		if !t.isRough {
			if value, ok := t.value(scope, given); ok && !value.IsNull() {
				entrance.Fallback, entrance.FallbackDepth = &value, len(path)
			}
		}
		t.trail.Gaps = append(t.trail.Gaps, entrance)
	}
	end := t.follow(scope, given, path, route)
	if !entrance.Vacant && entrance.Kind == Argument {
		t.trail.Arguments = append(t.trail.Arguments, entrance)
	}
	if fallback, depth, ok := t.run.constraintOf(block).defaultAlong(path); ok && end.Vacant && depth <= len(end.Path) {
		end.Fallback, end.FallbackDepth = &fallback, depth
		for i := range t.trail.Gaps[first:] {
			if gap := &t.trail.Gaps[first+i]; gap.Fallback == nil {
				gap.Fallback, gap.FallbackDepth = &fallback, depth
			} else if gap.FallbackDepth > depth {
				gap.Optional, gap.OptionalAt = &fallback, len(gap.Path)-depth
			}
		}
	}
	return end, true
}

// defaultAlong returns the innermost optional() default on a path, and the
// number of steps that lie inside it.
func (c constraint) defaultAlong(path []step) (fallback cty.Value, depth int, found bool) {
	for i, each := range path {
		if value, ok := c.defaultOf(each.name()); ok {
			fallback, depth, found = c.element(each.name()).asWritten(value), len(path)-i-1, true
		}
		c = c.element(each.name())
	}
	return fallback, depth, found
}

// asWritten takes out of a default the nulls that its type has put in for optional attributes.
func (c constraint) asWritten(value cty.Value) cty.Value {
	if !c.IsObjectType() || !value.Type().IsObjectType() || value.IsNull() || !value.IsKnown() {
		return value
	}
	written := map[string]cty.Value{}
	for name, attribute := range value.AsValueMap() {
		if !attribute.IsNull() || !c.HasAttribute(name) || !c.AttributeOptional(name) {
			written[name] = c.element(name).asWritten(attribute)
		}
	}
	return cty.ObjectVal(written)
}

// undeclaredAttribute finds the object type on a path that lacks the next key.
func undeclaredAttribute(typeExpr hclsyntax.Expression, path []step) (TypeExpr, bool) {
	call, ok := typeExpr.(*hclsyntax.FunctionCallExpr)
	if !ok || len(call.Args) == 0 || len(path) == 0 {
		return TypeExpr{}, false
	}
	attributes, isObject := call.Args[0].(*hclsyntax.ObjectConsExpr)
	switch {
	case call.Name == "optional":
		return undeclaredAttribute(call.Args[0], path)
	case !isObject:
		return undeclaredAttribute(call.Args[0], path[1:])
	}
	for _, item := range attributes.Items {
		if key := budget.Constant(item.KeyExpr); key.RawEquals(cty.StringVal(path[0].name())) {
			return undeclaredAttribute(item.ValueExpr, path[1:])
		}
	}
	return TypeExpr{Attributes: attributes, Missing: path[0].name(), Below: len(path) - 1}, true
}

// instanceAt takes the instance key, if there is one, off the front of a path.
func (e *expansion) instanceAt(path []step) (index int, rest []step, ok bool) {
	switch {
	case !e.repeated():
		return 0, path, len(e.repetitions) == 1
	case len(path) == 0:
		return 0, nil, false
	case e.by == "count":
		index, ok = path[0].index()
		return index, path[1:], ok && index < len(e.repetitions)
	}
	index, ok = slices.BinarySearchFunc(e.repetitions, path[0].name(), func(each repetition, wanted string) int {
		name, _ := each.key.Name()
		return strings.Compare(name, wanted)
	})
	return index, path[1:], ok
}

func (t *tracer) output(c *call, path []step, route Route) (Place, bool) {
	index, path, ok := c.instanceAt(path)
	if !ok || len(path) == 0 {
		return Place{}, false
	}
	child := c.instances[index]
	block := child.node.Module.Named("output", path[0].name(), "")
	if block.Expr("value") == nil {
		return Place{}, false
	}
	route.Sensitive = route.Sensitive || block.Flag("sensitive")
	return t.follow(child.scope, block.Expr("value"), path[1:], route), true
}

func (t *tracer) attribute(s *Scope, expr *hclsyntax.ScopeTraversalExpr, path []step, route Route) (Place, bool) {
	named := use{root: expr.Traversal.RootName()}
	if named.root == "data" && len(path) > 1 {
		named.typeName, path = path[0].name(), path[1:]
	}
	named.name = path[0].name()
	block := s.module.resourceBlock(&named)
	if block == nil {
		return Place{}, false
	}
	r := s.module.resource(block)
	index, path, ok := r.instanceAt(path[1:])
	if !ok || len(path) == 0 {
		return Place{}, false
	}
	place := computed(s, expr, path[1:], route)
	place.Kind, place.Resource, place.Name = Attribute, r.instances[index].Addr, path[0].name()
	return place, true
}

// Reach returns an expression that reads an attribute of an instance from a
// scope: directly, or through an output of a module called there.
func (s *Scope) Reach(target addr.Instance, attribute string) (string, bool) {
	if target.Module == s.module.addr {
		target.Module = ""
		return target.String() + "." + attribute, true
	}
	calls, depth := targetOf(target).Calls, len(s.module.path)
	if len(calls) <= depth || !slices.Equal(calls[:depth], s.module.path) {
		return "", false
	}
	block := s.module.node.Module.Named("module", calls[depth].Name, "")
	if block == nil {
		return "", false
	}
	c := s.module.call(block)
	index, _, ok := c.instanceAt([]step{{key: calls[depth].Key}})
	if !ok {
		return "", false
	}
	for _, output := range c.instances[index].node.Module.All("output") {
		if output.Expr("value") == nil || output.Flag("sensitive") {
			continue
		}
		end := c.instances[index].scope.Trace(output.Expr("value"), nil).End
		if end.Resource == target && end.Name == attribute && len(end.Path) == 0 {
			return string(addr.Module("").Child(calls[depth].Name, calls[depth].Key)) + "." + output.Labels[0], true
		}
	}
	return "", false
}
