package piecewise

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
)

// These are variables for the tests' sake.
var (
	// large is the least text that is worth cutting.
	large = 32 << 10
	// pieceSize keeps a piece's tokens few enough that their slice grows by doubling.
	pieceSize = 1 << 10
)

// maxRuns bounds the searches of the rest of the file.
const maxRuns = 32

// piece is some whole lines.
type piece struct{ from, to, line int }

func (p piece) in(text []byte) []byte { return text[p.from:p.to] }
func (p piece) pos() hcl.Pos          { return hcl.Pos{Byte: p.from, Line: p.line, Column: 1} }

// run is pieces in a row that seem, by their indentation, to hold whole items of one body or object.
type run []piece

func (r run) start() int { return r[0].from }
func (r run) end() int   { return r[len(r)-1].to }

func runsOf(text []byte) []run {
	// A last line without its end stays with the rest of the file.
	runs := appendRuns(nil, text, piece{0, bytes.LastIndexByte(text, '\n') + 1, 1}, 0)
	return runs[:min(len(runs), maxRuns)]
}

// maxDepth is how far into large items runs are looked for.
const maxDepth = 6

func appendRuns(runs []run, text []byte, within piece, depth int) []run {
	if within.to-within.from < large || depth > maxDepth {
		return runs
	}
	var current run
	finish := func() {
		if current != nil && current.end()-current.start() >= large {
			runs = append(runs, current)
		}
		current = nil
	}
	for _, item := range itemsOf(text, within) {
		switch last := len(current) - 1; {
		case item.to-item.from >= large:
			finish()
			runs = appendRuns(runs, text, inside(text, item), depth+1)
		case last >= 0 && item.to-current[last].from <= pieceSize:
			current[last].to = item.to
		default:
			current = append(current, item)
		}
	}
	finish()
	return runs
}

// itemsOf cuts before each line that starts with a name or a quote, and is indented as the first such line is.
func itemsOf(text []byte, within piece) []piece {
	var items []piece
	at, indent := within, -1
	for line := range bytes.Lines(within.in(text)) {
		if depth, first := indentOf(line); startsItem(first) && (indent < 0 || depth == indent) {
			items, indent = append(items, at), depth
		}
		at.from, at.line = at.from+len(line), at.line+1
		if len(items) > 0 {
			items[len(items)-1].to = at.from
		}
	}
	return items
}

// inside is the lines of an item after its first, and before the bracket that closes it.
func inside(text []byte, item piece) piece {
	header, rest, _ := bytes.Cut(item.in(text), []byte("\n"))
	outer, _ := indentOf(header)
	inner := piece{item.from + len(header) + 1, item.from + len(header) + 1, item.line + 1}
	if !bytes.HasSuffix(bytes.TrimSpace(header), []byte("{")) {
		return inner
	}
	for line := range bytes.Lines(rest) {
		if depth, first := indentOf(line); depth <= outer && first == '}' {
			break
		}
		inner.to += len(line)
	}
	return inner
}

func indentOf(line []byte) (depth int, first byte) {
	rest := bytes.TrimLeft(line, " \t")
	if len(rest) == 0 {
		return len(line), 0
	}
	return len(line) - len(rest), rest[0]
}

func startsItem(c byte) bool {
	return c == '"' || c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
