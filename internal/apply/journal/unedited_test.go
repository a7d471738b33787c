package journal

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnEditIsToldFromOtherChanges(t *testing.T) {
	const disk = "resource \"google_compute_disk\" \"%s\" {\n  name = \"${var.name}\"\n  zone = %q\n}\n"
	tf := func(data, logs string) string { return fmt.Sprintf(disk+disk, "data", data, "logs", logs) }
	const pinned = "resource \"t\" \"n\" {\n  zone = \"a\"\n}\n"
	const bare = "resource \"t\" \"n\" {\n}\n"
	crlf := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	type trial struct {
		now, beside string
		runs        bool
	}
	for _, edit := range []struct {
		name, before, after string
		trials              []trial
	}{
		{"main.tf", tf("a", "b"), tf("b", "b"), []trial{
			{now: tf("a", "b") + "# later\n"},
			{now: crlf(tf("a", "b"))},
			{now: tf("c", "b")},
			{now: tf("a", "b") + "/*\n" + tf("b", "b") + "*/\n"},
			{now: ""},
			{beside: tf("a", "b")},
			{now: "# later\n" + tf("b", "b"), runs: true},
			{now: crlf(tf("b", "b")), runs: true},
			{now: strings.NewReplacer(`"${var.name}"`, "var.name", " = ", "=").Replace(tf("b", "b")), runs: true},
			{now: pinned + tf("b", "z"), runs: true},
			{beside: tf("b", "b"), runs: true},
		}},
		{"main.tf", pinned, bare, []trial{{now: pinned + "#\n"}, {beside: pinned}, {now: bare + "#\n", runs: true}}},
		{"override.tf", pinned, bare, []trial{{now: pinned, beside: pinned}, {now: bare, beside: pinned, runs: true}}},
		{"main.tf", "locals {\n a = \"x\"\n}\n", "locals {\n a = \"${var.x}\"\n b = <<-E\n  one\n  E\n}\n", []trial{
			{now: "locals {\n a = var.x\n b = <<-E\n  two\n  E\n}\n"},
			{now: crlf("locals {\n  b = <<-E\n  one\n  E\n}\nlocals {\n  a = var.x\n}\n"), runs: true},
		}},
		{"prod.vars", `zones = ["a", "b"]`, `zones = ["b", "a"]`, []trial{
			{now: `zones = ["a", "b",]`},
			{now: "zones = [\n  \"b\", # moved\n  \"a\",\n  \"c\",\n]\n", runs: true},
		}},
		{"a.tfvars.json", `{"x":{"zone":"a"},"y":1}`, `{"x":{"zone":"b"},"y":1}`, []trial{
			{now: `{"y": 1, "x": {"zone": "a"}}`},
			{now: crlf("{\n\"y\": 2,\n\"x\": {\"zone\": \"b\"}}"), runs: true},
		}},
		{"vms.yaml", "x:\n  zone: a\nz:\n  zone: b\n", "x:\n  zone: b\nz:\n  zone: b\n", []trial{
			{now: "x:\n  zone: b\nz: [\n"},
			{now: "x:\n  zone: a # soon b\nz:\n  zone: b\n"},
			{now: crlf("# hosts\nx: {zone: \"b\"}\n"), runs: true},
		}},
		{"vms.csv", "name,zone\nx,a\n", "name,zone\nx,b\n", []trial{
			{now: "name,zone\nx,a\ny,b\n"},
			{now: crlf("name,zone\ny,a\nx,b"), runs: true},
		}},
	} {
		for _, trial := range edit.trials {
			f := newFixture(t)
			f.write(edit.name, trial.now)
			f.write("other.tf", trial.beside)
			root := f.root()
			root.Edits = proofsOf(f.Dir, []File{{f.path(edit.name), []byte(edit.before), []byte(edit.after)}})
			if err := root.checkEdited(); (err == nil) != trial.runs {
				t.Errorf("%s, edited to %q, with %+v: %v", edit.name, edit.after, trial, err)
			}
		}
	}
}

func TestAHugeEditFitsInTheEnvironment(t *testing.T) {
	f := newFixture(t)
	list := func(zone string) string { return "zones = [" + strings.Repeat(`"`+zone+`",`, 10000) + "]\n" }
	root := f.root()
	root.Edits = proofsOf(f.Dir, []File{{f.path("a.tfvars"), []byte(list("a")), []byte(list("b"))}})
	if len(root.Edits) > 64<<10 {
		t.Errorf("the proof takes %d bytes", len(root.Edits))
	}
	f.write("a.tfvars", list("a")+"# later\n")
	f.fails(root.checkEdited(), "lacks the edit")
	f.write("a.tfvars", list("b")+"# later\n")
	f.must(root.checkEdited())
}

func TestAScriptThatGivesOnlyTheOldDigestStillRuns(t *testing.T) {
	f := newFixture(t)
	root := f.root()
	root.Edits = `{"main.tf":"cba06b5736fa"}`
	f.fails(root.checkEdited(), "main.tf lacks the edit")
	f.write("main.tf", "new")
	f.must(root.checkEdited())
}
