package repair

import (
	"slices"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/diag"
)

// keepOneOf leaves a valid choice among blocks that rule each other out, even
// where ignore_changes hides one half of a swap.
func (g *goalDraft) keepOneOf(d *drift.Difference) {
	if !d.Field.Exclusive || d.Extent != drift.Block {
		return
	}
	fields := g.resource.Type.Fields
	if enclosures := d.Enclosures(); len(enclosures) > 0 {
		fields = enclosures[0].Field.Fields
	}
	for _, other := range fields {
		path := d.Parent().Attr(other.Name)
		isThere := func(c rewrite.Change) bool { return c.Path.HasPrefix(path) }
		if !other.Exclusive || other.Name == d.Field.Name || slices.ContainsFunc(g.Changes, isThere) {
			continue
		}
		switch isWritten := g.resource.Config().At(path).Len() > 0; {
		case isWritten && !d.Live.IsNull():
			g.obstacle = diag.Newf(diag.NoEdit, "%s cannot stand beside %s, which is ignored or is your own edit", d.Path, path)
		case !isWritten && d.Live.IsNull():
			for _, block := range d.Block.Live.Attr(other.Name).Items() {
				g.add(rewrite.AddBlock, path, g.newBlock(other.Fields, block, d.Change).Value)
			}
		}
	}
}
