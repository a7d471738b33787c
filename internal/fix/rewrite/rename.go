package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"gcedrift/hclgen"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// Renaming gives a resource block a new name.
type Renaming struct {
	Instance *eval.Instance
	Name     string
	// Type, if set, is a new type as well.
	Type string
	// Rebound are its instances that are imported anew, and so lose the import blocks that they have.
	Rebound []addr.Instance
}

// Rename renames blocks and all that reads them. An error is the refusal of the renaming at the same index.
func Rename(cfg *config.Config, others *repo.Others, renamings []Renaming) ([]File, []error) {
	d, refusals := newDraft(newRootFiles(cfg, others)), make([]error, len(renamings))
	for i, renaming := range renamings {
		d.task = &task{op: Drop, goal: &goal{Goal: Goal{Addr: renaming.Instance.Addr}}}
		refusals[i] = d.rename(renaming)
	}
	contents, err := d.finish()
	for i := range refusals {
		refusals[i] = errors.Join(refusals[i], err)
	}
	return filesOf(cfg, contents), refusals
}

func (d *draft) rename(r Renaming) error {
	block, node := r.Instance.Body().Block, r.Instance.Body().Scope.Node()
	mayEdit := func(file string) error { return d.mayReaddress(node, file) }
	newType := cmp.Or(r.Type, block.Labels[0])
	for _, part := range node.Module.Parts(block) {
		if err := mayEdit(part.Header.Filename); err != nil {
			return err
		}
		label := &hclsyntax.AnonSymbolExpr{SrcRange: part.Syntax.LabelRanges[1]}
		d.editor(part.Header.Filename).Replace(label, hclgen.Quote(r.Name))
		if r.Type != "" {
			d.editor(part.Header.Filename).Replace(&hclsyntax.AnonSymbolExpr{SrcRange: part.Syntax.LabelRanges[0]}, hclgen.Quote(r.Type))
		}
	}
	if err := d.moveImports(r); err != nil {
		return err
	}
	for _, mention := range node.Module.Mentions()[block.Address()] {
		if mention.By.Type == "import" && mention.IsAddress() {
			continue
		}
		if err := mayEdit(mention.Name.Filename); err != nil {
			return err
		}
		d.editor(mention.Name.Filename).Replace(&hclsyntax.AnonSymbolExpr{SrcRange: mention.Name}, newType+"."+r.Name)
	}
	return nil
}

// mayReaddress says why a block, or a mention of it, cannot get another address in this file.
func (d *draft) mayReaddress(node *config.Node, file string) error {
	switch refusal := d.policy.forbids(d.task, node, file); {
	case node.Downloaded:
		return errors.New("it lies in a downloaded module")
	case refusal != nil:
		return errors.New(refusal.Summary)
	case isJSON(file):
		return fmt.Errorf("%s is written in JSON", d.config.Rel(file))
	case !d.policy.IsOwn(node) || d.policy.IsShared(file):
		return fmt.Errorf("%s is part of a shared module, whose other users would lose their objects", d.config.Rel(file))
	case len(d.policy.Siblings) > 0:
		return fmt.Errorf("%s has the block too, and would lose its objects", d.policy.Siblings[0].Name)
	}
	return nil
}

// moveImports takes out the import blocks of the instances that are bound anew, and gives the others the new name.
func (d *draft) moveImports(r Renaming) error {
	for _, block := range d.config.Tree.Module.All("import") {
		to := block.Expr("to")
		if to == nil {
			continue
		}
		address, err := addr.Parse(d.files.source(to))
		switch {
		case err != nil && slices.ContainsFunc(d.config.Tree.Module.Mentions()[r.Instance.Body().Block.Address()],
			func(mention config.Mention) bool { return mention.By.Header == block.Header }):
			return fmt.Errorf("the import block at %s names it by an expression", d.files.line(block.Header))
		case err != nil || address.Block() != r.Instance.Addr.Block():
		case block.Syntax == nil:
			return fmt.Errorf("the import block at %s is written in JSON", d.files.line(block.Header))
		case slices.Contains(r.Rebound, address):
			d.editor(block.Header.Filename).RemoveBlock(block.Syntax)
		default:
			address.Type, address.Name = cmp.Or(r.Type, address.Type), r.Name
			d.editorAt(to).Replace(to, address.String())
		}
	}
	return nil
}
