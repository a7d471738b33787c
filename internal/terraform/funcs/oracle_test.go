package funcs

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/testing/testbed"
)

var locals = map[string]string{
	"list":     `tolist(["a", "b", "c"])`,
	"set":      `toset(["a", "b"])`,
	"map":      `tomap({ a = "1", b = "2" })`,
	"big":      `{ for i in range(100) : "k${i}" => i }`,
	"secret":   `sensitive("a")`,
	"template": `"$${a}"`,
}

// describe shows a case's value, and whether it and any part of it is sensitive.
const describe = `[nonsensitive(jsonencode(%[1]s)), try(issensitive(%[1]s[0]), false), issensitive(jsonencode(%[1]s))]`

func TestFunctionsAgreeWithTheRealConsole(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			bed := testbed.New(t, testbed.Options{OpenTofu: tool == "tofu"})
			if err := os.CopyFS(bed.Path("files"), os.DirFS("testdata/files")); err != nil {
				t.Fatal(err)
			}
			compareWithConsole(t, bed, tool, casesOf(t, tool))
			checkNames(t, bed)
		})
	}
}

func casesOf(t *testing.T, tool string) []string {
	text, err := os.ReadFile("testdata/" + tool + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(string(text)), "\n"), func(line string) bool { return line[0] == '#' })
}

func compareWithConsole(t *testing.T, bed *testbed.Bed, tool string, cases []string) {
	scope := newScope(bed.Dir, os.ReadFile)
	var config, described, typed strings.Builder
	values := map[string]cty.Value{}
	for name, expr := range locals {
		fmt.Fprintf(&config, "%s = %s\n", name, expr)
		values[name] = scope.must(t, expr)
	}
	scope.Variables["local"] = cty.ObjectVal(values)
	for i, expr := range cases {
		fmt.Fprintf(&config, "c%d = try([%s], \"error\")\n", i, expr)
		fmt.Fprintf(&described, "jsonencode("+describe+"),", fmt.Sprint("local.c", i))
		fmt.Fprintf(&typed, "case%04d = local.c%[1]d,", i)
	}
	bed.Write(map[string]string{"main.tf": fmt.Sprintf("locals {\n%sall = [%s]\ntypes = {%s}\n}\n", &config, &described, &typed)})
	console := func(expr string) string {
		cmd := bed.Command(tool, "console")
		cmd.Stdin = strings.NewReader(expr + "\n")
		return strings.TrimSpace(bed.Run(cmd).Expect(0).Stdout)
	}
	var want []string
	quoted, _ := strconv.Unquote(console("jsonencode(local.all)"))
	if err := json.Unmarshal([]byte(quoted), &want); err != nil || len(want) != len(cases) {
		t.Fatalf("the console gave %d results for %d cases: %v", len(want), len(cases), err)
	}
	types := strings.TrimSuffix(strings.Join(strings.Fields(console("type(local.types)")), ""), "})")
	types = strings.ReplaceAll(types, ",)", ")")
	wantTypes := regexp.MustCompile(`case\d+:`).Split(types, -1)[1:]
	for i, expr := range cases {
		value := scope.must(t, `try([`+expr+`], "error")`)
		scope.Variables["result"] = value
		got := scope.must(t, "jsonencode("+fmt.Sprintf(describe, "result")+")")
		if gotType := typeText(value.Type()) + ","; !got.RawEquals(cty.StringVal(want[i])) || gotType != wantTypes[i] {
			t.Errorf("%s\n got %#v %s\nwant %q %s", expr, got, gotType, want[i], wantTypes[i])
		}
	}
	t.Logf("%d expressions", len(cases))
}

// typeText prints a type as the console does, without white space.
func typeText(ty cty.Type) string {
	var parts string
	switch {
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			parts += name + ":" + typeText(ty.AttributeType(name)) + ","
		}
		return "object({" + parts + "})"
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			parts += typeText(element) + ","
		}
		return "tuple([" + parts + "])"
	case ty.IsCollectionType():
		return strings.Fields(ty.FriendlyName())[0] + "(" + typeText(ty.ElementType()) + ")"
	default:
		return ty.FriendlyName()
	}
}

func checkNames(t *testing.T, bed *testbed.Bed) {
	var metadata struct {
		Signatures map[string]json.RawMessage `json:"function_signatures"`
	}
	if err := json.Unmarshal([]byte(bed.Terraform("metadata", "functions", "-json").Stdout), &metadata); err != nil || len(metadata.Signatures) == 0 {
		t.Fatalf("no functions listed: %v", err)
	}
	all := TableWith(".", os.ReadFile, nil)
	for name := range metadata.Signatures {
		if _, ok := all[name]; !ok {
			t.Errorf("%s is missing", name)
		}
	}
}

func TestEveryFunctionHasACaseAndIsDocumented(t *testing.T) {
	cases := "\n" + strings.Join(append(casesOf(t, "terraform"), casesOf(t, "tofu")...), "\n")
	var implemented []string
	for _, name := range slices.Sorted(maps.Keys(TableWith(".", os.ReadFile, nil))) {
		if _, unknown := unknowable[name]; unknown || strings.HasPrefix(name, "core::") {
			continue
		}
		implemented = append(implemented, name)
		if !strings.Contains(cases, "\n"+name+"(") {
			t.Errorf("%s is not compared with a console", name)
		}
	}
	page, err := os.ReadFile("../../../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	for heading, want := range map[string][]string{"Implemented": implemented, "Always unknown": slices.Sorted(maps.Keys(unknowable))} {
		_, section, _ := strings.Cut(string(page), "## "+heading+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		var listed []string
		for _, match := range regexp.MustCompile("`(\\w+)`(,| \\|)").FindAllStringSubmatch(section, -1) {
			listed = append(listed, match[1])
		}
		if slices.Sort(listed); !slices.Equal(listed, want) {
			t.Errorf("%q lists\n%v\nwant\n%v", heading, listed, want)
		}
	}
}
