package gcloud

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/model/shell"
)

// Script is a shell script of steps, which looks at the cloud before it acts.
type Script struct{ *shell.Script }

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

// NewScript starts a script that goes to the root's folder, names a folder for
// notes below that, and defines the functions that steps use.
func NewScript(root shell.Folder, notes string, comments ...string) *Script {
	s := &Script{Script: shell.NewScript(comments...)}
	s.Enter(root)
	s.Write("notes=" + shell.Quote(notes))
	s.Export("CLOUDSDK_CORE_DISABLE_PROMPTS", "1")
	s.Write(functions)
	return s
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
		s.Write(indent + "look " + reading)
	}
	for _, line := range step.Lines {
		s.line(indent, line)
	}
}

func (s *Script) line(indent string, line Line) {
	if condition := line.condition(); condition != "" {
		s.Write(indent + "if " + condition + "; then")
		defer s.Write(indent + "fi")
		indent += "  "
	}
	for _, command := range line.InScript() {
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
