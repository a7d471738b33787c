package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// useAlias points a block at a copy of its provider that lacks a default label.
type useAlias struct {
	slot     slot
	provider eval.Body
	key      string
}

func (e useAlias) apply(d *draft) {
	d.pending(site{spanOf(e.slot.block.Header), "provider"}, func(keys *tree) { d.writeAlias(e.slot, e.provider, keys.keys) }).field(e.key)
}

// switchLabel uses an alias too, and makes the override a flag by which the other instances keep the label.
type switchLabel struct {
	provider eval.Body
	key      string
}

func (u switchLabel) use(d *draft, s slot, at overrideSite) {
	useAlias{s, u.provider, u.key}.apply(d)
	at.node.set(cty.False, nil)
	kept := at.read + " ? " + d.defaultLabel(u.provider, u.key) + " : {}"
	d.pending(site{spanOf(s.block.Header), "inherit"}, func(layers *tree) { d.layUnder(s, layers.keys) }).field(kept)
}

// writeAlias points a block at a copy of its provider without some default labels.
func (d *draft) writeAlias(s slot, provider eval.Body, keys []string) {
	original := provider.Block
	base, _ := original.Text("alias")
	alias := strings.TrimPrefix(base+"_without_", "_") + strings.Join(slices.Sorted(slices.Values(keys)), "_")
	alias = notInName.ReplaceAllString(alias, "_")
	if s.scope.Node().Module.Named("provider", original.Labels[0], alias) == nil && d.isFirst(site{spanOf(original.Header), alias}) {
		d.copyProvider(provider, alias, keys)
	}
	s.name, s.expr = "provider", s.block.Expr("provider")
	d.write(s, original.Labels[0]+"."+alias)
}

func (d *draft) copyProvider(provider eval.Body, alias string, without []string) {
	original := provider.Block
	copied := d.copyOf(original)
	copied.Attributes = slices.DeleteFunc(copied.Attributes, func(a hclgen.Attribute) bool {
		return slices.Contains([]string{"alias", "version", defaultLabels}, a.Name)
	})
	copied.Attributes = slices.Insert(copied.Attributes, 0, hclgen.Attribute{Name: "alias", Expr: hclgen.Quote(alias)})
	if rest := d.defaultLabelsWithout(provider, without); rest != "" {
		copied.Attributes = append(copied.Attributes, hclgen.Attribute{Name: defaultLabels, Expr: rest})
	}
	d.editor(original.Header.Filename).AddBlockAfter(original.Syntax, copied)
	const format = "provider %s.%s is a copy of the one at %s; keep the two in step"
	d.warnings = append(d.warnings, diag.Newf(diag.Refactored, format, original.Labels[0], alias, d.files.line(original.Header)))
}

func (d *draft) copyOf(block *config.Block) hclgen.Block {
	copied := hclgen.Block{Type: block.Type, Labels: block.Labels}
	for _, attribute := range block.Attributes {
		copied.Attributes = append(copied.Attributes, hclgen.Attribute{Name: attribute.Name, Expr: d.files.source(attribute.Expr)})
	}
	for _, nested := range block.Blocks {
		copied.Blocks = append(copied.Blocks, d.copyOf(nested))
	}
	return copied
}

// defaultLabel is an expression for a map of just one of a provider's default labels.
func (d *draft) defaultLabel(provider eval.Body, key string) string {
	if item, ok := labelsSlot(provider).item(key); ok {
		return "{ " + hclgen.Key(key) + " = " + d.files.source(item.expr) + " }"
	}
	return d.filtered(provider, "k == "+hclgen.Quote(key))
}

// filtered is an expression for the default labels whose key k meets a condition.
func (d *draft) filtered(provider eval.Body, condition string) string {
	all := d.files.source(labelsSlot(provider).expr)
	if mayBeNull(labelsSlot(provider)) {
		all = "merge({}, " + all + ")"
	}
	return "{ for k, v in " + all + " : k => v if " + condition + " }"
}

// defaultLabelsWithout is an expression for the other default labels, or "" if none is written.
func (d *draft) defaultLabelsWithout(provider eval.Body, keys []string) string {
	all := provider.Block.Expr(defaultLabels)
	object, isWrittenOut := all.(*hclsyntax.ObjectConsExpr)
	if !isWrittenOut {
		quoted := make([]string, len(keys))
		for i, key := range keys {
			quoted[i] = hclgen.Quote(key)
		}
		return d.filtered(provider, "!contains(["+strings.Join(quoted, ", ")+"], k)")
	}
	var lines []string
	for _, item := range object.Items {
		name, _ := provider.Scope.Try(item.KeyExpr)
		if text, _ := eval.TextOf(name); !slices.Contains(keys, text) {
			lines = append(lines, d.files.source(item.KeyExpr)+" = "+d.files.source(item.ValueExpr))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "{\n" + strings.Join(lines, "\n") + "\n}"
}

// layUnder puts maps beneath a slot's own, which wins over them.
func (d *draft) layUnder(s slot, layers []string) {
	if s.expr != nil {
		layers = append(layers, old)
	}
	if len(layers) == 1 {
		d.write(s, layers[0])
	} else {
		d.write(s, "merge("+strings.Join(layers, ", ")+")")
	}
}
