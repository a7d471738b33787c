package value

import (
	"bytes"
	"encoding/json"
)

// FromJSON decodes a document, keeping every digit of its numbers.
func FromJSON(data []byte) (Value, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return Null, err
	}
	return wrap(decoded), nil
}

func wrap(decoded any) Value {
	switch data := decoded.(type) {
	case []any:
		items := make([]Value, len(data))
		for i, item := range data {
			items[i] = wrap(item)
		}
		return List(items...)
	case map[string]any:
		attrs := make(map[string]Value, len(data))
		for name, attr := range data {
			attrs[name] = wrap(attr)
		}
		return Object(attrs)
	default:
		return Value{decoded}
	}
}

// JSON encodes v; an unknown becomes a string that says so.
func (v Value) JSON() json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.unwrap()) // Every form of a Value encodes.
	return bytes.TrimSpace(text.Bytes())
}

func (v Value) String() string { return string(v.JSON()) }

func (v Value) unwrap() any {
	switch data := v.data.(type) {
	case []Value:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = item.unwrap()
		}
		return items
	case map[string]Value:
		attrs := make(map[string]any, len(data))
		for name, attr := range data {
			attrs[name] = attr.unwrap()
		}
		return attrs
	default:
		return data
	}
}
