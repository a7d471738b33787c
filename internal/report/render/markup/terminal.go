// Package markup keeps untrusted text inert on a terminal and in Markdown.
package markup

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unsafe reports whether r can move a terminal's cursor, start a line or
// reorder the text around it.
func Unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line makes text one line that is safe on a terminal, by spelling out
// control characters as \n, \x1b or \u202e.
func Line(text string) string {
	return replaceUnsafe(text, func(char string) string {
		return strings.Trim(strconv.QuoteToASCII(char), `"`)
	})
}

// Lines is Line for prose that may have several lines, each of which gets the indent.
func Lines(indent, text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = indent + Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// Command makes a line printed by package shell safe on a terminal, and still
// right to paste. That package leaves control characters inside single quotes;
// here they become $'\012', which bash, zsh and POSIX.1-2024 shells read.
func Command(line string) string {
	return replaceUnsafe(line, func(char string) string {
		var octal strings.Builder
		for _, b := range []byte(char) {
			fmt.Fprintf(&octal, `\%03o`, b)
		}
		return `'$'` + octal.String() + `''`
	})
}

// Diff returns a unified diff byte for byte, and true, if it is safe on a
// terminal. Otherwise each unsafe line is spelled out behind a "!", which
// makes git refuse the patch instead of writing the escapes into a file.
func Diff(diff string) (shown string, exact bool) {
	var out strings.Builder
	exact = true
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		body := strings.TrimSuffix(line, "\r")
		if untabbed := strings.ReplaceAll(body, "\t", " "); Line(untabbed) != untabbed {
			line, exact = "!"+Line(body), false
		}
		out.WriteString(line + "\n")
	}
	return out.String(), exact
}

// replaceUnsafe replaces each unsafe character, and each byte that is not UTF-8.
func replaceUnsafe(text string, escape func(char string) string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, Unsafe) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if Unsafe(r) || (r == utf8.RuneError && size == 1) {
			char = escape(char)
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}

// Style is a terminal's colour or weight.
type Style string

// The styles, as parameters of the SGR escape sequence.
const (
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Color says whether output is coloured.
type Color bool

// Paint styles text that is already safe. An empty style is no style.
func (c Color) Paint(text string, styles ...Style) string {
	end := ""
	for _, style := range styles {
		if c && text != "" && style != "" {
			text, end = "\x1b["+string(style)+"m"+text, "\x1b[0m"
		}
	}
	return text + end
}
