package hclgen_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"gcedrift/hclgen"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

func upTo(t *rapid.T, n int) int { return rapid.IntRange(0, n).Draw(t, "n") }

func hostileText(t *rapid.T) string {
	var text string
	for range upTo(t, 8) {
		text += pick(t, "\n", "$", "%", "{", "${", "%{", "}", "~", "a", " ", "\t", "EOT", "\r", `"`, `\`, "é", "\u0301", "\x00", "\u00a0", "\u2028", "\ufeff", "for", "#", "😀", "-")
	}
	return text + pick(t, "", "\n")
}

func someValue(t *rapid.T, depth int) cty.Value {
	switch upTo(t, min(2, depth)+1) {
	case 0:
		return cty.StringVal(hostileText(t))
	case 1:
		return pick(t, cty.True, cty.NumberIntVal(-3), cty.MustParseNumberVal("0.1"), cty.NullVal(cty.DynamicPseudoType))
	case 2:
		attributes := map[string]cty.Value{}
		for range upTo(t, 3) {
			attributes[cty.NormalizeString(hostileText(t))] = someValue(t, depth-1)
		}
		return cty.ObjectVal(attributes)
	default:
		elements := make([]cty.Value, upTo(t, 3))
		for i := range elements {
			elements[i] = someValue(t, depth-1)
		}
		return cty.TupleVal(elements)
	}
}

func expectValue(t *rapid.T, src string, expr hclsyntax.Expression, want cty.Value) {
	if got, diags := expr.Value(nil); diags.HasErrors() || !got.RawEquals(want) {
		t.Fatalf("%q\ngave %#v, %v\nwant %#v", src, got, diags, want)
	}
}

func isFormatted(src string) bool { return string(hclwrite.Format([]byte(src))) == src }

func TestValuesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := someValue(t, 2)
		text, err := hclgen.Value(want)
		src := hclgen.Block{Type: "r", Attributes: []hclgen.Attribute{{Name: "a", Expr: text}}}.String()
		if err != nil || !isFormatted(src) {
			t.Fatalf("not formatted (%v):\n%s", err, src)
		}
		expectValue(t, src, parse(t, src).Blocks[0].Body.Attributes["a"].Expr, want)
	})
}

func TestValueRefusesWhatItCannotWrite(t *testing.T) {
	for _, value := range []cty.Value{cty.DynamicVal, cty.True.Mark("secret"), cty.PositiveInfinity} {
		if got, err := hclgen.Value(cty.TupleVal([]cty.Value{value})); err == nil {
			t.Errorf("%#v gave %s", value, got)
		}
	}
}

func TestAnyTextArrivesUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := pick(t, "a = \"x\"\n", "a = <<EOT\nx\nEOT\n", "a = <<-EOT\n\tx\nEOT\n", "a = <<-EOT\r\n  x\r\n  EOT\r\n", "a = \"x${\"!\"}\"\n")
		f, text := open(t, src), hostileText(t)
		if strings.Contains(src, "!") {
			f.SetString(f.a().(*hclsyntax.TemplateExpr).Parts[0], text)
			text += "!"
		} else {
			f.SetString(f.a(), text)
		}
		got := f.text(t)
		expectValue(t, got, open(t, got).a(), cty.StringVal(text))
	})
}

// someList writes items "i0", "i1"... with every legal kind of gap.
func someList(t *rapid.T, brackets string, count int) string {
	text := brackets[:len(brackets)-1] + pick(t, "", " ", "\n  ", " # c\n", " /* c */ ")
	for i := range count {
		gaps := []string{", ", ",", ",\n  ", ", # c\n  ", " /* c, */ , ", ",\n\n  // c\n  "}
		if brackets == "{}" {
			text += fmt.Sprintf("i%d = ", i)
			gaps = append(gaps, "\n  ", " # c\n")
		} else {
			gaps = append(gaps, "\n  , ")
		}
		if i == count-1 {
			gaps = append(gaps, "", " ", "\n", " # c\n")
		}
		switch {
		case upTo(t, 5) < 5:
			text += fmt.Sprintf(`"i%d\n"`, i) + pick(t, gaps...)
		case brackets == "{}":
			text += fmt.Sprintf("<<E\ni%d\nE\n", i)
		default:
			text += fmt.Sprintf("<<E\ni%d\nE\n", i) + pick(t, gaps...)
		}
	}
	return text + brackets[len(brackets)-1:]
}

func itemsOf(expr hclsyntax.Expression) (items []hclsyntax.Expression) {
	switch expr := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		return expr.Exprs
	case *hclsyntax.FunctionCallExpr:
		return expr.Args
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			items = append(items, item.ValueExpr)
		}
	}
	return items
}

func TestListEditsCompose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		brackets, count := pick(t, "[]", "{}", "f()"), upTo(t, 4)
		src := "before  = 1\n\na = " + someList(t, brackets, count) + "\n\nafter  = 2\n"
		if pick(t, false, true) {
			src = string(hclwrite.Format([]byte(src)))
		}
		f := open(t, src)
		var want []string
		for i := 0; i <= count; i++ {
			for j := range upTo(t, 2) {
				text := fmt.Sprint("n", i, j) + pick(t, "", "\nx\n")
				item := hclgen.Quote(text)
				if brackets == "{}" {
					item = fmt.Sprintf("n%d%d = %s", i, j, item)
				}
				f.Insert(f.a(), i, item)
				want = append(want, text)
			}
			switch action := upTo(t, 2); {
			case i == count:
			case action == 0:
				want = append(want, fmt.Sprintf("i%d\n", i))
			case action == 1:
				f.RemoveItem(f.a(), i)
			default:
				f.SetString(itemsOf(f.a())[i], "set\n")
				want = append(want, "set\n")
			}
		}
		got := f.text(t)
		items := itemsOf(open(t, got).a())
		if len(items) != len(want) {
			t.Fatalf("want %q from\n%s\ngot\n%s", want, src, got)
		}
		for i, item := range items {
			expectValue(t, got, item, cty.StringVal(want[i]))
		}
		if got[:16] != src[:16] || got[len(got)-12:] != src[len(src)-12:] || isFormatted(src) && !isFormatted(got) ||
			strings.Count(got, "// c") != strings.Count(src, "// c") {
			t.Fatalf("layout lost from\n%s\nto\n%s", src, got)
		}
	})
}

// outline lists a body's attributes and blocks, seeing through dynamic ones.
func outline(body *hclsyntax.Body, prefix string) (names []string) {
	for name := range body.Attributes {
		names = append(names, prefix+name)
	}
	for _, block := range body.Blocks {
		name, inner := block.Type, block.Body
		if name == "dynamic" {
			name, inner = block.Labels[0], inner.Blocks[0].Body
		}
		names = append(append(names, prefix+name), outline(inner, prefix+name+".")...)
	}
	slices.Sort(names)
	return names
}

func someBody(t *rapid.T, indent string, depth int) (text string) {
	for i := range upTo(t, 3) {
		text += pick(t, "", "\n", indent+"# c\n") + indent + pick(t, "", "", "/* c */ ")
		switch upTo(t, min(depth, 1)+1) {
		case 0:
			text += fmt.Sprint("a", i) + pick(t, " = 1", "=[\n1,\n]", " = 1 # c", " = <<E\nx\nE")
		case 1:
			text += fmt.Sprint("b", i) + pick(t, " {}", " { a0 = 1 }", "{ /* c */ a0 = 1 } # c")
		default:
			text += fmt.Sprint("b", i) + pick(t, " {\n", " { # c\n") + someBody(t, indent+"\t", depth-1) + indent + "}"
		}
		text += "\n"
	}
	return text
}

func editBody(t *rapid.T, f file, block *hclsyntax.Block, body *hclsyntax.Body, prefix string) (want []string) {
	for _, name := range []string{"a0", "a1", "a2"} {
		if attr, ok := body.Attributes[name]; ok && pick(t, false, true) {
			f.RemoveAttribute(attr)
		} else if ok {
			want = append(want, prefix+name)
		}
	}
	for _, nested := range body.Blocks {
		switch upTo(t, 2) {
		case 1:
			f.RemoveBlock(nested)
			continue
		case 2:
			f.MakeDynamic(nested, "[1]")
		}
		want = append(append(want, prefix+nested.Type), editBody(t, f, nested, nested.Body, prefix+nested.Type+".")...)
	}
	for i := range upTo(t, 2) {
		name := fmt.Sprint("new", i)
		if pick(t, false, true) {
			f.AddBlock(block, hclgen.Block{Type: name})
		} else {
			f.AddAttribute(block, name, pick(t, "1", "{\nk = 1\n}", `"x\ny\n"`))
		}
		want = append(want, prefix+name)
	}
	return want
}

func TestBodyEditsCompose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, eol := someBody(t, "", 2)+"# end\n", pick(t, "\n", "\r\n")
		if pick(t, false, true) {
			src = string(hclwrite.Format([]byte(src)))
		}
		src = strings.ReplaceAll(src, "\n", eol)
		f := open(t, src)
		want := editBody(t, f, nil, f.Body, "")
		slices.Sort(want)
		got := f.text(t)
		if !slices.Equal(outline(parse(t, got), ""), want) || isFormatted(src) && !isFormatted(got) ||
			strings.Count(got, "\n") != strings.Count(got, eol) {
			t.Fatalf("want %q from\n%s\ngot\n%s", want, src, got)
		}
	})
}
