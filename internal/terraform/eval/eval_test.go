package eval

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
)

type resolverFunc func(*Instance, []string) (cty.Value, bool)

func (f resolverFunc) Resolve(instance *Instance, attributes []string) (cty.Value, bool) {
	return f(instance, attributes)
}

// toBeCreated answers as a plan does for an empty state.
var toBeCreated = resolverFunc(func(instance *Instance, _ []string) (cty.Value, bool) {
	return cty.ObjectVal(instance.Args).Mark(AfterApply), false
})

func load(t testing.TB, files map[string]string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func mustAddr(t *testing.T, text string) addr.Instance {
	t.Helper()
	address, err := addr.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestWhatCannotBeKnownIsNeverGuessed(t *testing.T) {
	result := Evaluate(load(t, map[string]string{"main.tf": `
variable "unset" {}
locals {
  a = local.b
  b = local.a
}
module "absent" { source = "acme/vm/google" }
resource "x_new" "vm" {
  nic { network = "n" }
}
resource "x_many" "vm" { count = length(x_new.vm.disks) }
resource "x_reader" "r" {
  function   = try(provider::acme::f(), "guess")
  unset      = try(var.unset, "guess")
  undeclared = try(local.typo, "guess")
  cycle      = local.a
  module     = try(module.absent.out, "guess")
  error      = 1 + "a"

  later_direct = try(x_new.vm.id, "guess")
  later_nested = try(x_new.vm.nic[0].ip, "guess")
  later_lookup = lookup(x_new.vm, "self_link", "guess")
  later_passed = try([for vm in [x_new.vm] : vm.link][0], "guess")
  later_length = length(x_new.vm)
  later_keys   = keys(merge(x_new.vm, { a = 1 }))
  later_values = values(x_new.vm.nic[0])
  later_any    = lookup(x_new.vm, lower("SIZE"), "guess")
  later_count  = x_many.vm[0].id
}`}), toBeCreated)
	for name, value := range result.Instance(mustAddr(t, "x_reader.r")).Args {
		if value.IsKnown() || value.HasMark(AfterApply) != strings.HasPrefix(name, "later") {
			t.Errorf("%s = %#v", name, value)
		}
	}
	var got []string
	for _, problem := range result.Problems {
		got = append(got, problem.Summary)
	}
	for _, block := range result.Unexpanded {
		got = append(got, block.Target.String())
	}
	want := []string{"No value for required variable", "Reference to something undeclared", "Cycle", "Invalid operand", "module.absent", "x_many.vm"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyReferencedInstancesAreResolvedAndOnceForEachUse(t *testing.T) {
	var asked []string
	result := Evaluate(load(t, map[string]string{
		"main.tf": `
resource "x_disk" "read" {}
resource "x_disk" "unread" {}
locals { id = x_disk.read.id }
module "m" {
  source = "./m"
  id     = local.id
}
resource "x_vm" "a" {
  count      = 2
  name       = x_disk.read.name
  depends_on = [x_disk.unread]
}`,
		"m/main.tf": "variable \"id\" {}\nresource \"x_vm\" \"b\" { disk = var.id }",
	}), resolverFunc(func(instance *Instance, attributes []string) (cty.Value, bool) {
		asked = append(asked, fmt.Sprint(instance.Addr, attributes))
		return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("1")}), true
	}))
	inner := result.Instance(mustAddr(t, "module.m.x_vm.b"))
	if got := fmt.Sprint(asked, inner.References(), inner.Args["disk"].AsString()); got != "[x_disk.read [id] x_disk.read [name]] [x_disk.read]1" {
		t.Errorf("got %s", got)
	}
	outer := result.Instance(mustAddr(t, "x_vm.a[1]"))
	if outer.Args["name"].IsKnown() || !result.DependsOn(outer, mustAddr(t, "x_disk.unread")) || result.DependsOn(outer, inner.Addr) {
		t.Errorf("name = %#v, or the dependencies are wrong", outer.Args["name"])
	}
}

func TestProvidersAreInheritedAndPassed(t *testing.T) {
	cfg := load(t, map[string]string{
		"main.tf": `
terraform {
  required_providers {
    beta = { source = "hashicorp/google-beta" }
  }
}
provider "google" { zone = "default" }
provider "google" {
  alias = "west"
  zone  = "west"
}
provider "google" {
  alias    = "each"
  for_each = toset(["k"])
  zone     = each.key
}
provider "beta" { zone = "beta" }
resource "google_a" "beta" { provider = beta }
resource "google_a" "quoted" { provider = "google.west" }
resource "google_a" "keyed" { provider = google.each["k"] }
module "inherits" { source = "./m" }
module "passes" {
  source    = "./m"
  providers = { google = google.west }
}`,
		"m/main.tf": "provider \"google\" {}\nresource \"google_a\" \"a\" {}",
	})
	var got []string
	for _, instance := range Evaluate(cfg, nil).Instances {
		got = append(got, instance.Provider.Name+" "+instance.Provider.Args["zone"].AsString())
	}
	if want := []string{"google-beta beta", "google west", "google k", "google default", "google west"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := len(Providers(cfg)); got != 4 {
		t.Errorf("Providers found %d, want 4", got)
	}
}

func TestRefactoringBlocks(t *testing.T) {
	moved := func(from, to string) string { return "moved {\n  from = " + from + "\n  to = " + to + "\n}\n" }
	result := Evaluate(load(t, map[string]string{
		"main.tf": moved("x.a", "x.b") + moved("x.b", "x.c") + moved("x.one[0]", `x.one["k"]`) + moved("module.old", "module.new") +
			moved("x.loose", `module.new["k"].x.inner`) + moved("x.loop", "x.back") + moved("x.back", "x.loop") + `
resource "x" "counted" { count = 1 }
resource "x" "single" {}
module "new" {
  source   = "./m"
  for_each = toset(["k"])
}
removed {
  from = module.gone
  lifecycle { destroy = false }
}
removed { from = x.destroyed }
import {
  for_each = ["first"]
  to       = x.counted[each.key]
  id       = "id/${each.value}"
}`,
		"m/main.tf": moved("x.before", "x.inner") + `resource "x" "inner" {}`,
	}), nil)
	for from, want := range map[string]string{
		`x.a["k"]`: `x.c["k"]`, "x.one[0]": `x.one["k"]`, "x.one[1]": "x.one[1]", "x.loop": "x.loop",
		`module.old["k"].x.before`: `module.new["k"].x.inner`, "x.loose": `module.new["k"].x.inner`,
		"x.counted": "x.counted[0]", "x.single[0]": "x.single", "x.single[1]": "x.single[1]",
	} {
		if got := result.MovedTo(mustAddr(t, from)).String(); got != want {
			t.Errorf("MovedTo(%s) = %s, want %s", from, got, want)
		}
	}
	if !result.Forgotten(mustAddr(t, "module.gone[1].x.y[2]")) || result.Forgotten(mustAddr(t, "x.destroyed")) {
		t.Error("Forgotten disagrees with the removed blocks")
	}
	if got := fmt.Sprint(result.Imports); got != "map[x.counted[0]:id/first]" {
		t.Errorf("Imports = %s", got)
	}
}

func TestLifecycleInEverySyntax(t *testing.T) {
	result := Evaluate(load(t, map[string]string{
		"a.tf": `
resource "x" "native" {
  count = 1
  lifecycle {
    prevent_destroy      = true
    replace_triggered_by = [x.other[count.index].id, x.all]
  }
}
resource "x" "old" {
  lifecycle { ignore_changes = ["*"] }
}`,
		"a_override.tf": "resource \"x\" \"native\" {\n  lifecycle { ignore_changes = [metadata[\"k\"], \"tags\", disk[0].size] }\n}",
		"b.tf.json":     `{"resource": {"x": {"json": {"lifecycle": {"ignore_changes": "all", "create_before_destroy": true}}}}}`,
	}), nil)
	var got []string
	for _, i := range result.Instances {
		got = append(got, fmt.Sprint(i.IgnoreChanges, i.ReplaceTriggeredBy, i.IgnoreAll, i.PreventDestroy, i.CreateBeforeDestroy, len(i.Args)))
	}
	want := []string{`[metadata["k"] tags disk[0].size] [x.other[0] x.all] false true false 0`, "[] [] true false false 0", "[] [] true false true 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretsIncludeWhatIsMadeFromThem(t *testing.T) {
	result := Evaluate(load(t, map[string]string{"main.tf": `
variable "keys" {
  default   = { a = "one" }
  sensitive = true
}
resource "x" "y" { metadata = { plain = "two", encoded = base64encode(var.keys.a) } }`}), nil)
	if got := result.Secrets(); !slices.Equal(got, []string{"b25l", "one"}) {
		t.Errorf("got %q", got)
	}
}

func TestAbsurdCountIsRefused(t *testing.T) {
	result := Evaluate(load(t, map[string]string{"main.tf": `resource "x" "y" { count = 1e12 }`}), nil)
	if len(result.Unexpanded) != 1 || !strings.Contains(result.Problems.Error(), "limit") {
		t.Errorf("got %v", result.Problems)
	}
}

func TestNestedBlocksAreSharedOnlyWhereTheyCannotDiffer(t *testing.T) {
	result := Evaluate(load(t, map[string]string{
		"main.tf": `
module "m" {
  source = "./m"
  count  = 2
  n      = count.index
}`,
		"m/main.tf": `
variable "n" {}
resource "x_vm" "a" {
  count = 2
  fixed { n = var.n }
  outer {
    inner { n = count.index }
  }
  twice { n = 7 }
  twice { n = count.index }
}`,
	}), nil)
	args := result.Instance(mustAddr(t, "module.m[1].x_vm.a[1]")).Args
	at := func(blocks cty.Value, i int64, name string) cty.Value {
		return blocks.Index(cty.NumberIntVal(i)).GetAttr(name)
	}
	for name, got := range map[string]cty.Value{
		"fixed": at(args["fixed"], 0, "n"), "inner": at(at(args["outer"], 0, "inner"), 0, "n"), "twice": at(args["twice"], 1, "n"),
	} {
		if !got.RawEquals(cty.NumberIntVal(1)) {
			t.Errorf("n of %s is %#v, want 1", name, got)
		}
	}
}

func TestALongChainOfLocalsIsRefused(t *testing.T) {
	var text strings.Builder
	for i := range 2 * maxChain {
		fmt.Fprintf(&text, "l%d = upper(local.l%d)\n", i+1, i)
	}
	main := fmt.Sprintf("locals {\nl0 = \"x\"\n%s}\nresource \"x\" \"y\" { a = local.l%d }", &text, 2*maxChain)
	result := Evaluate(load(t, map[string]string{"main.tf": main}), nil)
	if result.Instances[0].Args["a"].IsWhollyKnown() || !strings.Contains(result.Problems.Error(), "limit") {
		t.Errorf("got %v", result.Problems)
	}
}
