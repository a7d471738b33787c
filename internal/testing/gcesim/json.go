package gcesim

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// doc is a JSON object. Its readers return zero values for what is absent or of
// another type, so that handlers need no checks of shape.
type doc map[string]any

func decode(data []byte) (doc, error) {
	d := doc{}
	if len(bytes.TrimSpace(data)) == 0 {
		return d, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&d); err != nil || d == nil {
		return doc{}, err
	}
	return d, nil
}

func mustDecode(data []byte) doc {
	d, err := decode(data)
	if err != nil {
		panic(err) // the simulator wrote these bytes
	}
	return d
}

func encodeValue(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // docs hold only JSON values
	}
	return data
}

func (d doc) encode() []byte { return encodeValue(d) }

func (d doc) clone() doc { return mustDecode(d.encode()) }

func asDoc(v any) doc {
	switch v := v.(type) {
	case doc:
		return v
	case map[string]any:
		return v
	}
	return nil
}

func (d doc) has(key string) bool { return d[key] != nil }

func (d doc) str(key string) string {
	if d[key] == nil {
		return ""
	}
	if s, ok := d[key].(string); ok {
		return s
	}
	return fmt.Sprint(d[key])
}

func (d doc) num(key string) int {
	n, _ := strconv.Atoi(d.str(key))
	return n
}

func (d doc) flag(key string) bool { return d[key] == true }

func (d doc) child(key string) doc { return asDoc(d[key]) }

// ensure returns the object at key, adding an empty one if there is none.
func (d doc) ensure(key string) doc {
	if d.child(key) == nil {
		d[key] = doc{}
	}
	return d.child(key)
}

func (d doc) list(key string) []any {
	items, _ := d[key].([]any)
	return items
}

func (d doc) children(key string) []doc {
	var docs []doc
	for _, item := range d.list(key) {
		if child := asDoc(item); child != nil {
			docs = append(docs, child)
		}
	}
	return docs
}

func (d doc) strings(key string) []string {
	var texts []string
	for _, item := range d.list(key) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// find returns the object in the list at key whose field has the given value.
func (d doc) find(key, field, value string) doc {
	for _, child := range d.children(key) {
		if child.str(field) == value {
			return child
		}
	}
	return nil
}

func (d doc) add(key string, item any) { d[key] = append(d.list(key), item) }

func (d doc) contains(key, text string) bool { return slices.Contains(d.strings(key), text) }

func (d doc) removeString(key, text string) {
	d[key] = slices.DeleteFunc(d.list(key), func(item any) bool { return item == text })
}

func (d doc) removeWhere(key, field, value string) {
	d[key] = slices.DeleteFunc(d.list(key), func(item any) bool { return asDoc(item).str(field) == value })
}

// defaults sets the keys that are absent.
func (d doc) defaults(values doc) {
	for key, value := range values {
		if d[key] == nil || d[key] == "" {
			d[key] = value
		}
	}
}

// take overwrites the given keys with from's, absent ones too.
func (d doc) take(from doc, keys ...string) {
	for _, key := range keys {
		d[key] = from[key]
	}
}

func (d doc) drop(keys ...string) {
	for _, key := range keys {
		delete(d, key)
	}
}

// merge applies a JSON merge patch.
func (d doc) merge(patch doc) {
	for key, value := range patch {
		if inner := asDoc(value); inner != nil {
			d.ensure(key).merge(inner)
		} else {
			d[key] = value
		}
	}
}

// int64Fields are accepted as numbers and always returned as strings.
var int64Fields = map[string]bool{
	"sizeGb": true, "diskSizeGb": true, "provisionedIops": true, "provisionedThroughput": true,
	"physicalBlockSizeBytes": true, "seconds": true, "storageBytes": true, "archiveSizeBytes": true,
	"totalStorageBytes": true, "signedUrlCacheMaxAgeSec": true, "minimumRingSize": true, "rangeStart": true, "rangeEnd": true,
}

// tidy drops nulls and empty values, as the service does, and returns d.
func (d doc) tidy() doc {
	for key, value := range d {
		if d[key] = tidyField(key, value); d[key] == nil {
			delete(d, key)
		}
	}
	return d
}

func tidyField(key string, value any) any {
	if inner := asDoc(value); inner != nil {
		if key != "labels" { // an empty label value is a value
			inner.tidy()
		}
		if len(inner) == 0 && key != "diskConsistencyGroupPolicy" { // which has no fields
			return nil
		}
		return value
	}
	switch v := value.(type) {
	case doc:
		return nil
	case string:
		if v == "" && key != "value" {
			return nil
		}
	case json.Number, int:
		if int64Fields[key] {
			return fmt.Sprint(v)
		}
	case []any:
		return tidyList(v)
	}
	return value
}

func tidyList(items []any) any {
	var kept []any
	for _, item := range items {
		asDoc(item).tidy()
		if item != nil {
			kept = append(kept, item)
		}
	}
	if kept == nil {
		return nil
	}
	return kept
}

func sameJSON(a, b any) bool {
	return bytes.Equal(encodeValue(tidyField("", a)), encodeValue(tidyField("", b)))
}

func fingerprint(v any) string {
	if v == nil {
		return "42WmSpB8rSM="
	}
	sum := sha256.Sum256(encodeValue(v))
	return base64.URLEncoding.EncodeToString(sum[:8])
}
