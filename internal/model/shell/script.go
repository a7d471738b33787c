package shell

import "strings"

// Script builds a POSIX shell script that stops at the first error.
type Script struct{ text strings.Builder }

// NewScript starts a script with lines of comment.
func NewScript(comments ...string) *Script {
	s := &Script{}
	s.Write("#!/bin/sh")
	for _, comment := range comments {
		s.Write(Comment(comment))
	}
	s.Write("set -eu")
	return s
}

// Write adds lines of shell as they are.
func (s *Script) Write(lines ...string) {
	for _, line := range lines {
		s.text.WriteString(line + "\n")
	}
}

// Paragraph is Write after an empty line.
func (s *Script) Paragraph(lines ...string) {
	s.Write("")
	s.Write(lines...)
}

// Enter starts a paragraph that goes to a folder.
func (s *Script) Enter(dir string) { s.Paragraph("cd " + Quote(dir)) }

// Export sets a variable for the commands that follow.
func (s *Script) Export(name, value string) { s.Write("export " + name + "=" + Quote(value)) }

func (s *Script) String() string { return s.text.String() }
