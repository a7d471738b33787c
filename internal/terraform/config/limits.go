package config

import (
	"bytes"
	"fmt"
	"regexp"

	"gcedrift/internal/terraform/funcs"
)

const (
	maxNesting = 200
	// maxOperators bounds one expression, since each operator is a level of
	// recursion in the parser or the evaluator.
	maxOperators   = 5000
	maxModuleDepth = 32
	maxModuleCalls = 50_000
)

// level is one open bracket, string or heredoc.
type level struct {
	opener    byte // a bracket, '"', or '<' for a heredoc
	marker    []byte
	operators int
}

// nestingScanner measures depth without recursion. HCL's own lexer would do,
// but it needs a hundred bytes for each token before anything can be refused.
type nestingScanner struct {
	text []byte
	at   int
	open []level
	// json has no templates, comments or heredocs.
	json bool
	// digits counts those in a row, outside strings.
	digits int
}

var (
	heredocStart = regexp.MustCompile(`^<<-?([\pL_][\pL\pN_-]*)\r?\n`)
	directive    = regexp.MustCompile(`^%\{~?\s*(end)?(?:if|for)\b`)
)

// checkNesting refuses text that would exhaust a recursive parser. outermost
// is '{' for a file or an expression, and '<' for a bare template.
func checkNesting(path string, text []byte, outermost byte, json bool) error {
	s := nestingScanner{text: text, open: []level{{opener: outermost}}, json: json}
	for ; s.at < len(text); s.at++ {
		if top := s.top(); top.opener == '"' || top.opener == '<' {
			s.stepText()
		} else {
			s.stepCode()
		}
		problem := ""
		switch {
		case len(s.open) > maxNesting:
			problem = fmt.Sprintf("nested deeper than the limit of %d levels", maxNesting)
		case s.top().operators > maxOperators:
			problem = fmt.Sprintf("an expression has more than the limit of %d operators", maxOperators)
		case s.digits > funcs.MaxDigits:
			problem = fmt.Sprintf("a number has more than the limit of %d digits", funcs.MaxDigits)
		}
		if problem != "" {
			return fmt.Errorf("%s:%d: %s", path, 1+bytes.Count(text[:s.at], []byte("\n")), problem)
		}
	}
	return nil
}

func (s *nestingScanner) top() *level { return &s.open[len(s.open)-1] }

func (s *nestingScanner) sees(prefix string) bool {
	return bytes.HasPrefix(s.text[s.at:], []byte(prefix))
}

func (s *nestingScanner) pop() {
	if len(s.open) > 1 {
		s.open = s.open[:len(s.open)-1]
	}
}

// skipTo stops just before the next occurrence of end.
func (s *nestingScanner) skipTo(end string) {
	if offset := bytes.Index(s.text[s.at+1:], []byte(end)); offset >= 0 {
		s.at += offset
	} else {
		s.at = len(s.text) - 1
	}
}

func (s *nestingScanner) stepCode() {
	if s.digits++; s.text[s.at] < '0' || s.text[s.at] > '9' {
		s.digits = 0
	}
	switch c := s.text[s.at]; c {
	case '(', '[', '{', '"':
		if c == '[' {
			s.top().operators++
		}
		s.open = append(s.open, level{opener: c})
	case ')', ']', '}':
		s.pop()
	case ',':
		s.top().operators = 0
	case '\n':
		if s.top().opener == '{' {
			s.top().operators = 0
		}
	case '#', '/', '<':
		if s.json || !s.skipCommentOrEnterHeredoc() {
			s.top().operators++
		}
	case '!', '-', '+', '*', '%', '?', '&', '|', '>', '=':
		s.top().operators++
	}
}

func (s *nestingScanner) skipCommentOrEnterHeredoc() bool {
	switch {
	case s.sees("#"), s.sees("//"):
		s.skipTo("\n")
	case s.sees("/*"):
		s.at++
		s.skipTo("*/")
		s.at = min(s.at+2, len(s.text)-1)
	case s.sees("<<"):
		match := heredocStart.FindSubmatch(s.text[s.at:])
		if match == nil {
			return false
		}
		s.open = append(s.open, level{opener: '<', marker: match[1]})
		s.skipTo("\n")
	default:
		return false
	}
	return true
}

func (s *nestingScanner) stepText() {
	top := s.top()
	switch c := s.text[s.at]; {
	case c == '\\' && top.opener == '"':
		s.at = min(s.at+1, len(s.text)-1)
	case c == '"' && top.opener == '"':
		s.pop()
	case c == '\n' && top.marker != nil:
		if line, _, _ := bytes.Cut(s.text[s.at+1:], []byte("\n")); bytes.Equal(bytes.TrimSpace(line), top.marker) {
			s.pop()
		}
	case s.json || c != '$' && c != '%':
	case s.sees("$${"), s.sees("%%{"):
		s.at += 2
	case s.sees("${"), s.sees("%{"):
		if match := directive.FindSubmatch(s.text[s.at:]); match != nil && match[1] == nil {
			top.operators += maxOperators / maxNesting
		} else if match != nil {
			top.operators = max(0, top.operators-maxOperators/maxNesting)
		}
		s.at++
		s.open = append(s.open, level{opener: '('})
	}
}
