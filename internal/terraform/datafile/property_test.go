package datafile

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"pgregory.net/rapid"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/funcs"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

func upTo(t *rapid.T, n int) int { return rapid.IntRange(0, n).Draw(t, "n") }

func hostileText(t *rapid.T) (text string) {
	for range upTo(t, 4) {
		text += pick(t, "a", "\n", " ", "yes", "1e3", "null", "0x1", "2020-01-01", "<<", ":", "#", "- ", ",", "'", `"`, `\`, "\t", "é", "\x00", "\u0085", "\ufeff", "&", "*", "]", "---", "😀")
	}
	return text
}

func someValue(t *rapid.T, depth int) cty.Value {
	switch upTo(t, depth+1) {
	case 0:
		return cty.StringVal(hostileText(t))
	case 1:
		return pick(t, cty.True, cty.NumberIntVal(-3), cty.MustParseNumberVal("0.1"), null, cty.EmptyObjectVal)
	case 2:
		return cty.ObjectVal(map[string]cty.Value{hostileText(t): someValue(t, depth-1), "k0": someValue(t, 0)})
	default:
		return cty.TupleVal([]cty.Value{someValue(t, depth-1), someValue(t, 0)}[:upTo(t, 2)])
	}
}

func someFlow(t *rapid.T, scalars []string, breaks string, depth int) string {
	brackets := pick(t, "", "[]", "{}")
	if depth == 0 || brackets == "" {
		return pick(t, scalars...)
	}
	var items []string
	for i := range upTo(t, 3) {
		key := ""
		if brackets == "{}" {
			key = fmt.Sprintf(pick(t, `"k%d": `, `"k%d":`), i)
		}
		items = append(items, pick(t, "", " ", breaks)+key+someFlow(t, scalars, breaks, depth-1))
	}
	return brackets[:1] + strings.Join(items, ",") + pick(t, "", " ", breaks) + brackets[1:]
}

// someBlock writes a YAML collection; its first line is not yet indented.
func someBlock(t *rapid.T, margin string, isList bool, depth int) (text string) {
	deeper := margin + "  "
	for i := range upTo(t, 2) + 1 {
		if i > 0 {
			text += pick(t, "", "\n", margin+"# kept\n") + margin
		}
		if isList {
			text += "-"
		} else {
			text += fmt.Sprintf(pick(t, "k%d:", "'k%d' :"), i)
		}
		switch choice := upTo(t, 2+2*min(depth, 1)); {
		case choice == 0:
			text += pick(t, " x", " é y", "", " ~", " 'a''#'", ` "\"x"`, " &a 1", " !!str 1", " a\n"+deeper+"b", "\n"+deeper+"x") + pick(t, "\n", " # c\n")
		case choice == 1:
			text += pick(t, " |", " >", " |-", " |+", " | # c") + "\n" + deeper + "x\n" + pick(t, "", "\n", deeper+" # y\n")
		case choice == 2:
			text += " " + someFlow(t, []string{"x", "1", "'é'"}, " # c\n"+deeper, 2) + "\n"
		case choice == 3:
			text += pick(t, "\n", " # c\n", " &b\n") + deeper + someBlock(t, deeper, pick(t, false, true), depth-1)
		case isList:
			text += " " + someBlock(t, deeper, pick(t, false, true), depth-1)
		default:
			text += "\n" + margin + someBlock(t, margin, true, depth-1)
		}
	}
	return text
}

// mutate makes random changes below path, and returns what they should give.
func mutate(t *rapid.T, e *Editor, path addr.Path, old cty.Value) cty.Value {
	check := func(err error) { must(0, err)(t) }
	if len(path) > 0 && upTo(t, 3) == 3 {
		value := someValue(t, 2)
		check(e.Set(path, value))
		return value
	}
	if !old.Type().IsObjectType() && !old.Type().IsTupleType() {
		return old
	}
	attributes := map[string]cty.Value{}
	var elements []cty.Value
	index := 0
	for key, value := range old.Elements() {
		child := path.Index(index)
		if index++; key.Type() == cty.String {
			child = path.Entry(key.AsString())
		}
		switch {
		case upTo(t, 3) == 3:
			check(e.Remove(child))
		case key.Type() == cty.String:
			attributes[key.AsString()] = mutate(t, e, child, value)
		default:
			elements = append(elements, mutate(t, e, child, value))
		}
	}
	if pick(t, false, true) {
		key, value := hostileText(t), someValue(t, 2)
		attributes[key], elements = value, append(elements, value)
		if old.Type().IsObjectType() {
			check(e.Set(path.Entry(key), value))
		} else {
			check(e.Append(path, value))
		}
	}
	if old.Type().IsObjectType() {
		return cty.ObjectVal(attributes)
	}
	return cty.TupleVal(elements)
}

func checkEdits(t *rapid.T, format Format, src string, decode func(string) (cty.Value, error)) {
	eol := pick(t, "\n", "\r\n")
	src = strings.ReplaceAll(src, "\n", eol)
	t.Logf("from:\n%s", src)
	editor := must(Parse(format, []byte(src)))(t).Edit()
	want := mutate(t, editor, nil, must(decode(src))(t))
	got := string(must(editor.Bytes())(t))
	if !must(decode(got))(t).RawEquals(want) || strings.Count(got, "\n") != strings.Count(got, eol) {
		t.Fatalf("want %#v, got:\n%s", want, got)
	}
}

func TestYAMLDecodesAsIntended(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkEdits(t, YAML, pick(t, "", "---\n", "# c\n")+someBlock(t, "", pick(t, false, true), 2), funcs.DecodeYAML)
	})
}

func TestJSONDecodesAsIntended(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkEdits(t, JSON, someFlow(t, []string{`"é,\""`, "1e3", "null"}, "\n  ", 3)+"\n", funcs.DecodeJSON)
	})
}

func TestCSVDecodesAsIntended(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := func() string { return pick(t, "x", "", " é", `""`, "\"a\n\"\"b\"") }
		src := "a,b\n" + cell() + "," + cell() + pick(t, "\n", "\r\n\n") + cell() + "," + cell() + pick(t, "", "\n")
		rows := must(stdlib.CSVDecode(cty.StringVal(src)))(t).AsValueSlice()
		row, column, text := upTo(t, 1), pick(t, "a", "b"), cty.StringVal(hostileText(t))
		cells := rows[row].AsValueMap()
		cells[column] = text
		rows[row] = cty.ObjectVal(cells)

		editor := must(Parse(CSV, []byte(src)))(t).Edit()
		must(0, editor.Set(addr.Path{}.Index(row).Attr(column), text))(t)
		got := string(must(editor.Bytes())(t))
		if !must(stdlib.CSVDecode(cty.StringVal(got)))(t).RawEquals(cty.ListVal(rows)) {
			t.Fatalf("want %#v, got %q", rows, got)
		}
	})
}
