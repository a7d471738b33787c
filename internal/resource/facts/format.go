package facts

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A file has one line an argument, indented under its block:
//
//	boot_disk      blocks required replaces
//	  auto_delete  bool replaces default=true | 6.14: bool default=true

const (
	indent        = "  "
	stepSeparator = " | "
	defaultPrefix = "default="
	gone          = "gone"
	nameWidth     = 44
)

var kinds = []Kind{String, Number, Bool, List, Set, Map, Blocks, BlockSet}

var flagWords = [...]string{"as-attribute", "output", "required", "computed", "sensitive", "replaces", "untold"}

func (f *Facts) flags() [len(flagWords)]*bool {
	return [...]*bool{&f.AsAttribute, &f.Output, &f.Required, &f.Computed, &f.Sensitive, &f.Replaces, &f.Untold}
}

func (f Facts) String() string {
	if f.Kind == Absent {
		return gone
	}
	words := []string{string(f.Kind)}
	for i, isSet := range f.flags() {
		if *isSet {
			words = append(words, flagWords[i])
		}
	}
	if f.Default != "" {
		words = append(words, defaultPrefix+f.Default)
	}
	return strings.Join(words, " ")
}

// ParseFacts reads what Facts.String wrote.
func ParseFacts(text string) (Facts, error) {
	var f Facts
	if text == gone {
		return f, nil
	}
	text, f.Default, _ = strings.Cut(text, " "+defaultPrefix)
	if f.Default != "" && !json.Valid([]byte(f.Default)) {
		return f, fmt.Errorf("the default %s is not JSON", f.Default)
	}
	kind, words, _ := strings.Cut(text, " ")
	if f.Kind = Kind(kind); !slices.Contains(kinds, f.Kind) {
		return f, fmt.Errorf("%q is not a kind", kind)
	}
	for word := range strings.FieldsSeq(words) {
		i := slices.Index(flagWords[:], word)
		if i < 0 {
			return f, fmt.Errorf("%q is not a fact", word)
		}
		*f.flags()[i] = true
	}
	return f, nil
}

// Parse reads the file of a type.
func Parse(text string) (*Argument, error) {
	var open []*Argument
	number := 0
	for line := range strings.Lines(text) {
		number++
		content := strings.TrimSpace(line)
		if content == "" || content[0] == '#' {
			continue
		}
		argument, err := parseLine(content)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		depth := strings.Index(line, content) / len(indent)
		if depth > len(open) || (depth == 0 && len(open) > 0) {
			return nil, fmt.Errorf("line %d: %s is in no block", number, argument.Name)
		}
		if depth > 0 {
			open[depth-1].Inner = append(open[depth-1].Inner, argument)
		}
		open = append(open[:depth], argument)
	}
	if len(open) == 0 {
		return nil, errors.New("it names no type")
	}
	return open[0], nil
}

func parseLine(line string) (*Argument, error) {
	name, history, _ := strings.Cut(line, " ")
	argument := &Argument{Name: name}
	for text := range strings.SplitSeq(strings.TrimSpace(history), stepSeparator) {
		var step Step
		var err error
		if first, rest, _ := strings.Cut(text, " "); strings.HasSuffix(first, ":") {
			if step.Since, err = ParseRelease(strings.TrimSuffix(first, ":")); err != nil {
				return nil, err
			}
			text = rest
		}
		if step.Facts, err = ParseFacts(text); err != nil {
			return nil, err
		}
		argument.History = append(argument.History, step)
	}
	return argument, nil
}

// Format gives the lines that Parse reads.
func (a *Argument) Format() string {
	var text strings.Builder
	a.format(&text, "")
	return text.String()
}

func (a *Argument) format(text *strings.Builder, margin string) {
	steps := make([]string, len(a.History))
	for i, step := range a.History {
		if steps[i] = step.String(); step.Since != 0 {
			steps[i] = step.Since.String() + ": " + steps[i]
		}
	}
	fmt.Fprintf(text, "%-*s %s\n", nameWidth, margin+a.Name, strings.Join(steps, stepSeparator))
	for _, inner := range a.Inner {
		inner.format(text, margin+indent)
	}
}
