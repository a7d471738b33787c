package hclgen_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"gcedrift/hclgen"
)

type failer interface{ Fatalf(string, ...any) }

func parse(t failer, src string) *hclsyntax.Body {
	file, diags := hclsyntax.ParseConfig([]byte(src), "test.tf", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%v in:\n%s", diags, src)
	}
	return file.Body.(*hclsyntax.Body)
}

// file is an editor with short ways to its nodes.
type file struct {
	*hclgen.Editor
	*hclsyntax.Body
}

func open(t failer, src string) file { return file{hclgen.NewEditor([]byte(src)), parse(t, src)} }

func (f file) a() hclsyntax.Expression           { return f.Attributes["a"].Expr }
func (f file) object() *hclsyntax.ObjectConsExpr { return f.a().(*hclsyntax.ObjectConsExpr) }
func (f file) r() *hclsyntax.Block               { return f.Blocks[0] }
func (f file) inner(i int) *hclsyntax.Block      { return f.r().Body.Blocks[i] }

func (f file) text(t failer) string {
	got, err := f.Bytes()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(got)
}

var disk = hclgen.Block{Type: "disk", Attributes: []hclgen.Attribute{{Name: "size", Expr: "1"}}}

var layouts = []struct {
	name, src string
	edit      func(file)
	want      string
}{
	{"replace realigns comments", "a = 1 # x\nb = 2 # y\n",
		func(f file) { f.Replace(f.a(), "100") }, "a = 100 # x\nb = 2   # y\n"},
	{"replace leaves an untidy file alone", "a=1 # x\nb  = 2 # y\n",
		func(f file) { f.Replace(f.a(), "f(1,2)") }, "a=f(1, 2) # x\nb  = 2 # y\n"},
	{"wraps nest around inner edits", "a = [1]\n",
		func(f file) { f.Wrap(f.a(), "f(", ")"); f.Wrap(f.a(), "g(", ", 0)"); f.Append(f.a(), "2") }, "a = g(f([1, 2]), 0)\n"},
	{"swap the only key of an untidy file", "a={ x = 1 }\n",
		func(f file) { f.RemoveItem(f.a(), 0); f.AddKey(f.object(), "y", "2") }, "a={ y = 2 }\n"},
	{"template part", "a = \"x-${b}\"\n",
		func(f file) { f.SetString(f.a().(*hclsyntax.TemplateExpr).Parts[0], `"$`) }, `a = "\"\u0024${b}"` + "\n"},
	{"attribute before blocks", "r {\n  a = 1 # x\n\n  b {}\n\n  z = 1\n}\n",
		func(f file) { f.AddAttribute(f.r(), "long", "2") }, "r {\n  a    = 1 # x\n  long = 2\n\n  b {}\n\n  z = 1\n}\n"},
	{"first attribute", "r {\n  b {}\n}\n",
		func(f file) { f.AddAttribute(f.r(), "a", "2") }, "r {\n  a = 2\n\n  b {}\n}\n"},
	{"tabs", "r {\n\tname = 1\n}\n",
		func(f file) { f.AddAttribute(f.r(), "a", "2"); f.AddBlock(f.r(), disk) },
		"r {\n\tname = 1\n\ta    = 2\n\n\tdisk {\n\t\tsize = 1\n\t}\n}\n"},
	{"one-line block opens", "r { a = 1 } # x\n",
		func(f file) { f.AddAttribute(f.r(), "bb", "2"); f.AddAttribute(f.r(), "c", "3") }, "r {\n  a  = 1\n  bb = 2\n  c  = 3\n} # x\n"},
	{"tfvars of comments", "# x\n", func(f file) { f.AddAttribute(nil, "a", "1") }, "# x\na = 1\n"},
	{"swap an attribute", "r {\n  # above\n  a = 1 # beside\n}\n",
		func(f file) { f.RemoveAttribute(f.r().Body.Attributes["a"]); f.AddAttribute(f.r(), "a", "2") }, "r {\n  a = 2\n  # above\n}\n"},
	{"block after its kind", "r {\n  dynamic \"disk\" {}\n\n  nic {}\n}\n",
		func(f file) { f.AddBlock(f.r(), disk) }, "r {\n  dynamic \"disk\" {}\n\n  disk {\n    size = 1\n  }\n\n  nic {}\n}\n"},
	{"block before lifecycle", "r {\n  a = 1\n  # why\n  lifecycle {}\n}\n",
		func(f file) { f.AddBlock(f.r(), disk) }, "r {\n  a = 1\n\n  disk {\n    size = 1\n  }\n\n  # why\n  lifecycle {}\n}\n"},
	{"blocks beside a sibling", "a {}\n\nb {}\n",
		func(f file) {
			f.AddBlockBefore(f.r(), hclgen.Block{Type: "x"})
			f.AddBlockAfter(f.r(), hclgen.Block{Type: "y"})
		}, "x {}\n\na {}\n\ny {}\n\nb {}\n"},
	{"block at the end", "r {}\n# end\n",
		func(f file) { f.AddBlock(nil, disk) }, "r {}\n# end\n\ndisk {\n  size = 1\n}\n"},
	{"removing blocks leaves one blank line", "r {\n  a {}\n\n  b {}\n\n  c {}\n\n  d {}\n\n  e {}\n}\n",
		func(f file) { f.RemoveBlock(f.inner(0)); f.RemoveBlock(f.inner(2)); f.RemoveBlock(f.inner(4)) }, "r {\n  b {}\n\n  d {}\n}\n"},
	{"attribute for a block", "r {\n  a = 1\n\n  b {\n    c = 1\n  }\n}\n",
		func(f file) { f.RemoveBlock(f.inner(0)); f.AddAttribute(f.r(), "s", "2") }, "r {\n  a = 1\n  s = 2\n}\n"},
	{"block for a block", "r {\n  a = 1\n\n  disk {}\n\n  nic {}\n}\n",
		func(f file) { f.RemoveBlock(f.inner(0)); f.AddBlock(f.r(), disk) }, "r {\n  a = 1\n\n  disk {\n    size = 1\n  }\n\n  nic {}\n}\n"},
	{"dynamic", "r {\n\tb { # x\n\t\tc = 1\n\t}\n}\n",
		func(f file) { f.MakeDynamic(f.inner(0), "[1]"); f.AddAttribute(f.inner(0), "d", "2") },
		"r {\n\tdynamic \"b\" {\n\t\tfor_each = [1]\n\t\tcontent { # x\n\t\t\tc = 1\n\t\t\td = 2\n\t\t}\n\t}\n}\n"},
	{"key on one line", "a = { b = 1 }\n", func(f file) { f.AddKey(f.object(), "for", "2") }, "a = { b = 1, \"for\" = 2 }\n"},
	{"first key", "a={}\n", func(f file) { f.AddKey(f.object(), "b", "2") }, "a={ b = 2 }\n"},
	{"keys follow quotes and commas", "a = {\n  \"b\" = 1,\n}\n",
		func(f file) { f.AddKey(f.object(), "c", "2") }, "a = {\n  \"b\" = 1,\n  \"c\" = 2,\n}\n"},
	{"a long value spreads an object", "a = { b = 1 }\n",
		func(f file) { f.AddKey(f.object(), "c", "{\nd=1\n}") }, "a = {\n  b = 1\n  c = {\n    d = 1\n  }\n}\n"},
	{"comma before a comment", "a = [\n  1 # x\n]\n", func(f file) { f.Append(f.a(), "2") }, "a = [\n  1, # x\n  2\n]\n"},
	{"neighbours removed", "a=[1, 2, 3, 4]\n",
		func(f file) { f.RemoveItem(f.a(), 0); f.RemoveItem(f.a(), 2); f.RemoveItem(f.a(), 3) }, "a=[2]\n"},
	{"last item removed", "a = [\n  1,\n]\n", func(f file) { f.RemoveItem(f.a(), 0) }, "a = []\n"},
	{"arguments", "a = f(1)\n", func(f file) { f.Insert(f.a(), 0, "0"); f.Append(f.a(), "2"); f.Append(f.a(), "2") }, "a = f(0, 1, 2)\n"},
}

func TestEditsKeepTheLayout(t *testing.T) {
	savedAs := map[string]func(string) string{
		"plain":            func(s string) string { return s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	}
	for _, test := range layouts {
		for how, save := range savedAs {
			t.Run(test.name+"/"+how, func(t *testing.T) {
				f := open(t, save(test.src))
				test.edit(f)
				if got := f.text(t); got != save(test.want) {
					t.Errorf("got  %q\nwant %q", got, save(test.want))
				}
			})
		}
	}
}

func TestHeredocs(t *testing.T) {
	const flush = "a = <<-EOT\n    old\n  EOT\n"
	set := func(text string) func(file) { return func(f file) { f.SetString(f.a(), text) } }
	for _, test := range []struct {
		src  string
		edit func(file)
		want string
	}{
		{flush, set("x\n\n  ${y}\n"), "a = <<-EOT\n    x\n\n      $${y}\n  EOT\n"},
		{flush, set("EOT\n"), "a = <<-EOT_\n    EOT\n  EOT_\n"},
		{flush, set(" x\n"), "a = <<EOT\n x\n  EOT\n"},
		{flush, set("no newline"), "a = \"no newline\"\n"},
		{flush, set("x\r\n"), "a = \"x\\r\\n\"\n"},
		{"a = <<E\r\nold\r\nE\r\n", set("x\r\n"), "a = <<E\r\nx\r\nE\r\n"},
		{"a = <<E\r\nold\r\nE\r\n", set("x\n"), "a = \"x\\n\"\r\n"},
		{flush, func(f file) { f.Wrap(f.a(), "try(b, ", ")") }, "a = try(b, <<-EOT\n    old\n  EOT\n)\n"},
		{flush, func(f file) { f.Wrap(f.a(), "b ? ", " : c") }, "a = b ? (<<-EOT\n    old\n  EOT\n) : c\n"},
		{"a = 1", func(f file) { f.AddAttribute(nil, "b", hclgen.Quote("x\ny\n")) }, "a = 1\nb = <<-EOT\n  x\n  y\nEOT\n"},
	} {
		f := open(t, test.src)
		test.edit(f)
		if got := f.text(t); got != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

func TestBadEditsAreErrors(t *testing.T) {
	for want, edit := range map[string]func(file){
		"change the same text": func(f file) { f.Replace(f.a(), "1"); f.Replace(f.a(), "2") },
		"another removes":      func(f file) { f.Replace(f.object().Items[0].ValueExpr, "2"); f.RemoveItem(f.a(), 0) },
		"different values":     func(f file) { f.AddKey(f.object(), "c", "1"); f.AddKey(f.object(), "c", "2") },
		"already has the key":  func(f file) { f.AddKey(f.object(), "b", "1") },
		"Attribute redefined":  func(f file) { f.AddAttribute(nil, "a", "1") },
		"would not parse":      func(f file) { f.Replace(f.a(), "f(") },
		"no item 1":            func(f file) { f.RemoveItem(f.a(), 1) },
		"no position 2":        func(f file) { f.Insert(f.a(), 2, "c = 1") },
		"not an object":        func(f file) { f.Append(f.object().Items[0].ValueExpr, "1") },
		"with labels":          func(f file) { f.MakeDynamic(f.r(), "[]") },
		"not from this file":   func(f file) { f.Replace(open(t, strings.Repeat("\n", 50)+"a = 1").a(), "2") },
	} {
		f := open(t, "a = { b = 1 }\nr \"x\" {}\n")
		edit(f)
		if _, err := f.Bytes(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestApply(t *testing.T) {
	type edits = []hclgen.Edit
	got, err := hclgen.Apply([]byte("abcd"), edits{{1, 3, "X"}, {1, 1, "2"}, {1, 1, "1"}, {1, 3, "X"}, {4, 4, "!"}})
	if string(got) != "a21Xd!" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, bad := range []edits{{{0, 2, ""}, {1, 3, ""}}, {{0, 2, "x"}, {0, 2, "y"}}, {{0, 2, ""}, {1, 1, "x"}}, {{3, 5, ""}}, {{2, 1, ""}}, {{-1, 0, ""}}} {
		if got, err := hclgen.Apply([]byte("abcd"), bad); err == nil {
			t.Errorf("%v gave %q, want an error", bad, got)
		}
	}
}

func TestManyEditsCostLittleMoreThanOne(t *testing.T) {
	var src strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&src, "  vm%05d = { type = \"e2-small\" }\n", i)
	}
	text := "a = {\n" + src.String() + "}\n"
	body := parse(t, text)
	edit := func(count int) (string, time.Duration) {
		start := time.Now()
		f := file{hclgen.NewEditor([]byte(text)), body}
		for i := range count {
			f.AddKey(f.object().Items[i*10].ValueExpr.(*hclsyntax.ObjectConsExpr), "size", "20")
			f.RemoveItem(f.a(), i*10+1)
			f.AddKey(f.object(), fmt.Sprint("new", i), "{}")
		}
		return f.text(t), time.Since(start)
	}
	_, one := edit(1)
	got, many := edit(1000)
	t.Logf("3 edits: %v; 3,000 edits: %v", one, many)
	if strings.Count(got, "size = 20") != 1000 || strings.Count(got, "\n") != 10_002 || many > 20*one {
		t.Errorf("wrong or slow: %v against %v", many, one)
	}
}

func TestAFormattedFileStaysSoWhenALiteralChanges(t *testing.T) {
	for _, src := range []string{
		"a  = 1\nbb = 2\n", "a  = 1 # one\nbb = 2 # two\n", "a = { x = 1, y = 2 } # one\nb = 2                # two\n",
		"a = { x = 1, y = 2 }\n", "a = {\n  x  = \"1\",\n  yy = true\n}\n",
	} {
		for _, text := range []string{"1000", `"a = b"`, "false", "[1,2]", "-1"} {
			f := open(t, src)
			target := f.a()
			if object, isObject := target.(*hclsyntax.ObjectConsExpr); isObject {
				target = object.Items[0].ValueExpr
			}
			f.Replace(target, text)
			if got := f.text(t); got != string(hclwrite.Format([]byte(got))) {
				t.Errorf("with %s:\n%s", text, got)
			}
		}
	}
}
