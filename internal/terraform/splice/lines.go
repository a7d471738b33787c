package splice

import (
	"bytes"
	"sort"
)

// Line is the number, from 1, of the line that holds an offset.
func (d *Doc) Line(offset int) int { return max(1, sort.SearchInts(d.lines, offset+1)) }

// LineStart is where an offset's line begins, after any byte-order mark.
func (d *Doc) LineStart(offset int) int { return d.lines[d.Line(offset)-1] }

// StartOfLine is where a line, numbered from 1, begins.
func (d *Doc) StartOfLine(line int) int { return d.lines[min(line, len(d.lines))-1] }

// LineEnd is where the text of an offset's line stops.
func (d *Doc) LineEnd(offset int) int { return max(offset, d.NextLine(offset)-len(d.EOL(offset))) }

// NextLine is where the line after an offset's begins.
func (d *Doc) NextLine(offset int) int { return d.lines[min(d.Line(offset), len(d.lines)-1)] }

// EOL is the line end in use at an offset.
func (d *Doc) EOL(offset int) string {
	if bytes.HasSuffix(d.Src[:d.NextLine(offset)], []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Indent is the white space that begins an offset's line.
func (d *Doc) Indent(offset int) string {
	start := d.LineStart(offset)
	return string(d.Src[start:d.skipSpaces(start)])
}

// StartsLine reports whether only white space precedes an offset on its line.
func (d *Doc) StartsLine(offset int) bool { return d.skipSpaces(d.LineStart(offset)) >= offset }

// skipSpaces moves an offset past spaces and tabs.
func (d *Doc) skipSpaces(offset int) int {
	for offset < len(d.Src) && isSpace(d.Src[offset]) {
		offset++
	}
	return offset
}

// BackOverSpaces moves an offset back past spaces and tabs.
func (d *Doc) BackOverSpaces(offset int) int {
	for offset > 0 && isSpace(d.Src[offset-1]) {
		offset--
	}
	return offset
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

func (d *Doc) blankLine(offset int) bool {
	return offset < len(d.Src) && len(bytes.TrimSpace(d.Src[d.LineStart(offset):d.NextLine(offset)])) == 0
}

// gap is what lies between two items, or between an item and a bracket.
type gap struct {
	comma    int // or -1
	lineEnd  int // just past the first line end outside a /* */ comment, or -1
	comments []Span
}

func (d *Doc) scanGap(span Span) gap {
	g := gap{comma: -1, lineEnd: -1}
	for at := span.Start; at < span.End; at++ {
		switch rest := d.Src[at:span.End]; {
		case rest[0] == ',':
			g.comma = at
		case rest[0] == '\n' && g.lineEnd < 0:
			g.lineEnd = at + 1
		case bytes.HasPrefix(rest, []byte("/*")):
			end := at + 2 + bytes.Index(rest[2:], []byte("*/")) + 2
			g.comments = append(g.comments, Span{at, end})
			at = end - 1
		case rest[0] == '#' || rest[0] == '/':
			end := d.NextLine(at) - 1
			g.comments = append(g.comments, Span{at, end})
			at = end - 1
		}
	}
	return g
}
