package survey

import (
	"strings"
	"testing"
)

func TestAStateIsKeptWholeButForItsIndentation(t *testing.T) {
	const text = `{
  "version": 4,
  "resources": [{"mode": "managed", "type": "x_y", "name": "z", "instances": [{"attributes": {
	"a": [
      " b\n  c "
    ]
  }}]}]
}
`
	const attributes = `{"a": [" b\n  c "]}`
	var root Root
	if root.RawState() != nil {
		t.Error("a root without a state has its text")
	}
	if err := root.parseState([]byte(strings.ReplaceAll(text, "\n", "\r\n")), "state"); err != nil {
		t.Fatal(err)
	}
	want := `{"version": 4,"resources": [{"mode": "managed", "type": "x_y", "name": "z", "instances": [{"attributes": ` + attributes + `}]}]}`
	for range 2 {
		if raw, entry := string(root.RawState()), string(root.input.State[0].JSON.Bytes()); raw != want || entry != attributes {
			t.Errorf("the state is %s, and its entry %s", raw, entry)
		}
	}
}
