// Package redact finds where a configuration and its data files hold or feed a
// secret, and hides those bytes. It goes by place, so spelling does not matter.
package redact

import (
	"bytes"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/splice"
)

// Evaluator lists the texts that an expression gives in the instances of a module, and says whether those are all.
type Evaluator func(node *config.Node, expr hclsyntax.Expression) (texts []string, complete bool)

// Secrets are the places of one configuration's secrets. They are not safe for concurrent use.
type Secrets struct {
	config   *config.Config
	evaluate Evaluator
	names    names
	spans    map[string][]splice.Span
	// jsonTemplates are hidden whole, since escapes shift the ranges inside them.
	jsonTemplates map[string][]splice.Span
	reads         []read
	files         map[demandKey]filesRead
	texts         map[string]bool
}

// Find follows every secret of a configuration back to its text. evaluate gives the names of files.
func Find(cfg *config.Config, evaluate Evaluator) *Secrets {
	s := &Secrets{
		config: cfg, evaluate: evaluate, names: names{}, texts: map[string]bool{}, files: map[demandKey]filesRead{},
		spans: map[string][]splice.Span{}, jsonTemplates: map[string][]splice.Span{},
	}
	s.follow()
	return s
}

func spanOf(where hcl.Range) splice.Span {
	return splice.Span{Start: where.Start.Byte, End: where.End.Byte}
}

func (s *Secrets) found(where hcl.Range, text string) {
	s.spans[where.Filename], s.texts[text] = append(s.spans[where.Filename], spanOf(where)), true
}

func (s *Secrets) sourceOf(where hcl.Range) string {
	if file := s.config.File(where.Filename); file != nil {
		return string(where.SliceBytes(file.Bytes))
	}
	return ""
}

// Mask returns a file of the configuration, or one that it reads, with its secrets hidden. Each line keeps its number.
func (s *Secrets) Mask(path string, content []byte) string {
	if s.config.File(path) != nil {
		return hide(content, s.inFile(path))
	}
	if filepath.Base(path) == config.UnitFile {
		return hide(content, s.inUnit(content))
	}
	var spans []splice.Span
	real, isData := config.RealPath(path), true
	for _, name := range s.config.Files() {
		if config.RealPath(name) == real {
			spans, isData = append(spans, s.inFile(name)...), false
		}
	}
	if isData {
		spans = s.inData(path, content)
	}
	return hide(content, spans)
}

func (s *Secrets) inFile(path string) []splice.Span {
	spans, templates := merged(s.spans[path]), merged(s.jsonTemplates[path])
	for i, span := range spans {
		if t := sort.Search(len(templates), func(t int) bool { return templates[t].End > span.Start }); t < len(templates) {
			if templates[t].Start <= span.Start {
				spans[i] = splice.Span{Start: templates[t].Start, End: max(span.End, templates[t].End)}
			}
		}
	}
	return spans
}

// merged sorts spans, and joins those that overlap.
func merged(spans []splice.Span) (joined []splice.Span) {
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b splice.Span) int { return a.Start - b.Start }) {
		if last := len(joined) - 1; last >= 0 && span.Start < joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else if span.End > span.Start {
			joined = append(joined, span)
		}
	}
	return joined
}

// delimiters stay, so that a masked line keeps its shape.
var delimiters = []string{`""`, "''", "{}", "[]"}

func hide(content []byte, spans []splice.Span) string {
	var out strings.Builder
	at := 0
	for _, span := range merged(spans) {
		start, end := min(span.Start, len(content)), min(span.End, len(content))
		if end-start > 2 && slices.Contains(delimiters, string([]byte{content[start], content[end-1]})) {
			start, end = start+1, end-1
		}
		out.Write(content[at:start])
		for line := range bytes.Lines(content[start:end]) {
			text := bytes.TrimSpace(line)
			if len(text) == 0 {
				out.Write(line)
				continue
			}
			indent := bytes.Index(line, text)
			out.WriteString(string(line[:indent]) + secret.Mask + string(line[indent+len(text):]))
		}
		at = end
	}
	out.Write(content[at:])
	return out.String()
}
