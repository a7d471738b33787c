package rewrite

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

func TestMain(m *testing.M) {
	// Seeded, unless the command line says otherwise.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "60")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

const definitions = `
variable "text" {
  default = "default" # keep 1
}

variable "vms" {
  type = map(object({
    text = string
    opt  = optional(string, "optional")
    tags = optional(list(string), ["t1"])
  }))
  default = {
    a = { text = "a" }
    b = { text = "b", tags = ["t1", "t2"] } # keep 2
  }
}

locals {
  # keep 3
  text   = "local"
  list   = ["p", "q"]
  labels = { k1 = "v1", k2 = "v2" }
  tags   = ["t1", "t2"]
}

resource "terraform_data" "bystander" {
  input = [%s]
}
`

// spellings are ways to write each argument; those with each need for_each
// over var.vms, and those with count need count.
var spellings = map[string][]string{
	"hostname": {
		"", `"literal"`, "var.text", "local.text", `"${var.text}-x"`, `"x-${local.text}"`, "upper(var.text)", "<<-EOT\n    line\n  EOT",
		`var.text == "default" ? "yes" : "no"`, "coalesce(null, local.text)", "each.value.text", "each.value.opt",
		`try(each.value.other, "fallback")`, "each.key", "element(local.list, count.index)",
	},
	"labels": {
		"", `{ k1 = "v1" }`, "local.labels", `merge(local.labels, { k3 = var.text })`,
		"{ for k, v in local.labels : k => v }", "{ k1 = each.value.text }",
	},
	"tags": {"", `["t1", "t2"]`, "local.tags", `concat(local.tags, ["t3"])`, "toset(local.tags)", "each.value.tags"},
}

var repetitions = []string{"", "count = 3", "for_each = var.vms"}

func drawResource(t *rapid.T, name string) string {
	repetition := rapid.SampledFrom(repetitions).Draw(t, "repetition")
	text := fmt.Sprintf("\nresource \"google_compute_instance\" %q {\n  %s\n", name, repetition)
	for _, argument := range slices.Sorted(maps.Keys(spellings)) {
		usable := slices.DeleteFunc(slices.Clone(spellings[argument]), func(spelling string) bool {
			return strings.Contains(spelling, "each.") && repetition != repetitions[2] ||
				strings.Contains(spelling, "count.") && repetition != repetitions[1]
		})
		if spelling := rapid.SampledFrom(usable).Draw(t, argument); spelling != "" {
			text += fmt.Sprintf("  %s = %s\n", argument, spelling)
		}
	}
	return text + rapid.SampledFrom([]string{
		"",
		"  attached_disk {\n    source = \"d1\"\n  }\n",
		"  dynamic \"attached_disk\" {\n    for_each = local.list\n    content {\n      source = attached_disk.value\n    }\n  }\n",
	}).Draw(t, "disks") + "}\n"
}

func drawFiles(t *rapid.T) map[string]string {
	reads := []string{"", "var.text", "local.text, local.labels, local.tags", "jsonencode(var.vms), local.list"}
	read := rapid.SampledFrom(reads).Draw(t, "bystander")
	main := fmt.Sprintf(definitions, read) + drawResource(t, "x") + drawResource(t, "y")
	files := map[string]string{"main.tf": main}
	if calls := rapid.SampledFrom([]string{"", "\n", "\n  count = 2\n", "\n  for_each = { p = {}, q = {} }\n"}).Draw(t, "calls"); calls != "" {
		files = map[string]string{
			"vm/main.tf": main,
			"main.tf":    "module \"m\" {\n  source = \"./vm\"" + calls + "}\n\nmodule \"n\" {\n  source = \"./vm\"\n}\n",
		}
	}
	if rapid.Bool().Draw(t, "formatted") {
		for name, text := range files {
			files[name] = string(hclwrite.Format([]byte(text)))
		}
	}
	return files
}

var hostileText = rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "${x}", "%{ if y }", "$${", `"`, `\`, "\n", "EOT\n", "  ", "é", "$", "#", "for", "\r\n",
	}), 1, 4),
	func(pieces []string) string { return strings.Join(pieces, "") })

// facts is an independent account of an instance: one line for each value.
func facts(instance *eval.Instance) map[string]string {
	found := map[string]string{}
	for name, value := range instance.Args {
		if value.IsNull() {
			continue
		}
		if value.Type() == cty.String {
			found[name] = value.AsString()
			continue
		}
		var sources []string
		for key, element := range value.Elements() {
			switch name {
			case "labels":
				found["label "+key.AsString()] = element.AsString()
			case "tags":
				found["tag "+element.AsString()] = ""
			case "attached_disk":
				sources = append(sources, element.GetAttr("source").AsString())
				found["disks"] = strings.Join(sources, "\x00")
			default:
				found[name] = value.GoString()
			}
		}
	}
	return found
}

// drawDrift changes an instance's facts, and returns the changes that say so.
func drawDrift(t *rapid.T, live map[string]string) []Change {
	var changes []Change
	at := func(name string) addr.Path { return addr.Path{}.Attr(name) }
	drifts := func(what string) bool { return rapid.IntRange(0, 3).Draw(t, what) == 0 }
	if text := hostileText.Draw(t, "text"); drifts("hostname") && text != live["hostname"] {
		live["hostname"], changes = text, append(changes, Change{Set, at("hostname"), cty.StringVal(text)})
	} else if _, ok := live["hostname"]; ok && drifts("no hostname") {
		delete(live, "hostname")
		changes = append(changes, Change{Op: Unset, Path: at("hostname")})
	}
	key, text := rapid.SampledFrom([]string{"k2", "for", "a.b"}).Draw(t, "key"), hostileText.Draw(t, "label")
	if drifts("label") && text != live["label "+key] {
		live["label "+key], changes = text, append(changes, Change{Set, at("labels").Entry(key), cty.StringVal(text)})
	}
	if _, ok := live["label k1"]; ok && drifts("no label") {
		delete(live, "label k1")
		changes = append(changes, Change{Op: Unset, Path: at("labels").Entry("k1")})
	}
	for _, tag := range []string{"t1", "new"} {
		if _, ok := live["tag "+tag]; drifts("tag") && ok {
			delete(live, "tag "+tag)
			changes = append(changes, Change{RemoveElement, at("tags"), cty.StringVal(tag)})
		} else if !ok && drifts("new tag") {
			live["tag "+tag], changes = "", append(changes, Change{AddElement, at("tags"), cty.StringVal(tag)})
		}
	}
	disks := strings.FieldsFunc(live["disks"], func(r rune) bool { return r == 0 })
	if len(disks) > 0 && drifts("detach") {
		disks, changes = disks[1:], append(changes, Change{Op: RemoveBlock, Path: at("attached_disk").Index(0)})
	}
	if source := fmt.Sprint("disk", rapid.IntRange(0, 3).Draw(t, "disk")); drifts("attach") && !slices.Contains(disks, source) {
		disks = append(disks, source)
		changes = append(changes, Change{AddBlock, at("attached_disk"), cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(source)})})
	}
	if live["disks"] = strings.Join(disks, "\x00"); len(disks) == 0 {
		delete(live, "disks")
	}
	return changes
}

func TestOnlyTheDriftedValuesChange(t *testing.T) {
	base, cases := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		cases++
		options := config.Options{Dir: filepath.Join(base, fmt.Sprint(cases), "root")}
		for name, text := range drawFiles(t) {
			writeFile(t, filepath.Join(options.Dir, name), text)
		}
		adoptRandomDrift(t, options)
		adoptRandomDrift(t, options)
	})
}

func adoptRandomDrift(t *rapid.T, options config.Options) {
	_, before := evaluate(t, options)
	live := map[addr.Instance]map[string]string{}
	var goals []Goal
	for _, instance := range before.Instances {
		live[instance.Addr] = facts(instance)
		if instance.Addr.Type != "terraform_data" && rapid.IntRange(0, 2).Draw(t, "drifts") == 0 {
			goals = append(goals, Goal{Addr: instance.Addr, Changes: drawDrift(t, live[instance.Addr])})
		}
	}
	result := plan(t, options, goals, nil)
	for _, file := range result.Files {
		t.Logf("%s:\n%s", file.Path, file.After)
		if isFormatted(file.Before) && !isFormatted(file.After) {
			t.Fatalf("%s is no longer formatted", file.Path)
		}
		if bytes.Count(file.Before, []byte("# keep")) != bytes.Count(file.After, []byte("# keep")) {
			t.Fatalf("%s lost a comment", file.Path)
		}
		if untouched := bystander.Find(file.Before); !bytes.Contains(file.After, untouched) {
			t.Fatalf("%s: a block that did not drift was rewritten", file.Path)
		}
		writeFile(t, file.Path, string(file.After))
	}
	_, after := evaluate(t, options)
	var again []Goal
	for _, g := range goals {
		if refusal := result.Outcomes[g.Addr].Refusal; refusal != nil {
			t.Fatalf("%s %v: %+v", g.Addr, g.Changes, refusal)
		}
		again = append(again, Goal{Addr: g.Addr, Changes: slices.DeleteFunc(g.Changes, func(c Change) bool { return c.Op == AddBlock || c.Op == RemoveBlock })})
	}
	if len(after.Instances) != len(before.Instances) {
		t.Fatalf("%d instances became %d", len(before.Instances), len(after.Instances))
	}
	for _, instance := range after.Instances {
		if got := facts(instance); !maps.Equal(got, live[instance.Addr]) {
			t.Fatalf("%s is %q, want %q", instance.Addr, got, live[instance.Addr])
		}
	}
	if second := plan(t, options, again, nil); len(second.Files) > 0 {
		t.Fatalf("a second run edits again:\n%s", second.Files[0].After)
	}
}

var bystander = regexp.MustCompile(`(?s)resource "terraform_data".*?\n}\n`)
