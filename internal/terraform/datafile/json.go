package datafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/funcs"
	"gcedrift/internal/terraform/splice"
)

// jsonReader builds values itself, since a .tf.json file may repeat a key in
// ways that jsondecode rejects.
type jsonReader struct {
	*File
	decoder *json.Decoder
	base    int
}

func (f *File) parseJSON() (err error) {
	base := f.lines.LineStart(0)
	var syntax *json.SyntaxError
	if err := json.Unmarshal(f.src[base:], new(json.RawMessage)); errors.As(err, &syntax) {
		return f.errorAt(base+int(syntax.Offset)-1, "%w", err)
	}
	r := jsonReader{f, json.NewDecoder(bytes.NewReader(f.src[base:])), base}
	r.decoder.UseNumber()
	f.root, f.value, err = r.read(0)
	return err
}

func (r jsonReader) offset() int { return r.base + int(r.decoder.InputOffset()) }

func (r jsonReader) next() (json.Token, splice.Span, error) {
	start := len(r.src) - len(bytes.TrimLeft(r.src[r.offset():], " \t\r\n,:"))
	token, err := r.decoder.Token()
	return token, splice.Span{Start: start, End: r.offset()}, err
}

func (r jsonReader) read(depth int) (*node, cty.Value, error) {
	token, span, err := r.next()
	n := &node{span: span, propsStart: span.Start}
	value := null
	switch token := token.(type) {
	case json.Delim:
		if depth >= funcs.MaxNesting {
			return nil, value, r.errorAt(span.Start, "over the limit of %d levels of nesting", funcs.MaxNesting)
		}
		n.kind, n.bracketed = sequence, true
		if token == '{' {
			n.kind = mapping
		}
		value, err = r.readEntries(n, depth+1)
	case string:
		value = cty.StringVal(token)
	case bool:
		value = cty.BoolVal(token)
	case json.Number:
		value, err = cty.ParseNumberVal(string(token))
	}
	return n, value, err
}

func (r jsonReader) readEntries(n *node, depth int) (cty.Value, error) {
	attributes := map[string]cty.Value{}
	var elements []cty.Value
	for r.decoder.More() {
		e := &entry{}
		if n.kind == mapping {
			key, span, err := r.next()
			if err != nil {
				return null, err
			}
			e.key, e.start = cty.NormalizeString(key.(string)), span.Start
			n.bind(e.key, e)
		}
		child, value, err := r.read(depth)
		if err != nil {
			return null, err
		}
		e.value = child
		n.add(e)
		if n.kind == mapping {
			attributes[e.key] = value
		} else {
			e.start, elements = child.span.Start, append(elements, value)
		}
	}
	_, closer, err := r.next()
	n.span.End = closer.End
	if n.kind == mapping {
		return cty.ObjectVal(attributes), err
	}
	return cty.TupleVal(elements), err
}

func jsonString(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

var escapeTemplates = strings.NewReplacer("${", "$${", "%{", "%%{")

// spell is the string that stands for text in this file.
func (f *File) spell(text string) string {
	if f.format != TFJSON {
		return text
	}
	for _, misread := range []string{"$${", "%%{", "$%{", "%${"} {
		if strings.Contains(text, misread) {
			return "${" + hclgen.Quote(text) + "}"
		}
	}
	return escapeTemplates.Replace(text)
}
