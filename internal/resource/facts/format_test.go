package facts

import (
	"strings"
	"testing"
)

func TestEveryFileReadsBackAsItIsWritten(t *testing.T) {
	entries, err := files.ReadDir("types")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := Prefix + strings.TrimSuffix(entry.Name(), ".txt")
		text, _ := files.ReadFile("types/" + entry.Name())
		_, lines, _ := strings.Cut(string(text), "\n")
		if root := Of(name); root.Name != name || root.Format() != lines {
			t.Errorf("%s reads as:\n%s", entry.Name(), root.Format())
		}
	}
}

func TestAStepHoldsUntilTheNext(t *testing.T) {
	root, err := Parse("t blocks\r\n  a  4.9: string default=\"x = y\" | 4.10: set required replaces | 6.0: gone\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for version, want := range map[string]Facts{
		"4.8.9":  {},
		"4.9":    {Kind: String, Default: `"x = y"`},
		"5.45.2": {Kind: Set, Required: true, Replaces: true},
		"6.0.0":  {},
	} {
		release, err := ParseRelease(version)
		if got := root.Find("a").In(release); err != nil || got != want {
			t.Errorf("%s has %v (%v), want %v", version, got, err, want)
		}
	}
}

func TestABadFileIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                    "it names no type",
		"t blocks\n    a string":         "line 2: a is in no block",
		"t blocks\nu blocks":             "line 2: u is in no block",
		"t blocks\n  a text":             `line 2: "text" is not a kind`,
		"t blocks\n  a string forced":    `line 2: "forced" is not a fact`,
		"t blocks\n  a string default=x": "line 2: the default x is not JSON",
		"t five: blocks":                 `line 1: "five" is not a release such as 5.12`,
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
