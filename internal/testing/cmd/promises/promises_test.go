package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestASampleMayBeAddedButNotChangedOrRemoved(t *testing.T) {
	const dir = samplesDir + "/"
	release := folderOf(t, map[string]string{dir + "edited": "1\n", dir + "kept": "1\n", dir + "removed": "1\n"})
	current := folderOf(t, map[string]string{dir + "edited": "1\r\n", dir + "kept": "1\n", dir + "added": "2\n"})
	got, err := sampleBreaks(release, current)
	if want := []string{"changed: " + dir + "edited", "gone: " + dir + "removed"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("%q (%v), want %q", got, err, want)
	}
}

func TestHelpGivesEveryNameAndNoExample(t *testing.T) {
	commands, flags := parseHelp(`DESCRIPTION:
   gcedrift state repoint \
     --from ID

COMMANDS:
   scan     report drift, and more
   help, h  show help

GLOBAL OPTIONS:
   --match ADDRESS=ID [ --match ADDRESS=ID ]  like --target
   --dry-run, -n                              change nothing
`)
	if want := []string{"scan", "help", "h"}; !slices.Equal(commands, want) {
		t.Errorf("commands %q, want %q", commands, want)
	}
	if want := []string{"--match VALUE", "--dry-run", "-n"}; !slices.Equal(flags, want) {
		t.Errorf("flags %q, want %q", flags, want)
	}
}

func TestASchemaMayGrowButNotShrink(t *testing.T) {
	const released = `{"oneOf": [{"$ref": "#/$defs/scan"}, {"$ref": "#/$defs/adopt"}], "$defs": {
		"scan": {"required": ["errors"], "properties": {"errors": {}, "findings": {"items": {"$ref": "#/$defs/finding"}}}},
		"adopt": {"properties": {"errors": {"type": "array"}, "version": {"const": "1"}}},
		"finding": {"properties": {"kind": {"enum": ["moved", "deleted"]}, "cause": {"$ref": "#/$defs/finding"}}}}}`
	release := folderOf(t, map[string]string{"docs/a.schema.json": released})
	for _, test := range []struct{ from, to, want string }{
		{`"moved"`, `"moved", "renamed"`, ""},
		{`"errors": {}`, `"errors": {}, "notes": {}`, ""},
		{`finding"`, `item"`, ""},
		{`"moved", `, ``, `scan.findings[].kind may be "moved"`},
		{`"errors": {}, `, ``, "scan.errors"},
		{`["errors"]`, `[]`, "scan.errors is required"},
		{`"array"`, `"string"`, `adopt.errors has the type "array"`},
		{`"1"`, `"2"`, `adopt.version may be "1"`},
	} {
		current := folderOf(t, map[string]string{"docs/a.schema.json": strings.ReplaceAll(released, test.from, test.to)})
		breaks, err := lost(schemasOf)(release, current)
		if got := strings.TrimPrefix(strings.Join(breaks, "\n"), "gone: a.schema.json: "); err != nil || got != test.want {
			t.Errorf("%s to %s: %q (%v), want %q", test.from, test.to, got, err, test.want)
		}
	}
}
