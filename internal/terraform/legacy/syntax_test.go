package legacy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/value"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/testing/testbed"
)

const declarations = `
variable "flag" { default = true }
variable "two" { default = 2 }
variable "empty" { default = "" }
variable "names" { type = "list", default = ["a", "b", 3] }
variable "sizes" { default { small = 10, large = 20 } }
variable "nested" { default { "eu" { zone = "b", on = false } } }
variable "rules" { default = [{ port = 22 }, { name = "x" }] }
variable "kept" { default = "$$a %{b}" }
locals { on = true, pairs = "${map("a", "1", "b", "2")}" }
module "inner" { source = "./inner", given = false, table { k = 1 }, count = "${var.count}", depends_on = ["${var.two}"] }
variable "count" {}
`

const inner = `
variable "given" {}
variable "count" {}
variable "depends_on" { type = "list" }
output "count" { value = "${var.count} ${var.depends_on[0]}" }
variable "table" { default { other = 0 } }
output "given" { value = "${var.given}" }
output "keys" { value = ["${keys(var.table)}"] }
`

// meanings gives expressions, as they are written after the equals sign, and their values as text.
var meanings = [][2]string{
	{`"${var.flag} ${local.on} ${module.inner.given} ${1 == 1}"`, "1 1 0 true"},
	{`"${7 / 2} ${-7 / 2} ${7.0 / 2} ${var.two / 3} ${7 % 4} ${max(7, 1) / 2}"`, "3 -3 3.5 0 3 3.5"},
	{`"${var.flag == "1"} ${var.flag == true} ${var.flag == "true"} ${2 == var.two} ${var.two != ""}"`, "true false false true true"},
	{`"${var.flag ? "y" : "n"}${!var.flag || var.two > 1 ? 1 : "2"}"`, "y1"},
	{`"%{x} $$a $${b} \\n $ \u00e9"`, `%{x} $a ${b} \n $ é`},
	{`"${var.kept}"`, "$$a %{b}"},
	{`"${join(",", list("a", "b"))}${length(list())}"`, "a,b0"},
	{`"${lookup(local.pairs, "b")}${local.pairs["a"]}"`, "21"},
	{`["x", "${var.names}", "${list("y")}"]`, "x a b 3 y"},
	{`"${element(var.names, 4)} ${var.names[2]} ${contains(var.names, 3)} ${index(var.names, 3)}"`, "b 3 true 2"},
	{`"${element(concat(var.names, list("")), var.two)}"`, "3"},
	{`"${var.sizes["small"]} ${var.sizes["large"]} ${var.sizes["huge"]}"`, "10 25 99"},
	{`"${lookup(var.nested["eu"], "zone")}${lookup(var.nested["eu"], "on")}"`, "b0"},
	{`"${lookup(var.rules[0], "port")}${lookup(var.rules[1], "port", "-")}"`, "22-"},
	{`"${module.inner.count}"`, "5 2"},
	{`"${module.inner.keys}"`, "k"},
	{`"[${coalesce(var.empty, "")}]${coalesce(var.empty, "b")}${length(coalescelist(list(), list()))}"`, "[]b0"},
	{`"${format("%s-%02d", "n", var.two + 1)} ${replace("a.b", "/\\./", "\"")}"`, `n-03 a"b`},
	{`"${terraform.env}-${terraform.workspace}"`, "default-default"},
	{`"${path.root == path.module} ${substr(path.root, 0, 1)}"`, "true /"},
	{"\"${upper(\n  \"é${var.two}\"\n)}\"", "É2"},
	{"<<-EOF\n    a ${var.two}\n      b\\n\n    EOF", "a 2\n  b\\n\n"},
	{`"${lookup(map("0", "x"), 0, "y")}"`, "x"},
}

func rootWith(format string) map[string]string {
	text := declarations
	for i, row := range meanings {
		text += fmt.Sprintf(format, i, row[0])
	}
	return map[string]string{"main.tf": text, "inner/main.tf": inner, "terraform.tfvars": "sizes { large = 25 }\n", "z.auto.tfvars": `{"sizes": {"huge": 99}, "count": 5}`}
}

func load(t *testing.T, files map[string]string) (*config.Config, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		testbed.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		testbed.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return config.Load(config.Options{Dir: dir, Syntax: config.Legacy})
}

type asConfigured struct{}

func (asConfigured) Resolve(instance *eval.Instance, _ []string) (cty.Value, bool) {
	return cty.ObjectVal(instance.Args), true
}

func evaluate(t *testing.T, files map[string]string) *eval.Result {
	t.Helper()
	cfg, err := load(t, files)
	if err != nil || !cfg.Legacy {
		t.Fatalf("not read as Terraform 0.11: %v", err)
	}
	result := eval.Evaluate(cfg, asConfigured{})
	if len(result.Problems) > 0 {
		t.Fatal(result.Problems)
	}
	return result
}

func words(v value.Value) string {
	if v.IsList() {
		return strings.Join(v.Texts(), " ")
	}
	return v.Text()
}

func TestExpressionsKeepTheirMeaning(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		files := rootWith("resource \"x_y\" \"n%02d\" {\n  v = %s\n}\n")
		files["main.tf"] = strings.ReplaceAll(files["main.tf"], "\n", lineEnd)
		instances := evaluate(t, files).Instances
		for i, row := range meanings {
			if got := words(value.FromCty(instances[i].Args["v"], eval.AfterApply)); got != row[1] {
				t.Errorf("%s is %q, want %q", row[0], got, row[1])
			}
		}
	}
}

func TestMeaningsAreThoseOfTerraform(t *testing.T) {
	bed := testbed.New(t, testbed.Options{Legacy: true})
	bed.Write(rootWith("output \"n%d\" {\n  value = %s\n}\n"))
	bed.Apply()
	outputs, err := value.FromJSON([]byte(bed.Terraform("output", "-json").Stdout))
	testbed.Check(t, err)
	for i, row := range meanings {
		if got := words(outputs.Attr(fmt.Sprint("n", i)).Attr("value")); got != row[1] {
			t.Errorf("Terraform makes %q of %s, want %q", got, row[0], row[1])
		}
	}
}

func TestBlocksAndMaps(t *testing.T) {
	result := evaluate(t, map[string]string{"main.tf": `
resource "google_compute_disk" "one" { name = "one${count.index}" }
resource "google_compute_disk" "many" { count = "2", name = "many-${count.index}" }
resource google_compute_instance "vm" {
  depends_on = ["google_compute_disk.one"]
  labels { a = 1 }
  labels { b = true }
  metadata = [{ "x.y" = "z" }]
  can_ip_forward = true
  description = "${google_compute_disk.one.0.name} ${google_compute_disk.many.name} ${google_compute_disk.many.count}"
  tags = ["${google_compute_disk.one.*.name}", "${google_compute_disk.many.*.name}"]
  boot_disk = { initialize_params = [{ size = 010 }] }
  network_interface = [{ network = "a", access_config = {} }, { network = "b" }]
  lifecycle { ignore_changes = ["metadata", "labels.%", "boot_disk.0.source"], prevent_destroy = true }
}`})
	vm := result.Instances[len(result.Instances)-1]
	want, err := value.FromJSON([]byte(`{
		"labels": {"a": "1", "b": "1"}, "metadata": {"x.y": "z"}, "can_ip_forward": true, "description": "one0 many-0 2",
		"tags": ["one0", "many-0", "many-1"], "boot_disk": [{"initialize_params": [{"size": 8}]}],
		"network_interface": [{"network": "a", "access_config": [{}]}, {"network": "b"}]}`))
	if got := value.FromCty(cty.ObjectVal(vm.Args), eval.AfterApply); err != nil || got.String() != want.String() {
		t.Errorf("got %s, want %s (%v)", got, want, err)
	}
	if got := fmt.Sprint(vm.IgnoreChanges, vm.PreventDestroy); got != "[metadata_startup_script metadata boot_disk[0].source] true" {
		t.Errorf("the lifecycle is %s", got)
	}
}

func TestErrorsNameTheLineAndQuoteNothing(t *testing.T) {
	for _, text := range []string{`a = "${hunter2 +}"`, `a = hunter2 hunter2`, `a = "hunter2`, `a = 99999999999999999999 }}`, "a = <<X\nhunter2"} {
		_, err := load(t, map[string]string{"main.tf": "\nlocals {\n" + text + "\n}\n"})
		if err == nil || !strings.Contains(err.Error(), "main.tf:") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestDownloadedModulesAreFound(t *testing.T) {
	result := evaluate(t, map[string]string{
		"main.tf": `module "vm" { source = "acme/vm/google", version = "1.0.0" }`,
		".terraform/modules/modules.json": `{"Modules": [
			{"Key": "1.vm;acme/vm/google.1.0.0", "Dir": ".terraform/modules/aa", "Root": "acme-vm-1"},
			{"Key": "1.vm#1.0.0(acme/vm/google)|disk;git::https://example.com/disk", "Dir": ".terraform/modules/bb"}]}`,
		".terraform/modules/aa/acme-vm-1/main.tf": `module "disk" { source = "git::https://example.com/disk" }`,
		".terraform/modules/bb/main.tf":           `resource "x_y" "z" {}`,
	})
	if len(result.Instances) != 1 || result.Instances[0].Addr.String() != "module.vm.module.disk.x_y.z" {
		t.Errorf("the instances are %v", result.Instances)
	}
}

func TestUpgradedFilesAreReadInTodaysSyntax(t *testing.T) {
	cfg, err := load(t, map[string]string{"main.tf": "locals {\n  a = var.b\n}\n"})
	if err != nil || cfg.Legacy {
		t.Errorf("read as Terraform 0.11, or not at all: %v", err)
	}
}
