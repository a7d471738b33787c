package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/config"
	"gcedrift/internal/terraform/eval"
	"gcedrift/internal/terraform/repo"
)

// Rescoping fits the arguments of a block, and what reads them, to a type of another scope. Rename then gives it that type.
type Rescoping struct {
	Instance *eval.Instance
	// Has reports whether the new type has the argument or block at a dotted path.
	Has func(path string) bool
	// Renamed gives the new names of arguments, by their old ones.
	Renamed map[string]string
	// Place holds the arguments that place every instance under the new type.
	Place map[string]cty.Value
	// Zone is the block's present zone, if all its instances have the same.
	Zone string
}

// placeArguments are those that one type has in the stead of the other's.
var placeArguments = []string{"zone", "region", "replica_zones"}

// rescoped holds the present types of the blocks, by their headers.
type rescoped map[hcl.Range]string

// Rescope makes those edits. An error is the refusal of the rescoping at the same index.
func Rescope(cfg *config.Config, others *repo.Others, rescopings []Rescoping) ([]File, []error) {
	d, refusals := newDraft(newRootFiles(cfg, others)), make([]error, len(rescopings))
	all := rescoped{}
	for _, r := range rescopings {
		all[r.Instance.Body().Block.Header] = r.Instance.Addr.Type
	}
	for i, r := range rescopings {
		d.task = &task{op: Drop, goal: &goal{Goal: Goal{Addr: r.Instance.Addr}}}
		refusals[i] = d.rescope(r, all)
	}
	contents, err := d.finish()
	for i := range refusals {
		refusals[i] = errors.Join(refusals[i], err)
	}
	return filesOf(cfg, contents), refusals
}

func (d *draft) rescope(r Rescoping, all rescoped) error {
	block, node := r.Instance.Body().Block, r.Instance.Body().Scope.Node()
	if err := d.mayReaddress(node, block.Header.Filename); err != nil {
		return err
	}
	if len(node.Module.Parts(block)) > 1 {
		return errors.New("an override file has a part of it")
	}
	editor := d.editor(block.Header.Filename)
	d.replacePlace(editor, r, all)
	fitBlock(editor, block.Syntax, "", r)
	for _, mention := range node.Module.Mentions()[block.Address()] {
		if all[mention.By.Header] != "" && slices.Contains(placeArguments, mention.Argument) {
			continue
		}
		if err := d.mayReaddress(node, mention.Name.Filename); err != nil {
			return err
		}
		if err := d.fitReader(r, mention); err != nil {
			return err
		}
	}
	return nil
}

// replacePlace writes the new arguments where the first of the old ones stood.
func (d *draft) replacePlace(editor *hclgen.Editor, r Rescoping, all rescoped) {
	block, names := r.Instance.Body().Block, slices.Sorted(maps.Keys(r.Place))
	text := func(name string) string {
		if !r.Place[name].CanIterateElements() {
			return hclgen.Quote(r.Place[name].AsString())
		}
		var zones []string
		for _, zone := range r.Place[name].AsValueSlice() {
			if zones = append(zones, hclgen.Quote(zone.AsString())); zone.AsString() == r.Zone && !readsAny(block.Expr("zone"), all) {
				zones[len(zones)-1] = d.files.source(block.Expr("zone"))
			}
		}
		return "[" + strings.Join(zones, ", ") + "]"
	}
	for _, attribute := range block.Attributes {
		switch {
		case !slices.Contains(placeArguments, attribute.Name):
		case len(names) == 0:
			editor.RemoveAttribute(attribute)
		default:
			editor.Replace(&hclsyntax.AnonSymbolExpr{SrcRange: attribute.SrcRange}, names[0]+" = "+text(names[0]))
			names = names[1:]
		}
	}
	for _, name := range names {
		editor.AddAttribute(block.Syntax, name, text(name))
	}
}

// readsAny holds for no expression too, since that cannot be copied either.
func readsAny(expr hclsyntax.Expression, blocks rescoped) bool {
	return expr == nil || slices.ContainsFunc(expr.Variables(), func(name hcl.Traversal) bool {
		return slices.Contains(slices.Collect(maps.Values(blocks)), name.RootName())
	})
}

// fitBlock renames or takes out what the new type lacks.
func fitBlock(editor *hclgen.Editor, block *hclsyntax.Block, prefix string, r Rescoping) {
	for name, attribute := range block.Body.Attributes {
		isOwn := prefix == "" && slices.Contains(slices.Concat(placeArguments, metaArguments), name)
		switch {
		case isOwn || r.Has(prefix+name):
		case r.Renamed[name] != "":
			editor.Replace(&hclsyntax.AnonSymbolExpr{SrcRange: attribute.NameRange}, r.Renamed[name])
		default:
			editor.RemoveAttribute(attribute)
		}
	}
	for _, outer := range block.Body.Blocks {
		name, inner := outer.Type, outer
		if i := slices.IndexFunc(outer.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "content" }); name == "dynamic" && i >= 0 {
			name, inner = outer.Labels[0], outer.Body.Blocks[i]
		}
		switch {
		case name == "lifecycle":
			fitIgnored(editor, inner, r)
		case slices.Contains(metaArguments, name):
		case r.Has(prefix + name):
			fitBlock(editor, inner, prefix+name+".", r)
		default:
			editor.RemoveBlock(outer)
		}
	}
}

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "timeouts", "provisioner", "connection"}

func fitIgnored(editor *hclgen.Editor, lifecycle *hclsyntax.Block, r Rescoping) {
	attribute := lifecycle.Body.Attributes["ignore_changes"]
	if attribute == nil {
		return
	}
	items, _ := hcl.ExprList(attribute.Expr) // There are none in "all".
	for i, item := range items {
		if names := item.Variables(); len(names) == 1 && !r.Has(names[0].RootName()) {
			editor.RemoveItem(attribute.Expr, i)
		}
	}
}

// fitReader gives the zone itself to what read it from the block, and the id to a VM
// that had the name, which would be looked for in the VM's zone.
func (d *draft) fitReader(r Rescoping, mention config.Mention) error {
	whole, last := attributeRead(mention)
	switch {
	case last.Name == "name" && r.Has("replica_zones") && namesDisk(mention):
		d.editor(mention.Name.Filename).Replace(&hclsyntax.AnonSymbolExpr{SrcRange: last.SrcRange}, ".id")
	case last.Name == "zone" && !r.Has("zone"):
		if r.Zone == "" {
			return fmt.Errorf("%s reads its zone, which differs among its instances", d.files.line(mention.Name))
		}
		text, zone := hclgen.Quote(r.Zone), r.Instance.Body().Block.Expr("zone")
		if name, is := zone.(*hclsyntax.ScopeTraversalExpr); is && name.Traversal.RootName() != "each" {
			text = d.files.source(zone)
		}
		d.editor(mention.Name.Filename).Replace(whole, text)
	}
	return nil
}

func namesDisk(mention config.Mention) bool {
	return mention.By.Type == "resource" && ((mention.Argument == "source" && strings.HasPrefix(mention.By.Labels[0], "google_compute_instance")) ||
		(mention.Argument == "disk" && mention.By.Labels[0] == "google_compute_attached_disk"))
}

// attributeRead finds the expression that reads one attribute of one instance at a mention, and its last step.
func attributeRead(mention config.Mention) (whole hclsyntax.Expression, last hcl.TraverseAttr) {
	if mention.By.Syntax == nil {
		return nil, last
	}
	_ = hclsyntax.VisitAll(mention.By.Syntax, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		var steps hcl.Traversal
		switch expr := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			steps = expr.Traversal[min(2, len(expr.Traversal)):]
		case *hclsyntax.RelativeTraversalExpr:
			steps = expr.Traversal
		}
		if whole == nil && len(steps) > 0 && node.Range().Start.Byte == mention.Name.Start.Byte {
			if step, isAttribute := steps[len(steps)-1].(hcl.TraverseAttr); isAttribute {
				whole, last = node.(hclsyntax.Expression), step
			}
		}
		return nil
	})
	return whole, last
}
