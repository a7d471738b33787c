package rewrite

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// lastOf returns the last nested block, static or dynamic, of a type.
func lastOf(parent *config.Block, blockType string) *config.Block {
	for _, child := range slices.Backward(parent.Blocks) {
		if child.Generates() == blockType {
			return child
		}
	}
	return nil
}

func (l *lister) addBlocks() {
	t, s := l.task, l.task.ownSlot()
	last := lastOf(s.block, t.name)
	if last != nil {
		s.block = last // an override file may hold the blocks of this type
	}
	file := s.file()
	s.block, s.expr, s.noEntry = t.body.Block, nil, true
	if last != nil && last.IsDynamic() {
		l.generateMore(last)
	}
	added := newBlocks{blockType: t.name, values: t.values, after: last}
	if l.alone(file) {
		l.offerInBlock(addStaticBlocks{s, added})
	}
	if isJSON(file) {
		l.obstruct(l.inJSON(file))
		return
	}
	o := override{name: "extra_" + s.stem, valueType: "any", fallback: "[]", constant: &cty.EmptyTupleVal}
	l.offerException(s, o, generateBlocks{added})
}

func (l *lister) inJSON(file string) *Refusal {
	return refuse(diag.NoEdit,
		fmt.Sprintf("one instance would need a dynamic block, and gcedrift writes none in JSON (%s)", l.config.Rel(file)),
		fmt.Sprintf("with a dynamic block, %s for %s alone", l.task.instruction(), l.task.goal.Addr))
}

func isBlocks(value cty.Value) bool {
	items := elements(value)
	return len(items) > 0 && !isMapping(value) && isMapping(items[0])
}

func (l *lister) removeBlock() {
	t, s := l.task, l.task.ownSlot()
	nested, _ := t.body.Nested(t.name)
	index, _ := t.path[len(t.path)-1].Key.Index()
	if index >= len(nested) {
		return
	}
	if nested[index].Dynamic != nil {
		l.generateFewer(nested[index])
		return
	}
	block := nested[index].Block
	file := block.Header.Filename
	if l.alone(file) {
		l.offerInBlock(removeNested{block})
	}
	if block.Syntax == nil {
		l.obstruct(l.inJSON(file))
		return
	}
	if source := l.replacesBootRecipe(); source != nil {
		// One table says both where the disk is, and that there is no recipe.
		s := source.ownSlot()
		o := l.replacingOverride(s, "string", source.value())
		l.offerAtSlot(s, nil, addException{slot: s, override: o, use: displaceBlock{block}})
	}
	// The name must be the same for every instance, whatever others it generates.
	written := slices.DeleteFunc(slices.Clone(s.block.Blocks), func(other *config.Block) bool { return other.Generates() != t.name })
	if position := slices.Index(written, block); position > 0 {
		s.stem += fmt.Sprint("_", position)
	}
	l.offerException(s, keepOverride(s), switchBlock{block})
}

// replacesBootRecipe returns the task that sets a block's source, if the goal
// also removes a block beside it and this task is one of the two.
func (l *lister) replacesBootRecipe() *task {
	var source, recipe *task
	for _, t := range l.task.goal.tasks {
		switch {
		case t.body.Block != l.task.body.Block:
		case t.op == Set && t.name == "source" && t.body.Block.Expr("source") == nil:
			source = t
		case t.op == RemoveBlock:
			recipe = t
		}
	}
	if recipe == nil || l.task != source && l.task != recipe {
		return nil
	}
	return source
}

// switchesFirst puts first the gaps that also decide a dynamic block which the
// goal removes beside the task's argument, since one edit there does both.
func (l *lister) switchesFirst(gaps []eval.Place) []eval.Place {
	var switches []string
	for _, t := range l.task.goal.tasks {
		dynamic := lastOf(t.body.Block, t.name)
		if t.op != RemoveBlock || t.body.Block != l.task.body.Block || dynamic == nil || dynamic.Expr("for_each") == nil {
			continue
		}
		for _, read := range dynamic.Expr("for_each").Variables() {
			switches = append(switches, referenceText(read))
		}
	}
	isSwitch := func(gap eval.Place) bool { return len(gap.Hops) > 0 && slices.Contains(switches, gap.Hops[0]) }
	isOther := func(gap eval.Place) bool { return !isSwitch(gap) }
	return append(slices.DeleteFunc(slices.Clone(gaps), isOther), slices.DeleteFunc(slices.Clone(gaps), isSwitch)...)
}

// generateFewer offers to stop a dynamic block from generating one block.
func (l *lister) generateFewer(generated eval.Body) {
	s := l.task.ownSlot()
	s.block, s.name, s.expr = generated.Dynamic, "for_each", generated.Dynamic.Expr("for_each")
	from := eval.Place{Scope: s.scope}
	collection, _ := s.scope.Try(s.expr)
	collection, _ = collection.Unmark()
	key := generated.Scope.Key()
	if choice, ok := eval.Unwrap(s.expr).(*hclsyntax.ConditionalExpr); ok && collection.LengthInt() == 1 {
		l.offer(candidate{strategy: awaitOthers})
		l.flip(from, choice.Condition, null)
		_, written := from.Follow(s.expr, nil).End.Expr.(*hclsyntax.TupleConsExpr)
		if written && len(choice.Variables()) == len(choice.Condition.Variables()) {
			l.switchOff(s, "[]")
			return
		}
	}
	if isMapping(collection) {
		l.removeAlong(from.Follow(s.expr, addr.Path{}.Entry(key.AsString())), key)
		l.exclude(s, keyAtSource(s, key), byKey)
		return
	}
	element := key
	if !collection.Type().IsSetType() {
		element, _ = collection.Index(key).UnmarkDeep()
	}
	trail := from.FollowElement(s.expr, element)
	l.removeAlong(trail, element)
	if _, plain := eval.TextOf(element); plain {
		l.excludeAtCalls(trail, element, byValue)
		l.exclude(s, element, byValue)
	} else if !collection.Type().IsSetType() {
		l.exclude(s, key, byIndex)
	}
	// As a map, the other elements keep their indexes. But "10" then sorts
	// before "2", which only this run's lists are checked for.
	if !collection.Type().IsSetType() && l.policy.private(s.scope.Node(), s.file()) {
		l.exclude(s, key, byKey)
	}
}

// keyAtSource turns a key back into an index, if the map is made from a list.
func keyAtSource(s slot, key cty.Value) cty.Value {
	if filter, ok := s.expr.(*hclsyntax.ForExpr); ok && filter.KeyExpr != nil && isName(filter.KeyExpr, filter.KeyVar) {
		source, _ := s.scope.Try(filter.CollExpr)
		if index, err := cty.ParseNumberVal(key.AsString()); err == nil && (source.Type().IsListType() || source.Type().IsTupleType()) {
			return index
		}
	}
	return key
}

// flip offers to turn a condition around: by setting the flag that it reads,
// or by giving value to what it compares with null.
func (l *lister) flip(from eval.Place, condition hclsyntax.Expression, value cty.Value) {
	switch condition := eval.Unwrap(condition).(type) {
	case *hclsyntax.UnaryOpExpr:
		l.flip(from, condition.Val, value)
	case *hclsyntax.BinaryOpExpr:
		if condition.Op == hclsyntax.OpLogicalOr || condition.Op == hclsyntax.OpLogicalAnd {
			l.flip(from, condition.LHS, value)
			l.flip(from, condition.RHS, value)
		} else if other, ok := condition.RHS.(*hclsyntax.LiteralValueExpr); ok && other.Val.IsNull() {
			trail := from.Follow(condition.LHS, nil)
			if value.IsNull() {
				l.removeHeld(trail.End, value)
			}
			l.setAlong(trail, value)
		} else if ok && other.Val.Type() == cty.Bool {
			l.flip(from, condition.LHS, value)
		}
	default:
		holds, _ := from.Scope.Try(condition)
		if text, ok := eval.TextOf(holds); ok {
			l.setAlong(from.Follow(condition, nil), cty.BoolVal(text != "true"))
		}
	}
}
