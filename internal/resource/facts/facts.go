// Package facts holds what the real provider says of each resource type's
// arguments, release by release. `make facts` writes the files in types/.
package facts

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
)

// Prefix starts the name of every type, and is left out of its file's name.
const Prefix = "google_compute_"

//go:embed types
var files embed.FS

// Of reads the facts of a type. It panics if there are none.
func Of(typeName string) *Argument {
	text, err := files.ReadFile("types/" + strings.TrimPrefix(typeName, Prefix) + ".txt")
	if err != nil {
		panic(fmt.Sprintf("no facts are recorded: run make facts TYPES=%s", typeName))
	}
	root, err := Parse(string(text))
	if err != nil {
		panic(fmt.Sprintf("the embedded facts of %s: %v", typeName, err))
	}
	return root
}

// Release is a minor release of the provider. Later ones are greater.
type Release int

// Newest is later than every release.
const Newest Release = 1 << 30

const minors = 1000

// ParseRelease reads "5.12" or "5.12.1".
func ParseRelease(text string) (Release, error) {
	majorText, rest, _ := strings.Cut(text, ".")
	minorText, _, _ := strings.Cut(rest, ".")
	major, majorErr := strconv.ParseUint(majorText, 10, 16)
	minor, minorErr := strconv.ParseUint(minorText, 10, 64)
	if majorErr != nil || minorErr != nil {
		return 0, fmt.Errorf("%q is not a release such as 5.12", text)
	}
	return Release(major*minors + min(minor, minors-1)), nil
}

func (r Release) String() string { return fmt.Sprintf("%d.%d", r/minors, r%minors) }

// Kind is the shape of an argument's value.
type Kind string

// Collections hold plain values, blocks aside.
const (
	Absent   Kind = ""
	String   Kind = "string"
	Number   Kind = "number"
	Bool     Kind = "bool"
	List     Kind = "list"
	Set      Kind = "set"
	Map      Kind = "map"
	Blocks   Kind = "blocks"
	BlockSet Kind = "block-set"
)

// IsBlock reports whether the argument holds others.
func (k Kind) IsBlock() bool { return k == Blocks || k == BlockSet }

// Facts describe an argument in one release. The zero Facts say that the release lacks it.
type Facts struct {
	Kind Kind
	// AsAttribute blocks may also be written as a list.
	AsAttribute bool
	// Output attributes cannot be configured.
	Output                        bool
	Required, Computed, Sensitive bool
	// Replaces means that a change plans a replacement; for blocks, a change in their number.
	Replaces bool
	// Untold means that no plan that was tried showed a change.
	Untold bool
	// Default is JSON, or "" for none and for a zero value.
	Default string
}

// Argument is an attribute, a block or a whole type, through all releases.
type Argument struct {
	Name string
	// History is in the order of releases. A first step with no release holds as soon as the enclosing block exists.
	History []Step
	// Inner are in the order in which a new block lists them.
	Inner []*Argument
}

// Step is facts that hold from a release until the next step.
type Step struct {
	Since Release
	Facts
}

// In gives the facts in a release that has the enclosing block.
func (a *Argument) In(release Release) Facts {
	var facts Facts
	for _, step := range a.History {
		if step.Since <= release {
			facts = step.Facts
		}
	}
	return facts
}

// Find returns the inner argument of that name, or nil.
func (a *Argument) Find(name string) *Argument {
	for _, inner := range a.Inner {
		if inner.Name == name {
			return inner
		}
	}
	return nil
}
