package statedoc

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Object is a JSON object that keeps the order and the text of its members.
type Object []member

type member struct {
	name  string
	value jsontext.Value
}

// Get returns a member's JSON, or nil.
func (o Object) Get(name string) jsontext.Value {
	if i := o.index(name); i >= 0 {
		return o[i].value
	}
	return nil
}

// Text returns a member that is a string, or "".
func (o Object) Text(name string) string {
	text, _ := jsontext.AppendUnquote(nil, o.Get(name))
	return string(text)
}

// Child returns a member that is an object, or nil.
func (o Object) Child(name string) Object {
	var child Object
	if json.Unmarshal(o.Get(name), &child) != nil {
		return nil
	}
	return child
}

// setText replaces or adds a string member.
func (o *Object) setText(name, text string) {
	// Invalid UTF-8, the only error, is written as the replacement character.
	quoted, _ := jsontext.AppendQuote(nil, text)
	o.set(name, quoted)
}

// setChild replaces or adds an object member.
func (o *Object) setChild(name string, child Object) { o.set(name, child.raw()) }

func (o *Object) remove(name string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return m.name == name })
}

func (o *Object) set(name string, value jsontext.Value) {
	if i := o.index(name); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{name, value})
}

func (o *Object) setList(name string, elements []Object) {
	list := []byte{'['}
	for i, element := range elements {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, element.raw()...)
	}
	o.set(name, append(list, ']'))
}

func (o Object) list(name string) (elements []Object, err error) {
	if value := o.Get(name); value != nil {
		err = json.Unmarshal(value, &elements)
	}
	return elements, err
}

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.name == name })
}

func (o Object) raw() jsontext.Value {
	text := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, m.name)
		text = append(append(text, ':'), m.value...)
	}
	return append(text, '}')
}

// MarshalJSON writes the members in their order.
func (o Object) MarshalJSON() ([]byte, error) { return o.raw(), nil }

// UnmarshalJSONFrom reads the members in their order.
func (o *Object) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != '{' {
		return errors.New("not a JSON object")
	}
	*o = Object{}
	for decoder.PeekKind() != '}' {
		key, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := key.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		*o = append(*o, member{name, value.Clone()})
	}
	_, err = decoder.ReadToken()
	return err
}

// UnmarshalJSON lets encoding/json read an Object too.
func (o *Object) UnmarshalJSON(data []byte) error {
	return o.UnmarshalJSONFrom(jsontext.NewDecoder(bytes.NewBuffer(data)))
}
