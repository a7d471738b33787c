package datafile

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/funcs"
)

type failer interface{ Fatalf(string, ...any) }

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

// pathOf reads a path such as vms.0.name.
func pathOf(text string) (path addr.Path) {
	for step := range strings.SplitSeq(text, ".") {
		if index, err := strconv.Atoi(step); err == nil {
			path = path.Index(index)
		} else {
			path = path.Attr(step)
		}
	}
	return path
}

// edit runs commands such as `set a.b "x"; append c 1; remove d.0`.
func edit(format Format, src, commands string) (string, error) {
	file, err := Parse(format, []byte(src))
	if err != nil {
		return "", err
	}
	editor := file.Edit()
	for command := range strings.SplitSeq(commands, "; ") {
		words := strings.SplitN(command+" ", " ", 3)
		value, _ := funcs.DecodeJSON(words[2])
		switch path := pathOf(words[1]); words[0] {
		case "set":
			err = editor.Set(path, value)
		case "append":
			err = editor.Append(path, value)
		default:
			err = editor.Remove(path)
		}
		if err != nil {
			return "", err
		}
	}
	result, err := editor.Bytes()
	return string(result), err
}

const merged = "d: &d\n  size: 1\n  tags: [x]\na:\n  <<: *d\nb: *d # same\n"

func TestEditsKeepTheLayout(t *testing.T) {
	for _, test := range []struct {
		format              Format
		src, commands, want string
	}{
		{YAML, "é: x # c\nb: 'x'\nc: \"x\"\n", `set é "y-1"; set b "it's"; set c "z"`, "é: y-1 # c\nb: 'it''s'\nc: \"z\"\n"},
		{YAML, "a: x\nb: x\nc: x\nd: x\n", `set a "yes"; set b "1e3"; set c "null"; set d "2020-01-01"`, "a: \"yes\"\nb: \"1e3\"\nc: \"null\"\nd: \"2020-01-01\"\n"},
		{YAML, "a:\n    b: 1 # c\n# d\nd: 2\n", `set a.l.x 1; set a.l.z 2; set e [1]`, "a:\n    b: 1 # c\n    l:\n        x: 1\n        z: 2\n# d\nd: 2\ne:\n    - 1\n"},
		{JSON, `{ "a": 1 }`, `remove a; set b 2; set c 3`, `{ "b": 2, "c": 3 }`},
		{YAML, "a: # c\nb: ~\n", `set a.k 1; set b 2`, "a: # c\n  k: 1\nb: 2\n"},
		{YAML, "a:\n- x # one\n- w # two\n", `set a ["w", "z", "q"]`, "a:\n- w # two\n- z\n- q\n"},
		{YAML, "- a: 1\n  b: 2\n", `remove 0.a; set 0.c 3`, "- b: 2\n  c: 3\n"},
		{YAML, "a: # c\n  - 1\n", `remove a.0`, "a: [] # c\n"},
		{YAML, "a: { b: 1, c: [x] }\n", `remove a.b; append a.c "z"; set a.d "p, q"`, "a: { c: [x, z], d: \"p, q\" }\n"},
		{YAML, "a: | # c\n    x\n\nb: 1\n", `set a "p\n q\n"`, "a: | # c\n    p\n     q\n\nb: 1\n"},
		{YAML, "a: x\nb: 1\n", `set a "p\nq"`, "a: |-\n  p\n  q\nb: 1\n"},
		{YAML, "a: x\n    # c\nb: 1\n", `set a "p\nq\n"`, "a: \"p\\nq\\n\"\n    # c\nb: 1\n"},
		{YAML, "a: |+\n  x\nb: 1\n\nc: 2\n", `remove b`, "a: |+\n  x\nc: 2\n"},
		{YAML, "a: [x # c\n  ]\n", `set a ["z", "w"]`, "a: [z, w # c\n  ]\n"},
		{YAML, "on: 1\n", `set true 2`, "on: 2\n"},
		{YAML, merged, `set a.size 2; set b.size 3`, "d: &d\n  size: 1\n  tags: [x]\na:\n  <<: *d\n  size: 2\nb: # same\n  <<: *d\n  size: 3\n"},
		{YAML, merged, `set d.size 2; append d.tags "z"`, strings.NewReplacer("1", "2", "[x]", "[x, z]").Replace(merged)},
		{YAML, "a: &x 1\nb: *x\n", `set a 2`, "a: &x 2\nb: *x\n"},
		{JSON, "{\n\t\"a\": 1.50,\n\t\"b\": 2\n}\n", `remove b; set c.d "<&>"`, "{\n\t\"a\": 1.50,\n\t\"c\": {\n\t\t\"d\": \"<&>\"\n\t}\n}\n"},
		{JSON, `{"a":[1,2],"b":{}}` + "\n", `remove a.0; append a 3; set b.c [1, 2]`, `{"a":[2,3],"b":{"c":[1,2]}}` + "\n"},
		{TFJSON, `{"//": 1, "//": "c", "a": "${b}"}` + "\n", `set c "${x}"`, `{"//": 1, "//": "c", "a": "${b}", "c": "$${x}"}` + "\n"},
		{CSV, "n,a,b\n\nx,\"1\",\nz,2,3\n", `set 0.a 5; set 0.b "p,\"q"; set 1.b true`, "n,a,b\n\nx,\"5\",\"p,\"\"q\"\nz,2,true\n"},
	} {
		for how, save := range map[string]func(string) string{
			"plain":            func(s string) string { return s },
			"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
			"BOM":              func(s string) string { return "\ufeff" + s },
			"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		} {
			if got, err := edit(test.format, save(test.src), test.commands); err != nil || got != save(test.want) {
				t.Errorf("%s, %s: %v\ngot  %q\nwant %q", test.commands, how, err, got, save(test.want))
			}
		}
	}
}

func TestAKeyCanFollowAnUnfinishedBlockScalar(t *testing.T) {
	if got, err := edit(YAML, "a: |\n  x", "set b 1"); got != "a: |-\n  x\nb: 1" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusalsGiveTheReason(t *testing.T) {
	for _, test := range []struct {
		format              Format
		src, commands, want string
	}{
		{YAML, merged, "remove a.size", "line 5: the key comes from a YAML merge"},
		{YAML, merged, "remove d", "would not decode"},
		{YAML, merged, "set d.size 2; set d.size 3", "another edit"},
		{YAML, merged, "set d.size 2; remove d", "another edit"},
		{YAML, merged, "set d.size.x 2", "line 2: the value is not a map"},
		{YAML, merged, "append d.size 2", "not a list"},
		{YAML, merged, "set d.tags.1 2", "no element [1]"},
		{YAML, merged, "remove z", "no z to remove"},
		{YAML, "a: [", "", "line 1"},
		{JSON, "{\n\"a\": }", "", "line 2: invalid character"},
		{JSON, "", "", "line 1: unexpected end"},
		{JSON, strings.Repeat("[", 300) + strings.Repeat("]", 300), "", "200 levels"},
		{CSV, "a\n1\n", "set 0.b 1", "existing cell"},
		{CSV, "a\n1\n", "remove 0", "existing cell"},
		{CSV, "a\n1,2\n", "", "line 2"},
	} {
		if _, err := edit(test.format, test.src, test.commands); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got error %v, want %q", test.commands, err, test.want)
		}
	}
}

func TestLocate(t *testing.T) {
	for _, test := range []struct {
		format    Format
		src, path string
		want      Location
	}{
		{YAML, merged, "d.tags.0", Location{Line: 3, Depth: 3, Found: true, Anchored: true}},
		{YAML, merged, "a.size", Location{Line: 2, Depth: 2, Found: true, Inherited: true}},
		{YAML, merged, "b.size", Location{Line: 2, Depth: 2, Found: true, Inherited: true, Anchored: true}},
		{YAML, merged, "a.zone", Location{Line: 4, Depth: 1}},
		{JSON, "{\"a\": [\n1,\n2]}", "a.1", Location{Line: 3, Depth: 2, Found: true}},
		{CSV, "a,b\n\"x\ny\",1\n2,3\n", "1.b", Location{Line: 4, Depth: 2, Found: true}},
	} {
		if got := must(Parse(test.format, []byte(test.src)))(t).Locate(pathOf(test.path)); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.path, got, test.want)
		}
	}
}

func TestTextInTFJSONIsNoTemplate(t *testing.T) {
	for _, text := range []string{"${a}", "%{if}", "$${a}", "$$${a}", "%%{", "$%{a}", "%${a}", "a$", "$$", "${${"} {
		src := must(edit(TFJSON, `{"a": ""}`, "set a "+jsonString(text)))(t)
		file, _ := hcljson.Parse([]byte(src), "")
		attributes, _ := file.Body.JustAttributes()
		if got, diags := attributes["a"].Expr.Value(&hcl.EvalContext{}); diags.HasErrors() || !got.RawEquals(cty.StringVal(text)) {
			t.Errorf("%s reads as %#v (%v), want %q", src, got, diags, text)
		}
	}
}

func TestManyEditsCostLittleMoreThanOne(t *testing.T) {
	for format, layout := range map[Format][3]string{
		YAML: {"", "- name: vm%d\n  size: 10\n", ""},
		JSON: {"[", `{"name":"vm%d","size":10},`, "{}]"},
		CSV:  {"name,size\n", "vm%d,10\n", ""},
	} {
		var rows strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&rows, layout[1], i)
		}
		var took []time.Duration
		for _, count := range []int{1, 1000} {
			commands := make([]string, count)
			for i := range commands {
				commands[i] = fmt.Sprintf(`set %d.size "big"`, i*10)
			}
			start := time.Now()
			got := must(edit(format, layout[0]+rows.String()+layout[2], strings.Join(commands, "; ")))(t)
			took = append(took, time.Since(start))
			if strings.Count(got, "big") != count || took[len(took)-1] > 20*took[0] {
				t.Errorf("format %d is wrong or slow: %v", format, took)
			}
		}
		t.Logf("format %d, 1 and 1,000 edits: %v", format, took)
	}
}
