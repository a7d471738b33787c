package hclgen_test

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
)

func ExampleEditor() {
	src := []byte(`resource "google_compute_instance" "db" {
  machine_type = "e2-small" # sized for batch
}
`)
	file, _ := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
	vm := file.Body.(*hclsyntax.Body).Blocks[0]

	editor := hclgen.NewEditor(src)
	editor.SetString(vm.Body.Attributes["machine_type"].Expr, "e2-medium")
	editor.AddAttribute(vm, "zone", "var.zone")
	edited, err := editor.Bytes()
	fmt.Println(string(edited), err)
	// Output:
	// resource "google_compute_instance" "db" {
	//   machine_type = "e2-medium" # sized for batch
	//   zone         = var.zone
	// }
	//  <nil>
}

func ExampleBlock() {
	metadata, _ := hclgen.Value(cty.MapVal(map[string]cty.Value{
		"for":            cty.StringVal("ops"),
		"startup-script": cty.StringVal("#!/bin/sh\necho ${HOME}\n"),
	}))
	fmt.Print(hclgen.Block{
		Comment:    "Created by hand.",
		Type:       "resource",
		Labels:     []string{"google_compute_instance", "db"},
		Attributes: []hclgen.Attribute{{Name: "name", Expr: hclgen.Quote("db")}, {Name: "metadata", Expr: metadata}},
		Blocks:     []hclgen.Block{{Type: "boot_disk"}},
	})
	// Output:
	// # Created by hand.
	// resource "google_compute_instance" "db" {
	//   name = "db"
	//   metadata = {
	//     "for"          = "ops"
	//     startup-script = <<-EOT
	//       #!/bin/sh
	//       echo $${HOME}
	//     EOT
	//   }
	//
	//   boot_disk {}
	// }
}
