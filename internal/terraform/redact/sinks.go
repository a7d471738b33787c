package redact

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/terraform/budget"
	"gcedrift/internal/terraform/config"
)

// binding is a name that stands for the elements of a collection.
type binding struct {
	name string
	// collection is nil for a name that stands for keys.
	collection hclsyntax.Expression
	// paired is true for each and an iterator, which hold the element as .value.
	paired bool
	outer  *binding
}

func (b *binding) within(loop *hclsyntax.ForExpr) *binding {
	return &binding{name: loop.KeyVar, outer: &binding{name: loop.ValVar, collection: loop.CollExpr, outer: b}}
}

func (b *binding) inside(block *config.Block) *binding {
	name := "each"
	if block.IsDynamic() {
		if name = block.Generates(); block.Expr("iterator") != nil {
			name = hcl.ExprAsKeyword(config.Static(block.Expr("iterator")))
		}
	}
	if collection := block.Expr("for_each"); collection != nil {
		return &binding{name: name, collection: collection, paired: true, outer: b}
	}
	return b
}

// written is an expression, with the names that are bound around it.
type written struct {
	expr  hclsyntax.Expression
	bound *binding
}

// sink is an expression that is secret by where it stands.
type sink struct {
	written
	reach reach
}

// outline is what the files of one module, or the variable files, hold. It keeps what an override hides.
type outline struct {
	*Secrets
	sinks []sink
	// defined holds the expressions behind names such as "local.a" and "output.b".
	defined map[string][]written
	// secretVariables are by name, since their values may be anywhere.
	secretVariables map[string]reach
	calls           map[string][]*config.Block
}

func (s *Secrets) outlineOf(files []*config.File) *outline {
	o := &outline{Secrets: s, defined: map[string][]written{}, secretVariables: map[string]reach{}, calls: map[string][]*config.Block{}}
	outputs := map[string]reach{}
	for _, file := range files {
		o.block(file.Body, nil, file.JSON)
		for _, attribute := range file.Body.Attributes {
			o.define("var."+attribute.Name, attribute.Expr, nil)
		}
		for _, block := range file.Body.Blocks {
			name := strings.Join(block.Labels, ".")
			switch block.Type {
			case "locals":
				for _, local := range block.Attributes {
					o.define("local."+local.Name, local.Expr, nil)
				}
			case "variable":
				o.define("var."+name, block.Expr("default"), nil)
				o.define("type."+name, block.Expr("type"), nil)
				o.secretVariables[name] |= o.declaredReach(block, name)
			case "output":
				o.define("output."+name, block.Expr("value"), nil)
				outputs[name] |= o.declaredReach(block, name)
			case "module":
				o.calls[name] = append(o.calls[name], block)
			case "resource":
				o.define(name, block.Expr("input"), (*binding)(nil).inside(block))
			}
		}
	}
	for name, reach := range outputs {
		for _, value := range o.defined["output."+name] {
			o.add(value.expr, nil, reach)
		}
	}
	return o
}

func (o *outline) declaredReach(block *config.Block, name string) reach {
	if block.Flag("sensitive") || block.Flag("ephemeral") {
		return marked
	}
	return o.names.reachOf(name)
}

func (o *outline) define(name string, expr hclsyntax.Expression, bound *binding) {
	if expr != nil {
		o.defined[name] = append(o.defined[name], written{expr, bound})
	}
}

func (o *outline) add(expr hclsyntax.Expression, bound *binding, reach reach) {
	if expr != nil && reach != 0 {
		o.sinks = append(o.sinks, sink{written{expr, bound}, reach})
	}
}

func (o *outline) block(block *config.Block, outer *binding, json bool) {
	inner := outer.inside(block)
	for _, attribute := range block.Attributes {
		bound := inner
		if attribute.Name == "for_each" {
			bound = outer
		}
		if !namesASecret(block.Labels, attribute.Name) {
			o.add(attribute.Expr, bound, o.names.reachOf(attribute.Name))
		}
		if isLabel(attribute.Name) {
			o.add(block.Expr("value"), bound, o.labelReach(attribute.Expr))
		}
		_ = hclsyntax.Walk(attribute.Expr, &sinkFinder{outline: o, bound: bound, json: json}) // It reports nothing.
	}
	for _, child := range block.Blocks {
		o.block(child, inner, json)
	}
}

func (o *outline) labelReach(label hclsyntax.Expression) reach {
	if name, ok := constant(label); ok {
		return o.names.reachOf(name)
	}
	return 0
}

func constant(expr hclsyntax.Expression) (string, bool) {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok && !key.ForceNonLiteral && hcl.ExprAsKeyword(key.Wrapped) != "" {
		return hcl.ExprAsKeyword(key.Wrapped), true
	}
	return stringOf(budget.Constant(expr))
}

func stringOf(value cty.Value) (string, bool) {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}

// sinkFinder finds the sinks inside an expression.
type sinkFinder struct {
	*outline
	bound *binding
	json  bool
	loops []*hclsyntax.ForExpr
}

func (f *sinkFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.ForExpr:
		f.loops = append(f.loops, node)
	case hclsyntax.ChildScope:
		f.bound = f.bound.within(f.loops[len(f.loops)-1])
	case *hclsyntax.ParenthesesExpr:
		if f.json {
			f.jsonTemplates[node.SrcRange.Filename] = append(f.jsonTemplates[node.SrcRange.Filename], spanOf(node.SrcRange))
		}
	case *hclsyntax.FunctionCallExpr:
		if strings.TrimPrefix(node.Name, "core::") == "sensitive" && len(node.Args) > 0 {
			f.add(node.Args[0], f.bound, marked)
		}
	case *hclsyntax.ObjectConsExpr:
		var value hclsyntax.Expression
		var labelled reach
		for _, item := range node.Items {
			key, _ := constant(item.KeyExpr)
			f.add(item.ValueExpr, f.bound, f.names.reachOf(key))
			if key == "value" {
				value = item.ValueExpr
			} else if isLabel(key) {
				labelled |= f.labelReach(item.ValueExpr)
			}
		}
		f.add(value, f.bound, labelled)
	}
	return nil
}

func (f *sinkFinder) Exit(node hclsyntax.Node) hcl.Diagnostics {
	switch node.(type) {
	case *hclsyntax.ForExpr:
		f.loops = f.loops[:len(f.loops)-1]
	case hclsyntax.ChildScope:
		f.bound = f.bound.outer.outer
	}
	return nil
}
