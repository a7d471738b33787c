// Package diag is the one form of a refusal, a warning or an error on its way to a report.
package diag

import (
	"encoding/json"
	"fmt"
	"strings"

	"gcedrift/internal/model/shell"
)

// Diagnostic tells a person what is the matter. Programs go by its Code, never by its words.
type Diagnostic struct {
	Code    Code
	Summary string
	// Range is the zero value if no one line is at fault.
	Range  Range
	Advice []Advice
}

// New makes a diagnostic that has no range.
func New(code Code, summary string, advice ...Advice) Diagnostic {
	return Diagnostic{Code: code, Summary: summary, Advice: advice}
}

// Newf makes a diagnostic that has neither range nor advice.
func Newf(code Code, format string, args ...any) Diagnostic {
	return New(code, fmt.Sprintf(format, args...))
}

// String is the range, if there is one, and the summary.
func (d Diagnostic) String() string {
	if d.Range == (Range{}) {
		return d.Summary
	}
	return d.Range.String() + ": " + d.Summary
}

// Split gives the two lists of a JSON member that holds bare texts, and has their codes beside it. Neither is nil.
func Split(all []Diagnostic) (texts []string, codes []Code) {
	texts, codes = make([]string, len(all)), make([]Code, len(all))
	for i, d := range all {
		texts[i], codes[i] = d.String(), d.Code
	}
	return texts, codes
}

// Range is a line of a file, or the whole file if Line is 0.
type Range struct {
	File string
	Line int
}

func (r Range) String() string {
	if r.Line == 0 {
		return r.File
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}

// Advice is something for a person to know or do.
type Advice struct {
	Text     string
	Commands []shell.Command
}

// Lines are the commands as a person would type them.
func (a Advice) Lines() []string {
	var lines []string
	for _, command := range a.Commands {
		lines = append(lines, command.String())
	}
	return lines
}

// MarshalJSON gives the commands as shell lines.
func (a Advice) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Text     string   `json:"text"`
		Commands []string `json:"commands,omitempty"`
	}{a.Text, a.Lines()})
}

// List joins the first few names for a sentence, each once, and counts the rest.
func List(all []string) string {
	const most = 4
	var listed []string
	isListed := map[string]bool{}
	for _, name := range all {
		if !isListed[name] {
			listed, isListed[name] = append(listed, name), true
		}
	}
	if len(listed) > most {
		listed = append(listed[:most-1], fmt.Sprintf("%d more", len(listed)-most+1))
	}
	if last := len(listed) - 1; last > 0 {
		return strings.Join(listed[:last], ", ") + " and " + listed[last]
	}
	return strings.Join(listed, "")
}
