package conformance

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

//go:embed testdata/kinds
var kindTemplates embed.FS

// author writes a scenario's configuration. It remembers each choice by name, so
// that a template gives the same answer every time it asks.
type author struct {
	*scenario
	dice
	number   int
	kind     kind
	source   source
	template *template.Template
	choices  map[string]any
	// members name the objects that the layout makes.
	members []string
	// uses counts the arguments that read each field.
	uses map[string]int
	err  error
}

// require settles choices beforehand: "labels" and "!labels" answer has, and "disks=one" answers pick.
func (a *author) require(needs string) {
	for need := range strings.SplitSeq(needs, ",") {
		if choice, options, isPick := strings.Cut(need, "="); isPick {
			a.choices["pick "+choice] = oneOf(a.dice, strings.Split(options, "|")...)
		} else {
			feature, lacks := strings.CutPrefix(need, "!")
			a.choices["has "+feature] = !lacks
		}
	}
}

func (a *author) has(feature string) bool { return a.choices["has "+feature] == true }

func remember[T any](a *author, name string, choose func() T) T {
	if _, chosen := a.choices[name]; !chosen {
		a.choices[name] = choose()
	}
	return a.choices[name].(T)
}

func (a *author) note(shape string) {
	if !slices.Contains(a.shape, shape) {
		a.shape = append(a.shape, shape)
	}
}

// add appends to the scenario's file whose name ends in suffix.
func (a *author) add(suffix, format string, args ...any) {
	name := a.id + suffix
	if a.files[name] != "" {
		a.files[name] += "\n"
	}
	a.files[name] += fmt.Sprintf(format, args...) + "\n"
}

// cidr is one of four ranges that are the scenario's own.
func (a *author) cidr(i int) string {
	return fmt.Sprintf("10.%d.%d.0/24", a.number/64, a.number%64*4+i)
}

func (a *author) write(l layout) error {
	const dir = "testdata/kinds/"
	file := a.kind.name + ".tmpl"
	a.template, a.err = template.New(file).Funcs(a.funcs(&place{})).ParseFS(kindTemplates, dir+file, dir+"parts.tmpl")
	if a.err != nil {
		return a.err
	}
	a.shape = []string{a.kind.name, l.name, a.source.name}
	a.declareSlot()
	if a.template.Lookup("shared") != nil {
		a.add(".tf", "%s", a.execute("shared", &place{}))
	}
	l.write(a)
	if a.situation == unappliedEdit {
		a.edits[a.id+"_planned.tf"] = fmt.Sprintf(plannedBlock, a.id)
	}
	crlf := a.chance(4) && a.situation != inEnvironment
	if crlf {
		a.note("CRLF")
	}
	for name, text := range a.files {
		if strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tfvars") {
			text = string(hclwrite.Format([]byte(strings.TrimSpace(text) + "\n")))
		}
		if crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		a.files[name] = text
	}
	return a.err
}

// place is where a layout puts a kind's blocks.
type place struct {
	// label starts the name of each block, and stem that of each object.
	label, stem string
	// repeat is a count or for_each argument, and index picks the same instance of another block.
	repeat, index string
	// value gives the expression for a field that should come to v.
	value func(field string, v any) string
}

// blocks renders the kind's template.
func (a *author) blocks(p *place) string { return a.execute(a.template.Name(), p) }

func (a *author) execute(name string, p *place) string {
	var text strings.Builder
	a.err = cmp.Or(a.err, a.template.Funcs(a.funcs(p)).ExecuteTemplate(&text, name, nil))
	return strings.TrimSpace(text.String())
}

func (a *author) funcs(p *place) template.FuncMap {
	return template.FuncMap{
		"id": func() string { return a.id }, "major": a.major, "cidr": a.cidr,
		"stem": func() string { return p.stem },
		"name": func() string { return interpolated(p.stem) },
		"resource": func(kind, label string) string {
			return strings.TrimSpace(fmt.Sprintf("resource \"google_compute_%s\" \"%s%s\" {\n%s", kind, p.label, label, p.repeat))
		},
		"ref": func(kind, label string) string {
			return fmt.Sprintf("google_compute_%s.%s%s%s", kind, p.label, label, p.index)
		},
		"all": func(kind, label string) string { return fmt.Sprintf("google_compute_%s.%s%s", kind, p.label, label) },
		"has": func(feature string, percent int) bool {
			return remember(a, "has "+feature, func() bool { return a.chance(percent) })
		},
		"pick": func(choice string, options ...string) string {
			return remember(a, "pick "+choice, func() string { return oneOf(a.dice, options...) })
		},
		"family": func() string {
			a.families = []string{a.id + "-base"}
			return a.families[0]
		},
		"value": func(field string, v any) string {
			a.uses[field]++
			if a.has("TF_VAR " + field) {
				v = a.fromEnvironment(field, v)
			}
			return p.value(field, v)
		},
		"slot": func(field string) string { return a.slot(p, field) },
		"stage": func() string {
			if a.situation == inEnvironment {
				return "${" + p.value("stage", expression("var.stage")) + "}"
			}
			return "prod"
		},
		"outer": func(field, format string) string { return p.value(field, expression(fmt.Sprintf(format, a.id))) },
		"composed": func(field string, common, own any) string {
			a.uses[field]++
			text := a.composed(p, field, common, own)
			if slot := a.slot(p, field); slot != "" {
				return fmt.Sprintf("merge(%s, { %s = %s })", text, slotKey, slot)
			}
			return text
		},
		"list": func(items ...any) []any { return items },
		"dict": func(pairs ...any) map[string]any {
			dict := map[string]any{}
			for pair := range slices.Chunk(pairs, 2) {
				dict[pair[0].(string)] = pair[1]
			}
			return dict
		},
	}
}

func (a *author) fromEnvironment(field string, v any) expression {
	return remember(a, "from the environment "+field, func() expression {
		name := a.id + "_" + field
		a.env["TF_VAR_"+name] = fmt.Sprint(v)
		return expression(a.variable(name, "string"))
	})
}

// interpolated quotes a template, unless it is a lone interpolation.
func interpolated(text string) string {
	if inner, ok := strings.CutPrefix(text, "${"); ok && strings.Index(inner, "}") == len(inner)-1 {
		return strings.TrimSuffix(inner, "}")
	}
	return `"` + text + `"`
}

// composed writes a list or a map whole, or as a common part and an own one.
func (a *author) composed(p *place, field string, common, own any) string {
	function, whole := "concat", any(nil)
	if entries, isMap := common.(map[string]any); isMap {
		merged := maps.Clone(entries)
		maps.Copy(merged, own.(map[string]any))
		function, whole = "merge", merged
	} else {
		whole = slices.Concat(common.([]any), own.([]any))
	}
	if !remember(a, "composed "+field, func() bool { return a.chance(40) }) {
		return p.value(field, whole)
	}
	a.note("composed " + field)
	return fmt.Sprintf("%s(%s, %s)", function, p.value("common_"+field, common), p.value(field, own))
}
