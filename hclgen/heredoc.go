package hclgen

import (
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// heredoc is the style of a heredoc.
type heredoc struct {
	marker              string
	flush               bool // <<- rather than <<
	indent, closeIndent string
	eol                 string
}

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")

// printOrQuote prints text in this style if it reads back the same; failing
// that without indentation, which <<- would strip from the text too; and
// failing that in quotes.
func (h heredoc) printOrQuote(text string) string {
	unprintable := func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }
	if strings.ContainsFunc(strings.ReplaceAll(text, h.eol, ""), unprintable) {
		return Quote(text)
	}
	want := cty.NormalizeString(text)
	for _, h.flush = range []bool{h.flush, false} {
		printed := h.print(want)
		if got, ok := stringOf(printed); ok && got == want {
			return printed
		}
	}
	return Quote(text)
}

func (h heredoc) print(text string) string {
	var content strings.Builder
	taken := map[string]bool{}
	for line := range strings.Lines(escapeTemplates.Replace(text)) {
		trimmed := strings.TrimSpace(line)
		taken[trimmed] = true
		if h.flush && trimmed != "" {
			content.WriteString(h.indent)
		}
		content.WriteString(line)
	}
	for taken[h.marker] {
		h.marker += "_"
	}
	opener := "<<"
	if h.flush {
		opener = "<<-"
	}
	return opener + h.marker + h.eol + content.String() + h.closeIndent + h.marker
}

// stringOf evaluates a string that refers to nothing.
func stringOf(source string) (string, bool) {
	expr, diags := hclsyntax.ParseExpression([]byte(source+"\n"), "", hcl.InitialPos)
	if diags.HasErrors() {
		return "", false
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}
