package hclgen

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"gcedrift/internal/terraform/splice"
)

// printer fits new HCL to a place in a file.
type printer struct {
	splice.Place
	unit string
}

// print formats text and gives its later lines the file's indentation and
// line ends. What a heredoc holds is a value, so it is left alone.
func (p printer) print(text string) string {
	// The newline lets a final heredoc close.
	src := hclwrite.Format([]byte(strings.TrimSpace(text) + "\n"))
	t := lex(src)
	var out strings.Builder
	at, indent := 0, p.Indent
	for i := 0; i < len(t.all)-1; i++ {
		token := t.all[i]
		space := string(src[at:token.Start()])
		if i > 0 && t.endsLine(t.all[i-1]) && token.Type != hclsyntax.TokenNewline {
			indent = p.Indent + strings.Repeat(p.unit, len(space)/2)
			space = indent
		}
		out.WriteString(space)
		switch {
		case t.endsLine(token):
			out.WriteString(strings.TrimRight(string(token.In(src)), "\r\n") + p.EOL)
		case token.Type == hclsyntax.TokenOQuote || token.Type == hclsyntax.TokenOHeredoc:
			span := t.span(i, t.closer[i])
			literal := string(src[span.Start:span.End])
			if p.canOpenHeredoc(t, i) {
				literal = p.promote(literal, indent)
			}
			out.WriteString(literal)
			i = t.closer[i]
		default:
			out.Write(token.In(src))
		}
		at = t.all[i].End()
	}
	return strings.TrimSuffix(out.String(), p.EOL)
}

// canOpenHeredoc reports whether a quote holds a whole value that ends a line.
func (p printer) canOpenHeredoc(t tokens, open int) bool {
	next := t.closer[open] + 1
	return t.all[open].Type == hclsyntax.TokenOQuote && open > 0 && t.all[open-1].Type == hclsyntax.TokenEqual &&
		t.all[next].Type == hclsyntax.TokenNewline && (p.Alone || next < len(t.all)-2)
}

// promote turns a quoted string of several lines into a heredoc, if it can.
func (p printer) promote(quoted, indent string) string {
	if strings.Count(quoted, `\n`) < 2 {
		return quoted
	}
	text, ok := stringOf(quoted)
	if !ok || strings.Count(text, "\n") < 2 {
		return quoted
	}
	return heredoc{marker: "EOT", flush: true, indent: indent + p.unit, closeIndent: indent, eol: p.EOL}.printOrQuote(text)
}
