package redact

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/splice"
)

// inUnit finds the secrets of a terragrunt.hcl: what stands under a secret's name or feeds
// a sensitive variable, the locals behind those, and the text of generated files.
func (s *Secrets) inUnit(content []byte) (spans []splice.Span) {
	file, problems := hclsyntax.ParseConfig(content, "", hcl.InitialPos)
	if problems.HasErrors() {
		return []splice.Span{{End: len(content)}}
	}
	body, locals := file.Body.(*hclsyntax.Body), map[string]hclsyntax.Expression{}
	for _, block := range body.Blocks {
		for name, attribute := range block.Body.Attributes {
			if block.Type == "locals" {
				locals[name] = attribute.Expr
			}
		}
	}
	var hideAll func(expr hclsyntax.Expression)
	hideAll = func(expr hclsyntax.Expression) {
		spans = append(spans, spanOf(expr.Range()))
		for _, name := range expr.Variables() {
			if local, isName := name[min(1, len(name)-1)].(hcl.TraverseAttr); isName && locals[local.Name] != nil {
				behind := locals[local.Name]
				delete(locals, local.Name)
				hideAll(behind)
			}
		}
	}
	note := func(name string, expr hclsyntax.Expression) {
		if name == "contents" || s.names.reachOf(name) != 0 || s.config.Tree.Module.Variable(name).Flag("sensitive") {
			hideAll(expr)
		}
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if attribute, isAttribute := node.(*hclsyntax.Attribute); isAttribute {
			note(attribute.Name, attribute.Expr)
		} else if object, isObject := node.(*hclsyntax.ObjectConsExpr); isObject {
			for _, item := range object.Items {
				if key := budget.Constant(item.KeyExpr); key.IsKnown() && !key.IsNull() && key.Type() == cty.String {
					note(key.AsString(), item.ValueExpr)
				}
			}
		}
		return nil
	})
	return spans
}
