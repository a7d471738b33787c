package gcesim

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mask is a parsed "fields" parameter. A nil mask selects everything.
type mask struct {
	text   string // the whole parameter, which keys the cache in a record
	fields map[string]*mask
}

func parseMask(text string) (*mask, error) {
	if text == "" {
		return nil, nil
	}
	m := &mask{text: text, fields: map[string]*mask{}}
	if rest, ok := m.parseList(strings.ReplaceAll(text, " ", "")); !ok || rest != "" {
		return nil, fmt.Errorf("cannot read %q", text)
	}
	return m, nil
}

func (m *mask) parseList(text string) (rest string, ok bool) {
	for more := true; more; text, more = strings.CutPrefix(text, ",") {
		if text, ok = m.parsePath(text); !ok {
			return "", false
		}
	}
	return text, true
}

func (m *mask) parsePath(text string) (rest string, ok bool) {
	end := strings.IndexAny(text+",", ",/.()")
	name, rest := text[:end], text[end:]
	if rest == "" || rest[0] == ',' || rest[0] == ')' {
		m.fields[name] = nil
		return rest, name != ""
	}
	inner, seen := m.fields[name]
	if inner == nil {
		inner = &mask{text: m.text, fields: map[string]*mask{}}
	}
	if !seen {
		m.fields[name] = inner
	}
	if rest[0] != '(' {
		return inner.parsePath(rest[1:])
	}
	if rest, ok = inner.parseList(rest[1:]); !ok {
		return "", false
	}
	return strings.CutPrefix(rest, ")")
}

func (m *mask) selects(key string) (*mask, bool) {
	if m == nil {
		return nil, true
	}
	inner, ok := m.fields[key]
	if !ok {
		inner, ok = m.fields["*"]
	}
	return inner, ok
}

// encodeReply writes a reply, copying stored objects' JSON without parsing it.
func encodeReply(v any, m *mask) []byte {
	var out bytes.Buffer
	writeValue(&out, v, m)
	return out.Bytes()
}

func writeValue(out *bytes.Buffer, v any, m *mask) {
	switch v := v.(type) {
	case *record:
		out.Write(v.through(m))
	case []*record:
		writeList(out, v, m)
	case []any:
		writeList(out, v, m)
	case doc, map[string]any:
		writeObject(out, asDoc(v), m)
	default:
		out.Write(encodeValue(v))
	}
}

func writeList[T any](out *bytes.Buffer, items []T, m *mask) {
	out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		writeValue(out, item, m)
	}
	out.WriteByte(']')
}

func writeObject(out *bytes.Buffer, d doc, m *mask) {
	out.WriteByte('{')
	separator := ""
	for _, key := range slices.Sorted(maps.Keys(d)) {
		if inner, ok := m.selects(key); ok {
			fmt.Fprintf(out, "%s%s:", separator, encodeValue(key))
			writeValue(out, d[key], inner)
			separator = ","
		}
	}
	out.WriteByte('}')
}

func (r *record) through(m *mask) []byte {
	if m == nil {
		return r.raw
	}
	if r.maskText != m.text {
		r.maskText, r.masked = m.text, encodeReply(mustDecode(r.raw), m)
	}
	return r.masked
}
