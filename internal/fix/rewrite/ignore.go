package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/datafile"
	"gcedrift/internal/terraform/eval"
)

func ignores(instance *eval.Instance, path addr.Path) bool {
	return instance.IgnoreAll || slices.ContainsFunc(instance.IgnoreChanges, path.HasPrefix)
}

// ignore has no exception to offer: ignore_changes is a static list.
func (f *finder) ignore() {
	t := f.task
	resource := t.body.Block
	where := resource.Header
	if lifecycle := resource.Child("lifecycle"); lifecycle.Expr("ignore_changes") != nil {
		where = lifecycle.Expr("ignore_changes").Range()
	} else if lifecycle != nil {
		where = lifecycle.Header
	}
	if !f.mayEdit(t.body.Scope.Node(), where.Filename) {
		return
	}
	f.offer(option{chain: "lifecycle.ignore_changes <- " + f.line(where), apply: func(d *draft) {
		d.pending(site{spanOf(resource.Header), "ignore"}, func(paths *tree) {
			d.addIgnored(resource, paths.value(nil))
		}).add([]cty.Value{cty.StringVal(t.path.String())}, nil)
		if count := f.population[resource]; count > f.alike[t.sameChange()] {
			d.warnings = append(d.warnings, fmt.Sprintf("%s: ignoring %s applies to all %d instances of this block", f.line(resource.Header), t.path, count))
		}
	}})
}

func (d *draft) addIgnored(resource *config.Block, paths cty.Value) {
	var texts []string
	eachString(paths, func(text string) { texts = append(texts, text) })
	list := "[" + strings.Join(texts, ", ") + "]"
	lifecycle := resource.Child("lifecycle")
	existing, _ := lifecycle.Expr("ignore_changes").(*hclsyntax.TupleConsExpr)
	switch {
	case existing != nil && isJSON(existing.Range().Filename):
		d.editJSON(existing.Range(), func(e *datafile.Editor, at addr.Path) error { return e.Append(at, paths.AsValueSlice()...) })
	case existing != nil:
		d.editorAt(existing).Append(existing, texts...)
	case lifecycle != nil && lifecycle.Syntax == nil:
		d.addValue(lifecycle, "ignore_changes", leaf(paths), nil)
	case lifecycle != nil:
		d.addArgument(lifecycle, "ignore_changes", list)
	case resource.Syntax == nil:
		d.addValue(resource, "lifecycle", leaf(cty.ObjectVal(map[string]cty.Value{"ignore_changes": paths})), nil)
	default:
		d.editor(resource.Header.Filename).AddBlock(resource.Syntax, hclgen.Block{
			Type: "lifecycle", Attributes: []hclgen.Attribute{{Name: "ignore_changes", Expr: list}},
		})
	}
}
