package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Mention is one place where a module names a resource or a module call.
type Mention struct {
	// Name covers the two names, as in google_compute_disk.data or module.db.
	Name hcl.Range
	// By is the top-level block that it stands in.
	By *Block
	// Argument is the one that it stands in, at any depth.
	Argument string
}

// IsAddress reports whether the block is only named, as in depends_on, and not
// read. JSON gives such a name as a plain string.
func (m Mention) IsAddress() bool {
	return m.Argument == "depends_on" || m.Argument == "replace_triggered_by" || (m.Argument == "to" && m.By.Type == "import")
}

// Address is what expressions call a resource or module block.
func (b *Block) Address() string {
	if b.Type == "resource" {
		return strings.Join(b.Labels, ".")
	}
	return strings.Join(append([]string{b.Type}, b.Labels...), ".")
}

// Mentions indexes the names in a module by the Address that they stand for,
// declared or not. It leaves out moved and removed blocks, which may name what is gone.
func (m *Module) Mentions() map[string][]Mention {
	mentions := map[string][]Mention{}
	var visit func(top, block *Block)
	visit = func(top, block *Block) {
		for _, attribute := range block.Attributes {
			mention := Mention{By: top, Argument: attribute.Name}
			for _, traversal := range namesIn(attribute.Expr, mention.IsAddress()) {
				if second, ok := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); ok {
					address := traversal.RootName() + "." + second.Name
					mention.Name = traversal[:2].SourceRange()
					mentions[address] = append(mentions[address], mention)
				}
			}
		}
		for _, child := range block.Blocks {
			visit(top, child)
		}
	}
	for _, file := range m.Files {
		for _, block := range file.Body.Blocks {
			if block.Type != "moved" && block.Type != "removed" {
				visit(block, block)
			}
		}
	}
	return mentions
}

func namesIn(expr hclsyntax.Expression, isAddress bool) []hcl.Traversal {
	if !isAddress {
		return expr.Variables()
	}
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return Static(expr).Variables()
	}
	var names []hcl.Traversal
	for _, item := range list.Exprs {
		names = append(names, Static(item).Variables()...)
	}
	return names
}

// Parts are the blocks as written that make up a top-level one: itself, and its overrides.
func (m *Module) Parts(block *Block) []*Block {
	var parts []*Block
	for _, file := range m.Files {
		for _, part := range file.Body.Blocks {
			if part.Type == block.Type && slices.Equal(part.Labels, block.Labels) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}
