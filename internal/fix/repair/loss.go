package repair

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"gcedrift/internal/drift"
	"gcedrift/internal/fix/rewrite"
	"gcedrift/internal/model/addr"
	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
)

// lossOf is set for a part whose block stays, so that the next apply makes it again on what its owner became.
func (o Options) lossOf(c Case) *drift.Loss {
	if c.Finding == nil || (o.RemoveDeleted && c.Finding.Kind == drift.Deleted) {
		return nil
	}
	return c.Finding.Loss
}

// goalOfLoss has the block name the place where its owner is now.
func (a *attempt) goalOfLoss(c Case, loss *drift.Loss) rewrite.Goal {
	s, goal := a.assumed.Resource(c.Addr), rewrite.Goal{Addr: c.Addr}
	place := cloud.ParseID(s.Type.Owner(loss.ID)).Place
	if configured := s.ConfiguredID(); configured != "" && cloud.ParseID(s.Type.Owner(configured)).Place != place {
		goal.Changes = []rewrite.Change{{Op: rewrite.Set, Path: addr.Path{}.Attr(s.Type.ScopeAttribute()), Value: cty.StringVal(place)}}
	}
	return goal
}

// settleLoss takes the entry out, if that stands for a part of the former owner.
func (a *attempt) settleLoss(fix *Fix, loss *drift.Loss) {
	s := a.final.Resource(fix.Addr)
	switch {
	case s.ConfiguredID() != loss.ID:
		a.refuse(refuse(fix.Case, diag.NoEdit, fmt.Sprintf("its block does not follow %s", loss.With.Addr),
			diag.Advice{Text: fmt.Sprintf("have it take its name and place from %s, then adopt again", loss.With.Addr)}))
	case loss.ID == loss.FormerID:
	case !a.options.Declarative:
		a.removeEntry(fix, s.Entry, s.AsRecorded(loss.FormerID))
		fix.Notes = append(fix.Notes, "its state entry is removed")
	case fix.Finding.Presence != drift.Missing || loss.Type != "":
		a.refuse(refuse(fix.Case, diag.NotDeclarative, "its state entry would have to be removed", withoutDeclarative))
	}
	fix.Remains = diag.New(diag.Accident, "one apply remains, which makes it again")
	a.warn(diag.Accident, "%s; its block stays, and the next apply puts it right", fix.Finding.Summary)
}
