package gcloud

import (
	"encoding/json"
	"slices"
	"strings"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
)

// Step is some commands with one purpose.
type Step struct {
	Title string
	// Notes are what to know before running it.
	Notes []string
	Lines []Line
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
	Address   string   `json:"address"`
	Attribute string   `json:"attribute,omitempty"`
	Reason    string   `json:"reason"`
	Advice    []Advice `json:"advice"`
}

// Advice is something for a person to do. Commands are shell lines.
type Advice struct {
	Text     string   `json:"text"`
	Commands []string `json:"commands,omitempty"`
}

// Censor keeps secrets out of steps and obstacles.
type Censor struct{ *secret.Masker }

// Objects reports whether a command or a value holds a secret, or a snapshot's
// digest of one. Such a command cannot be printed, and masked it would be wrong.
func (c Censor) Objects(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("=,|>^", r) })
		return c.Mask(word) != word || slices.ContainsFunc(parts, secret.IsDigest)
	})
}

// Texts masks prose.
func (c Censor) Texts(texts []string) []string {
	masked := make([]string, len(texts))
	for i, text := range texts {
		masked[i] = c.Mask(text)
	}
	return masked
}

// Obstacles masks the prose of obstacles.
func (c Censor) Obstacles(obstacles []Obstacle) []Obstacle {
	masked := make([]Obstacle, len(obstacles))
	for i, o := range obstacles {
		masked[i] = Obstacle{Address: o.Address, Attribute: c.Mask(o.Attribute), Reason: c.Mask(o.Reason), Advice: []Advice{}}
		for _, advice := range o.Advice {
			masked[i].Advice = append(masked[i].Advice, Advice{Text: c.Mask(advice.Text), Commands: c.Texts(advice.Commands)})
		}
	}
	return masked
}
