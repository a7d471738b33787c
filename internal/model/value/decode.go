package value

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// FromJSON decodes a document, keeping every digit of its numbers.
func FromJSON(data []byte) (Value, error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.tokens.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	d.source, d.members = string(data), d.members[:0]
	decoded, err := d.value()
	if err != nil {
		return Null, err
	}
	return decoded, nil
}

// decoder builds values straight from tokens. Every object of the state and
// the cloud passes through it, so it allocates little.
type decoder struct {
	tokens jsontext.Decoder
	// source is the document, of which plain strings are slices.
	source string
	// members are those of the open objects, so that each map is made at its size.
	members []member
}

type member struct {
	name  string
	value Value
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func (d *decoder) value() (Value, error) {
	switch d.tokens.PeekKind() {
	case '{':
		return d.object()
	case '[':
		return d.list()
	case '"':
		text, err := d.text()
		return String(text), err
	}
	token, err := d.tokens.ReadToken()
	switch token.Kind() {
	case '0':
		return Value{json.Number(token.String())}, err
	case 't', 'f':
		return Bool(token.Bool()), err
	default:
		return Null, err
	}
}

func (d *decoder) text() (string, error) {
	quoted, err := d.tokens.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(d.tokens.InputOffset())
	if text := d.source[end-len(quoted)+1 : end-1]; !strings.Contains(text, `\`) && utf8.ValidString(text) {
		return text, nil
	}
	unquoted, _ := jsontext.AppendUnquote(nil, quoted) // Invalid UTF-8 becomes U+FFFD.
	return string(unquoted), nil
}

func (d *decoder) list() (Value, error) {
	var items []Value
	_, err := d.tokens.ReadToken()
	for err == nil && d.tokens.PeekKind() != ']' {
		var item Value
		item, err = d.value()
		items = append(items, item)
	}
	return List(items...), d.close(err)
}

func (d *decoder) object() (Value, error) {
	first := len(d.members)
	_, err := d.tokens.ReadToken()
	for err == nil && d.tokens.PeekKind() != '}' {
		var m member
		if m.name, err = d.text(); err == nil {
			m.value, err = d.value()
		}
		d.members = append(d.members, m)
	}
	attrs := make(map[string]Value, len(d.members)-first)
	for _, m := range d.members[first:] {
		attrs[m.name] = m.value
	}
	d.members = d.members[:first]
	return Object(attrs), d.close(err)
}

// close reads the closing bracket, unless there was an error before it.
func (d *decoder) close(err error) error {
	if err == nil {
		_, err = d.tokens.ReadToken()
	}
	return err
}
