package addr

import (
	"regexp"
	"strconv"
	"strings"
)

// PathPattern stands for the path of an attribute, and all below it. In it, * stands for any characters.
type PathPattern struct{ expression *regexp.Regexp }

// NewPathPattern reads labels.env and labels["env"] alike, as ignore_changes does.
func NewPathPattern(text string) *PathPattern {
	expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(stepsOf(text), "")), `\*`, ".*")
	return &PathPattern{regexp.MustCompile("(?s)^" + expression + "(?:\x00.*)?$")}
}

// Matches takes a path as reports spell it.
func (p *PathPattern) Matches(path string) bool { return p.expression.MatchString(stepsOf(path)) }

var pathStep = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^.\[\]"]+`)

func stepsOf(path string) string {
	names := pathStep.FindAllString(path, -1)
	for i, name := range names {
		if unquoted, err := strconv.Unquote(name); err == nil {
			names[i] = unquoted
		}
	}
	return strings.Join(names, "\x00")
}
