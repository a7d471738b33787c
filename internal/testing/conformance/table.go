package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// table is what a for_each iterates over: one entry for each object.
type table struct {
	*author
	form    string
	columns map[string]any
	// optional are the columns that no entry sets.
	optional map[string]any
}

var (
	localTables = []string{"local map", "local list"}
	typedTables = []string{"tfvars map", "tfvars list"}
	fileTables  = []string{"YAML map", "JSON map", "CSV list"}
)

func newTable(a *author, forms []string) *table {
	form := oneOf(a.dice, forms...)
	a.note(form)
	return &table{author: a, form: form, columns: map[string]any{}, optional: map[string]any{}}
}

func (t *table) isList() bool { return strings.HasSuffix(t.form, " list") }

func (t *table) isTyped() bool { return strings.HasPrefix(t.form, "tfvars") }

func (t *table) stem() string {
	if t.isList() {
		return "${each.value.name}"
	}
	return t.id + "-${each.key}"
}

func (t *table) expression() string {
	name := "local." + t.id + "_table"
	if t.isTyped() {
		name = "var." + t.id + "_table"
	}
	if t.isList() {
		return fmt.Sprintf("{ for entry in %s : entry.name => entry }", name)
	}
	return name
}

func (t *table) value(field string, v any) string {
	return remember(t.author, "column "+field, func() string {
		_, isOuter := v.(expression)
		switch isScalar := !strings.Contains(typeOf(v), "(") && !strings.Contains(toJSON(v), `\`); {
		case isOuter || t.chance(25) || (t.form == "CSV list" && !isScalar):
			return t.shared(field, v)
		case t.chance(70):
			t.columns[field] = v
		case t.isTyped():
			t.optional[field] = v
		default:
			return fmt.Sprintf(oneOf(t.dice, `lookup(each.value, "%s", %s)`, `try(each.value.%s, %s)`), field, literal(v))
		}
		return "each.value." + field
	})
}

func (t *table) write() {
	if !t.isList() {
		t.columns["note"] = "managed"
	}
	byKey, rows := map[string]any{}, []any{}
	for _, key := range []string{"a", "b"} {
		row := maps.Clone(t.columns)
		row["name"] = t.id + "-" + key
		byKey[key], rows = t.columns, append(rows, row)
	}
	name, entries, constraint := t.id+"_table", any(byKey), "map"
	if t.isList() {
		t.columns["name"], entries, constraint = "", rows, "list"
	}
	switch format, _, _ := strings.Cut(t.form, " "); format {
	case "local":
		t.local(name, entries)
	case "tfvars":
		t.variable(name, fmt.Sprintf("%s(object({\n%s}))", constraint, t.attributes()))
		t.assign(name, entries)
	case "YAML":
		t.decoded("yaml", toYAML(byKey, ""))
	case "JSON":
		t.decoded("json", indentedJSON(byKey, "  ")+"\n")
	case "CSV":
		t.decoded("csv", toCSV(slices.Sorted(maps.Keys(t.columns)), rows))
	}
}

func (t *table) attributes() string {
	var text string
	for _, column := range slices.Sorted(maps.Keys(t.columns)) {
		text += fmt.Sprintf("%s = %s\n", column, typeOf(t.columns[column]))
	}
	for _, column := range slices.Sorted(maps.Keys(t.optional)) {
		text += fmt.Sprintf("%s = optional(%s, %s)\n", column, typeOf(t.optional[column]), literal(t.optional[column]))
	}
	return text
}

func (t *table) decoded(format, text string) {
	t.files[t.id+"."+format] = text
	t.local(t.id+"_table", expression(fmt.Sprintf(`%sdecode(file("${path.module}/%s.%[1]s"))`, format, t.id)))
}

func toCSV(columns []string, rows []any) string {
	text := strings.Join(columns, ",") + "\n"
	for _, row := range rows {
		var cells []string
		for _, column := range columns {
			cells = append(cells, fmt.Sprint(row.(map[string]any)[column]))
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return text
}
