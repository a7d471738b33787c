package triage

import (
	"fmt"
	"regexp"
	"strings"

	"gcedrift/internal/model/addr"
)

// pattern is text in which * stands for any characters. Brackets, which other
// globs treat as classes, are part of addresses. The zero pattern matches all.
type pattern struct {
	expression *regexp.Regexp
}

// glob matches the whole text, or a start that one of the separators follows.
func glob(text, separators string) pattern {
	expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(text, "")), `\*`, ".*")
	if separators != "" {
		expression += "(?:[" + regexp.QuoteMeta(separators) + "].*)?"
	}
	return pattern{regexp.MustCompile("(?s)^" + expression + "$")}
}

func (p pattern) isSet() bool { return p.expression != nil }

func (p pattern) matches(text string) bool { return !p.isSet() || p.expression.MatchString(text) }

// addressPattern takes in the instances of a resource, and all below a module.
func addressPattern(text string) (pattern, error) {
	if !strings.Contains(text, "*") {
		target, err := addr.ParseTarget(text)
		if err != nil {
			return pattern{}, fmt.Errorf("%q is not the address of a module or a resource, "+
				"such as module.db or google_compute_disk.data", text)
		}
		text = target.String()
	}
	return glob(text, ".["), nil
}
