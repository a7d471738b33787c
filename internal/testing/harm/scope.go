package harm

import (
	"fmt"
	"slices"
	"strings"
)

// author writes one scenario's configuration.
type author struct {
	*scenario
	dice
	scopes []*scope
	serial int
	// stem starts most names, so that they look alike.
	stem      string
	usedNames map[string]bool
	// stateful counts the VM and disk blocks.
	stateful int
}

// scope is the root or one module.
type scope struct {
	*author
	file   string
	blocks []*block
	offers []*offer

	parent *scope
	// inputs are the arguments that each call of the module passes.
	inputs []string
	// shared marks a module with two instances, which cannot both hold one disk or address.
	shared bool
}

func (a *author) newScope(file string, parent *scope) *scope {
	s := &scope{author: a, file: file, parent: parent}
	a.scopes = append(a.scopes, s)
	return s
}

func (a *author) label(word string) string {
	a.serial++
	return fmt.Sprintf("%s_%s%d", a.id, word, a.serial)
}

// piece adds one or a few blocks to a scope.
type piece = option[func(*scope)]

func (s *scope) grow(count int, pieces []piece) {
	for range count {
		draw(s.dice, pieces).value(s)
	}
}

func (s *scope) text() string {
	var texts []string
	for _, b := range s.blocks {
		texts = append(texts, b.text())
	}
	return strings.Join(texts, "\n")
}

// block is a top-level block.
type block struct {
	kind      string
	labels    []string
	lines     []string
	lifecycle []string
	repetition
	// watched are the attributes that replace_triggered_by may name.
	watched []string
}

// repetition is a block's count or for_each.
type repetition struct {
	argument string
	// key is count.index or each.key, and keys are its values as indexes.
	key  string
	keys []string
}

var (
	once    = repetition{keys: []string{""}}
	counted = repetition{"count = 2", "count.index", []string{"[0]", "[1]"}}
	keyed   = repetition{`for_each = toset(["a", "b"])`, "each.key", []string{`["a"]`, `["b"]`}}
)

func (s *scope) repetition() repetition {
	if s.chance(15) {
		return oneOf(s.dice, counted, keyed)
	}
	return once
}

func newBlock(kind string, labels ...string) *block {
	return &block{kind: kind, labels: labels, repetition: once}
}

// start begins a resource or a data source. Others may refer to it after add.
func (s *scope) start(kind, blockType string) *block {
	b := newBlock(kind, blockType, s.label(blockType[strings.LastIndex(blockType, "_")+1:]))
	if strings.HasPrefix(blockType, "google_") {
		b.set("project = %q", s.project())
	}
	return b
}

func (s *scope) add(b *block) *block {
	s.blocks = append(s.blocks, b)
	return b
}

func (b *block) set(format string, args ...any) *block {
	b.lines = append(b.lines, fmt.Sprintf(format, args...))
	return b
}

func (b *block) address() string {
	if b.kind == "resource" {
		return strings.Join(b.labels, ".")
	}
	return b.kind + "." + strings.Join(b.labels, ".")
}

// sibling is the instance with the key of the block that refers to it.
func (b *block) sibling() string {
	if b.key == "" {
		return b.address()
	}
	return b.address() + "[" + b.key + "]"
}

func (b *block) text() string {
	head := b.kind
	for _, label := range b.labels {
		head += fmt.Sprintf(" %q", label)
	}
	lines := b.lines
	if b.argument != "" {
		lines = slices.Concat([]string{b.argument}, lines)
	}
	if len(b.lifecycle) > 0 {
		lines = slices.Concat(lines, []string{"lifecycle {"}, b.lifecycle, []string{"}"})
	}
	return strings.Join(slices.Concat([]string{head + " {"}, lines, []string{"}\n"}), "\n")
}

func (s *scope) earlier(kinds ...string) []*block {
	return slices.DeleteFunc(slices.Clone(s.blocks), func(b *block) bool { return !slices.Contains(kinds, b.kind) })
}

func (s *scope) maybeDependsOn(b *block, percent int) {
	if earlier := s.earlier("resource", "module"); len(earlier) > 0 && s.chance(percent) {
		b.set("depends_on = [%s]", oneOf(s.dice, earlier...).address())
	}
}

// finish gives a resource its meta-arguments and adds it. It may ignore one of the attributes.
func (s *scope) finish(b *block, ignorable ...string) {
	s.maybeDependsOn(b, 10)
	if earlier := s.earlier("resource"); len(earlier) > 0 && s.chance(13) {
		trigger := oneOf(s.dice, earlier...)
		reference := trigger.address()
		if s.chance(60) {
			reference += oneOf(s.dice, trigger.keys...) + "." + oneOf(s.dice, append(trigger.watched, "id")...)
		}
		b.lifecycle = append(b.lifecycle, "replace_triggered_by = ["+reference+"]")
	}
	if s.chance(4) {
		b.lifecycle = append(b.lifecycle, "create_before_destroy = true")
	}
	if len(ignorable) > 0 && s.chance(12) {
		b.lifecycle = append(b.lifecycle, "ignore_changes = ["+oneOf(s.dice, ignorable...)+"]")
	}
	s.add(b)
	s.edits = append(s.edits, option[edit]{"taint " + b.address(), 2, taint(b)})
}

// freshName is a name that no other object of the scenario has.
func (a *author) freshName() string {
	name := a.stem + oneOf(a.dice, "", "", "-1", "-2", "-01", "-old", "-data", "-data-1", "-new", "2", "-prod")
	if a.chance(25) {
		name = oneOf(a.dice, "ledger", "kestrel", "tmp", "x7", "archive", "bastion")
	}
	for a.usedNames[name] {
		name += oneOf(a.dice, "x", "0")
	}
	a.usedNames[name] = true
	return name
}

// name gives a block its name argument, and returns the expression.
func (s *scope) name(b *block) string {
	name := s.freshName()
	if s.parent != nil {
		name = "${var.name}-" + name
	}
	if b.key != "" {
		name += "-n${" + b.key + "}"
	}
	if token, ok := s.maybe(45, aToken); ok {
		name += "-t${" + token + "}"
	}
	b.set(`name = "%s"`, name)
	return `"` + name + `"`
}

// module adds a module that is called once, twice or with for_each, and offers what it holds as outputs.
func (s *scope) module() {
	dir := s.label("module")
	m := s.newScope(dir+"/main.tf", s)
	twice := !s.shared && s.chance(45)
	m.shared = twice || s.shared
	m.add(newBlock("variable", "name"))
	m.grow(oneOf(s.dice, 1, 1, 2), modulePieces)
	if s.parent == nil && s.chance(15) {
		m.module()
	} else if len(m.earlier("resource")) == 0 || s.chance(30) {
		oneOf(s.dice, m.vm, m.disk)()
	}
	calls := []*block{newBlock("module", s.label("call"))}
	if twice && s.chance(30) {
		calls[0].repetition = keyed
	} else if twice {
		calls = append(calls, newBlock("module", s.label("call")))
	}
	for _, call := range calls {
		name, source := "m"+strings.TrimPrefix(call.labels[0], s.id+"_call"), "./"+dir
		if s.parent != nil {
			name, source = "${var.name}"+name, "../"+dir
		}
		if call.key != "" {
			name += "${each.key}"
		}
		call.set("source = %q", source).set(`name = "%s"`, name)
		call.lines = append(call.lines, m.inputs...)
		s.maybeDependsOn(call, 45)
		s.add(call)
		for _, inner := range m.offers {
			if !inner.taken && (!m.shared || !strings.HasPrefix(inner.zone, shuffled)) {
				s.offers = append(s.offers, m.export(inner, call))
			}
		}
	}
}

func (s *scope) export(inner *offer, call *block) *offer {
	outer, key := *inner, oneOf(s.dice, call.keys...)
	outer.spell = func() string {
		output := s.add(newBlock("output", s.label("out")).set("value = %s", inner.spell()))
		return call.address() + key + "." + output.labels[0]
	}
	return &outer
}
