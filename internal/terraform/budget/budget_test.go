package budget_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

var whole = flag.Bool("whole", false, "run out of the whole budget, to see how long that takes")

func evaluate(t *testing.T, files map[string]string) *eval.Result {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return eval.Evaluate(cfg, nil)
}

// doubling defines local.NAME0 to local.NAME60, each made by step from the one before, which it calls @.
func doubling(name, first, step string) string {
	text := fmt.Sprintf("locals {\n%s0 = %s\n", name, first)
	for i := range 60 {
		text += fmt.Sprintf("%s%d = %s\n", name, i+1, strings.ReplaceAll(step, "@", fmt.Sprintf("local.%s%d", name, i)))
	}
	return text + "}\n"
}

func nested(times int, around, inner string) string {
	for range times {
		inner = strings.ReplaceAll(around, "@", inner)
	}
	return inner
}

func expectRefusal(t *testing.T, files map[string]string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	result := evaluate(t, files)
	runtime.ReadMemStats(&after)
	if len(result.Problems) != 1 || !strings.Contains(result.Problems.Error(), "over the limit of") {
		t.Errorf("got %.300v", result.Problems)
	}
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; !*whole && allocated > 300 {
		t.Errorf("it allocated %d MiB first", allocated)
	}
}

func shrink(t *testing.T) {
	if !*whole {
		budget.Shrink(t, 50)
	}
}

func TestRunawayExpressionsAreRefusedEvenInsideTry(t *testing.T) {
	shrink(t)
	const locals = `locals {
  k    = range(1000)
  text = format("%100000s", "")
  many = split("", local.text)
}
`
	often := func(expr string) string { return "[for a in local.k : [for b in local.k : 1 if " + expr + " == null]]" }
	aliases := "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, expr := range map[string]string{
		"for":            nested(3, "[for a in local.k : @]", "1"),
		"for, objects":   nested(3, `{for a in local.k : a => @}`, "{}"),
		"for, filtered":  "[for a in local.k : [for b in local.k : [for c in local.k : c if false]]]",
		"for, failing":   nested(3, "[for a in local.k : @]", "a.b"),
		"for, trying":    often("try(a.b, a.c, 1)"),
		"splat":          often("local.many[*]"),
		"template loops": `"` + nested(3, "%{for a in local.k}@%{endfor}", "x") + `"`,
		"template text":  `"%{for a in local.many}${local.text}%{endfor}"`,
		"templatestring": `templatestring("` + nested(4, "%%{for a in k}@%%{endfor}", "x") + `", {k = local.k})`,
		"own template":   `templatestring("$${templatestring(t, {t = t})}", {t = "$${templatestring(t, {t = t})}$${templatestring(t, {t = t})}"})`,
		"templatefile":   `templatefile("twice", {})`,
		"template tree":  `templatefile("tree", {n = 30})`,
		"shared halves":  "jsonencode(" + nested(60, "[for a in [@] : [a, a]][0]", "1") + ")",
		"shared, equal":  "[for a in [" + nested(60, "[for a in [@] : [a, a]][0]", "1") + "] : a == a]",
		"shared, chosen": "[for a in [" + nested(60, "[for a in [@] : [a, a]][0]", "1") + "] : true ? a : a]",
		"list doubling":  "local.list60", "text doubling": "local.text60", "concat": "local.joined60", "base64": nested(90, "base64encode(@)", `"a"`),
		"jsonencode":     nested(60, "jsonencode(@)", `"a"`),
		"setproduct":     "setproduct(local.k, local.k, local.k)",
		"expanded":       "setproduct([for a in range(64) : [1, 2]]...)",
		"format":         `format("%2000000000s", "a")`,
		"precision":      `core::format("%.2000000000f", 1)`,
		"format, again":  `format(replace(local.text, " ", "%[1]s"), local.text)`,
		"format, number": `format("%s %d", "a", "1e600000000")`,
		"format, spread": `format("%2000000000s", ["a"]...)`,
		"formatlist":     `formatlist("%s%s", local.many, local.text)`,
		"indent":         `indent(2000000000, "a\nb")`,
		"join":           "join(local.text, local.many)",
		"replace":        `replace(local.text, "", local.text)`,
		"replace, regex": `replace(local.text, "/./", local.text)`,
		"regexall":       `regexall(" *x| ", local.text)`,
		"regex":          often(`regex("^( {1000})*$", local.text)`),
		"cidrsubnets":    often(`cidrsubnets("10.0.0.0/8", [for c in local.k : 16]...)`),
		"literal":        `"a${1e600000000}"`,
		"tiny":           "tostring(1e-600000000)",
		"squares":        "local.number60",
		"sum":            `"1e600000000" + 1`,
		"key":            "{ a = 1 }[1e600000000]",
		"tonumber":       `tonumber("1e600000000")`,
		"digits":         `parseint(format("%09000000d", 1), 10)`,
		"JSON digits":    `jsondecode(format("1%020000d", 1))`,
		"YAML digits":    `yamldecode(format("a: 1%020000d", 1))`,
		"mixed types":    "tolist(concat([for a in local.many : a], [1]))",
		"conditional":    "true ? [for a in local.many : a] : []",
		"alike numbers":  "toset(flatten([for a in range(9) : [for b in local.k : 1e15 + 1000 * a + b]]))",
		"alike, united":  "setunion(concat([for a in local.k : { n = 1e15 + a }], [for a in local.k : { n = 1e15 - a }], [for a in local.k : { n = 1e15 + a + 1000 }]), [])",
		"contains":       often("contains(local.k, -1)"),
		"gzip":           often(`base64gzip("a")`),
		"yamlencode":     often("yamlencode(local.k)"),
		"aliases":        `yamldecode(file("aliases"))`,
		"endless file":   `file("/dev/zero")`,
		"endless tree":   `fileset("loop", "**")`,
		"type default":   "convert({}, object({ a = optional(any, " + nested(9, "[for a in [1,2,3,4,5,6,7,8,9] : @]", "1") + ") }))",
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{
				"main.tf": locals + "resource \"x\" \"y\" {\n  a = can(try(" + expr + ", 1))\n}\n" +
					doubling("list", "1", "[@, @]") + doubling("text", `"x"`, `"${@}${@}"`) +
					doubling("joined", "[1]", "concat(@, @)") + doubling("number", "pow(10, 300)", "@ * @"),
				"twice":   `${templatefile("twice", {})}${templatefile("twice", {})}`,
				"tree":    `%{for i in range(n > 0 ? 2 : 0)}${templatefile("tree", {n = n - 1, i = i})}%{endfor}`,
				"aliases": aliases, "loop/a": "-> .", "loop/b": "-> .",
			}
			// The loops stand for ones whose rounds all differ.
			if strings.Contains(expr, "[for ") {
				budget.KeepNothing(t)
			}
			expectRefusal(t, files)
		})
	}
}

func TestRunawayConfigurationsAreRefused(t *testing.T) {
	shrink(t)
	const reader = "resource \"x\" \"y\" {\n  a = %s\n}\n"
	loops := nested(9, "[for a in [1,2,3,4,5,6,7,8,9] : @]", "1")
	// chain has 30 modules that each call the next with call, and give output.
	chain := func(call, output string) map[string]string {
		files := map[string]string{"main.tf": "module \"m\" {\n  source = \"./0\"\n  v = \"x\"\n}\n" + fmt.Sprintf(reader, "module.m.o")}
		for i := range 30 {
			files[fmt.Sprint(i, "/main.tf")] = fmt.Sprintf(
				"variable \"v\" {}\nmodule \"m\" {\n  source = \"../%d\"\n  %s\n}\noutput \"o\" { value = %s }", i+1, call, output)
		}
		files["30/main.tf"] = "variable \"v\" {}\noutput \"o\" { value = var.v }"
		return files
	}
	cases := map[string]map[string]string{
		"inputs":    chain("v = [var.v, var.v]", "module.m.o"),
		"outputs":   chain("v = var.v", `"${module.m.o}${module.m.o}"`),
		"instances": chain("v = 1\ncount = 2", "1"),
		"count":     {"main.tf": `resource "x" "y" { count = 1e9 }`},
		"each":      {"main.tf": "resource \"x\" \"y\" {\n  count = 5000\n  a = length([for a in range(300) : range(a, a + 300 + count.index % 2)])\n}"},
		"dynamic": {"main.tf": "resource \"x\" \"y\" {\n" +
			nested(4, "dynamic \"b\" {\nfor_each = range(100)\ncontent {\n@\n}\n}", "a = 1") + "\n}"},
		"shared argument": {"main.tf": "locals { l = [for a in range(50) : range(900)] }\nresource \"x\" \"y\" {\ncount = 5000\na = local.l\n}"},
		"tfvars":          {"main.tf": `variable "v" {}`, "terraform.tfvars": "v = " + loops},
		"overridden":      {"main.tf": "variable \"v\" {\n  sensitive = true\n  default = " + loops + "\n}", "terraform.tfvars": "v = 1"},
		"optional":        {"main.tf": "variable \"v\" {\n  type = object({ a = optional(any, " + loops + ") })\n  default = {}\n}"},
		"number":          {"main.tf": "variable \"v\" {\n  type = string\n}", "terraform.tfvars.json": `{"v": 1e600000000}`},
		"text as number":  {"main.tf": "variable \"v\" {\n  type = number\n  default = \"1e600000000\"\n}\n" + fmt.Sprintf(reader, "var.v")},
		"provider":        {"main.tf": "provider \"google\" {\n  zone = " + loops + "\n}"},
	}
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		t.Run(name, func(t *testing.T) { expectRefusal(t, cases[name]) })
	}
}

func TestASettingThatRunsAwayIsNoConstant(t *testing.T) {
	loops := nested(12, "[for a in [1,2,3,4,5,6,7,8,9] : @]", "1")
	result := evaluate(t, map[string]string{"main.tf": "resource \"x\" \"y\" {\n  lifecycle {\n    prevent_destroy = " + loops + "\n  }\n}"})
	if len(result.Instances) != 1 || result.Instances[0].PreventDestroy {
		t.Errorf("got %v", result.Instances)
	}
}

// With a fiftieth of the budget and no state, 2,000 VMs stand for 100,000.
func TestAFleetStaysInsideTheBudget(t *testing.T) {
	shrink(t)
	count := 2000
	if *whole {
		count *= 50
	}
	var fleet strings.Builder
	for i := range count {
		fmt.Fprintf(&fleet, "vm-%d: {size: %d, zone: us-central1-a, tags: [web, db], disks: [a]}\n", i, i)
	}
	result := evaluate(t, map[string]string{
		"vms.yaml": fleet.String(),
		"start.sh": strings.Repeat("echo starting the services of this machine\n", 100) + "%{for t in tags}tag ${t} ${name}\n%{endfor}",
		"main.tf": `
locals {
  vms   = { for name, vm in yamldecode(file("vms.yaml")) : name => merge({ type = "e2-small" }, vm) }
  disks = merge([for name, vm in local.vms : { for disk in vm.disks : "${name}-${disk}" => vm }]...)
}
resource "x_disk" "all" {
  for_each = local.disks
  name     = replace(each.key, "/[^a-z0-9]+/", "-")
  size     = max(10, each.value.size)
}
resource "x_vm" "all" {
  for_each = local.vms
  name     = format("%s-%03d", lower(each.key), index(keys(local.vms), each.key))
  zone     = yamldecode(file("vms.yaml"))[each.key].zone
  type     = try(lookup(local.vms, each.key, null).type, "none")
  labels   = merge({ env = "prod" }, { for tag in each.value.tags : tag => "yes" })
  script   = templatefile("start.sh", { name = each.key, tags = each.value.tags })
  dynamic "disk" {
    for_each = each.value.disks
    content { source = contains(keys(local.disks), "${each.key}-${disk.value}") ? disk.value : null }
  }
}`})
	if len(result.Instances) != 2*count || len(result.Problems) > 0 {
		t.Errorf("%d instances: %v", len(result.Instances), result.Problems)
	}
}
