package value

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestFromJSONAgreesWithTheStandardLibrary(t *testing.T) {
	for _, text := range []string{
		`null`, `true`, ` false `, `""`, `-0.10e+400`, `18446744073709551617`, `[]`, `{}`,
		`"a\"b\\c\/\n\u00e9\ud83d\ude00 é"`,
		"{ \"a\\tb\" :\r\n [ 1 , [ ] , { \"\" : null } , \"x\" ] , \"c\" : { \"d\" : { \"e\" : \"f\" } , \"g\" : 2 } }",
		`{"twice": 1, "twice": 2}`, "\"a\xffb\"", `"\ud800"`,
	} {
		var want any
		standard := json.NewDecoder(strings.NewReader(text))
		standard.UseNumber()
		if err := standard.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if got := parse(t, text).unwrap(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s decodes as %#v, want %#v", text, got, want)
		}
	}
}

func TestFromJSONRefusesEveryCutAndFault(t *testing.T) {
	const document = `{"a": [1, "b\n", {"c": true}], "d": null}`
	faulty := []string{`{1: 2}`, `{"a"}`, `{"a": 1,}`, `[1 2]`, `[1,]`, `[}`, `{]`, `]`, `nul`, strings.Repeat("[", 100_000)}
	for end := range len(document) {
		faulty = append(faulty, document[:end])
	}
	for _, text := range faulty {
		if got, err := FromJSON([]byte(text)); err == nil || !got.IsNull() {
			t.Errorf("%.40q decodes as %s, %v", text, got, err)
		}
	}
}
