package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
)

// constraint is a variable's type, with the defaults of its optional attributes.
type constraint struct {
	cty.Type
	defaults *typeexpr.Defaults
	budget   *budget.Budget
}

func (r *run) constraintOf(variable *config.Block) constraint {
	c, ok := r.types[variable]
	if ok {
		return c
	}
	c = constraint{Type: cty.DynamicPseudoType, budget: r.budget}
	if expr := variable.Expr("type"); expr != nil {
		switch expr = config.Static(expr); hcl.ExprAsKeyword(expr) {
		case "list":
			c.Type = cty.List(cty.DynamicPseudoType)
		case "map":
			c.Type = cty.Map(cty.DynamicPseudoType)
		default:
			if r.budget.Within(func() { r.budget.Type(expr) }); r.isOverBudget(expr.Range()) {
				break
			}
			var diags hcl.Diagnostics
			c.Type, c.defaults, diags = typeexpr.TypeConstraintWithDefaults(expr)
			r.report(diags)
		}
	}
	r.types[variable] = c
	return c
}

// given returns the expression that sets a variable, if any, and its scope.
func (m *module) given(name string) (hclsyntax.Expression, *Scope) {
	if m.caller != nil {
		return m.node.Call.Expr(name), m.caller
	}
	if input := m.run.config.Inputs[name]; input != nil {
		return input.Expr, m.scope
	}
	return nil, m.scope
}

func (m *module) variable(name string) cty.Value {
	block := m.node.Module.Variable(name)
	return m.once(block, block.Header, func() cty.Value {
		if value, ok := m.sharedVariable(block); ok {
			return value
		}
		c, raw, value := m.run.constraintOf(block), m.rawVariable(block), cty.DynamicVal
		sensitive := block.Flag("sensitive") || block.Flag("ephemeral")
		var err error
		m.run.budget.Within(func() { value, err = c.convert(raw) })
		if m.run.isOverBudget(block.Header) {
			return cty.DynamicVal
		}
		if err == nil && c.Type != cty.DynamicPseudoType && m.caller == nil {
			m.run.budget.Forget(raw)
			value = m.run.sharedElements(name, value)
		}
		if err != nil {
			where := block.Header
			if expr, _ := m.given(name); expr != nil {
				where = expr.Range()
			}
			// The cause can name the keys of a map.
			cause := ". " + withheld
			if !sensitive && !m.run.paid(raw, where).HasMarkDeep(Sensitive) {
				cause = ": " + err.Error() + "."
			}
			m.run.problem(where, "Invalid value for variable", "The value of var.%s does not fit its type%s", name, cause)
			value = cty.DynamicVal
		}
		if sensitive {
			value = m.run.paid(value, block.Header).Mark(Sensitive)
			m.run.sensitive = append(append(m.run.sensitive, value), m.writtenValues(block)...)
		}
		return value
	})
}

// writtenValues are those that files give a sensitive variable. One that is
// overridden is still a secret, and may lie beside an edit.
func (m *module) writtenValues(block *config.Block) []cty.Value {
	var values []cty.Value
	add := func(expr hclsyntax.Expression) {
		if value, diags := m.run.budget.Value(expr, nil); !m.run.isOverBudget(expr.Range()) && !diags.HasErrors() {
			values = append(values, value.Mark(Sensitive))
		}
	}
	if fallback := block.Expr("default"); fallback != nil {
		add(fallback)
	}
	for _, file := range m.run.config.VarFiles {
		if expr := file.Body.Expr(block.Labels[0]); expr != nil && m.caller == nil {
			add(expr)
		}
	}
	return values
}

func (m *module) rawVariable(block *config.Block) cty.Value {
	name, fallback := block.Labels[0], block.Expr("default")
	if expr, scope := m.given(name); expr != nil {
		value := scope.value(expr)
		if !value.IsNull() || fallback == nil || isNullable(block) {
			return value
		}
	}
	if fallback != nil {
		return m.scope.value(fallback)
	}
	if m.caller == nil {
		m.run.problem(block.Header, "No value for required variable", "Set var.%s with --var, --var-file or TF_VAR_%s.", name, name)
	} else {
		m.run.problem(block.Header, "No value for required variable", "%s is called without %s.", m.addr, name)
	}
	return cty.DynamicVal
}

func isNullable(variable *config.Block) bool {
	nullable, _ := variable.Text("nullable")
	return nullable != "false"
}

// element is the constraint on an attribute, or on any element for "".
func (c constraint) element(name string) constraint {
	child := constraint{Type: cty.DynamicPseudoType, budget: c.budget}
	switch {
	case c.IsCollectionType():
		child.Type, name = c.ElementType(), ""
	case c.IsObjectType() && c.HasAttribute(name):
		child.Type = c.AttributeType(name)
	}
	if c.defaults != nil {
		child.defaults = c.defaults.Children[name]
	}
	return child
}

// convert works element by element, since cty's conversion of a whole
// collection compares every element's type with every other's.
func (c constraint) convert(marked cty.Value) (cty.Value, error) {
	value, marks := marked.Unmark()
	var err error
	c.budget.Spend(1)
	switch given, present := value.Type(), value.IsKnown() && !value.IsNull(); {
	case c.Type == cty.DynamicPseudoType:
	case present && c.IsObjectType() && isMapping(given):
		value, err = c.convertObject(value.AsValueMap())
	case present && (c.IsMapType() && isMapping(given) || c.IsListType() && isSequence(given)) && value.LengthInt() > 0:
		value, err = c.convertCollection(value)
	default:
		if c.defaults != nil && present {
			value = c.defaults.Apply(value)
		}
		c.budget.Walk(value)
		value = budget.AsCollection(value, c.Type)
		c.budget.Convert(value, c.Type)
		value, err = convert.Convert(value, c.Type)
	}
	if err != nil {
		return cty.NilVal, err
	}
	return value.WithMarks(marks), nil
}

func (c constraint) convertObject(given map[string]cty.Value) (cty.Value, error) {
	attributes := make(map[string]cty.Value, len(c.AttributeTypes()))
	for _, name := range slices.Sorted(maps.Keys(c.AttributeTypes())) {
		value, ok := given[name]
		if !ok && !c.AttributeOptional(name) {
			return cty.NilVal, fmt.Errorf("attribute %q is required", name)
		}
		if !ok {
			value = cty.NullVal(c.AttributeType(name).WithoutOptionalAttributesDeep())
		}
		if fallback, ok := c.defaultOf(name); ok && value.IsNull() {
			value = fallback
		}
		var err error
		if attributes[name], err = c.element(name).convert(value); err != nil {
			return cty.NilVal, fmt.Errorf("attribute %q: %w", name, err)
		}
	}
	return cty.ObjectVal(attributes), nil
}

func (c constraint) defaultOf(name string) (cty.Value, bool) {
	if c.defaults == nil {
		return cty.NilVal, false
	}
	value, ok := c.defaults.DefaultValues[name]
	return value, ok
}

func (c constraint) convertCollection(collection cty.Value) (cty.Value, error) {
	var keys, elements []cty.Value
	for key, element := range collection.Elements() {
		converted, err := c.element("").convert(element)
		if err != nil {
			return cty.NilVal, fmt.Errorf("element %d: %w", len(keys), err)
		}
		keys, elements = append(keys, key), append(elements, converted)
	}
	if c.HasDynamicTypes() {
		if err := c.unify(elements); err != nil {
			return cty.NilVal, err
		}
	}
	if !cty.CanListVal(elements) {
		return cty.DynamicVal, nil // unknown parts leave the common type open
	}
	if c.IsListType() {
		return cty.ListVal(elements), nil
	}
	entries := make(map[string]cty.Value, len(keys))
	for i, key := range keys {
		entries[key.AsString()] = elements[i]
	}
	return cty.MapVal(entries), nil
}

// unify converts the elements to one type, looking at each distinct type once.
func (c constraint) unify(elements []cty.Value) error {
	var types []cty.Type
	for _, element := range elements {
		c.budget.Spend(c.budget.Walk(element) * int64(len(types)))
		if t := element.Type(); t != cty.DynamicPseudoType && !slices.ContainsFunc(types, t.Equals) {
			types = append(types, t)
		}
	}
	if len(types) == 0 {
		return nil
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return errors.New("all elements must have the same type")
	}
	for i, element := range elements {
		var err error
		if elements[i], err = convert.Convert(element, common); err != nil {
			return err
		}
	}
	return nil
}
