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
	name  string
	write func(a *author, name string, v any) string
}

const sensitiveSource = "beside a sensitive variable"

var sources = []source{
	{"literal", func(_ *author, _ string, v any) string { return literal(v) }},
	{"local", (*author).local},
	{"variable default", func(a *author, name string, v any) string {
		a.add(".tf", "variable %q {\ntype = %s\ndefault = %s\n}", name, typeOf(v), literal(v))
		return "var." + name
	}},
	{"tfvars", (*author).assigned},
	{"JSON tfvars", func(a *author, name string, v any) string {
		a.files[name+".auto.tfvars.json"] = indentedJSON(map[string]any{name: v}, "  ") + "\n"
		return a.variable(name, typeOf(v))
	}},
	{"conditional", func(a *author, name string, v any) string {
		return fmt.Sprintf("(%s == \"prod\" ? %s : null)", a.environment(), literal(v))
	}},
	{"lookup table", func(a *author, name string, v any) string {
		return a.local(name, map[string]any{"prod": v, "test": v}) + "[" + a.environment() + "]"
	}},
	{"template", func(a *author, name string, v any) string {
		text, _ := v.(string)
		cut := strings.LastIndex(text, "-")
		if cut < 0 || strings.Contains(text, "\n") {
			return literal(v)
		}
		return fmt.Sprintf(`"${%s}%s"`, a.local(name, text[:cut]), text[cut:])
	}},
	{"YAML settings", func(a *author, name string, v any) string {
		a.files[name+".yaml"] = "# Settings\n" + toYAML(map[string]any{"value": v}, "")
		return a.local(name, expression(fmt.Sprintf(`yamldecode(file("${path.module}/%s.yaml"))`, name))) + ".value"
	}},
	{"override file", func(a *author, name string, v any) string {
		a.add("_override.tf", "locals {\n%s = %s\n}", name, literal(v))
		return a.local(name, v)
	}},
	{".tf.json", func(a *author, name string, v any) string {
		a.files[name+".tf.json"] = indentedJSON(map[string]any{"locals": map[string]any{name: v}}, "  ") + "\n"
		return "local." + name
	}},
	{"merge", (*author).merged},
	{"concat", (*author).concatenated},
	{"format", (*author).formatted},
	// The variable itself goes into the kind's slot.
	{sensitiveSource, (*author).assigned},
}

// shared writes a field in the scenario's source, once for all who read it.
func (a *author) shared(field string, v any) string {
	if outer, ok := v.(expression); ok {
		return string(outer)
	}
	return remember(a, "shared "+field, func() string {
		if a.source.name != sensitiveSource {
			a.strata[bySource] = a.source.name
		}
		return a.source.write(a, a.id+"_"+field, v)
	})
}

// merged writes a map in two parts, and any other value as a setting with a default.
func (a *author) merged(name string, v any) string {
	entries, isMap := v.(map[string]any)
	if !isMap {
		defaults, own := map[string]any{"value": v}, oneOf(a.dice, map[string]any{"value": v}, map[string]any{"tier": "gold"})
		return a.local(name, expression(fmt.Sprintf("merge(%s, %s)", a.local(name+"_defaults", defaults), literal(own)))) + ".value"
	}
	common, key := maps.Clone(entries), keyOf(a.dice, entries)
	delete(common, key)
	return fmt.Sprintf("merge(%s, %s)", a.local(name, common), literal(map[string]any{key: entries[key]}))
}

// concatenated writes a list in two parts, and any other value behind a list of overrides.
func (a *author) concatenated(name string, v any) string {
	if items, isList := v.([]any); isList {
		return fmt.Sprintf("concat(%s, %s)", a.local(name, items[:1]), literal(items[1:]))
	}
	all := fmt.Sprintf("concat(%s, [%s])", a.local(name+"_overrides", []any{}), literal(v))
	if _, isMap := v.(map[string]any); isMap {
		return "merge(" + all + "...)"
	}
	return "element(" + all + ", 0)"
}

// formatted builds each string of a value with format. A number or a bool is a local.
func (a *author) formatted(name string, v any) string {
	switch v := v.(type) {
	case string:
		cut := max(strings.LastIndexAny(v, "-/:"), 0)
		if cut == 0 {
			cut = len(v) / 2
		}
		return fmt.Sprintf("format(%s, %s)", literal("%s"+v[cut:]), a.local(name, v[:cut]))
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = expression(a.formatted(fmt.Sprintf("%s_%d", name, i), item))
		}
		return literal(items)
	case map[string]any:
		entries := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries[key] = expression(a.formatted(name+"_"+key, v[key]))
		}
		return literal(entries)
	}
	return a.local(name, v)
}

func (a *author) assigned(name string, v any) string {
	a.assign(name, v)
	return a.variable(name, typeOf(v))
}

// assign sets a variable in a file of the scenario's, or in that of each environment.
func (a *author) assign(name string, v any) {
	suffix := ".auto.tfvars"
	if a.situation == inEnvironment && remember(a, "own variable files", func() bool { return a.chance(70) }) {
		suffix = perEnvironment
	}
	a.add(suffix, "%s = %s", name, literal(v))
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
