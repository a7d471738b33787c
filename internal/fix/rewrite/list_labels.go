package rewrite

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/model/diag"
	"gcedrift/internal/model/secret"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
)

// disinherit offers to remove a default label that nothing keeps, or else a copy
// of the provider block that lacks it. A provider serves a whole block, so the
// other instances then get the label as their own.
func (l *lister) disinherit() {
	t, s, provider := l.task, l.task.ownSlot(), l.task.goal.instance.Provider.Body()
	key, labels := t.label().key, provider.Block.Expr(defaultLabels)
	if l.goals.unwanted[t.label()] {
		l.removeAlong(provider.Scope.Trace(labels, t.below), cty.StringVal(key))
	}
	if why := l.againstAlias(s, provider); why != "" {
		l.obstruct(refuse(diag.NoEdit,
			fmt.Sprintf("%s was removed, but the provider's default_labels give it to every resource, and %s", t.path, why),
			"add --except labels to adopt the rest and have the next apply put the label back, or give this resource a provider alias without it"))
		return
	}
	start := len(l.found.candidates)
	if l.alone(s.file()) {
		l.offerInBlock(useAlias{s, provider, key})
	} else {
		s.stem = "label_" + notInName.ReplaceAllString(key, "_")
		l.offerException(s, keepOverride(s), switchLabel{provider, key})
	}
	for _, c := range l.found.candidates[start:] {
		c.trace = Trace{argument: t.path.String(), hops: []string{defaultLabels}, end: l.files.line(labels.Range()), alias: true}
	}
}

// againstAlias says why a slot's block cannot be given a copy of its provider.
func (l *lister) againstAlias(s slot, provider eval.Body) string {
	node, block := s.scope.Node(), provider.Block
	isOverridden := func(attribute *hclsyntax.Attribute) bool { return attribute.SrcRange.Filename != block.Header.Filename }
	switch {
	case node.Parent != nil || !l.policy.private(node, s.file()) || !l.policy.private(node, block.Header.Filename):
		return "its block serves other module calls, environments or roots too"
	case block.Syntax == nil || s.block.Syntax == nil || block.Expr("for_each") != nil || l.policy.generator(block.Header.Filename) != "":
		return "no alias is written for a block in JSON, or for a generated or repeated provider"
	case ignores(l.task.goal.instance, l.task.path) && !l.alone(s.file()):
		return "its block ignores labels, so the other instances could not keep it"
	case slices.ContainsFunc(block.Attributes, isOverridden):
		return "an alias would copy the provider's override"
	case slices.ContainsFunc(l.mentions()[s.block.Address()], namesProvider):
		return "an import block names its provider"
	case l.task.goal.instance.Provider.Args[defaultLabels].ContainsMarked() && !l.alone(s.file()):
		return "the other instances cannot take over a sensitive label without an update"
	case holdsCredentials(block):
		return "an alias would copy the credentials in the provider block"
	}
	return ""
}

// holdsCredentials reports whether a secret argument, at any depth, is more than a name or a call of file.
func holdsCredentials(block *config.Block) bool {
	isWrittenOut := func(attribute *hclsyntax.Attribute) bool {
		_, isName := attribute.Expr.(*hclsyntax.ScopeTraversalExpr)
		call, isCall := attribute.Expr.(*hclsyntax.FunctionCallExpr)
		return secret.IsKey(attribute.Name) && !isName && (!isCall || call.Name != "file")
	}
	return slices.ContainsFunc(block.Blocks, holdsCredentials) || slices.ContainsFunc(block.Attributes, isWrittenOut)
}

func namesProvider(mention config.Mention) bool {
	return mention.By.Type == "import" && mention.By.Expr("provider") != nil
}
