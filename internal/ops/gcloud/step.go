package gcloud

import (
	"encoding/json"
	"slices"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
)

// Step is some commands with one purpose.
type Step struct {
	Title string
	// Notes are what to know before running it.
	Notes []string
	// Lines are never masked. One that the Censor objects to is not made.
	Lines []Line `mask:"-"`
}

// Line is one command of a step.
type Line struct {
	// Text is the shell line that a person would type. It is "" for what only a
	// script needs.
	Text string
	// Scripted, if not nil, is what a script has in its place.
	Scripted []string
	// A script runs the line only if all of Due hold, and skips it if all of Done do.
	Due, Done []Fact
}

// Run is a line that is safe to repeat, or else is skipped once done holds.
func Run(command shell.Command, done ...Fact) Line { return Line{Text: command.String(), Done: done} }

// InScript is what a script has for the line.
func (l Line) InScript() []string {
	if l.Scripted == nil {
		return []string{l.Text}
	}
	return l.Scripted
}

// Commands are the lines that a person would type.
func (s Step) Commands() []string {
	commands := []string{}
	for _, line := range s.Lines {
		if line.Text != "" {
			commands = append(commands, line.Text)
		}
	}
	return commands
}

// MarshalJSON gives the step as a person would follow it.
func (s Step) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Title    string   `json:"title"`
		Notes    []string `json:"notes,omitempty"`
		Commands []string `json:"commands"`
	}{s.Title, s.Notes, s.Commands()})
}

// Obstacle is something that no command here can deal with, and the ways out.
type Obstacle struct {
	Address   string `mask:"-"`
	Attribute string
	diag.Diagnostic
}

// MarshalJSON calls the summary a reason, as adopt's refusals do.
func (o Obstacle) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Address   string        `json:"address"`
		Attribute string        `json:"attribute,omitempty"`
		Code      diag.Code     `json:"code"`
		Reason    string        `json:"reason"`
		Advice    []diag.Advice `json:"advice"`
	}{o.Address, o.Attribute, o.Code, o.String(), append([]diag.Advice{}, o.Advice...)})
}

// Censor keeps secrets out of commands.
type Censor struct{ *secret.Masker }

// Objects reports whether a command or a value holds a secret, or a snapshot's
// digest of one. Such a command cannot be printed, and masked it would be wrong.
func (c Censor) Objects(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("=,|>^", r) })
		return c.Mask(word) != word || slices.ContainsFunc(parts, secret.IsDigest)
	})
}
