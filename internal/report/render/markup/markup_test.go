package markup

import (
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gcedrift/internal/model/shell"
)

func TestLineSpellsOutWhatATerminalObeys(t *testing.T) {
	for text, want := range map[string]string{
		`café "日本" \n`: `café "日本" \n`, "a\r\n\tb": `a\r\n\tb`, "\x1b[2J\x7f": `\x1b[2J\x7f`,
		"\u009b\x9b": `\u009b\x9b`, "\u202e\u2066\u2028": `\u202e\u2066\u2028`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestCommandKeepsItsWords(t *testing.T) {
	for _, word := range []string{"plain", "a\nb", "it's\t$(x)\n", "--flag=\x1b[2J7", "\u202e\xff"} {
		line := Command(shell.Command{"echo", word}.String())
		file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil || Line(line) != line {
			t.Fatalf("%q: %v", line, err)
		}
		got, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...)
		if err != nil || len(got) != 2 || got[1] != word {
			t.Errorf("%s reads as %q, %v", line, got, err)
		}
	}
}

func TestMarkdownReadsBackAsTheSameText(t *testing.T) {
	read := func(source string) string {
		var out strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &out); err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(html.UnescapeString(strings.TrimSpace(out.String())), "\u200b", "")
	}
	for _, text := range []string{
		"# a", "- a", "+ a", "---", "===", "1. a", "12) a", "> a", "```", "`a``", "~~~", "*a* __b__", "[a]: b", "![a](b)",
		"<b>", "&amp;", `a\`, `\*`, "a | b", "https://a.example", "www.a.example", "a@b.example", "$a$", "10 GB",
	} {
		if got := read(Markdown(text)); got != "<p>"+text+"</p>" {
			t.Errorf("Markdown(%q) reads as %s", text, got)
		}
		if got := read(Code(text)); got != "<p><code>"+text+"</code></p>" {
			t.Errorf("Code(%q) reads as %s", text, got)
		}
		if got := read(Fence("", text)); got != "<pre><code>"+text+"\n</code></pre>" {
			t.Errorf("Fence(%q) reads as %s", text, got)
		}
	}
}
