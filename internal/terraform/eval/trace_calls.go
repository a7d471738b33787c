package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
)

// call follows a value through the functions that only pass values on.
func (t *tracer) call(s *Scope, expr *hclsyntax.FunctionCallExpr, path []step, route Route) (Place, bool) {
	args := expr.Args
	if len(args) == 0 {
		return Place{}, false
	}
	switch name := strings.TrimPrefix(expr.Name, "core::"); {
	case name == "merge" && len(path) > 0:
		return t.merge(s, expr, path, route)
	case name == "concat" && len(path) > 0:
		return t.concat(s, expr, path, route)
	case expr.ExpandFinal:
	case slices.Contains([]string{"tostring", "tonumber", "tobool", "tomap", "nonsensitive"}, name):
		return t.follow(s, args[0], path, route), true
	case name == "sensitive":
		route.Sensitive = true
		return t.follow(s, args[0], path, route), true
	case name == "one":
		value, _ := t.value(s, args[0])
		return t.follow(s, args[0], prepend(elementStep(value, 0), path), route), true
	case name == "try" || name == "coalesce" || name == "coalescelist":
		return t.firstOf(s, name, args, path, route)
	case name == "lookup" && len(args) > 1:
		return t.lookup(s, args, path, route)
	case name == "element" && len(args) == 2:
		return t.wrappedIndex(s, args[0], args[1], path, route)
	case name == "file":
		return t.dataFile(s, expr, name, path, route)
	case name == "yamldecode" || name == "jsondecode" || name == "csvdecode":
		return t.decoded(s, expr, name, path, route)
	case len(path) > 0:
		return t.rearranged(s, expr, name, path, route)
	}
	return Place{}, false
}

func (t *tracer) firstOf(s *Scope, name string, args []hclsyntax.Expression, path []step, route Route) (Place, bool) {
	winner := slices.IndexFunc(args, func(arg hclsyntax.Expression) bool {
		value, ok := t.value(s, arg)
		empty := value.IsNull() || value.RawEquals(cty.StringVal("")) ||
			name == "coalescelist" && hasElements(value) && value.LengthInt() == 0
		return ok && (name == "try" || !empty)
	})
	if winner < 0 {
		// The call fails, as in try(coalesce(a, b), null), until one is set.
		for _, arg := range args {
			t.probeExpr(s, arg, path, route, nil)
		}
		return Place{}, false
	}
	for _, arg := range args[:winner] {
		t.probeExpr(s, arg, path, route, args[winner])
	}
	if winner == 0 {
		return t.follow(s, args[0], path, route), true
	}
	return t.fallBack(s, args[winner], path, route), true
}

func (t *tracer) lookup(s *Scope, args []hclsyntax.Expression, path []step, route Route) (Place, bool) {
	table, _ := t.value(s, args[0])
	keyValue, _ := t.value(s, args[1])
	key, ok := TextOf(keyValue)
	if !ok || !table.IsKnown() {
		return Place{}, false
	}
	row := func() (Place, bool) {
		inner := route.guarded(s, args[1], true, path)
		inner.key = addr.StringKey(key).String()
		return t.follow(s, args[0], prepend(byName(key), path), inner), true
	}
	if _, found := byName(key).into(table); found || len(args) == 2 {
		return row()
	}
	t.probe(s, row, path, args[2])
	return t.fallBack(s, args[2], path, route.guarded(s, args[1], false, path)), true
}

func (t *tracer) wrappedIndex(s *Scope, list, position hclsyntax.Expression, path []step, route Route) (Place, bool) {
	elements, _ := t.value(s, list)
	value, _ := t.value(s, position)
	key, _ := keyOf(value)
	index, ok := step{key: key}.index()
	if !ok || !hasElements(elements) || elements.LengthInt() == 0 {
		return Place{}, false
	}
	first := byIndex(index % elements.LengthInt())
	route = route.guarded(s, position, false, path)
	route.key = first.key.String()
	return t.follow(s, list, prepend(first, path), route), true
}

// operand is one argument of a call. With a final "...", several lie inside
// one expression.
type operand struct {
	expr   hclsyntax.Expression
	inside []step
	value  cty.Value
}

func (t *tracer) operands(s *Scope, expr *hclsyntax.FunctionCallExpr) ([]operand, bool) {
	var operands []operand
	for i, arg := range expr.Args {
		value, _ := t.value(s, arg)
		if !expr.ExpandFinal || i < len(expr.Args)-1 {
			operands = append(operands, operand{expr: arg, value: value})
			continue
		}
		if !hasElements(value) {
			return nil, false
		}
		for j, element := range value.AsValueSlice() {
			element, _ = element.Unmark()
			operands = append(operands, operand{arg, []step{elementStep(value, j)}, element})
		}
	}
	return operands, true
}

func (t *tracer) merge(s *Scope, expr *hclsyntax.FunctionCallExpr, path []step, route Route) (Place, bool) {
	operands, ok := t.operands(s, expr)
	if !ok {
		return Place{}, false
	}
	winner := len(operands) - 1
	for ; winner >= 0; winner-- {
		if _, found := path[0].into(operands[winner].value); found || !operands[winner].value.IsKnown() {
			break
		}
	}
	first := len(t.trail.Gaps)
	for _, layer := range slices.Backward(operands[winner+1:]) {
		// A key that a later layer adds would hide the whole of a nested value.
		if layer.inside == nil {
			t.probeExpr(s, layer.expr, path, route, nil)
		}
	}
	if winner < 0 {
		place := computed(s, expr, path, route)
		place.Vacant = true
		return place, true
	}
	layer := operands[winner]
	_, inline := layer.expr.(*hclsyntax.ObjectConsExpr)
	for i := range t.trail.Gaps[first:] {
		t.trail.Gaps[first+i].Shadows = inline || len(path) > 1
	}
	return t.follow(s, layer.expr, slices.Concat(layer.inside, path), route), true
}

func (t *tracer) concat(s *Scope, expr *hclsyntax.FunctionCallExpr, path []step, route Route) (Place, bool) {
	operands, _ := t.operands(s, expr)
	index, ok := t.position(s, expr, path[0])
	for _, part := range operands {
		if !ok || !hasElements(part.value) {
			break
		}
		if index < part.value.LengthInt() {
			return t.follow(s, part.expr, slices.Concat(part.inside, []step{byIndex(index)}, path[1:]), route), true
		}
		index -= part.value.LengthInt()
	}
	return Place{}, false
}

// rearranged follows an element through a function that moves elements about.
func (t *tracer) rearranged(s *Scope, expr *hclsyntax.FunctionCallExpr, name string, path []step, route Route) (Place, bool) {
	source := expr.Args[0]
	input, _ := t.value(s, source)
	result, _ := t.value(s, expr)
	element, found := path[0].into(result)
	if !found || !hasElements(input) {
		return Place{}, false
	}
	index, positioned := t.position(s, expr, path[0])
	var first []step
	switch {
	case name == "tolist" && positioned:
		first = []step{elementStep(input, index)}
	case slices.Contains([]string{"toset", "distinct", "compact", "sort", "reverse", "slice", "setsubtract"}, name):
		first = []step{{member: &element}}
	case name == "flatten" && positioned:
		first = cached(&t.run.traces.leaves, scoped{s, expr}, func() [][]step { return leaves(input, nil) })[index]
	case name == "values" && positioned:
		first = cached(&t.run.traces.leaves, scoped{s, expr}, func() [][]step { return entries(input) })[index]
	case name == "zipmap" && len(expr.Args) == 2:
		index, _ = t.position(s, source, step{member: new(cty.StringVal(path[0].name()))})
		first, source = []step{byIndex(index)}, expr.Args[1]
	default:
		return Place{}, false
	}
	route.key = "" // it was a key of the result, not of the source
	return t.follow(s, source, slices.Concat(first, path[1:]), route), true
}

// leaves lists the paths to the elements that flatten returns.
func leaves(value cty.Value, prefix []step) [][]step {
	value, _ = value.Unmark()
	if !hasElements(value) || !isSequence(value.Type()) {
		return [][]step{prefix}
	}
	var paths [][]step
	for i, element := range value.AsValueSlice() {
		next := byIndex(i)
		if value.Type().IsSetType() {
			next = step{member: &element}
		}
		paths = append(paths, leaves(element, append(slices.Clip(prefix), next))...)
	}
	return paths
}

func entries(mapping cty.Value) [][]step {
	var paths [][]step
	for key := range mapping.Elements() {
		paths = append(paths, []step{byName(key.AsString())})
	}
	return paths
}

func (t *tracer) dataFile(s *Scope, read *hclsyntax.FunctionCallExpr, reader string, path []step, route Route) (Place, bool) {
	value, _ := t.value(s, read.Args[0])
	name, ok := TextOf(value)
	place := computed(s, read, path, route.guarded(s, read.Args[0], true, path))
	place.Kind, place.Name, place.File = Data, reader, t.run.config.Abs(name)
	return place, ok
}

func (t *tracer) decoded(s *Scope, expr *hclsyntax.FunctionCallExpr, decoder string, path []step, route Route) (Place, bool) {
	text := t.follow(s, expr.Args[0], nil, route)
	read, ok := text.Expr.(*hclsyntax.FunctionCallExpr)
	if !ok || len(read.Args) == 0 || read.Name != "file" && read.Name != "templatefile" {
		return Place{}, false
	}
	// The file's own shape says whether each step is a key or an index.
	value, found := t.value(s, expr)
	path = slices.Clone(path)
	for i := range path {
		if found && hasElements(value) && isSequence(value.Type()) {
			index, ok := path[i].positionIn(value)
			if !ok {
				return Place{}, false
			}
			path[i] = byIndex(index)
		} else {
			path[i] = byName(path[i].name())
		}
		if found {
			value, found = path[i].into(value)
		}
	}
	place, ok := t.dataFile(text.Scope, read, decoder, path, text.Route)
	place.Vacant = !found || value.IsNull() || value.RawEquals(cty.StringVal(""))
	return place, ok
}
