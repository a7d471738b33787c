package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"gcedrift/internal/terraform/config"
)

// trace leads from an argument back to where its value is written.
type trace struct {
	argument string
	// hops are the references on the way, such as each.value.type.
	hops []string
	end  location
	// exception is where the candidate adds one, if that is not at the end.
	exception location
	// alias is true if the candidate adds a provider alias.
	alias bool
}

func (t trace) String() string {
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
	switch {
	case l.origin != config.FromFile:
		return l.origin.Of(l.variable)
	case l.line == 0:
		return l.file
	}
	return fmt.Sprintf("%s:%d", l.file, l.line)
}
