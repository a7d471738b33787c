// Package shell prints commands and scripts for a POSIX shell, in which every word stays
// one word of plain text.
package shell

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Command is a program and its arguments.
type Command []string

func (c Command) String() string {
	words := make([]string, len(c))
	for i, word := range c {
		words[i] = Quote(word)
	}
	return strings.Join(words, " ")
}

// Quote makes text one word. A shell word cannot hold NUL, so that is dropped.
func Quote(text string) string {
	// An option's name stays bare, as people write it.
	if name, argument, ok := strings.Cut(text, "="); ok && strings.HasPrefix(name, "-") && Quote(name) == name {
		return name + "=" + Quote(argument)
	}
	if quoted, err := syntax.Quote(text, syntax.LangPOSIX); err == nil {
		return quoted
	}
	// The library declines control characters, which single quotes carry as they are.
	return "'" + strings.NewReplacer("'", `'\''`, "\x00", "").Replace(text) + "'"
}

// Comment makes text one comment line.
func Comment(text string) string {
	return "# " + strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
