// Package hclgen edits HCL files in place and prints new HCL.
//
// An [Editor] collects changes to one file in native syntax, such as a .tf or
// .tfvars file, and renders them together:
//
//	file, _ := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
//	vm := file.Body.(*hclsyntax.Body).Blocks[0]
//
//	editor := hclgen.NewEditor(src)
//	editor.SetString(vm.Body.Attributes["machine_type"].Expr, "e2-medium")
//	editor.AddAttribute(vm, "zone", "var.zone")
//	edited, err := editor.Bytes()
//
// Comments, layout, line ends, a byte-order mark and a missing final newline
// survive. A file that passed terraform fmt still passes, which may realign
// the lines around a change; in any other file, untouched lines stay byte for
// byte.
//
// [Quote], [Value] and [Block] print new text. [Apply] splices plain byte
// ranges, in a file of any format.
package hclgen
