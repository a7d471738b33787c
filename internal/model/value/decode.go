package value

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"gcedrift/internal/model/packed"
)

// FromJSON decodes a document, keeping every digit of its numbers.
func FromJSON(data []byte) (Value, error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	return d.document(data)
}

// unpack decodes valid JSON.
func unpack(text packed.Text) Value {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.unpacked = text.Into(d.unpacked)
	decoded, _ := d.document(d.unpacked)
	return decoded
}

func (d *decoder) document(data []byte) (Value, error) {
	d.tokens.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	d.source, d.members, d.spelling = string(data), d.members[:0], d.spelling[:0]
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
	// members are those of the open objects, and spelling has their names.
	members  []member
	spelling []byte
	unpacked []byte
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
		if digits := token.String(); digits != "0" {
			return Value{json.Number(digits)}, err
		}
		return Value{json.Number("0")}, err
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
	first, firstName := len(d.members), len(d.spelling)
	_, err := d.tokens.ReadToken()
	for err == nil && d.tokens.PeekKind() != '}' {
		var m member
		if m.name, err = d.text(); err == nil {
			m.value, err = d.value()
		}
		// No name holds this byte, since each is valid UTF-8.
		d.members, d.spelling = append(d.members, m), append(append(d.spelling, m.name...), 0xff)
	}
	object := objectOf(d.spelling[firstName:], d.members[first:])
	d.members, d.spelling = d.members[:first], d.spelling[:firstName]
	return object, d.close(err)
}

func objectOf(spelling []byte, members []member) Value {
	if len(members) == 0 {
		return emptyObject
	}
	if shape := shapeOf(spelling, members); shape != nil {
		values := make([]Value, len(members))
		for i, m := range members {
			values[i] = m.value
		}
		return Value{&record{shape, values}}
	}
	attrs := make(map[string]Value, len(members))
	for _, m := range members {
		attrs[m.name] = m.value
	}
	return Object(attrs)
}

// close reads the closing bracket, unless there was an error before it.
func (d *decoder) close(err error) error {
	if err == nil {
		_, err = d.tokens.ReadToken()
	}
	return err
}
