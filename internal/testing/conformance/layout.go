package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// layout is a way to arrange a kind's blocks.
type layout struct {
	name  string
	write func(*author)
}

var layouts = []layout{
	{"single block", func(a *author) { a.separateBlocks("a") }},
	{"two blocks", func(a *author) { a.separateBlocks("a", "b") }},
	{"count", func(a *author) { a.inRoot(a.counted()) }},
	{"for_each over names", func(a *author) { a.inRoot(a.named()) }},
	{"for_each over a local", func(a *author) { a.inRoot(a.tabled(localTables)) }},
	{"for_each over tfvars", func(a *author) { a.inRoot(a.tabled(typedTables)) }},
	{"for_each over a data file", func(a *author) { a.inRoot(a.tabled(fileTables)) }},
	{"module called twice", func(a *author) { a.calledTwice(a.localModule("vm", a.blocks)) }},
	{"module with for_each", func(a *author) { a.calledForEach(a.localModule("vm", a.blocks)) }},
	{"count in a module", (*author).countInModule},
	{"nested modules", (*author).nestedModules},
	{"downloaded module", (*author).downloadedModule},
}

func (a *author) separateBlocks(keys ...string) {
	for _, key := range keys {
		a.members = append(a.members, a.id+"-"+key)
		a.add(".tf", "%s", a.blocks(&place{label: a.id + "_" + key + "_", stem: a.id + "-" + key, value: a.shared}))
	}
}

// repetition is a place with count or for_each. done writes what it iterates over.
type repetition struct {
	place
	done func()
}

func (a *author) inRoot(r repetition) {
	r.label = a.id + "_"
	text := a.blocks(&r.place)
	r.done()
	a.add(".tf", "%s", text)
}

func (a *author) counted() repetition {
	a.members = []string{a.id + "-0", a.id + "-1", a.id + "-2"}
	spread := a.chance(50)
	value := func(field string, v any) string {
		if field == "zone" && spread {
			return fmt.Sprintf("element(%s, count.index)", a.shared("zones", []any{"us-central1-a", "us-central1-b"}))
		}
		return a.shared(field, v)
	}
	return repetition{place{stem: a.id + "-${count.index}", repeat: "count = 3", index: "[count.index]", value: value}, func() {}}
}

func (a *author) named() repetition {
	a.members = []string{a.id + "-a", a.id + "-b"}
	repeat := fmt.Sprintf("for_each = toset(%s)", a.shared("names", []any{"a", "b"}))
	return repetition{place{stem: a.id + "-${each.key}", repeat: repeat, index: "[each.key]", value: a.shared}, func() {}}
}

func (a *author) tabled(forms []string) repetition {
	a.members = []string{a.id + "-a", a.id + "-b"}
	t := newTable(a, forms)
	return repetition{place{stem: t.stem(), repeat: "for_each = " + t.expression(), index: "[each.key]", value: t.value}, t.write}
}

// module is a child module and the values that its callers must pass.
type module struct {
	source string
	inputs map[string]any
	text   string
}

// newModule writes the blocks that body gives. Each field is an input, an input
// left at its default, or a constant; hidden is the chance of the last.
func (a *author) newModule(name string, hidden int, body func(*place) string) *module {
	m := &module{inputs: map[string]any{}}
	variables := "variable \"name\" {\ntype = string\n}\n\n"
	value := func(field string, v any) string {
		return remember(a, name+" input "+field, func() string {
			_, isOuter := v.(expression)
			switch {
			case !isOuter && a.chance(hidden):
				return literal(v)
			case !isOuter && a.chance(35):
				variables += fmt.Sprintf("variable %q {\ntype = %s\ndefault = %s\n}\n\n", field, typeOf(v), literal(v))
			default:
				variables += fmt.Sprintf("variable %q {\ntype = %s\n}\n\n", field, typeOf(v))
				m.inputs[field] = v
			}
			return "var." + field
		})
	}
	blocks := body(&place{stem: "${var.name}", value: value})
	m.text = variables + blocks + "\n"
	return m
}

func (a *author) localModule(name string, body func(*place) string) *module {
	m := a.newModule(name, 25, body)
	m.source = fmt.Sprintf("./modules/%s-%s", a.id, name)
	a.files[m.source[2:]+"/main.tf"] = m.text
	return m
}

func (m *module) call(label string, p *place) string {
	lines := []string{fmt.Sprintf("module %q {\nsource = %q", label, m.source), p.repeat, "name = " + interpolated(p.stem)}
	for _, input := range slices.Sorted(maps.Keys(m.inputs)) {
		lines = append(lines, input+" = "+p.value(input, m.inputs[input]))
	}
	return strings.Join(lines, "\n") + "\n}"
}

func (a *author) calledTwice(m *module) {
	for _, key := range []string{"a", "b"} {
		a.members = append(a.members, a.id+"-"+key)
		a.add(".tf", "%s", m.call(a.id+"_"+key, &place{stem: a.id + "-" + key, value: a.shared}))
	}
}

func (a *author) calledForEach(m *module) {
	r := a.tabled(slices.Concat(localTables, typedTables, fileTables))
	text := m.call(a.id, &r.place)
	r.done()
	a.add(".tf", "%s", text)
}

func (a *author) countInModule() {
	m := a.localModule("pool", func(p *place) string {
		p.stem, p.repeat, p.index = "${var.name}-${count.index}", "count = "+p.value("replicas", 2), "[count.index]"
		return a.blocks(p)
	})
	a.members = []string{a.id + "-0", a.id + "-1"}
	a.add(".tf", "%s", m.call(a.id, &place{stem: a.id, value: a.shared}))
}

func (a *author) nestedModules() {
	inner := a.localModule("vm", a.blocks)
	inner.source = "../" + a.id + "-vm"
	a.calledTwice(a.localModule("service", func(p *place) string { return inner.call("inner", p) }))
}

func (a *author) downloadedModule() {
	m := a.newModule("vm", 0, a.blocks)
	m.source, a.packages[a.id] = packageServer+"/"+a.id+".zip", map[string]string{"main.tf": m.text}
	a.calledTwice(m)
}
