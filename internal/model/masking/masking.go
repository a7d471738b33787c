// Package masking is the step that every result passes on its way out.
package masking

import (
	"encoding/json"
	"reflect"
	"strings"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
	"gcedrift/internal/model/value"
)

// Apply returns a copy in which all exported text has passed through mask, so a new field is
// masked unless it says otherwise.
//
// It leaves alone a field tagged `mask:"-"` and a named string type, such as a kind or a code.
func Apply[Result any](result Result, mask func(string) string) Result {
	walker(mask).walk(reflect.ValueOf(&result).Elem(), "")
	return result
}

type walker func(string) string

// walk copies what a pointer, slice or map holds before it changes that, since the caller may share it.
// name is that of the nearest field, as JSON has it.
func (h walker) walk(v reflect.Value, name string) {
	if v.IsZero() {
		return
	}
	switch v.Type() {
	case reflect.TypeFor[string]():
		v.SetString(h(v.String()))
	case reflect.TypeFor[json.RawMessage]():
		v.SetBytes(h.json(v.Bytes()))
	case reflect.TypeFor[map[string]string]():
		v.Set(reflect.ValueOf(h.entries(name, v.Interface().(map[string]string))))
	case reflect.TypeFor[shell.Command]():
		v.Set(reflect.ValueOf(h.command(v.Interface().(shell.Command))))
	default:
		h.walkInto(v, name)
	}
}

func (h walker) walkInto(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		h.walk(copied.Elem(), name)
		v.Set(copied)
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			h.walk(v.Index(i), name)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("mask") != "-" {
				inJSON, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				h.walk(v.Field(i), inJSON)
			}
		}
	case reflect.Map, reflect.Interface, reflect.Array:
		panic("masking.Apply cannot see into a " + v.Type().String())
	}
}

// whole masks a string that stands alone. Quotes let a short secret be found when it is all of it.
func (h walker) whole(text string) string {
	if secret.IsDigest(text) || h(`"`+text+`"`) == `"`+secret.Mask+`"` {
		return secret.Mask
	}
	return h(text)
}

func (h walker) json(raw json.RawMessage) json.RawMessage {
	decoded, err := value.FromJSON(raw)
	if err != nil {
		return value.String(secret.Mask).JSON()
	}
	return decoded.MapStrings(h.whole).JSON()
}

// entries shows all secret keys as one.
func (h walker) entries(name string, entries map[string]string) map[string]string {
	shown := make(map[string]string, len(entries))
	for key, text := range entries {
		if path := secret.KeyPath(name, key); h(path) != path {
			shown[secret.Mask] = secret.Mask
		} else {
			shown[key] = h.whole(text)
		}
	}
	return shown
}

// command masks the words before they are quoted, which could respell a secret.
func (h walker) command(words shell.Command) shell.Command {
	shown := make(shell.Command, len(words))
	for i, word := range words {
		shown[i] = h(word)
	}
	return shown
}
