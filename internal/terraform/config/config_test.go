package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gcedrift/internal/terraform/funcs"
)

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, options Options) *Config {
	t.Helper()
	cfg, err := Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestEachSourceOfValuesBeatsTheOnesBefore(t *testing.T) {
	var declarations string
	for _, name := range strings.Split("abcdefg", "") {
		declarations += "variable \"" + name + "\" {}\n"
	}
	dir := write(t, map[string]string{
		"main.tf":               declarations,
		"terraform.tfvars":      "b = \"tfvars\"\nc = \"tfvars\"",
		"terraform.tfvars.json": `{"c": "json", "d": "json"}`,
		"1.auto.tfvars.json":    "\ufeff" + `{"d": "${auto1}", "e": "auto1"}`,
		"2.auto.tfvars":         "\ufeffe = \"auto2\"\r\nf = \"auto2\"\r\n",
		"named.tfvars":          "f = \"named\"\ng = \"named\"",
	})
	cfg := mustLoad(t, Options{
		Dir: dir, Environ: []string{"TF_VAR_a=[env]", "TF_VAR_b=env", "TF_VAR_undeclared=x"},
		Vars: []Var{{Assignment: "f=flag"}, {File: "named.tfvars"}, {Assignment: "g=flag=1"}},
	})
	got := map[string]string{}
	for name, input := range cfg.Inputs {
		got[name], _ = constantText(input.Expr)
	}
	want := map[string]string{"a": "[env]", "b": "tfvars", "c": "json", "d": "${auto1}", "e": "auto2", "f": "named", "g": "flag=1"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInspectReadsWhatInitLeft(t *testing.T) {
	dir := write(t, map[string]string{
		"main.tf":                "terraform {\n  backend \"gcs\" {\n    prefix = \"p\"\n  }\n}\nmodule \"m\" { source = \"./missing\" }",
		".terraform.lock.hcl":    "provider \"registry.opentofu.org/hashicorp/google\" {\n  version = \"5.42.0\"\n}",
		"data/environment":       "prod\n",
		"data/terraform.tfstate": `{"backend": {"type": "gcs", "config": {"bucket": "b", "prefix": "p", "credentials": null}}}`,
	})
	root, err := Inspect(Options{Dir: dir, Environ: []string{"TF_DATA_DIR=data"}})
	if err != nil {
		t.Fatal(err)
	}
	if root.Workspace != "prod" || !root.OpenTofu || root.ProviderVersion("google") != "5.42.0" || root.Backend.Type != "gcs" ||
		!maps.Equal(root.Backend.Settings, map[string]string{"bucket": "b", "prefix": "p"}) {
		t.Errorf("got %+v", root)
	}
}

func TestFilesAreChosenAsTerraformChoosesThem(t *testing.T) {
	names := []string{".hidden.tf", "a.tf", "a.tofu", "a_override.tf", "b.tf.json", "b.tofu.json", "c.tf~", "d.tfvars", "z.tf"}
	for openTofu, want := range map[bool][]string{
		false: {"a.tf", "b.tf.json", "z.tf", "a_override.tf"},
		true:  {"a.tofu", "b.tofu.json", "z.tf", "a_override.tf"},
	} {
		if got := moduleFiles(names, openTofu); !slices.Equal(got, want) {
			t.Errorf("OpenTofu %v: got %v, want %v", openTofu, got, want)
		}
	}
}

func TestWithLeavesTheOriginalAndTheDiskAlone(t *testing.T) {
	dir := write(t, map[string]string{"main.tf": `resource "a" "b" { x = 1 }`})
	cfg := mustLoad(t, Options{Dir: dir})
	main := filepath.Join(dir, "main.tf")
	if err := os.WriteFile(main, []byte("changed meanwhile"), 0o644); err != nil {
		t.Fatal(err)
	}
	edited, err := cfg.With(map[string][]byte{filepath.Join(dir, "override.tf"): []byte(`resource "a" "b" { x = 2 }`)})
	if err != nil {
		t.Fatal(err)
	}
	before, _ := cfg.Tree.Module.Named("resource", "a", "b").Text("x")
	after, _ := edited.Tree.Module.Named("resource", "a", "b").Text("x")
	if before != "1" || after != "2" || edited.File(main) != cfg.File(main) || len(edited.Files()) != 2 {
		t.Errorf("x went from %s to %s, with files %v", before, after, edited.Files())
	}
}

func TestBadInputIsRefusedAtOnceByFileAndCause(t *testing.T) {
	const many = 1_000_000
	local := func(expr string) map[string]string { return map[string]string{"main.tf": "\nlocals {\n  a = " + expr} }
	for _, c := range []struct {
		want  string
		files map[string]string
	}{
		{"holds no Terraform configuration", map[string]string{"README": ""}},
		{"main.tf:3: ", local("}")},
		{"main.tf:3: nested deeper", local(strings.Repeat("[", many))},
		{"main.tf:3: nested deeper", local(strings.Repeat(`["]", /*]*/ `, many))},
		{"main.tf:3: nested deeper", local(strings.Repeat(`"${`, many))},
		{"main.tf:3: an expression has more", local(strings.Repeat("!", many))},
		{"main.tf:3: an expression has more", local(strings.Repeat("a ? b : ", many))},
		{"main.tf:4: an expression has more", local("<<EOT\n" + strings.Repeat("%{ if a }", many))},
		{"over the limit of 32 MiB", local(strings.Repeat(" ", funcs.MaxFileSize))},
		{"main.tf.json:1: nested deeper", map[string]string{"main.tf.json": strings.Repeat(`{"a":`, many)}},
		{"nested deeper", map[string]string{"main.tf.json": `{"locals": {"a": "${` + strings.Repeat("(", many) + `"}}`}},
		{"one JSON object", map[string]string{"main.tf.json": "[]"}},
		{"does one call itself", map[string]string{"main.tf": `module "m" { source = "./" }`}},
		{`main.tf:1: module "m"`, map[string]string{"main.tf": `module "m" { source = "./missing" }`}},
		{"b.tf:1: resource \"a.b\" is already declared", map[string]string{"a.tf": `resource "a" "b" {}`, "b.tf": `resource "a" "b" {}`}},
		{"takes 2 labels", map[string]string{"a.tf": `resource "a" {}`}},
		{"terraform.tfvars.json:1: ", map[string]string{"a.tf": "", "terraform.tfvars.json": `{"password": hunter2}`}},
	} {
		dir, start := write(t, c.files), time.Now()
		_, err := Load(Options{Dir: dir})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %.200v, want %q", err, c.want)
		}
		if elapsed := time.Since(start); elapsed > 10*time.Second {
			t.Errorf("%q took %v", c.want, elapsed)
		}
	}
}

func TestTextIsNotNesting(t *testing.T) {
	noise := strings.Repeat("([{-", maxOperators)
	mustLoad(t, Options{Dir: write(t, map[string]string{
		"main.tf": "# " + noise + "\n/* " + noise + " */\nlocals {\n  a = \"\\\"" + noise + "$${\"\n  b = <<-EOT\r\n" + noise + "\"\r\n  EOT\r\n" +
			"  c = [" + strings.Repeat("[-1], ", 2*maxOperators) + "]\n  d = \"" + strings.Repeat("%{ if true }x%{ endif }", 2*maxNesting) + "\"\n}\n",
	})})
}
