package rewrite

import (
	"slices"
	"strings"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
)

// Trace leads from an argument back to where its value is written.
type Trace struct {
	argument string
	// hops are the references on the way, such as each.value.type.
	hops []string
	end  location
	// exception is where the candidate adds one, if that is not at the end.
	exception location
	// alias is true if the candidate adds a provider alias.
	alias bool
}

// Ranges are the text that the edit changes, in files that are named from the root.
func (t Trace) Ranges() []diag.Range {
	var ranges []diag.Range
	for _, at := range []location{t.end, t.exception} {
		if at.file != "" {
			ranges = append(ranges, diag.Range{File: at.file, Line: at.line})
		}
	}
	return ranges
}

func (t Trace) equals(other Trace) bool {
	return t.argument == other.argument && slices.Equal(t.hops, other.hops) &&
		t.end == other.end && t.exception == other.exception && t.alias == other.alias
}

func (t Trace) String() string {
	text := strings.Join(slices.Concat([]string{t.argument}, t.hops, []string{t.end.String()}), " <- ")
	switch {
	case t.alias:
		text += ", with a provider alias that lacks it"
	case t.exception != location{}:
		text += ", with an exception at " + t.exception.String()
	}
	return text
}

// location is a line, a whole file, or a variable whose value comes from outside the files.
type location struct {
	// file is relative to the root.
	file string
	// line is 0 for a whole file.
	line     int
	origin   config.Origin
	variable string
}

func (l location) String() string {
	if l.origin != config.FromFile {
		return l.origin.Of(l.variable)
	}
	return diag.Range{File: l.file, Line: l.line}.String()
}
