package eval

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/config"
)

type following struct{ earlier *Result }

func (following) Resolve(*Instance, []string) (cty.Value, bool) { return cty.DynamicVal, false }
func (f following) Earlier() *Result                            { return f.earlier }

func TestSharingWithAnEarlierEvaluationChangesNoValue(t *testing.T) {
	files := map[string]string{
		"main.tf": `
variable "vms" { type = map(object({ size = optional(number, 10) })) }
variable "name" { default = "n" }
variable "token" { default = "secret-token" }
resource "x" "y" {
  for_each = var.vms
  size     = each.value.size
  name     = "${var.name}${var.token}"
}`,
		"terraform.tfvars": `vms = { a = { size = 1 }, b = {} }`,
	}
	dir := config.RealPath(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	first := Evaluate(cfg, following{Variables(cfg)})
	for _, c := range []struct {
		file, from, to string
		shared         int
	}{
		{"main.tf", "", "", 2},
		{"terraform.tfvars", "size = 1", "size = 2", 1},
		{"terraform.tfvars", "vms =", "name = \"m\"\nvms =", 0},
		{"terraform.tfvars", "size = 1", `size = "one"`, 0},
		{"main.tf", "number, 10", "number, 20", 1},
		{"main.tf", `default = "secret-token" }`, "\ndefault = \"secret-token\"\nsensitive = true\n}", 0},
	} {
		edited, err := cfg.With(map[string][]byte{filepath.Join(dir, c.file): []byte(strings.Replace(files[c.file], c.from, c.to, 1))})
		if err != nil {
			t.Fatal(err)
		}
		got, want, shared := Evaluate(edited, following{first}), Evaluate(edited, following{}), 0
		if len(got.Instances) != len(want.Instances) || len(got.Problems) != len(want.Problems) || !reflect.DeepEqual(got.Secrets(), want.Secrets()) {
			t.Fatalf("with %s: %d instances and %v, want %d and %v", c.to, len(got.Instances), got.Problems, len(want.Instances), want.Problems)
		}
		for i, instance := range got.Instances {
			if args := cty.ObjectVal(instance.Args); !args.RawEquals(cty.ObjectVal(want.Instances[i].Args)) {
				t.Errorf("with %s: %s has %#v", c.to, instance.Addr, args)
			}
			if reflect.ValueOf(instance.Args).Pointer() == reflect.ValueOf(first.Instances[i].Args).Pointer() {
				shared++
			}
		}
		if shared != c.shared {
			t.Errorf("with %s: %d instances share their arguments, want %d", c.to, shared, c.shared)
		}
	}
}
