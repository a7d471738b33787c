package datafile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"go.yaml.in/yaml/v3"

	"gcedrift/internal/terraform/funcs"
)

// yamlReader adds byte ranges to the parser's nodes, which say only at what
// line and character they start.
type yamlReader struct {
	*File
	text  []byte
	nodes map[*yaml.Node]*node // those with anchors
	names map[string]string
	// The last position, so that one long line is walked once.
	line, column, offset int
}

// oddLineBreak matches what YAML counts as a line end and editors do not.
var oddLineBreak = regexp.MustCompile(`\r[^\n]|\r\z|[\x{85}\x{2028}\x{2029}]`)

func (f *File) parseYAML() (err error) {
	if !utf8.Valid(f.src) {
		return errors.New("the file is not UTF-8 text")
	}
	if at := oddLineBreak.FindIndex(f.src); at != nil {
		return f.errorAt(at[0], "only LF and CRLF line ends can be edited")
	}
	if f.value, err = funcs.DecodeYAML(string(f.src)); err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(f.src, &document); err != nil {
		return err
	}
	if len(document.Content) == 0 {
		return errors.New("the file is empty")
	}
	r := &yamlReader{File: f, text: f.lines.Src, nodes: map[*yaml.Node]*node{}, names: map[string]string{}}
	f.root = r.read(document.Content[0])
	return nil
}

func (r *yamlReader) start(y *yaml.Node) int {
	if y.Line != r.line || y.Column < r.column {
		r.line, r.column, r.offset = y.Line, 1, r.lines.StartOfLine(y.Line)
	}
	for ; r.column < y.Column; r.column++ {
		_, size := utf8.DecodeRune(r.text[r.offset:])
		r.offset += size
	}
	return r.offset
}

func (r *yamlReader) byteAt(offset int) byte {
	if offset >= len(r.text) {
		return 0
	}
	return r.text[offset]
}

// skip moves past comments, white space and any of the bytes in also.
func (r *yamlReader) skip(at int, also string) int {
	for {
		switch b := r.byteAt(at); {
		case b == '#':
			at = r.lines.NextLine(at)
		case strings.IndexByte(whiteSpace, b) >= 0 || strings.IndexByte(also, b) >= 0:
			at++
		default:
			return at
		}
	}
}

const whiteSpace = " \t\r\n"

// skipProperties moves past a node's anchor and tag.
func (r *yamlReader) skipProperties(y *yaml.Node, at int) int {
	for _, present := range []bool{y.Anchor != "", y.Style&yaml.TaggedStyle != 0} {
		if present {
			at = r.skip(at, "")
			at += max(0, bytes.IndexAny(r.text[at:], whiteSpace+",]}"))
		}
	}
	if isEmpty(y) {
		return at
	}
	return r.skip(at, "")
}

func isEmpty(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
}

func (r *yamlReader) read(y *yaml.Node) *node {
	n := &node{propsStart: r.start(y), anchor: y.Anchor}
	n.span.Start = r.skipProperties(y, n.propsStart)
	if y.Anchor != "" {
		r.nodes[y] = n
	}
	switch y.Kind {
	case yaml.AliasNode:
		n.alias = r.nodes[y.Alias]
		n.alias.aliased = true
		n.span.End = n.span.Start + len("*") + len(y.Value)
	case yaml.MappingNode, yaml.SequenceNode:
		r.readCollection(n, y)
	default:
		n.style = y.Style &^ yaml.TaggedStyle
		n.span.End = r.scalarEnd(n, y.Value)
	}
	return n
}

func (r *yamlReader) readCollection(n *node, y *yaml.Node) {
	n.kind, n.bracketed, n.span.End = sequence, y.Style&yaml.FlowStyle != 0, n.span.Start
	// In [a: b], the mapping has no braces of its own.
	braceless := n.bracketed && y.Kind == yaml.MappingNode && r.byteAt(n.span.Start) != '{'
	if n.bracketed && !braceless {
		n.span.End++
	}
	if y.Kind == yaml.MappingNode {
		n.kind = mapping
		for i := 0; i < len(y.Content); i += 2 {
			r.readPair(n, y.Content[i], y.Content[i+1])
		}
	} else {
		for _, element := range y.Content {
			r.readElement(n, element)
		}
	}
	if n.bracketed && !braceless {
		n.span.End = min(r.skip(n.span.End, ",")+1, len(r.text))
	}
}

func (r *yamlReader) readElement(n *node, y *yaml.Node) {
	e := &entry{value: r.read(y)}
	e.start = e.value.propsStart
	if !n.bracketed {
		e.start = r.skip(n.span.End, "")
		e.indicator = e.start + 1
	}
	n.add(e)
	n.span.End = e.value.span.End
}

func (r *yamlReader) readPair(n *node, keyNode, valueNode *yaml.Node) {
	key := r.read(keyNode)
	e := &entry{key: r.name(keyNode), start: r.skip(n.span.End, ","), keyStyle: key.style, value: r.read(valueNode)}
	if n.span.End == n.span.Start && r.byteAt(e.start) != '?' {
		e.start = key.propsStart
	}
	end := key.span.End
	if colon := r.skip(end, ""); r.byteAt(colon) == ':' {
		e.indicator, end = colon+1, colon+1
	}
	if v := e.value; isEmpty(valueNode) && v.propsStart == v.span.Start {
		v.propsStart, v.span.Start, v.span.End = end, end, end
	}
	n.add(e)
	n.span.End = e.value.span.End
	if keyNode.Tag == "!!merge" || keyNode.Value == "<<" && keyNode.Style&yaml.TaggedStyle == 0 {
		n.merge(e.value.resolved())
	} else {
		n.bind(e.key, e)
	}
}

// merge lets whatever comes later win, as yamldecode does.
func (n *node) merge(source *node) {
	if source.kind == sequence {
		for _, element := range source.entries {
			n.merge(element.value.resolved())
		}
	}
	if n.merged == nil {
		n.merged = map[string]bool{}
	}
	for key, e := range source.byKey {
		n.bind(key, e)
		n.merged[key] = true
	}
}

// name is a key as yamldecode gives it: a bare yes, for one, becomes "true".
func (r *yamlReader) name(key *yaml.Node) string {
	if key.Style != 0 || !mayResolve(key.Value) {
		return cty.NormalizeString(key.Value)
	}
	if _, ok := r.names[key.Value]; !ok {
		r.names[key.Value] = cty.NormalizeString(key.Value)
		value, decodeErr := funcs.DecodeYAML(key.Value)
		if decodeErr == nil {
			if name, err := convert.Convert(value, cty.String); err == nil && !name.IsNull() {
				r.names[key.Value] = name.AsString()
			}
		}
	}
	return r.names[key.Value]
}

// mayResolve is false for most plain text that can only be a string.
func mayResolve(text string) bool {
	return len(text) <= len("false") || strings.IndexByte("+-.0123456789", text[0]) >= 0
}

func (r *yamlReader) scalarEnd(n *node, value string) int {
	at := n.span.Start
	switch {
	case n.style == yaml.SingleQuotedStyle:
		return endOfDoubled(r.text, at)
	case n.style == yaml.DoubleQuotedStyle:
		for at++; at < len(r.text) && r.text[at] != '"'; at++ {
			if r.text[at] == '\\' {
				at++
			}
		}
		return min(at+1, len(r.text))
	case n.isBlockScalar():
		return r.blockScalarEnd(at, value)
	default:
		return r.past(at, value)
	}
}

// past finds the end of unescaped text, which folding changes only in its
// white space.
func (r *yamlReader) past(at int, value string) int {
	for _, word := range strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(whiteSpace, c) }) {
		at = min(len(r.text)-len(bytes.TrimLeft(r.text[at:], whiteSpace))+len(word), len(r.text))
	}
	return at
}

func (r *yamlReader) blockScalarEnd(header int, value string) int {
	at := r.lines.LineEnd(header)
	if value == "" {
		return at
	}
	at = r.past(r.lines.NextLine(at), value)
	// Blank lines that are part of the value.
	for range strings.Count(strings.TrimSuffix(value[len(strings.TrimRight(value, whiteSpace)):], "\n"), "\n") {
		at = r.lines.NextLine(at)
	}
	at = r.lines.LineEnd(at)
	if indicators := bytes.Fields(r.text[header:r.lines.NextLine(header)])[0]; at == len(r.src) && !bytes.ContainsAny(indicators, "+-") {
		r.stripAt = header + 1
	}
	return at
}
