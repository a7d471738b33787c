package gcloud

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/shell"
)

// Script builds a POSIX shell script.
type Script struct {
	text strings.Builder
	// FirstTry, if set, is a shell test for a step that has never been begun,
	// whose lines then run without a look at the cloud.
	FirstTry string
}

// NewScript starts a script with lines of comment.
func NewScript(comments ...string) *Script {
	s := &Script{}
	s.Write("#!/bin/sh")
	for _, comment := range comments {
		s.Write(shell.Comment(comment))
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

func (s *Script) String() string { return s.text.String() }

const functions = `
fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# keep_notes makes the private folder that holds what a second run must know.
keep_notes() {
  (umask 077 && mkdir -p "$notes" && echo '*' >.gcedrift/.gitignore)
}

# announce starts a step. In it, look gathers lines about the cloud as it is
# now, and has and lacks test for one.
nl='
'
announce() {
  printf '\n==> %s\n' "$1" >&2
  facts=$nl
}
look() { facts=$facts$("$@")$nl; }
has() { case $facts in *"$nl$1$nl"*) ;; *) return 1 ;; esac; }
lacks() { ! has "$1"; }`

// Prepare goes to the root's folder, names a folder for notes below that, and
// defines the functions that steps use.
func (s *Script) Prepare(root, notes string) {
	s.Write("", "cd "+shell.Quote(root), "notes="+shell.Quote(notes), "export CLOUDSDK_CORE_DISABLE_PROMPTS=1", functions)
}

// Heading is the word that announces a step. Like a comment, it is one printable line.
func Heading(number, total int, title string) string {
	return shell.Quote(strings.TrimPrefix(shell.Comment(fmt.Sprintf("%d/%d %s", number, total, title)), "# "))
}

// Body adds a step's notes and lines.
func (s *Script) Body(indent string, step Step) {
	for _, note := range step.Notes {
		s.Write(indent + shell.Comment(note))
	}
	var facts []Fact
	for _, line := range step.Lines {
		facts = slices.Concat(facts, line.Due, line.Done)
	}
	for _, reading := range readings(facts) {
		s.Write(indent + s.unlessFirstTry("look "+reading))
	}
	for _, line := range step.Lines {
		s.line(indent, line)
	}
}

func (s *Script) unlessFirstTry(list string) string {
	if s.FirstTry == "" {
		return list
	}
	return s.FirstTry + " || " + list
}

func (s *Script) line(indent string, line Line) {
	commands := line.Scripted
	if commands == nil {
		commands = []string{line.Text}
	}
	if condition := line.condition(); condition != "" {
		s.Write(indent + "if " + s.unlessFirstTry(condition) + "; then")
		defer s.Write(indent + "fi")
		indent += "  "
	}
	for _, command := range commands {
		s.Write(indent + command)
	}
}

// condition relies on the shell reading && and || from left to right.
func (l Line) condition() string {
	var undone, tests []string
	for _, fact := range l.Done {
		undone = append(undone, fact.Not().test())
	}
	if len(undone) > 0 {
		tests = []string{strings.Join(undone, " || ")}
	}
	for _, fact := range l.Due {
		tests = append(tests, fact.test())
	}
	return strings.Join(tests, " && ")
}
