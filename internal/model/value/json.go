package value

import (
	"bytes"
	"encoding/json"
)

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
	case map[string]Value, *record:
		attrs := make(map[string]any, v.Len())
		for name, attr := range v.All() {
			attrs[name] = attr.unwrap()
		}
		return attrs
	default:
		return data
	}
}
