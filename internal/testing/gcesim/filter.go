package gcesim

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

// filter is a parsed list filter. A nil filter keeps everything.
type filter func(doc) bool

var (
	errFilter = errors.New("invalid list filter")
	// The value is quoted, or a word that may hold one level of a pattern's parentheses.
	comparison = regexp.MustCompile(`^([\w.-]+)(?:\s+(eq|ne)\s+|\s*(!=|>=|<=|[=:<>])\s*)("(?:[^"\\]|\\.)*"|'[^']*'|(?:[^\s()]|\([^\s()]*\))+)`)
)

func parseFilter(text string) (filter, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	p := &filterParser{rest: text}
	f := p.all()
	if p.failed || p.rest != "" {
		return nil, errFilter
	}
	return f, nil
}

type filterParser struct {
	rest   string
	failed bool
}

func (p *filterParser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

// all reads terms joined by AND or by nothing. As in the API, OR binds tighter.
func (p *filterParser) all() filter {
	var terms []filter
	for {
		terms = append(terms, p.either())
		if !p.accept("AND") && (p.rest == "" || p.rest[0] == ')') || p.failed {
			break
		}
	}
	return func(d doc) bool { return !slices.ContainsFunc(terms, func(f filter) bool { return !f(d) }) }
}

func (p *filterParser) either() filter {
	terms := []filter{p.term()}
	for p.accept("OR") {
		terms = append(terms, p.term())
	}
	return func(d doc) bool { return slices.ContainsFunc(terms, func(f filter) bool { return f(d) }) }
}

func (p *filterParser) term() filter {
	if p.accept("(") {
		f := p.all()
		p.failed = p.failed || !p.accept(")")
		return f
	}
	m := comparison.FindStringSubmatch(p.rest)
	if m == nil {
		p.failed = true
		return nil
	}
	p.rest = p.rest[len(m[0]):]
	test := p.test(m[2]+m[3], strings.Trim(m[4], `"'`))
	steps := strings.Split(m[1], ".")
	return func(d doc) bool {
		for _, step := range steps[:len(steps)-1] {
			d = d.child(step)
		}
		return test(d.str(steps[len(steps)-1]))
	}
}

func (p *filterParser) test(operator, want string) func(string) bool {
	switch operator {
	case "eq", "ne":
		pattern, err := regexp.Compile("^(?:" + want + ")$")
		p.failed = p.failed || err != nil
		return func(got string) bool { return pattern.MatchString(got) == (operator == "eq") }
	case ":":
		return func(got string) bool { return got != "" && strings.Contains(got, strings.Trim(want, "*")) }
	case "=", "!=":
		prefix, wild := strings.CutSuffix(want, "*")
		return func(got string) bool {
			return (got == want || wild && strings.HasPrefix(got, prefix)) == (operator == "=")
		}
	}
	return func(got string) bool {
		return strings.Contains(operator, []string{"<", "=", ">"}[compareValues(got, want)+1])
	}
}

func compareValues(a, b string) int {
	timeA, errA := time.Parse(time.RFC3339, a)
	timeB, errB := time.Parse(time.RFC3339, b)
	if errA == nil && errB == nil {
		return timeA.Compare(timeB)
	}
	return strings.Compare(a, b)
}
