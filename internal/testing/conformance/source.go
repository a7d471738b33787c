package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// expression is a value that refers to a resource of the root.
type expression string

// literal writes a string, number, bool, list or map as HCL.
func literal(v any) string {
	var items []string
	switch v := v.(type) {
	case expression:
		return string(v)
	case []any:
		for _, item := range v {
			items = append(items, literal(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, key+" = "+literal(v[key]))
		}
		if line := "{ " + strings.Join(items, ", ") + " }"; len(items) < 2 && !strings.Contains(line, "\n") {
			return line
		}
		return "{\n" + strings.Join(items, "\n") + "\n}"
	}
	return toJSON(v)
}

// typeOf is the type constraint that a person would give v.
func typeOf(v any) string {
	switch v := v.(type) {
	case int, float64:
		return "number"
	case bool:
		return "bool"
	case []any:
		return "list(" + typeOf(v[0]) + ")"
	case map[string]any:
		var attributes []string
		types := map[string]bool{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			attributes, types[typeOf(v[key])] = append(attributes, key+" = "+typeOf(v[key])), true
		}
		if len(types) == 1 && types["string"] {
			return "map(string)"
		}
		return "object({ " + strings.Join(attributes, ", ") + " })"
	}
	return "string"
}

func toJSON(v any) string { return indentedJSON(v, "") }

func indentedJSON(v any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		panic(err) // Only plain data is passed.
	}
	return strings.TrimSpace(text.String())
}

// toYAML writes maps in block style and all else in flow style.
func toYAML(entries map[string]any, indent string) string {
	var text string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if inner, isMap := entries[key].(map[string]any); isMap {
			text += indent + key + ":\n" + toYAML(inner, indent+"  ")
		} else {
			text += indent + key + ": " + toJSON(entries[key]) + "\n"
		}
	}
	return text
}

// source is a place in the root for a value. write returns the expression that reads it.
type source struct {
	name   string
	weight int
	write  func(a *author, name string, v any) string
}

func (s source) odds() int { return s.weight }

var sources = []source{
	{"literal", 160, func(_ *author, _ string, v any) string { return literal(v) }},
	{"local", 60, (*author).local},
	{"variable default", 50, func(a *author, name string, v any) string {
		a.add(".tf", "variable %q {\ntype = %s\ndefault = %s\n}", name, typeOf(v), literal(v))
		return "var." + name
	}},
	{"tfvars", 50, func(a *author, name string, v any) string {
		a.add(".auto.tfvars", "%s = %s", name, literal(v))
		return a.variable(name, typeOf(v))
	}},
	{"JSON tfvars", 10, func(a *author, name string, v any) string {
		a.files[name+".auto.tfvars.json"] = indentedJSON(map[string]any{name: v}, "  ") + "\n"
		return a.variable(name, typeOf(v))
	}},
	{"conditional", 12, func(a *author, name string, v any) string {
		return fmt.Sprintf("(%s == \"prod\" ? %s : null)", a.environment(), literal(v))
	}},
	{"lookup table", 12, func(a *author, name string, v any) string {
		return a.local(name, map[string]any{"prod": v, "test": v}) + "[" + a.environment() + "]"
	}},
	{"template", 12, func(a *author, name string, v any) string {
		text, _ := v.(string)
		cut := strings.LastIndex(text, "-")
		if cut < 0 || strings.Contains(text, "\n") {
			return literal(v)
		}
		return fmt.Sprintf(`"${%s}%s"`, a.local(name, text[:cut]), text[cut:])
	}},
	{"YAML settings", 16, func(a *author, name string, v any) string {
		a.files[name+".yaml"] = "# Settings\n" + toYAML(map[string]any{"value": v}, "")
		return a.local(name, expression(fmt.Sprintf(`yamldecode(file("${path.module}/%s.yaml"))`, name))) + ".value"
	}},
	{"override file", 8, func(a *author, name string, v any) string {
		a.add("_override.tf", "locals {\n%s = %s\n}", name, literal(v))
		return a.local(name, v)
	}},
	{".tf.json", 8, func(a *author, name string, v any) string {
		a.files[name+".tf.json"] = indentedJSON(map[string]any{"locals": map[string]any{name: v}}, "  ") + "\n"
		return "local." + name
	}},
	{"TF_VAR", 1, func(a *author, name string, v any) string {
		text, isString := v.(string)
		if !isString {
			text = toJSON(v)
		}
		a.env["TF_VAR_"+name] = text
		return a.variable(name, typeOf(v))
	}},
}

// shared gives a field one source, for all who read it.
func (a *author) shared(field string, v any) string {
	if outer, ok := v.(expression); ok {
		return string(outer)
	}
	return remember(a, "shared "+field, func() string {
		s := draw(a.dice, sources)
		a.note(s.name)
		return s.write(a, a.id+"_"+field, v)
	})
}

func (a *author) local(name string, v any) string {
	a.add(".tf", "locals {\n%s = %s\n}", name, literal(v))
	return "local." + name
}

func (a *author) variable(name, constraint string) string {
	a.add(".tf", "variable %q {\ntype = %s\n}", name, constraint)
	return "var." + name
}

func (a *author) environment() string {
	return remember(a, "environment", func() string {
		a.add(".tf", "variable \"%s_env\" {\ndefault = \"prod\"\n}", a.id)
		return "var." + a.id + "_env"
	})
}
