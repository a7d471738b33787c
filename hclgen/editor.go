package hclgen

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/terraform/piecewise"
	"gcedrift/internal/terraform/splice"
)

// Editor collects changes to one file. Its methods take nodes from any parse
// of the same bytes, and positions always mean those of that original.
//
// Changes compose: a construct may gain and lose items while others change
// inside it, and a call repeated with the same arguments counts once. Changes
// that contradict each other, like every other error, are reported by Bytes.
//
// New expressions are given as HCL text, which the editor formats and indents.
// A quoted string of several whole lines becomes a heredoc where it is the
// value of a new attribute or key with a line to itself.
type Editor struct {
	src    []byte
	doc    *splice.Doc
	tokens tokens
	bodies map[int]*body
	keys   map[int]map[string]bool
	// The result is parsed under the path that the nodes have, and held, so that whoever loads a large one next can share that.
	path    string
	checked *hclsyntax.Body
}

// NewEditor starts editing src, which it never modifies.
func NewEditor(src []byte) *Editor {
	doc := splice.New(src)
	e := &Editor{src: src, doc: doc, tokens: lex(doc.Src), bodies: map[int]*body{}, keys: map[int]map[string]bool{}}
	for _, token := range e.tokens.all {
		if start := token.Pos(); token.Type == hclsyntax.TokenIdent && start.Column > 1 && doc.StartsLine(start.Byte) {
			doc.Unit = doc.Indent(start.Byte)
			break
		}
	}
	return e
}

// Bytes returns the file with every change made. The result always parses.
func (e *Editor) Bytes() ([]byte, error) {
	changes, err := e.doc.Changes()
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return bytes.Clone(e.src), nil
	}
	edits := make([]Edit, len(changes))
	for i, change := range changes {
		edits[i] = Edit{change.Start, change.End, change.Text}
	}
	result, err := Apply(e.doc.Src, edits)
	if err != nil {
		return nil, err
	}
	// Formatting a file of 10,000 entries takes 400 MB.
	if slices.ContainsFunc(edits, e.mayShiftLayout) {
		if formatted := format(result); !bytes.Equal(formatted, result) && bytes.Equal(format(e.doc.Src), e.doc.Src) {
			result = formatted
		}
	}
	// A heredoc at the very end needs the newline that the original lacked.
	if bare := e.doc.Unpad(result); len(bare) < len(result) && e.check(bare) == nil {
		return bare, nil
	}
	if err := e.check(result); err != nil {
		return nil, err
	}
	return result, nil
}

var (
	plainLiteral = regexp.MustCompile(`^(\d+|true|false|"[^"\\$%\r\n]*")$`)
	endOfValue   = regexp.MustCompile(`^( ?[,}][^#/]*)?\r?$`)
)

// mayShiftLayout is false for one plain literal in the place of another, right
// after an equals sign and with no comment to align behind it.
func (e *Editor) mayShiftLayout(edit Edit) bool {
	src := e.doc.Src
	rest, _, _ := bytes.Cut(src[edit.End:], []byte("\n"))
	return !plainLiteral.Match(src[edit.Start:edit.End]) || !plainLiteral.MatchString(edit.Text) ||
		!bytes.HasSuffix(src[:edit.Start], []byte(" = ")) || !endOfValue.Match(rest)
}

func format(src []byte) []byte {
	text := bytes.TrimPrefix(src, []byte(splice.BOM))
	return append(bytes.Clone(src[:len(src)-len(text)]), piecewise.Format(text)...)
}

func (e *Editor) check(src []byte) error {
	var diags hcl.Diagnostics
	if e.checked, diags = piecewise.Parse(src, e.path); diags.HasErrors() {
		return fmt.Errorf("the edited file would not parse at line %d: %s", diags[0].Subject.Start.Line, diags[0].Summary)
	}
	return nil
}

// span checks that a node's range falls on tokens of this file.
func (e *Editor) span(r hcl.Range) (splice.Span, bool) {
	span := splice.Span{Start: r.Start.Byte, End: r.End.Byte}
	if span.Start < 0 || span.Start >= span.End || span.End > len(e.src) ||
		e.tokens.at(span.End-1).End() != span.End {
		e.doc.Fail(0, "the node at %s is not from this file", r)
		return splice.Span{}, false
	}
	e.path = r.Filename
	return span, true
}

func (e *Editor) printerAt(offset int) printer {
	return printer{splice.Place{Indent: e.doc.Indent(offset), EOL: e.doc.EOL(offset)}, e.doc.Unit}
}

// Replace puts the expression text in the place of expr.
func (e *Editor) Replace(expr hcl.Expression, text string) {
	if span, ok := e.span(expr.Range()); ok {
		e.doc.Replace(span, e.printerAt(span.Start).print(text))
	}
}

// Wrap puts text before and after expr, as in Wrap(expr, "try(", ", 20)").
// Changes to expr and inside it are kept. A later wrap goes around an earlier.
func (e *Editor) Wrap(expr hcl.Expression, before, after string) {
	span, ok := e.span(expr.Range())
	if !ok {
		return
	}
	p := e.printerAt(span.Start)
	hole := unusedName("hole", before+after)
	before, after, _ = strings.Cut(p.print(before+hole+after), hole)
	e.doc.Wrap(span, before+hole+after, func(inner string) string {
		if after == "" || !endsInHeredoc(inner) {
			return before + inner + after
		}
		// Nothing may follow a heredoc's marker, and only brackets allow a line break.
		if opening := strings.TrimSpace(before); opening != "" && strings.ContainsAny(opening[len(opening)-1:], "([,") {
			return before + inner + p.EOL + p.Indent + after
		}
		return before + "(" + inner + p.EOL + p.Indent + ")" + after
	})
}

func unusedName(name, text string) string {
	for strings.Contains(text, name) {
		name += "_"
	}
	return name
}

// SetString makes expr the string text. A heredoc stays a heredoc if one can
// hold text: that takes whole lines, ended as this file ends them, and no
// control characters. Given a literal part of a quoted template, such as the
// -b of "${var.region}-b", it changes only that part.
func (e *Editor) SetString(expr hcl.Expression, text string) {
	span, ok := e.span(expr.Range())
	if !ok {
		return
	}
	first := e.tokens.index(span.Start)
	switch e.tokens.all[first].Type {
	case hclsyntax.TokenQuotedLit:
		e.doc.Replace(span, templatePart(text))
	case hclsyntax.TokenStringLit:
		e.doc.Fail(span.Start, "a part of a heredoc cannot be set alone")
	case hclsyntax.TokenOHeredoc:
		e.doc.Replace(span, e.heredocAt(first).printOrQuote(text))
	default:
		e.doc.Replace(span, Quote(text))
	}
}

// SetTemplate is SetString for text that keeps interpolations: each key of
// holes that occurs in text is written as its value, such as ${var.name}.
func (e *Editor) SetTemplate(expr hcl.Expression, text string, holes map[string]string) {
	span, ok := e.span(expr.Range())
	if !ok {
		return
	}
	printed := Quote(text)
	if first := e.tokens.index(span.Start); e.tokens.all[first].Type == hclsyntax.TokenOHeredoc {
		printed = e.heredocAt(first).printOrQuote(text)
	}
	var pairs []string
	for _, hole := range slices.Sorted(maps.Keys(holes)) {
		pairs = append(pairs, hole, holes[hole])
	}
	e.doc.Replace(span, strings.NewReplacer(pairs...).Replace(printed))
}

// heredocAt describes the heredoc that a token opens.
func (e *Editor) heredocAt(open int) heredoc {
	opener := e.tokens.all[open]
	closer := e.tokens.all[e.tokens.closer[open]].Start()
	marker, flush := strings.CutPrefix(strings.TrimSpace(string(opener.In(e.doc.Src)[2:])), "-")
	h := heredoc{marker: marker, flush: flush, closeIndent: e.doc.Indent(closer), eol: e.doc.EOL(opener.Start())}
	h.indent = h.closeIndent + e.doc.Unit
	first := true
	for line := range strings.Lines(string(e.doc.Src[opener.End():e.doc.LineStart(closer)])) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if strings.TrimSpace(line) != "" && (first || len(indent) < len(h.indent)) {
			h.indent, first = indent, false
		}
	}
	return h
}
