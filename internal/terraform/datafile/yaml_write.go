package datafile

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
)

func (w *writer) editLines(start, end int, text string) {
	w.lineEdits = append(w.lineEdits, hclgen.Edit{Start: start, End: end, Text: text})
}

// margin is the indentation that lines up with an entry, even after a dash.
func (w *writer) margin(e *entry) string {
	return strings.Repeat(" ", utf8.RuneCount(w.doc.Src[w.doc.LineStart(e.start):e.start]))
}

func (w *writer) changeBlock(n *node, removed []int, added []pair) {
	d := w.doc
	for _, i := range removed {
		e := n.entries[i]
		end := d.NextLine(e.value.span.End)
		switch {
		case d.StartsLine(e.start):
			w.editLines(d.LineStart(e.start), end, "")
		case i+1 < len(n.entries) && !slices.Contains(removed, i+1) && d.LineStart(n.entries[i+1].start) == end:
			w.editLines(e.start, n.entries[i+1].start, "") // the next entry moves up to the dash
		default:
			w.editLines(d.BackOverSpaces(e.start), d.LineEnd(e.value.span.End), "")
		}
		if w.cautious {
			w.removeBlankLines(end)
		}
	}
	if len(added) > 0 {
		at, eol := d.NextLine(n.span.End), d.EOL(n.span.End)
		lines := indent(w.like(n).blockPairs(added), w.margin(n.entries[0]))
		w.editLines(at, at, strings.Join(lines, eol)+eol)
	}
}

// removeBlankLines keeps blank lines from joining a |+ scalar further up.
func (w *writer) removeBlankLines(from int) {
	rest := bytes.TrimLeft(w.doc.Src[from:], whiteSpace)
	if end := w.doc.LineStart(len(w.doc.Src) - len(rest)); end > from {
		w.editLines(from, end, "")
	}
}

func (w *writer) replaceInBlock(e *entry, p printer, value cty.Value) {
	n := e.value
	if n.isBlockScalar() {
		p.unit = w.contentIndent(e)
	}
	head, lines := p.block(value)
	if n.bracketed {
		head, lines = p.flow(value, nil), nil
	}
	if len(lines) == 0 && !n.isBlockScalar() && !n.isBlockCollection() {
		w.replaceInline(e, head)
		return
	}
	w.replaceWithLines(e, head, lines)
}

// contentIndent is how much deeper than its entry a block scalar's text lies.
func (w *writer) contentIndent(e *entry) string {
	for at := w.doc.NextLine(e.value.span.Start); at < e.value.span.End; at = w.doc.NextLine(at) {
		text := w.doc.Src[at:w.doc.LineEnd(at)]
		if rest := bytes.TrimLeft(text, " "); len(rest) > 0 {
			return strings.Repeat(" ", max(1, len(text)-len(rest)-len(w.margin(e))))
		}
	}
	return w.unit
}

// replaceWithLines writes head after an entry's colon or dash and lines below
// it, keeping the anchor and the comment on the entry's line.
func (w *writer) replaceWithLines(e *entry, head string, lines []string) {
	n, d := e.value, w.doc
	if e.indicator == 0 {
		w.err = w.file.errorAt(e.start, "a key without a colon cannot be given a value")
		return
	}
	if n.anchor != "" {
		head = strings.TrimSpace("&" + n.anchor + " " + head)
	}
	if head != "" {
		head = " " + head
	}
	parts := append([]string{head + w.comment(e)}, indent(lines, w.margin(e))...)
	w.editLines(e.indicator, d.LineEnd(n.span.End), strings.Join(parts, d.EOL(e.start)))
}

// comment is the comment beside an entry, with the space before it.
func (w *writer) comment(e *entry) string {
	n, d := e.value, w.doc
	from := n.span.End
	switch {
	case n.isBlockScalar():
		from = n.span.Start
	case d.Line(n.span.Start) != d.Line(e.indicator):
		from = e.indicator
	}
	end := d.LineEnd(from)
	if at := bytes.IndexByte(d.Src[from:end], '#'); at >= 0 {
		return string(d.Src[d.BackOverSpaces(from+at):end])
	}
	return ""
}

// overrideAlias turns *defaults into a mapping that merges it and adds pairs.
func (w *writer) overrideAlias(e *entry, pairs []pair) {
	n := e.value
	merge := "<<: " + string(w.doc.Src[n.span.Start:n.span.End])
	if !e.parent.bracketed {
		w.replaceWithLines(e, "", indent(append([]string{merge}, w.blockPairs(pairs)...), w.unit))
		return
	}
	for _, item := range pairs {
		merge += ", " + w.flowPair(item, nil)
	}
	w.replaceInline(e, "{"+merge+"}")
}
