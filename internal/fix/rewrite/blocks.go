package rewrite

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/funcs"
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

func (f *finder) addBlocks() {
	t, s := f.task, f.ownSlot()
	last := lastOf(s.block, t.name)
	if last != nil {
		s.block = last // an override file may hold the blocks of this type
	}
	file := s.file()
	s.block, s.expr, s.noEntry = t.body.Block, nil, true
	if last != nil && last.IsDynamic() {
		f.generateMore(last)
	}
	if f.alone(file) {
		f.offer(option{apply: func(d *draft) {
			d.pending(site{spanOf(s.block.Header), "add " + t.name}, func(*tree) { d.addStatic(s, last, t.values) })
		}})
	}
	if isJSON(file) {
		f.obstruct(f.inJSON(file))
		return
	}
	c := cargo{name: "extra_" + s.stem, valueType: "any", fallback: "[]", constant: &cty.EmptyTupleVal}
	f.offerCarried(s, c, func(d *draft, carried carrier) {
		carried.node.add(t.values, d.references())
		d.pending(site{spanOf(s.block.Header), "generate " + carried.read}, func(all *tree) {
			d.addNested(s.block, last, dynamicBlock(t.name, carried.read, all.value(nil).AsValueSlice()))
		}).add(t.values, nil)
	})
}

func (f *finder) inJSON(file string) *Refusal {
	return &Refusal{
		Reason:    fmt.Sprintf("one instance would need a dynamic block, and gcedrift writes none in JSON (%s)", f.Config.Rel(file)),
		ManualFix: fmt.Sprintf("with a dynamic block, %s for %s alone", f.task.instruction(), f.task.goal.Addr),
	}
}

func (d *draft) addNested(parent, last *config.Block, blocks ...hclgen.Block) {
	if last != nil {
		d.editor(last.Header.Filename).AddBlockAfter(last.Syntax, blocks...)
	} else {
		d.editor(parent.Header.Filename).AddBlock(parent.Syntax, blocks...)
	}
}

func (d *draft) addStatic(s slot, last *config.Block, values []cty.Value) {
	name := d.task.name
	if last == nil && s.block.Syntax != nil || last != nil && last.Syntax != nil {
		var blocks []hclgen.Block
		for _, value := range values {
			blocks = append(blocks, d.staticBlock(name, value, s.scope))
		}
		d.addNested(s.block, last, blocks...)
		return
	}
	added := jsonValue(d.leaf(cty.TupleVal(values)), s.scope)
	if last == nil || last.IsDynamic() {
		d.editJSON(s.block.Header, func(e *datafile.Editor, path addr.Path) error { return e.Set(path.Entry(name), added) })
		return
	}
	d.editJSON(last.Header, func(e *datafile.Editor, path addr.Path) error {
		if _, inList := path[len(path)-1].Key.Index(); inList {
			return e.Append(parent(path), added.AsValueSlice()...)
		}
		// One block is an object; several are a list.
		first, err := funcs.DecodeJSON(string(last.Header.SliceBytes(d.Config.File(last.Header.Filename).Bytes)))
		if err != nil {
			return err
		}
		return e.Set(path, cty.TupleVal(append([]cty.Value{first}, added.AsValueSlice()...)))
	})
}

func isBlocks(value cty.Value) bool {
	items := elements(value)
	return len(items) > 0 && !isMapping(value) && isMapping(items[0])
}

func (d *draft) staticBlock(blockType string, value cty.Value, scope *eval.Scope) hclgen.Block {
	block := hclgen.Block{Type: blockType}
	for key, field := range value.Elements() {
		if name := key.AsString(); isBlocks(field) {
			for _, nested := range field.AsValueSlice() {
				block.Blocks = append(block.Blocks, d.staticBlock(name, nested, scope))
			}
		} else if !field.IsNull() {
			block.Attributes = append(block.Attributes, hclgen.Attribute{Name: name, Expr: d.leaf(field).text(scope)})
		}
	}
	return block
}

// dynamicBlock generates blocks like the samples from objects like them.
func dynamicBlock(blockType, forEach string, samples []cty.Value) hclgen.Block {
	found := map[string][]cty.Value{}
	for _, sample := range samples {
		for name, field := range entries(sample) {
			found[name] = append(found[name], field)
		}
	}
	content := hclgen.Block{Type: "content"}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		read := blockType + ".value." + name
		if slices.ContainsFunc(found[name], isBlocks) {
			var nested []cty.Value
			for _, field := range found[name] {
				nested = append(nested, elements(field)...)
			}
			content.Blocks = append(content.Blocks, dynamicBlock(name, "try("+read+", [])", nested))
			continue
		}
		// Rows that later adoptions add may lack any field.
		content.Attributes = append(content.Attributes, hclgen.Attribute{Name: name, Expr: "try(" + read + ", null)"})
	}
	return hclgen.Block{
		Type: "dynamic", Labels: []string{blockType},
		Attributes: []hclgen.Attribute{{Name: "for_each", Expr: forEach}}, Blocks: []hclgen.Block{content},
	}
}

func (f *finder) removeBlock() {
	t, s := f.task, f.ownSlot()
	nested, _ := t.body.Nested(t.name)
	index, _ := t.path[len(t.path)-1].Key.Index()
	if index >= len(nested) {
		return
	}
	if nested[index].Dynamic != nil {
		f.generateFewer(nested[index])
		return
	}
	block := nested[index].Block
	file := block.Header.Filename
	if f.alone(file) {
		f.offer(option{apply: func(d *draft) {
			if block.Syntax == nil {
				d.editJSON(block.Header, (*datafile.Editor).Remove)
			} else {
				d.editor(file).RemoveBlock(block.Syntax)
			}
		}})
	}
	if block.Syntax == nil {
		f.obstruct(f.inJSON(file))
		return
	}
	if source := f.replacesBootRecipe(); source != nil {
		// One table says both where the disk is, and that there is no recipe.
		sibling := &finder{planner: f.planner, task: source}
		s := sibling.ownSlot()
		f.offerAt(s, nil, func(d *draft) {
			d.editor(file).MakeDynamic(block.Syntax, d.carry(s, sibling.overrideCargo(s, "string")).unless)
		})
	}
	// The name must be the same for every instance, whatever others it generates.
	written := slices.DeleteFunc(slices.Clone(s.block.Blocks), func(other *config.Block) bool { return other.Generates() != t.name })
	if position := slices.Index(written, block); position > 0 {
		s.stem += fmt.Sprint("_", position)
	}
	f.offerCarried(s, keepCargo(s), func(d *draft, carried carrier) {
		carried.node.set(cty.False, nil)
		d.editor(file).MakeDynamic(block.Syntax, carried.read+" ? [1] : []")
	})
}

// replacesBootRecipe returns the task that sets a block's source, if the goal
// also removes a block beside it and this task is one of the two.
func (f *finder) replacesBootRecipe() *task {
	var source, recipe *task
	for _, t := range f.task.goal.tasks {
		switch {
		case t.body.Block != f.task.body.Block:
		case t.op == Set && t.name == "source" && t.body.Block.Expr("source") == nil:
			source = t
		case t.op == RemoveBlock:
			recipe = t
		}
	}
	if recipe == nil || f.task != source && f.task != recipe {
		return nil
	}
	return source
}

// switchesFirst puts first the gaps that also decide a dynamic block which the
// goal removes beside the task's argument, since one edit there does both.
func (f *finder) switchesFirst(gaps []eval.Place) []eval.Place {
	var switches []string
	for _, t := range f.task.goal.tasks {
		dynamic := lastOf(t.body.Block, t.name)
		if t.op != RemoveBlock || t.body.Block != f.task.body.Block || dynamic == nil || dynamic.Expr("for_each") == nil {
			continue
		}
		for _, read := range dynamic.Expr("for_each").Variables() {
			switches = append(switches, string(hclwrite.TokensForTraversal(read).Bytes()))
		}
	}
	isSwitch := func(gap eval.Place) bool { return len(gap.Chain) > 0 && slices.Contains(switches, gap.Chain[0]) }
	isOther := func(gap eval.Place) bool { return !isSwitch(gap) }
	return append(slices.DeleteFunc(slices.Clone(gaps), isOther), slices.DeleteFunc(slices.Clone(gaps), isSwitch)...)
}

// generateFewer offers to stop a dynamic block from generating one block.
func (f *finder) generateFewer(generated eval.Body) {
	s := f.ownSlot()
	s.block, s.name, s.expr = generated.Dynamic, "for_each", generated.Dynamic.Expr("for_each")
	from := eval.Place{Scope: s.scope}
	collection, _ := s.scope.Try(s.expr)
	collection, _ = collection.Unmark()
	key := generated.Scope.Key()
	if choice, ok := eval.Unwrap(s.expr).(*hclsyntax.ConditionalExpr); ok && collection.LengthInt() == 1 {
		f.offer(option{})
		f.flip(from, choice.Condition, null)
		if _, written := from.Follow(s.expr, nil).End.Expr.(*hclsyntax.TupleConsExpr); written && len(choice.Variables()) == len(choice.Condition.Variables()) {
			f.switchOff(s, "[]")
			return
		}
	}
	if isMapping(collection) {
		f.removeAlong(from.Follow(s.expr, addr.Path{}.Entry(key.AsString())), key)
		f.exclude(s, keyAtSource(s, key), byKey)
		return
	}
	element := key
	if !collection.Type().IsSetType() {
		element, _ = collection.Index(key).UnmarkDeep()
	}
	f.removeAlong(from.FollowElement(s.expr, element), element)
	if _, plain := textOf(element); plain {
		f.exclude(s, element, byValue)
	} else if !collection.Type().IsSetType() {
		f.exclude(s, key, byIndex)
	}
	// As a map, the other elements keep their indexes. But "10" then sorts
	// before "2", which only this run's lists are checked for.
	if !collection.Type().IsSetType() && f.policy.private(s.scope.Node(), s.file()) {
		f.exclude(s, key, byKey)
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
func (f *finder) flip(from eval.Place, condition hclsyntax.Expression, value cty.Value) {
	switch condition := eval.Unwrap(condition).(type) {
	case *hclsyntax.UnaryOpExpr:
		f.flip(from, condition.Val, value)
	case *hclsyntax.BinaryOpExpr:
		if condition.Op == hclsyntax.OpLogicalOr || condition.Op == hclsyntax.OpLogicalAnd {
			f.flip(from, condition.LHS, value)
			f.flip(from, condition.RHS, value)
		} else if other, ok := condition.RHS.(*hclsyntax.LiteralValueExpr); ok && other.Val.IsNull() {
			trail := from.Follow(condition.LHS, nil)
			if value.IsNull() {
				f.removeHeld(trail.End, value)
			}
			f.setAlong(trail, value)
		}
	default:
		holds, _ := from.Scope.Try(condition)
		if text, ok := textOf(holds); ok {
			f.setAlong(from.Follow(condition, nil), cty.BoolVal(text != "true"))
		}
	}
}
