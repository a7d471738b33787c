package rewrite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// slot is an argument, present or not, that can be given an exception: an
// expression that differs for one instance of a resource or module call.
type slot struct {
	scope *eval.Scope
	// owner is the resource or module block; block, the one inside it that
	// has the argument.
	owner, block *config.Block
	name         string
	expr         hclsyntax.Expression
	// fallback is the constant that applies while expr is nil.
	fallback cty.Value
	// stem names what is added for the slot.
	stem string
	// noEntry keeps the exception out of the for_each collection.
	noEntry bool
	// via is the place of a module call's argument.
	via *eval.Place
}

func (s slot) where() hcl.Range {
	if s.expr != nil {
		return s.expr.Range()
	}
	return s.block.Header
}

func (s slot) file() string { return s.where().Filename }

// constant returns the slot's value if it refers to nothing, and is neither
// a heredoc nor a secret.
func (s slot) constant() (cty.Value, bool) {
	if s.expr == nil {
		return s.fallback, true
	}
	value, diags := s.expr.Value(nil)
	text, _ := textOf(value)
	return value, !diags.HasErrors() && !strings.Contains(text, "\n") && !holdsSecret(value)
}

type slotValue struct {
	scope *eval.Scope
	expr  hclsyntax.Expression
}

// valueOf evaluates a slot once, since every instance of a for_each may ask.
func (p *planner) valueOf(s slot) cty.Value {
	key := slotValue{s.scope, s.expr}
	if _, known := p.values[key]; !known {
		p.values[key], _ = s.scope.Try(s.expr)
	}
	return p.values[key]
}

var notInName = regexp.MustCompile(`\W+`)

// item is the slot of one key, if the slot's value is an object that has it.
func (s slot) item(key string) (slot, bool) {
	object, ok := s.expr.(*hclsyntax.ObjectConsExpr)
	if !ok || isJSON(s.file()) {
		return s, false
	}
	for _, item := range object.Items {
		if name, _ := s.scope.Try(item.KeyExpr); equal(cty.StringVal(key), name) {
			s.expr, s.name, s.stem = item.ValueExpr, s.name+"."+key, s.stem+"_"+notInName.ReplaceAllString(key, "_")
			return s, true
		}
	}
	return s, false
}

func (f *finder) ownSlot() slot {
	t := f.task
	return slot{
		scope: t.body.Scope, owner: t.goal.instance.Body().Block, block: t.body.Block,
		name: t.name, expr: t.body.Block.Expr(t.name), fallback: null, stem: t.stem(),
	}
}

func (f *finder) callSlot(argument eval.Place) slot {
	f.task.inputs[argument.Call] = cmp.Or(f.task.inputs[argument.Call], argument.Name)
	s := slot{
		scope: argument.Scope, owner: argument.Call, block: argument.Call,
		name: argument.Name, expr: argument.Expr, fallback: null, stem: argument.Name, via: &argument,
	}
	if argument.Fallback != nil && argument.FallbackDepth == len(argument.Path) {
		s.fallback = *argument.Fallback
	}
	return s
}

// sole reports whether the slot serves one instance, in this run only.
func (p *planner) sole(s slot) bool {
	selectors, ok := s.scope.Selectors()
	return ok && len(selectors) == 0 && p.policy.private(s.scope.Node(), s.file())
}

// newArgument returns the value of an argument that is added outright.
func (d *draft) newArgument(s slot) *tree {
	return d.pending(site{spanOf(s.block.Header), s.name}, func(node *tree) { d.addValue(s.block, s.name, node, s.scope) })
}

// offerAt adds an option that edits a slot, if its file allows.
func (f *finder) offerAt(s slot, entry *eval.Place, apply func(*draft)) {
	if _, ok := s.scope.Selectors(); !ok || !f.mayEdit(s.scope.Node(), s.file()) {
		return
	}
	o := option{apply: apply, chain: f.task.chain + ", with an exception at " + f.line(s.where())}
	if s.via != nil {
		o.sites = []site{siteOf(*s.via)}
	}
	if s.via != nil && s.expr == nil {
		o.chain = f.chainTo(f.task, *s.via)
	}
	if entry != nil {
		o.sites, o.chain = append(o.sites, siteOf(*entry)), f.chainTo(f.task, *entry)
	}
	f.offer(o)
}

// offerCarried offers an exception in each way that it can be carried: by a
// new field of the element that the block is made from, and failing that by a
// table or an input.
func (f *finder) offerCarried(s slot, c cargo, apply func(*draft, carrier)) {
	inField := func(iterator, field string) {
		if entry, ok := f.entryFor(s, iterator, field); ok && !s.noEntry {
			f.offerAt(s, &entry, func(d *draft) { apply(d, d.inEntry(entry, iterator+".value."+field, c)) })
		}
	}
	if dynamic := f.task.body.Dynamic; dynamic != nil && s.block == f.task.body.Block {
		inField(eval.Iterator(dynamic), strings.Replace(c.name, s.stem, s.name, 1))
	}
	if selectors, _ := s.scope.Selectors(); len(selectors) == 1 && selectors[0].Expr == "each.key" {
		inField("each", c.name)
	}
	f.offerAt(s, nil, func(d *draft) { apply(d, d.carry(s, c)) })
}

// entryFor finds the gap for a new field in the value of an iterator.
func (f *finder) entryFor(s slot, iterator, field string) (eval.Place, bool) {
	element := &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: iterator}, hcl.TraverseAttr{Name: "value"}}}
	if value, _ := s.scope.Try(element); !isMapping(value) {
		return eval.Place{}, false
	}
	end := s.scope.Trace(element, addr.Path{}.Entry(field)).End
	missing := end.Kind == eval.MissingKey && len(end.Path) == 1 || end.Kind == eval.Data && end.Vacant && end.Name != "csvdecode"
	// An object that a for expression makes is the pattern of every entry.
	return end, missing && !end.Scope.InFor() && !end.Sensitive && f.outsideInput(end) == nil && f.mayChange(end)
}

// passArgument offers to pass an argument that a module call leaves out.
func (f *finder) passArgument(gap eval.Place, alter change) {
	if gap.Sensitive || slices.Contains(gap.Path, addr.Step{}) {
		return
	}
	s := f.callSlot(gap)
	fill := func(d *draft, node *tree) { alter(d, node.vacancy(gap.Path, gap)) }
	switch {
	case f.sole(s):
		f.offerAt(s, nil, func(d *draft) { fill(d, d.newArgument(s)) })
	case len(gap.Path) > 0 || f.task.op != Set:
		f.override(s, "any", fill)
	default:
		f.override(s, typeOf(f.task.value()), fill)
	}
}

// except offers an exception that sets a slot's value, or one key of it.
func (f *finder) except(s slot, path addr.Path, value cty.Value) {
	switch {
	case len(path) == 0:
		f.override(s, typeOf(value), setTo(value))
	case len(path) == 1 && path[0] != addr.Step{}:
		if current, _ := s.scope.Try(s.expr); !isMapping(current) && !current.IsNull() {
			return
		}
		if item, ok := s.item(keyText(path[0])); ok && f.sole(s) {
			f.override(item, typeOf(value), setTo(value))
		}
		valueType := "map(string)"
		if value.Type() != cty.String {
			valueType = "any"
		}
		f.layer(s, layer{
			prefix: "extra", empty: cty.EmptyObjectVal, valueType: valueType, join: "merge", variant: old,
			around: func(extra string) string { return "merge(" + old + ", " + extra + ")" },
		}, func(d *draft, node *tree) { node.at(path).set(value, d.references()) })
	}
}

// override offers an exception that replaces the whole of a slot's value.
func (f *finder) override(s slot, valueType string, alter change) {
	c := f.overrideCargo(s, valueType)
	f.offerCarried(s, c, func(d *draft, carried carrier) {
		alter(d, carried.node)
		d.pending(site{spanOf(s.block.Header), "override " + s.name + carried.read}, func(*tree) { d.write(s, carried.read) })
	})
}

func (f *finder) overrideCargo(s slot, valueType string) cargo {
	c := cargo{name: s.stem, valueType: valueType, fallback: old, replaces: true}
	_, c.conditional = s.expr.(*hclsyntax.ConditionalExpr)
	if value, ok := s.constant(); ok {
		c.constant = &value
	}
	if s.expr == nil {
		c.fallback = describe(s.fallback)
	} else if reference, ok := eval.Unwrap(s.expr).(*hclsyntax.ScopeTraversalExpr); ok && slices.Contains([]string{"var", "local"}, reference.Traversal.RootName()) {
		c.supplants = f.source(s.expr) + describe(f.task.value())
	}
	return c
}

func keepCargo(s slot) cargo {
	return cargo{name: "keep_" + s.stem, valueType: "bool", fallback: "true", constant: &cty.True}
}

// switchOff offers a flag that gives a slot the value nothing for this instance.
func (f *finder) switchOff(s slot, nothing string) {
	f.offerCarried(s, keepCargo(s), func(d *draft, carried carrier) {
		carried.node.set(cty.False, nil)
		d.pending(site{spanOf(s.where()), "keep " + carried.read}, func(*tree) {
			d.rewrite(s.expr, carried.read+" ? ("+old+") : "+nothing)
		})
	})
}

// write gives a slot a new expression, from a pattern that may hold old.
func (d *draft) write(s slot, pattern string) {
	if s.expr == nil {
		d.addArgument(s.block, s.name, pattern)
	} else {
		d.rewrite(s.expr, pattern)
	}
}

// layer is an exception that adds to a collection, or filters it.
type layer struct {
	prefix, valueType string
	// empty is the layer that changes nothing.
	empty cty.Value
	// join is the function that around calls; an existing call of it takes
	// the layer as one more argument. It is empty for a filter.
	join   string
	around func(layer string) string
	// variant tells apart layers of one prefix.
	variant string
}

func (f *finder) layer(s slot, l layer, alter change) {
	write := func(d *draft, text string) {
		if call, ok := s.expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == l.join && !call.ExpandFinal {
			d.editorAt(call).Append(call, text)
		} else if l.join != "" {
			d.rewrite(s.expr, l.around(text))
		} else {
			// A filter goes outermost: it may give a set, which concat refuses.
			d.later(func() { d.rewrite(s.expr, l.around(text)) })
		}
	}
	key := func(text string) site { return site{spanOf(s.expr.Range()), l.prefix + l.variant + text} }
	if f.sole(s) {
		f.offerAt(s, nil, func(d *draft) {
			alter(d, d.pending(key(""), func(node *tree) { write(d, compact(node, s.scope)) }))
		})
		return
	}
	c := cargo{name: l.prefix + "_" + s.stem, valueType: l.valueType, fallback: describe(l.empty), constant: &l.empty}
	f.offerCarried(s, c, func(d *draft, carried carrier) {
		alter(d, carried.node)
		d.pending(key(carried.read), func(*tree) { write(d, carried.read) })
	})
}

// compact prints a mapping with one short key on one line.
func compact(node *tree, scope *eval.Scope) string {
	text := node.text(scope)
	if lines := strings.Split(text, "\n"); len(lines) == 3 && node.fields != nil && !strings.Contains(text, `\n`) {
		return strings.Join(lines, " ")
	}
	return text
}
