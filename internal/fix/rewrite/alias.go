package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

const defaultLabels = "default_labels"

type inheritedLabel struct {
	provider *eval.Provider
	key      string
}

// isUnwanted reports whether every instance that would inherit a label asks not to.
func (p *planner) isUnwanted(label inheritedLabel) bool {
	wants := func(instance *eval.Instance) bool {
		if instance.Provider != label.provider || instance.Addr.Data || (p.Unlabelled != nil && p.Unlabelled(instance.Addr)) {
			return false
		}
		g := p.byAddr[instance.Addr]
		return g == nil || !slices.ContainsFunc(g.tasks, func(t *task) bool { return t.op == Disinherit && keyText(t.below[0]) == label.key })
	}
	if _, known := p.unwanted[label]; !known {
		p.unwanted[label] = len(p.Before.Unexpanded) == 0 && !slices.ContainsFunc(p.Before.Instances, wants)
	}
	return p.unwanted[label]
}

// disinherit offers to remove a default label that nothing keeps, or else a copy
// of the provider block that lacks it. A provider serves a whole block, so the
// other instances then get the label as their own.
func (f *finder) disinherit() {
	t, s, provider := f.task, f.ownSlot(), f.task.goal.instance.Provider.Body()
	key := keyText(t.below[0])
	if f.isUnwanted(inheritedLabel{t.goal.instance.Provider, key}) {
		f.removeAlong(provider.Scope.Trace(provider.Block.Expr(defaultLabels), t.below), cty.StringVal(key))
	}
	if why := f.againstAlias(s, provider); why != "" {
		f.obstruct(&Refusal{
			Reason:    fmt.Sprintf("%s was removed, but the provider's default_labels give it to every resource, and %s", t.path, why),
			ManualFix: "apply to put the label back, or give this resource a provider alias without it",
		})
		return
	}
	useAlias := func(d *draft) {
		d.pending(site{spanOf(s.block.Header), "provider"}, func(keys *tree) { d.useAlias(s, provider, keys.keys) }).field(key)
	}
	start := len(t.options)
	if f.alone(s.file()) {
		f.offer(option{apply: useAlias})
	} else {
		s.stem = "label_" + notInName.ReplaceAllString(key, "_")
		f.offerCarried(s, keepCargo(s), func(d *draft, carried carrier) {
			useAlias(d)
			carried.node.set(cty.False, nil)
			kept := carried.read + " ? " + d.defaultLabel(provider, key) + " : {}"
			d.pending(site{spanOf(s.block.Header), "inherit"}, func(layers *tree) { d.layUnder(s, layers.keys) }).field(kept)
		})
	}
	for _, o := range t.options[start:] {
		o.chain = fmt.Sprintf("%s <- %s <- %s, with a provider alias that lacks it", t.path, defaultLabels, f.line(provider.Block.Expr(defaultLabels).Range()))
	}
}

// againstAlias says why a slot's block cannot be given a copy of its provider.
func (f *finder) againstAlias(s slot, provider eval.Body) string {
	node, block := s.scope.Node(), provider.Block
	isOverridden := func(attribute *hclsyntax.Attribute) bool { return attribute.SrcRange.Filename != block.Header.Filename }
	switch {
	case !f.policy.private(node, s.file()) || !f.policy.private(node, block.Header.Filename):
		return "its block serves other module calls, environments or roots too"
	case block.Syntax == nil || s.block.Syntax == nil || block.Expr("for_each") != nil || f.policy.generator(block.Header.Filename) != "":
		return "no alias is written for a block in JSON, or for a generated or repeated provider"
	case ignores(f.task.goal.instance, f.task.path) && !f.alone(s.file()):
		return "its block ignores labels, so the other instances could not keep it"
	case slices.ContainsFunc(block.Attributes, isOverridden):
		return "an alias would copy the provider's override"
	case slices.ContainsFunc(f.mentions()[s.block.Address()], namesProvider):
		return "an import block names its provider"
	case f.task.goal.instance.Provider.Args[defaultLabels].ContainsMarked() && !f.alone(s.file()):
		return "the other instances cannot take over a sensitive label without an update"
	case holdsCredentials(block):
		return "an alias would copy the credentials in the provider block"
	}
	return ""
}

// holdsCredentials reports whether a secret argument, at any depth, is more than a name or a call of file.
func holdsCredentials(block *config.Block) bool {
	return slices.ContainsFunc(block.Blocks, holdsCredentials) || slices.ContainsFunc(block.Attributes, func(attribute *hclsyntax.Attribute) bool {
		_, isName := attribute.Expr.(*hclsyntax.ScopeTraversalExpr)
		call, isCall := attribute.Expr.(*hclsyntax.FunctionCallExpr)
		return secret.IsKey(attribute.Name) && !isName && (!isCall || call.Name != "file")
	})
}

func namesProvider(mention config.Mention) bool {
	return mention.By.Type == "import" && mention.By.Expr("provider") != nil
}

// useAlias points a block at a copy of its provider without some default labels.
func (d *draft) useAlias(s slot, provider eval.Body, keys []string) {
	original := provider.Block
	base, _ := original.Text("alias")
	alias := notInName.ReplaceAllString(strings.TrimPrefix(base+"_without_", "_")+strings.Join(slices.Sorted(slices.Values(keys)), "_"), "_")
	if s.scope.Node().Module.Named("provider", original.Labels[0], alias) == nil {
		d.once(site{spanOf(original.Header), alias}, func(d *draft) {
			copied := d.copyOf(original)
			copied.Attributes = slices.DeleteFunc(copied.Attributes, func(a hclgen.Attribute) bool {
				return slices.Contains([]string{"alias", "version", defaultLabels}, a.Name)
			})
			copied.Attributes = slices.Insert(copied.Attributes, 0, hclgen.Attribute{Name: "alias", Expr: hclgen.Quote(alias)})
			if rest := d.defaultLabelsWithout(provider, keys); rest != "" {
				copied.Attributes = append(copied.Attributes, hclgen.Attribute{Name: defaultLabels, Expr: rest})
			}
			d.editor(original.Header.Filename).AddBlockAfter(original.Syntax, copied)
			d.warnings = append(d.warnings, fmt.Sprintf("provider %s.%s is a copy of the one at %s; keep the two in step", original.Labels[0], alias, d.line(original.Header)))
		})
	}
	s.name, s.expr = "provider", s.block.Expr("provider")
	d.write(s, original.Labels[0]+"."+alias)
}

func (d *draft) copyOf(block *config.Block) hclgen.Block {
	copied := hclgen.Block{Type: block.Type, Labels: block.Labels}
	for _, attribute := range block.Attributes {
		copied.Attributes = append(copied.Attributes, hclgen.Attribute{Name: attribute.Name, Expr: d.source(attribute.Expr)})
	}
	for _, nested := range block.Blocks {
		copied.Blocks = append(copied.Blocks, d.copyOf(nested))
	}
	return copied
}

// defaultLabel is an expression for a map of just one of a provider's default labels.
func (d *draft) defaultLabel(provider eval.Body, key string) string {
	if item, ok := labelsSlot(provider).item(key); ok {
		return "{ " + hclgen.Key(key) + " = " + d.source(item.expr) + " }"
	}
	return d.filtered(provider, "k == "+hclgen.Quote(key))
}

func labelsSlot(provider eval.Body) slot {
	return slot{scope: provider.Scope, expr: provider.Block.Expr(defaultLabels)}
}

// filtered is an expression for the default labels whose key k meets a condition.
func (d *draft) filtered(provider eval.Body, condition string) string {
	all := d.source(labelsSlot(provider).expr)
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
		if text, _ := textOf(name); !slices.Contains(keys, text) {
			lines = append(lines, d.source(item.KeyExpr)+" = "+d.source(item.ValueExpr))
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

// takesOver reports whether a new label of an instance is one that it inherited until its provider changed.
func takesOver(before, now *eval.Instance, path addr.Path, got cty.Value) bool {
	return before.Provider.Alias != now.Provider.Alias && len(path) == 2 && path[0].Name == "labels" &&
		valueIn(cty.ObjectVal(before.Args), path).IsNull() && equal(valueIn(orNull(before.Provider.Args[defaultLabels]), path[1:]), got)
}
