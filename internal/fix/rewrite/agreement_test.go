package rewrite

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/testing/testbed"
)

// unplannable says why real Terraform cannot plan a scenario.
var unplannable = map[string]string{
	"downloaded-indirect": "its module gathers the arguments of several types in one block",
	"unknown-collection":  "it is about a function of a provider that is not installed",
	"unknown-reader":      "it is about a function of a provider that is not installed",
}

// required is what the provider insists on, and a scenario may leave out.
var required = map[string]hclgen.Block{
	"google_compute_disk":    {Attributes: []hclgen.Attribute{{Name: "name", Expr: `"n"`}}},
	"google_compute_network": {Attributes: []hclgen.Attribute{{Name: "name", Expr: `"n"`}}},
	"google_compute_firewall": {Attributes: []hclgen.Attribute{
		{Name: "name", Expr: `"n"`}, {Name: "network", Expr: `"default"`}, {Name: "source_ranges", Expr: `["10.0.0.0/8"]`},
	}},
	"google_compute_resource_policy": {Attributes: []hclgen.Attribute{{Name: "name", Expr: `"n"`}}},
	"google_compute_instance": {
		Attributes: []hclgen.Attribute{{Name: "name", Expr: `"n"`}, {Name: "machine_type", Expr: `"e2-micro"`}},
		Blocks: []hclgen.Block{
			{Type: "boot_disk", Attributes: []hclgen.Attribute{{Name: "source", Expr: `"d"`}}},
			{Type: "network_interface", Attributes: []hclgen.Attribute{{Name: "network", Expr: `"default"`}}},
		},
	},
}

// program is what must be the same for stages to share one plan.
type program struct {
	openTofu  bool
	workspace string
}

// stage is a copy of a scenario before or after an adoption. Terraform plans
// it as a module; gcedrift evaluates it as the root that it is.
type stage struct {
	name   string
	config *config.Config
}

// Every scenario, before and after each adoption, is accepted by Terraform and
// has the arguments that the evaluator gives it.
func TestScenariosAgreeWithARealPlan(t *testing.T) {
	beds, stages := map[program]*testbed.Bed{}, map[program][]stage{}
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		if unplannable[name] != "" {
			continue
		}
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := unpack(t, archive, func(text string) string { return text })
		cfg, _ := evaluate(t, s.options)
		if cfg.Legacy {
			// The end-to-end tests run Terraform 0.11.
			continue
		}
		by := program{cfg.OpenTofu, cfg.Workspace}
		if beds[by] == nil {
			beds[by] = testbed.New(t, testbed.Options{Provider: "4.84.0", OpenTofu: by.openTofu})
		}
		first := len(stages[by])
		s.onEdit = func() {
			stages[by] = append(stages[by], s.stage(t, beds[by], fmt.Sprint(name, "-", len(stages[by])-first)))
		}
		s.onEdit()
		s.run(t)
	}
	for by, bed := range beds {
		t.Run(fmt.Sprintf("%+v", by), func(t *testing.T) {
			bed := bed.For(t)
			bed.Setenv("TF_WORKSPACE", by.workspace)
			bed.Setenv("GOOGLE_PROJECT", testbed.Project)
			expectAgreement(t, stages[by], bed.Plan().Parsed())
		})
	}
}

func (s *scenario) stage(t *testing.T, bed *testbed.Bed, name string) stage {
	if err := os.CopyFS(bed.Path(name), os.DirFS(s.base)); err != nil {
		t.Fatal(err)
	}
	options := s.options
	options.Dir = bed.Path(name) + strings.TrimPrefix(options.Dir, s.base)
	cfg, _ := evaluate(t, options)
	completed, err := cfg.With(completions(t, cfg))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range completed.Files() {
		writeFile(t, path, relativeFile.ReplaceAllString(string(completed.File(path).Bytes), "$1$${path.module}/$2"))
	}
	writeFile(t, filepath.Join(cfg.Dir, "stage_override.tf"), overrides(cfg.Tree))
	call := fmt.Sprintf("module %q {\nsource = %q\n", name, "./"+name+filepath.ToSlash(strings.TrimPrefix(s.options.Dir, s.base)))
	for variable, input := range cfg.Inputs {
		value, _ := input.Expr.Value(nil)
		call += variable + " = " + describe(value) + "\n"
	}
	bed.Write(map[string]string{name + ".tf": call + "}\n"})
	return stage{name, completed}
}

// relativeFile finds a path that starts at the root, which is now a module.
var relativeFile = regexp.MustCompile(`(file\(")([^$])`)

// completions are the native files, with what their resources require.
func completions(t *testing.T, cfg *config.Config) map[string][]byte {
	files := map[string][]byte{}
	for _, path := range cfg.Files() {
		file := cfg.File(path)
		if file.JSON || config.IsOverride(path) {
			continue
		}
		editor := hclgen.NewEditor(file.Bytes)
		for _, block := range file.Body.Blocks {
			if block.Type == "resource" {
				complete(editor, block)
			}
		}
		var err error
		if files[path], err = editor.Bytes(); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func complete(editor *hclgen.Editor, resource *config.Block) {
	for _, attribute := range required[resource.Labels[0]].Attributes {
		if resource.Expr(attribute.Name) == nil {
			editor.AddAttribute(resource.Syntax, attribute.Name, attribute.Expr)
		}
	}
	for _, block := range required[resource.Labels[0]].Blocks {
		if lastOf(resource, block.Type) == nil {
			editor.AddBlock(resource.Syntax, block)
		}
	}
}

// overrides lifts any bound on Terraform's version, and points the calls of
// downloaded modules at the installed copies.
func overrides(root *config.Node) string {
	text := "terraform {\nrequired_version = \">= 0\"\n}\n"
	for name, child := range root.Children {
		if dir, _ := filepath.Rel(root.Module.Dir, child.Module.Dir); child.Downloaded {
			text += fmt.Sprintf("module %q {\nsource = %q\n}\n", name, "./"+filepath.ToSlash(dir))
		}
	}
	return text
}

// unapplied answers as a plan does for an empty state, and for the simulator's zones.
type unapplied struct{}

func (unapplied) Resolve(instance *eval.Instance, _ []string) (cty.Value, bool) {
	if instance.Addr.Data {
		return cty.ObjectVal(map[string]cty.Value{"names": cty.TupleVal([]cty.Value{cty.StringVal(testbed.Zone)})}), false
	}
	return cty.ObjectVal(instance.Args).Mark(eval.AfterApply), false
}

func expectAgreement(t *testing.T, stages []stage, plan *tfjson.Plan) {
	planned := map[string]any{}
	for _, change := range plan.ResourceChanges {
		planned[change.Address] = change.Change.After
	}
	t.Logf("%d stages, %d instances", len(stages), len(planned))
	for _, s := range stages {
		for _, instance := range eval.Evaluate(s.config, unapplied{}).Instances {
			address := "module." + s.name + "." + instance.Addr.String()
			if after, ok := planned[address]; ok {
				testbed.ExpectPlanned(t, address, instance.Args, after)
			} else if !instance.Addr.Data {
				t.Errorf("the plan lacks %s", address)
			}
			delete(planned, address)
		}
	}
	for address := range planned {
		t.Errorf("the evaluator lacks %s", address)
	}
}
