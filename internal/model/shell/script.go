package shell

import (
	"path"
	"strings"
)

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

// Folder is where a script runs.
type Folder struct {
	Path string
	// FromTop is the path from the top of its repository, and Mark a file in it. Both are "" outside one.
	FromTop, Mark string
}

// Enter starts a paragraph that goes to a folder: in the checkout where the script is run, or else
// in the one where it lies, or else where the folder was.
func (s *Script) Enter(folder Folder) {
	if folder.Mark == "" {
		s.Paragraph("cd " + Quote(folder.Path))
		return
	}
	s.Paragraph("# The root is found from the top of the repository, so that this runs in any checkout.",
		"root="+Quote(folder.Path),
		`for top in "${0%/*}" .; do`,
		`  top=$(cd "$top" 2>/dev/null && pwd -P) || continue`,
		`  while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done`,
		`  [ -z "$top" ] || [ ! -e "$top"/`+Quote(path.Join(folder.FromTop, folder.Mark))+` ] || root="$top"/`+Quote(folder.FromTop),
		"done", `cd "$root"`)
}

// Export sets a variable for the commands that follow.
func (s *Script) Export(name, value string) { s.Write("export " + name + "=" + Quote(value)) }

func (s *Script) String() string { return s.text.String() }
