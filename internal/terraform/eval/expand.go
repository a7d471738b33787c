package eval

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/funcs"
)

// expansion is the instances that count or for_each makes of a block.
type expansion struct {
	// by is "count", "for_each", "enabled", or empty for a single instance.
	by          string
	repetitions []repetition
	// unknown is the reason why the instances are not known.
	unknown string
	marks   cty.ValueMarks
	// pending is true while the block is being evaluated.
	pending bool
}

type repetition struct {
	key   addr.Key
	scope *Scope
}

func (e *expansion) repeated() bool { return e.by == "count" || e.by == "for_each" }

// assemble gives the instances' values the shape that a reference sees.
func (e *expansion) assemble(valueOf func(i int) cty.Value) cty.Value {
	switch {
	case e.pending || e.unknown != "":
		return cty.DynamicVal.WithMarks(e.marks)
	case e.by == "count":
		values := make([]cty.Value, len(e.repetitions))
		for i := range values {
			values[i] = valueOf(i)
		}
		return cty.TupleVal(values)
	case e.by == "for_each":
		values := make(map[string]cty.Value, len(e.repetitions))
		for i, each := range e.repetitions {
			name, _ := each.key.Name()
			values[name] = valueOf(i)
		}
		return cty.ObjectVal(values)
	case len(e.repetitions) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	default:
		return valueOf(0)
	}
}

func (s *Scope) expand(block *config.Block) expansion {
	if expr := block.Expr("count"); expr != nil {
		return s.expandBy("count", expr, s.byCount)
	}
	if expr := block.Expr("for_each"); expr != nil {
		return s.expandBy("for_each", expr, s.byForEach)
	}
	if expr := block.Child("lifecycle").Expr("enabled"); expr != nil {
		return s.expandBy("enabled", expr, s.byEnabled)
	}
	return expansion{repetitions: []repetition{{scope: s}}}
}

type repeater func(hclsyntax.Expression, cty.Value, cty.ValueMarks) ([]repetition, error)

func (s *Scope) expandBy(by string, expr hclsyntax.Expression, repeat repeater) expansion {
	value, marks := s.value(expr).Unmark()
	if !hasKnownKeys(value) {
		return expansion{by: by, marks: marks, unknown: "its " + by + " is not known"}
	}
	repetitions, err := repeat(expr, value, marks)
	if err != nil {
		s.module.run.problem(expr.Range(), "Invalid "+by, "The %s %s.", by, err)
		return expansion{by: by, unknown: fmt.Sprintf("its %s %s", by, err)}
	}
	return expansion{by: by, repetitions: repetitions}
}

func hasKnownKeys(value cty.Value) bool {
	return value.IsKnown() && !funcs.IsPartial(value) && (!value.Type().IsSetType() || value.IsWhollyKnown())
}

func (r *run) reserve(instances int64, where hcl.Range) error {
	if err := r.budget.Expand(instances); r.isOverBudget(where) {
		return fmt.Errorf("is too large: %w", err)
	}
	return nil
}

func (s *Scope) byCount(expr hclsyntax.Expression, value cty.Value, _ cty.ValueMarks) ([]repetition, error) {
	number, err := convert.Convert(value, cty.Number)
	if err != nil || number.IsNull() {
		return nil, errors.New("must be a number")
	}
	count, accuracy := number.AsBigFloat().Int64()
	if accuracy != big.Exact || count < 0 {
		return nil, errors.New("must be a whole number, not below zero")
	}
	if err := s.module.run.reserve(count, expr.Range()); err != nil {
		return nil, err
	}
	_, conditional := expr.(*hclsyntax.ConditionalExpr)
	repetitions := make([]repetition, count)
	for i := range repetitions {
		bound := binding{name: "count", key: cty.NumberIntVal(int64(i)), sole: conditional && count == 1}
		index := cty.ObjectVal(map[string]cty.Value{"index": bound.key})
		repetitions[i] = repetition{addr.IntKey(i), s.child(bound, map[string]cty.Value{"count": index})}
	}
	return repetitions, nil
}

func (s *Scope) byForEach(expr hclsyntax.Expression, value cty.Value, marks cty.ValueMarks) ([]repetition, error) {
	if _, sensitive := marks[Sensitive]; sensitive {
		return nil, errors.New("must not be sensitive")
	}
	if value.IsNull() || !isMapping(value.Type()) && !value.Type().IsSetType() {
		return nil, errors.New("must be a map or a set of strings")
	}
	scopes, err := s.iterate("each", expr, value, marks)
	repetitions := make([]repetition, len(scopes))
	for i, scope := range scopes {
		key := scope.bound.key
		if key.Type() != cty.String || key.IsNull() {
			return nil, errors.New("must be a map or a set of strings")
		}
		repetitions[i] = repetition{addr.StringKey(key.AsString()), scope}
	}
	return repetitions, err
}

func (s *Scope) byEnabled(_ hclsyntax.Expression, value cty.Value, _ cty.ValueMarks) ([]repetition, error) {
	enabled, err := convert.Convert(value, cty.Bool)
	if err != nil || enabled.IsNull() {
		return nil, errors.New("must be true or false")
	}
	if enabled.False() {
		return nil, nil
	}
	return []repetition{{scope: s}}, nil
}

// iterate makes a scope for each element, with name.key and name.value.
func (s *Scope) iterate(name string, expr hclsyntax.Expression, collection cty.Value, marks cty.ValueMarks) ([]*Scope, error) {
	if err := s.module.run.reserve(int64(collection.LengthInt()), expr.Range()); err != nil {
		return nil, err
	}
	var scopes []*Scope
	names := s.child(binding{}, map[string]cty.Value{name: cty.NilVal}).names
	for key, element := range collection.Elements() {
		bound := binding{name: name, collection: expr, key: key, fromSet: collection.Type().IsSetType()}
		bound.sole = name != "each" && collection.LengthInt() == 1
		scopes = append(scopes, &Scope{module: s.module, parent: s, names: names, bound: bound, element: element, marks: marks})
	}
	return scopes, nil
}

func isMapping(t cty.Type) bool { return t.IsMapType() || t.IsObjectType() }

func isSequence(t cty.Type) bool { return t.IsListType() || t.IsTupleType() || t.IsSetType() }
