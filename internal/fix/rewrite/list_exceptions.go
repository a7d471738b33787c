package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/eval"
)

// ownSlot is the slot of a task's argument in the resource's own block.
func (t *task) ownSlot() slot {
	return slot{
		scope: t.body.Scope, owner: t.goal.instance.Body().Block, block: t.body.Block,
		name: t.name, expr: t.body.Block.Expr(t.name), fallback: null, stem: t.stem(),
	}
}

func (l *lister) callSlot(argument eval.Place) slot {
	l.found.inputs[argument.Call] = cmp.Or(l.found.inputs[argument.Call], argument.Name)
	s := slot{
		scope: argument.Scope, owner: argument.Call, block: argument.Call,
		name: argument.Name, expr: argument.Expr, fallback: null, stem: argument.Name, via: &argument,
	}
	if argument.Fallback != nil && argument.FallbackDepth == len(argument.Path) {
		s.fallback = *argument.Fallback
	}
	return s
}

// offerAtSlot adds a candidate that edits a slot, if its file allows. entry is
// the new field that holds the value, if one does.
func (l *lister) offerAtSlot(s slot, entry *eval.Place, e edit) {
	if _, ok := s.scope.Selectors(); !ok || !l.mayEdit(s.scope.Node(), s.file()) {
		return
	}
	c := candidate{strategy: exceptInBlock, edits: []edit{e}, trace: l.found.trace}
	c.trace.exception = l.files.line(s.where())
	if s.via != nil {
		c.strategy, c.sites = exceptAtCall, []site{siteOf(*s.via)}
	}
	if s.via != nil && s.expr == nil {
		c.strategy, c.trace = fillGap, l.traceTo(*s.via)
	}
	if entry != nil {
		c.sites, c.trace = append(c.sites, siteOf(*entry)), l.traceTo(*entry)
	}
	l.offer(c)
}

// offerException offers an exception with its override at each site that it
// could have: a new field of the element that the block is made from, and
// failing that a table or an input.
func (l *lister) offerException(s slot, o override, use overrideUse) {
	inField := func(iterator, field string) {
		if entry, ok := l.entryFor(s, iterator, field); ok && !s.noEntry {
			l.offerAtSlot(s, &entry, addException{slot: s, override: o, use: use, entry: &entry, field: iterator + ".value." + field})
		}
	}
	if dynamic := l.task.body.Dynamic; dynamic != nil && s.block == l.task.body.Block {
		inField(eval.Iterator(dynamic), strings.Replace(o.name, s.stem, s.name, 1))
	}
	if selectors, _ := s.scope.Selectors(); len(selectors) == 1 && selectors[0].Expr == "each.key" {
		inField("each", o.name)
	}
	l.offerAtSlot(s, nil, addException{slot: s, override: o, use: use})
}

// entryFor finds the gap for a new field in the value of an iterator.
func (l *lister) entryFor(s slot, iterator, field string) (eval.Place, bool) {
	element := &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: iterator}, hcl.TraverseAttr{Name: "value"}}}
	if value, _ := s.scope.Try(element); !isMapping(value) {
		return eval.Place{}, false
	}
	end := s.scope.Trace(element, addr.Path{}.Entry(field)).End
	missing := end.Kind == eval.MissingKey && len(end.Path) == 1 || end.Kind == eval.Data && end.Vacant && end.Name != "csvdecode"
	// An object that a for expression makes is the pattern of every entry.
	return end, missing && !end.Scope.InFor() && !end.Sensitive && l.files.outsideInput(end) == nil && l.mayChange(end)
}

// passArgument offers to pass an argument that a module call leaves out.
func (l *lister) passArgument(gap eval.Place, alter valueChange) {
	if gap.Sensitive || slices.Contains(gap.Path, addr.Step{}) {
		return
	}
	s := l.callSlot(gap)
	alter.gap = &gap
	if !l.policy.isSole(s) && l.task.agreesInCall && l.policy.private(s.scope.Node(), s.file()) {
		l.offerAtSlot(s, nil, addArgument{s, alter})
	}
	switch {
	case l.policy.isSole(s):
		l.offerAtSlot(s, nil, addArgument{s, alter})
	case len(gap.Path) > 0 || l.task.op != Set:
		l.offerOverride(s, "any", alter)
	default:
		l.offerOverride(s, typeOf(l.task.value()), alter)
	}
}

// except offers an exception that sets a slot's value, or one key of it.
func (l *lister) except(s slot, path addr.Path, value cty.Value) {
	switch {
	case len(path) == 0:
		l.offerOverride(s, typeOf(value), setTo(value))
	case len(path) == 1 && path[0] != addr.Step{}:
		if current, _ := s.scope.Try(s.expr); !isMapping(current) && !current.IsNull() {
			return
		}
		if item, ok := s.item(keyText(path[0])); ok && l.policy.isSole(s) {
			l.offerOverride(item, typeOf(value), setTo(value))
		}
		valueType := "map(string)"
		if value.Type() != cty.String {
			valueType = "any"
		}
		l.offerLayer(s, layer{
			prefix: "extra", empty: cty.EmptyObjectVal, valueType: valueType, join: "merge", variant: old,
			before: "merge(" + old + ", ", after: ")",
		}, setBelow(path, value))
	}
}

// offerOverride offers an exception that replaces the whole of a slot's value.
func (l *lister) offerOverride(s slot, valueType string, alter valueChange) {
	o := l.replacingOverride(s, valueType, l.task.value())
	if l.policy.isSole(s) && s.expr != nil {
		l.offerAtSlot(s, nil, pinValue{s, o, alter})
	} else {
		l.offerException(s, o, replaceValue{alter})
	}
}

// replacingOverride describes an override that stands in for the whole of a slot's value.
func (l *lister) replacingOverride(s slot, valueType string, wanted cty.Value) override {
	o := override{name: s.stem, valueType: valueType, fallback: old, replaces: true}
	_, o.conditional = s.expr.(*hclsyntax.ConditionalExpr)
	if value, ok := s.constant(); ok {
		o.constant = &value
	}
	if s.expr == nil {
		o.fallback = describe(s.fallback)
		return o
	}
	reference, ok := eval.Unwrap(s.expr).(*hclsyntax.ScopeTraversalExpr)
	if ok && slices.Contains([]string{"var", "local"}, reference.Traversal.RootName()) {
		o.supplants = l.files.source(s.expr) + describe(wanted)
	}
	return o
}

func keepOverride(s slot) override {
	return override{name: "keep_" + s.stem, valueType: "bool", fallback: "true", constant: &cty.True}
}

// switchOff offers a flag that gives a slot the value nothing for this instance.
func (l *lister) switchOff(s slot, nothing string) {
	l.offerException(s, keepOverride(s), switchValue{nothing})
}

// offerLayer offers an exception that adds to a slot's collection, or filters it.
func (l *lister) offerLayer(s slot, added layer, alter valueChange) {
	if l.policy.isSole(s) {
		l.offerAtSlot(s, nil, inlineLayer{s, added, alter})
		return
	}
	o := override{name: added.prefix + "_" + s.stem, valueType: added.valueType, fallback: describe(added.empty), constant: &added.empty}
	l.offerException(s, o, addLayer{added, alter})
}
