package eval

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

// Scope is a place to evaluate in: a module instance, and the names that
// count, for_each, dynamic blocks and for expressions bind around that place.
type Scope struct {
	module *module
	parent *Scope
	// names has NilVal for an object with key and value. That is made when it is
	// read, from bound and these two, since a fleet's would fill the memory.
	names   map[string]cty.Value
	element cty.Value
	marks   cty.ValueMarks
	// bound says where the names added by this scope come from.
	bound binding
	// latest, in a module's top scope, serves the many arguments of one repetition.
	latest *filledScope
}

type filledScope struct {
	scope     *Scope
	variables map[string]cty.Value
}

// binding ties the names of one repetition to the collection repeated over.
type binding struct {
	// name is an object with key and value, such as each. A for expression
	// has keyName and valueName instead.
	name, keyName, valueName string
	collection               hclsyntax.Expression
	key                      cty.Value
	fromSet                  bool
	// sole is true if the repetition stands for a condition, not a collection.
	sole bool
}

func (s *Scope) child(bound binding, names map[string]cty.Value) *Scope {
	for name, value := range s.names {
		if _, shadowed := names[name]; !shadowed {
			names[name] = value
		}
	}
	return &Scope{module: s.module, parent: s, names: names, bound: bound}
}

// variables gives every bound name its value.
func (s *Scope) variables() map[string]cty.Value {
	top := s.Top()
	if top.latest == nil || top.latest.scope != s {
		top.latest = &filledScope{s, maps.Clone(s.names)}
		for at := s; at != nil; at = at.parent {
			if at.element != cty.NilVal && top.latest.variables[at.bound.name] == cty.NilVal {
				pair := map[string]cty.Value{"key": at.bound.key.WithMarks(at.marks), "value": at.element.WithMarks(at.marks)}
				top.latest.variables[at.bound.name] = cty.ObjectVal(pair)
			}
		}
	}
	return top.latest.variables
}

// Module is the module instance that the scope lies in.
func (s *Scope) Module() addr.Module { return s.module.addr }

// Node is the scope's module, at its place in the tree of calls.
func (s *Scope) Node() *config.Node { return s.module.node }

// Caller is the scope of the module block's arguments, or nil at the root.
func (s *Scope) Caller() *Scope { return s.module.caller }

// Top is the scope of the module instance, outside any repetition.
func (s *Scope) Top() *Scope { return s.module.scope }

// Key is the key of the innermost repetition.
func (s *Scope) Key() cty.Value { return s.bound.key }

// InFor reports whether the scope is one round of a for expression.
func (s *Scope) InFor() bool { return s.bound.valueName != "" }

// Selector tells one repetition from the others: Expr, such as each.key, has
// the value Key there.
type Selector struct{ Expr, Key string }

// Selectors single out this scope within its module, outermost first. ok is
// false if a key cannot be written as a string.
func (s *Scope) Selectors() (selectors []Selector, ok bool) {
	for ; s.parent != nil; s = s.parent {
		if s.bound.sole {
			continue
		}
		key, ok := TextOf(s.bound.key)
		if !ok {
			return nil, false
		}
		expr := s.bound.name + ".key"
		if s.bound.name == "count" {
			expr = "count.index"
		}
		selectors = slices.Insert(selectors, 0, Selector{Expr: expr, Key: key})
	}
	return selectors, true
}

// TextOf converts a known primitive to a string.
func TextOf(value cty.Value) (string, bool) {
	value, _ = value.Unmark()
	if !value.IsKnown() || value.IsNull() || !value.Type().IsPrimitiveType() {
		return "", false
	}
	text, err := convert.Convert(value, cty.String)
	return text.AsString(), err == nil
}

// Try evaluates an expression without recording its errors.
func (s *Scope) Try(expr hclsyntax.Expression) (cty.Value, bool) {
	value, diags := s.evaluate(expr)
	return value, !diags.HasErrors()
}

func (s *Scope) value(expr hclsyntax.Expression) cty.Value {
	value, diags := s.evaluate(expr)
	s.report(expr, diags)
	return value
}

func (s *Scope) evaluate(expr hclsyntax.Expression) (cty.Value, hcl.Diagnostics) {
	run := s.module.run
	if run.refusal != nil {
		return cty.DynamicVal, hcl.Diagnostics{run.refusal}
	}
	if run.waiting >= maxChain {
		run.problem(expr.Range(), "References too deep", "This ends a chain of references longer than the limit of %d.", maxChain)
		return cty.DynamicVal, nil
	}
	run.waiting++
	context := s.context(expr)
	run.waiting--
	if s.names != nil {
		context = context.NewChild()
		context.Variables = s.variables()
	}
	value, diags := run.budget.Value(expr, context)
	if run.isOverBudget(expr.Range()) {
		diags = hcl.Diagnostics{run.refusal}
	}
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	return value, nil
}

// context holds just the module-level names that the expression reads, so
// that evaluation order follows the references.
func (s *Scope) context(expr hclsyntax.Expression) *hcl.EvalContext {
	m := s.module
	uses := m.run.usesOf(expr)
	if len(uses) == 0 {
		return m.run.functions
	}
	if context := m.contexts[expr]; context != nil {
		return context
	}
	names := nameTree{}
	for _, use := range uses {
		if _, bound := s.names[use.root]; !bound {
			names.put(use, m.lookUp(use))
		}
	}
	context := m.run.functions.NewChild()
	context.Variables = names.values()
	m.contexts[expr] = context
	return context
}

// nameTree gathers values by root, then by type for data sources, then by name.
type nameTree map[[2]string]map[string]cty.Value

func (t nameTree) put(u *use, value cty.Value) {
	key := [2]string{u.root, u.typeName}
	if t[key] == nil {
		t[key] = map[string]cty.Value{}
	}
	t[key][u.name] = value
}

func (t nameTree) values() map[string]cty.Value {
	roots := make(map[string]cty.Value, len(t))
	typed := nameTree{}
	for key, names := range t {
		object := cty.ObjectVal(names)
		if _, bare := names[""]; bare {
			object = cty.DynamicVal
		}
		if key[1] == "" {
			roots[key[0]] = object
		} else {
			typed.put(&use{root: key[0], name: key[1]}, object)
		}
	}
	for key, types := range typed {
		roots[key[0]] = cty.ObjectVal(types)
	}
	return roots
}

// lookUp returns what a name stands for. An undeclared name is unknown, not
// an error that try() could hide.
func (m *module) lookUp(u *use) cty.Value {
	definitions := m.node.Module
	switch u.root {
	case "var":
		if definitions.Variable(u.name) != nil {
			return m.variable(u.name)
		}
	case "local":
		if local := definitions.Locals[u.name]; local != nil {
			return m.local(local)
		}
	case "module":
		if block := definitions.Named("module", u.name, ""); block != nil {
			return m.call(block).value(u)
		}
	case "path", "terraform", "tofu":
		return m.builtIn(u.name)
	case "ephemeral", "self":
		return cty.DynamicVal
	default:
		if m.run.skipResources {
			return cty.DynamicVal
		}
		if block := m.resourceBlock(u); block != nil {
			return m.resource(block).value(u)
		}
	}
	m.undeclared(u)
	return cty.DynamicVal
}

func (m *module) builtIn(name string) cty.Value {
	cfg := m.run.config
	switch name {
	case "module":
		return cty.StringVal(cfg.PathOf(m.node))
	case "root":
		return cty.StringVal(cfg.PathOf(cfg.Tree))
	case "cwd":
		return cty.StringVal(filepath.ToSlash(cfg.Dir))
	case "workspace":
		return cty.StringVal(cfg.Workspace)
	default:
		return cty.DynamicVal
	}
}
