package survey

import (
	"testing"

	"gcedrift/internal/model/addr"
)

func TestAnAddressReadsTheSameAfterAnyOther(t *testing.T) {
	var texts []string
	for _, block := range []string{"a.b", "a.bc", "data.a.b", `module.m["k"].a.b`} {
		for _, key := range []string{
			"", "[0]", "[12]", "[012]", "[-1]", `["0"]`, `[""]`, `["x"]`, `["[x]"]`, `["x\"y"]`, `["x"y"]`, `["x\\"]`,
			`["$${x}"]`, `["${x}"]`, `["%{x}"]`, "[\"e\u0301\"]", "[\"\n\"]", `["x"]["y"]`, `["x"].c`, "[x]", `["x"`,
		} {
			texts = append(texts, block+key)
		}
	}
	for _, text := range texts {
		want, wantErr := addr.Parse(text)
		for _, before := range texts {
			var reader addressReader
			_, _ = reader.parse(before) // Some are not addresses.
			if got, err := reader.parse(text); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s after %s: got %#v, %v", text, before, got, err)
			}
		}
	}
}
