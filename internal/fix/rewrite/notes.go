package rewrite

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/piecewise"
)

// An exception ends its line with a note. That tells a reader why it is there, and a later run how to take it out.
const (
	// pinNote goes on with the expression that the value has replaced.
	pinNote = "live value in place of "
	// plainNote stands in for it where that expression is too long to repeat.
	plainNote = "live value, no longer computed"
	// rowNote is on a key that hides a shared value.
	rowNote = "live value, unlike the shared one"
	// addedNote and removedNote are on a collection that was kept, with a layer around it.
	addedNote   = "plus live values"
	removedNote = "less what is no longer live"
	// entryNote goes on with the field of an entry that an expression now prefers.
	entryNote = "live value, if any, from "
	// tableNote is on a new local.
	tableNote = "live values that differ"
)

// longestNoted is the longest expression that a note repeats.
const longestNoted = 80

// pendingNote starts a comment in new text, which placeNotes moves to the end of its line.
const pendingNote = "/*\x01"

// noted is the text to put behind the value of an argument or key.
func noted(name, text string) string {
	if !hclsyntax.ValidIdentifier(name) {
		name = notInName.ReplaceAllString(name, "_")
	}
	return " " + pendingNote + name + ": " + text + "*/"
}

// pinned is the note for a value that replaces an expression.
func pinned(name, expr string) string {
	if len(expr) > longestNoted || strings.ContainsAny(expr, "\n#") || strings.Contains(expr, "*/") {
		return noted(name, plainNote)
	}
	return noted(name, pinNote+expr)
}

// placeNotes leaves the name out of a note whose line starts with it.
func placeNotes(before, after []byte) []byte {
	if !bytes.Contains(after, []byte(pendingNote)) {
		return after
	}
	var edits []hclgen.Edit
	for _, comment := range commentsIn(after) {
		text, isPending := bytes.CutPrefix(comment.In(after), []byte(pendingNote))
		if !isPending {
			continue
		}
		start, end := comment.Start(), comment.End()
		line := after[bytes.LastIndexByte(after[:start], '\n')+1:]
		name, note, _ := strings.Cut(strings.TrimSuffix(string(text), "*/"), ": ")
		first, rest, _ := strings.Cut(string(line[:lineEnd(line, 0)]), "=")
		if strings.Trim(first, " \t\"\ufeff") != name && strings.Contains(rest, "=") {
			note = name + ": " + note
		}
		edits = append(edits, hclgen.Edit{Start: len(bytes.TrimRight(after[:start], " ")), End: end})
		if stop := lineEnd(after, end); !bytes.Contains(after[end:stop], []byte("# "+note)) {
			edits = append(edits, hclgen.Edit{Start: stop, End: stop, Text: " # " + note})
		}
	}
	return spliced(before, after, edits)
}

func lineEnd(text []byte, from int) int {
	if length := bytes.IndexAny(text[from:], "\r\n"); length >= 0 {
		return from + length
	}
	return len(text)
}

// spliced makes edits that cannot overlap, and keeps a file formatted if it was.
func spliced(original, text []byte, edits []hclgen.Edit) []byte {
	text, _ = hclgen.Apply(text, edits)
	if body := bytes.TrimPrefix(text, []byte("\ufeff")); isFormatted(original) {
		return append(bytes.Clone(text[:len(text)-len(body)]), piecewise.Format(body)...)
	}
	return text
}

func isFormatted(content []byte) bool {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	return bytes.Equal(piecewise.Format(content), content)
}

func commentsIn(content []byte) (comments []piecewise.Token) {
	for _, token := range piecewise.Lex(content) {
		if token.Type == hclsyntax.TokenComment {
			comments = append(comments, token)
		}
	}
	return comments
}

// note is one that a file holds.
type note struct {
	line int
	// name is set if the line has several values. text is one of the constants, and old the expression that follows it.
	name, text, old string
	// start and end cover it with the space in front.
	start, end int
}

var notePattern = regexp.MustCompile(`# (?:([\w-]+): )?(` +
	strings.Join([]string{pinNote, plainNote, rowNote, addedNote, removedNote, entryNote, tableNote}, "|") + `)([^#\r\n]*)`)

func notesIn(content []byte) (notes []note) {
	if !notePattern.Match(content) {
		return nil
	}
	for _, comment := range commentsIn(content) {
		for _, at := range notePattern.FindAllSubmatchIndex(comment.In(content), -1) {
			base, rest := comment.Start(), strings.TrimRight(string(comment.In(content)[at[6]:at[7]]), " \t")
			n := note{line: comment.Pos().Line, text: string(comment.In(content)[at[4]:at[5]]), old: rest, end: base + at[6] + len(rest)}
			if n.start = len(bytes.TrimRight(content[:base+at[0]], " \t")); at[2] >= 0 {
				n.name = string(comment.In(content)[at[2]:at[3]])
			}
			if strings.HasSuffix(n.text, " ") == (rest != "") {
				notes = append(notes, n)
			}
		}
	}
	return notes
}
